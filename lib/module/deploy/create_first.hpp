#pragma once

#include <set>
#include <utility>

#include "module/config/configuration.hpp"

namespace costack::module {

/// A `resource` block at one place in the tree of calls, with all its instances.
using BlockPlace = std::pair<const ModuleTree*, const ResourceBlock*>;

/// The blocks with `create_before_destroy`, and all that they depend on: an old object that stays until its successor
/// is made still needs those.
[[nodiscard]] std::set<BlockPlace> blocks_that_create_first(const ModuleTree& root);

}  // namespace costack::module
