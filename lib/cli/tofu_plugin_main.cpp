// pulumi-resource-costack, which serves the OpenTofu provider that `tofu_package` names.

#include <costack/provider/tofu.hpp>
#include <costack/tofu_package.hpp>

#include "cli/serve.hpp"
#include "module/builtin/provider.hpp"
#include "schema/pulumi_json.hpp"
#include "schema/tofu.hpp"
#include "stack/tofu_binary.hpp"

namespace {

using namespace costack;

Output<std::shared_ptr<Provider>> launch(boost::asio::any_io_executor executor,
                                         std::optional<Parameterization> package) {
  if (!package) {
    co_return Error::disclosed(Errc::misuse, "this plugin serves only the packages that costack::tofu_package gives");
  }
  if (module::is_builtin(package)) {
    co_return module::builtin_provider();
  }
  const TofuOptions options{.binary = stack::find_tofu_binary(*package, "").value()};
  co_return launch_tofu_provider(executor, options);
}

Parameterization package_named(const std::vector<std::string>& arguments) {
  if (arguments.size() != 2 && arguments.size() != 3) {
    throw Error::disclosed(Errc::invalid_argument,
                           "name a provider with the parameters SOURCE VERSION [PATH], such as hashicorp/random 3.7.2");
  }
  return *tofu_package(arguments[0], arguments[1], arguments.size() == 3 ? arguments[2] : "").parameterization;
}

std::string schema_of(const Parameterization& package) {
  schema::TofuSource source{.plugin = tofu_package(package.name, package.version),
                            .binary = stack::find_tofu_binary(package, "").value()};
  source.plugin.parameterization = package;
  return schema::to_pulumi_json(*schema::load_tofu_provider(source).value()).value();
}

}  // namespace

int main(int argc, char** argv) { return cli::serve(argc, argv, launch, COSTACK_VERSION, {package_named, schema_of}); }
