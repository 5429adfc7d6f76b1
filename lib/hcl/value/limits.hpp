#pragma once

#include <cstddef>

namespace costack::hcl {

// Building a type or a value past one of these throws an `Error` with the code `limit_exceeded`, which is what makes
// recursive walks safe. `evaluate` turns it into a diagnostic, and neither `try` nor `can` hides it.

/// How many collections, tuples and objects may enclose one another.
inline constexpr std::size_t max_depth = 500;

/// The most that `Value::weight()` may be: about the bytes that a value would take if none of its parts were shared.
inline constexpr std::size_t max_weight = std::size_t{1} << 29U;

/// Throws if `weight` is past the limit. Call it before making something large, such as a string of that many bytes.
void check_weight(std::size_t weight);

}  // namespace costack::hcl
