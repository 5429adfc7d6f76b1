#pragma once

#include <vector>

#include <costack/async/result.hpp>
#include <costack/provider/messages.hpp>

namespace costack {

/// The deepest places where `after` differs from `before`, in order. Null is the same as absent, an unknown differs
/// from everything, and secrecy alone is no change. No path leads into a secret.
[[nodiscard]] std::vector<PropertyChange> changes_between(const Map& before, const Map& after);

/// `inputs`, with what `prior` has or lacks at each of `paths`. Fails if a path leads through a value of another shape.
[[nodiscard]] Result<Map> with_changes_ignored(const Map& prior, const Map& inputs,
                                               const std::vector<PropertyPath>& paths);

}  // namespace costack
