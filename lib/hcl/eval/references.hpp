#pragma once

#include <vector>

#include "hcl/syntax/tree.hpp"

// These give nodes of the tree, in the order written and with repeats. Untaken branches count.

namespace costack::hcl {

/// The traversals that evaluation may ask a scope to resolve: those whose root no `for` around them binds.
[[nodiscard]] std::vector<const Traversal*> references(const Expression& expression);

/// Every call of a function.
[[nodiscard]] std::vector<const Call*> calls(const Expression& expression);

}  // namespace costack::hcl
