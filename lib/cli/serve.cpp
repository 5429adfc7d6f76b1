#include "cli/serve.hpp"

#include <cstdio>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <costack/components.hpp>

#include "pulumi/plugin/server.hpp"

namespace costack {
namespace {

ProviderFactory giving(std::shared_ptr<Provider> provider) {
  return [provider = std::move(provider)](
             boost::asio::any_io_executor /*executor*/,
             std::optional<Parameterization> parameterization) -> Output<std::shared_ptr<Provider>> {
    if (parameterization) {
      co_return Error::disclosed(Errc::unsupported, "this plugin takes no parameterization");
    }
    co_return provider;
  };
}

class NoResources final : public Provider {
 public:
  Output<CheckReply> check(CheckRequest request) override { co_return refusal(request.type); }
  Output<ChangeReply> create(CreateRequest request) override { co_return refusal(request.type); }
  Output<ChangeReply> remove(RemoveRequest request) override { co_return refusal(request.type); }

 private:
  static Error refusal(const std::string& type) {
    return Error::disclosed(Errc::unsupported,
                            "this plugin has only components, and " + type + " was asked for as a custom resource");
  }
};

}  // namespace

int cli::serve(int argc, char** argv, const ProviderFactory& factory, std::string version,
               const pulumi::Describer& describer) {
  const std::string_view name = argc > 0 ? argv[0] : "This";
  // The engine's address follows its flags for logging and tracing, which mean nothing here.
  const std::string last = argc > 1 ? argv[argc - 1] : "";
  if (last == "--version" && !version.empty()) {
    fmt::print("{}\n", version);
    return 0;
  }
  if (last.empty() || last.starts_with('-')) {
    fmt::print(stderr, "{} is a resource plugin, which Pulumi starts.\nPut it on PATH, and run `pulumi up`.\n", name);
    return 2;
  }
  try {
    const auto announce = [](std::uint16_t port) {
      fmt::print("{}\n", port);
      std::fflush(stdout);
    };
    pulumi::serve_provider(factory, std::move(version), last, announce, describer);
    return 0;
  } catch (...) {
    fmt::print(stderr, "{}: {}\n", name, Error::from_current_exception({}).what());
    return 1;
  }
}

int serve(int argc, char** argv, const ProviderFactory& factory, std::string version) {
  return cli::serve(argc, argv, factory, std::move(version), {});
}

int serve(int argc, char** argv, std::shared_ptr<Provider> provider, std::string version) {
  return serve(argc, argv, giving(std::move(provider)), std::move(version));
}

int serve(int argc, char** argv, const ComponentPackage& package) {
  return cli::serve(argc, argv, giving(std::make_shared<NoResources>()), package.version(),
                    {.package = [](const std::vector<std::string>& /*arguments*/) { return Parameterization(); },
                     .schema = [&package](const Parameterization& /*none*/) { return package.schema(); },
                     .components = &package});
}

}  // namespace costack
