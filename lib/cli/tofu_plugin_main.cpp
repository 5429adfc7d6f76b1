// pulumi-resource-costack, which serves the OpenTofu provider that `tofu_package` names.

#include <filesystem>
#include <string>

#include <costack/provider/tofu.hpp>
#include <costack/serve.hpp>
#include <costack/value/json.hpp>

namespace {

using namespace costack;

Output<std::shared_ptr<Provider>> launch(boost::asio::any_io_executor executor,
                                         std::optional<Parameterization> package) {
  if (!package) {
    co_return Error::disclosed(Errc::misuse, "this plugin serves only the packages that costack::tofu_package gives");
  }
  const Value parameters = parse_json(package->value).value();
  const std::string source(parameters.as_object().at("source").as_string());
  const std::filesystem::path path = parameters.as_object().at("path").as_string();
  const TofuOptions options{.binary = path.empty() ? find_tofu_provider({source, package->version}).value()
                                                   : std::filesystem::absolute(path)};
  co_return launch_tofu_provider(executor, options);
}

}  // namespace

int main(int argc, char** argv) { return serve(argc, argv, launch, COSTACK_VERSION); }
