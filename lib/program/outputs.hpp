#pragma once

#include <memory>
#include <source_location>
#include <string>

#include "program/resource_state.hpp"

namespace costack::detail {

/// The node that has its value once the resource's outputs are known. Throws for a local component.
[[nodiscard]] Node& outputs_of(const std::shared_ptr<ResourceState>& state, std::source_location where);

/// Asks for the outputs of a resource that the program has just been handed. Only their use can fail the run.
void prefetch(const std::shared_ptr<ResourceState>& state);

/// One output of a resource for which that has happened, with its marks as wrappers.
[[nodiscard]] Value property_of(const ResourceState& resource, const std::string& key);

}  // namespace costack::detail
