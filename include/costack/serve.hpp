#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <boost/asio/any_io_executor.hpp>

#include <costack/program/package.hpp>
#include <costack/provider.hpp>

namespace costack {

/// Makes a plugin's provider. It is called at most once, inside the plugin's runtime, with the executor for the
/// provider's I/O and with the package that the program asks the plugin to become, if any.
using ProviderFactory = std::function<Output<std::shared_ptr<Provider>>(
    boost::asio::any_io_executor executor, std::optional<Parameterization> parameterization)>;

/// Serves a provider as this process's Pulumi plugin, `pulumi-resource-NAME`. Return its result from `main`.
///
/// Started by an engine, it gives 0 when that has finished with it or has gone, and 1 if it cannot serve. Started in
/// any other way, it prints how to use the plugin and gives 2. `version` is what the plugin says of itself.
[[nodiscard]] int serve(int argc, char** argv, const ProviderFactory& factory, std::string version = {});

/// The same, for a provider that needs no executor and takes no parameterization.
[[nodiscard]] int serve(int argc, char** argv, std::shared_ptr<Provider> provider, std::string version = {});

}  // namespace costack
