#pragma once

#include <memory>

#include "engine/engine.hpp"

namespace costack::engine {

/// The provider of the package `pulumi`, which keeps stashes, and reads the outputs of the other stacks in the site's
/// state folder.
[[nodiscard]] std::shared_ptr<Provider> stack_references(const Site& site);

}  // namespace costack::engine
