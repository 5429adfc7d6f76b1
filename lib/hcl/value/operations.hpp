#pragma once

#include "hcl/value/value.hpp"

// What HCL's operators and functions ask of values that may be unknown. Each answer is unknown only if the refinements
// leave it open, is never null, and carries the marks of what it was drawn from.

namespace costack::hcl {

/// HCL's `==`. Values of different types differ, but any two nulls are equal.
[[nodiscard]] Value equals(const Value& left, const Value& right);

// Each operand is a number that is not null, or is an untyped unknown.
[[nodiscard]] Value less_than(const Value& left, const Value& right);
[[nodiscard]] Value less_or_equal(const Value& left, const Value& right);

/// How many elements a list, set, map, tuple or object has. It may be unknown, but not null.
[[nodiscard]] Value length(const Value& container);

/// Whether a set that is not null holds `element`.
[[nodiscard]] Value set_contains(const Value& set, const Value& element);

/// With each unknown, at any depth, replaced by a null of its type.
[[nodiscard]] Value unknowns_as_null(const Value& value);

}  // namespace costack::hcl
