#pragma once

#include <vector>

#include "hcl/value/value.hpp"

// The order of a set shows in `for`, `tolist` and state files, so it is exactly OpenTofu's. Nothing here takes marks.

namespace costack::hcl {

/// Sorted, and without those that certainly equal an earlier one.
[[nodiscard]] std::vector<Value> in_set_order(std::vector<Value> elements);

/// Whether an element of a present set certainly equals `element`, which has the type of its elements.
[[nodiscard]] bool set_holds(const Value& set, const Value& element);

}  // namespace costack::hcl
