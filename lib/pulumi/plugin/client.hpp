#pragma once

#include <memory>
#include <string>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/provider.hpp>

#include "pulumi/plugin/options.hpp"

namespace costack::pulumi {

/// Starts a Pulumi resource plugin, and gives it as a provider. Call it inside a runtime.
///
/// The provider keeps its I/O on a strand of `executor`, and any number of runtimes may call it at once. It has work
/// there until it is closed or destroyed, which must be before the executor's context is. Neither the plugin nor its
/// children outlive it, or this process.
///
/// While its configuration holds unknowns the plugin is not asked about objects: inputs are compared, and a read gives
/// the prior state. Then, and for arguments with unknowns, a function's result is empty.
[[nodiscard]] Output<std::shared_ptr<Provider>> launch_plugin(boost::asio::any_io_executor executor,
                                                              PluginOptions options);

/// Starts a plugin, and ends it once it has given its schema as JSON. With `parameters`, that is the schema of the
/// package that they turn it into. Call it inside a runtime.
[[nodiscard]] Output<std::string> read_plugin_schema(boost::asio::any_io_executor executor, PluginOptions options,
                                                     std::vector<std::string> parameters);

}  // namespace costack::pulumi
