#pragma once

#include <set>

#include "engine/job.hpp"
#include "stack/pulumi/stored_stack.hpp"

namespace costack::pulumi {

/// The flags for a job's `targets`, `target_dependents` and `replace`. Pulumi knows no names, so each resource is named
/// in full. `known` holds the program's resources. Throws.
[[nodiscard]] Arguments selection_flags(const engine::Job& job, const StoredStack& stored, std::set<Urn> known);

}  // namespace costack::pulumi
