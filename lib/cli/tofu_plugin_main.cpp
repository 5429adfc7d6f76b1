// pulumi-resource-costack, which serves the OpenTofu provider that `tofu_package` names.

#include <costack/provider/tofu.hpp>
#include <costack/serve.hpp>

#include "stack/tofu_binary.hpp"

namespace {

using namespace costack;

Output<std::shared_ptr<Provider>> launch(boost::asio::any_io_executor executor,
                                         std::optional<Parameterization> package) {
  if (!package) {
    co_return Error::disclosed(Errc::misuse, "this plugin serves only the packages that costack::tofu_package gives");
  }
  const TofuOptions options{.binary = stack::find_tofu_binary(*package, "").value()};
  co_return launch_tofu_provider(executor, options);
}

}  // namespace

int main(int argc, char** argv) { return serve(argc, argv, launch, COSTACK_VERSION); }
