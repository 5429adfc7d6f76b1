#pragma once

#include <memory>
#include <string>

#include <costack/provider.hpp>
#include <costack/provider/factory.hpp>

namespace costack {

/// Serves a provider as this process's Pulumi plugin, `pulumi-resource-NAME`. Return its result from `main`.
///
/// Started by an engine, it gives 0 when that has finished with it or has gone, and 1 if it cannot serve. Started in
/// any other way, it prints how to use the plugin and gives 2. `factory` is called at most once. `version` is what
/// the plugin says of itself.
[[nodiscard]] int serve(int argc, char** argv, const ProviderFactory& factory, std::string version = {});

/// The same, for a provider that needs no executor and takes no parameterization.
[[nodiscard]] int serve(int argc, char** argv, std::shared_ptr<Provider> provider, std::string version = {});

}  // namespace costack
