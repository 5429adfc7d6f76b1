#pragma once

#include <vector>

#include <costack/program/monitor.hpp>
#include <costack/value/property_path.hpp>

#include "module/instance/host.hpp"

// Between a module's values and an engine's.

namespace costack::module {

/// A value that conforms to `declared`, as a provider takes it.
[[nodiscard]] Value to_input(const hcl::Value& value, const hcl::Type& declared);

/// The attributes of `config` that are set.
[[nodiscard]] Map to_inputs(const hcl::Value& config, const hcl::Type& declared);

/// What an engine gave for the instance that `request` asked for, as its object. An attribute that it left out is
/// unknown if `planned`. Those that only the provider decides have `origins`: the others stay as they are if the
/// object is replaced, and keep the origins of what they were set to.
[[nodiscard]] hcl::Value to_object(const ResourceRequest& request, const Map& outputs, const Dependencies& origins,
                                   bool planned);

/// The arguments of a provider's function, by name.
[[nodiscard]] Map arguments_of(const FunctionRequest& request);

/// What can be told of a data source or an ephemeral resource before it is read.
[[nodiscard]] hcl::Value foreseen(const hcl::Value& config, const tofu::Type& schema);

[[nodiscard]] PropertyPath to_path(const std::vector<hcl::Step>& steps);

}  // namespace costack::module
