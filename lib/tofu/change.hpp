#pragma once

#include <vector>

#include "tofu/type.hpp"

// What the client works out before it asks for a plan. Every value is a typed value.

namespace costack::tofu {

/// The configuration, with prior values for the computed attributes that it leaves null, and no write-only values.
/// Over an unknown prior, those attributes are unknown.
[[nodiscard]] Value proposed_state(const Type& type, const Value& prior, const Value& config);

/// `value` with what `prior` has at each of `paths`. Throws if the type has no such place.
[[nodiscard]] Value ignore_changes(const Type& type, const Value& prior, Value value,
                                   const std::vector<PropertyPath>& paths);

/// `value` with null for each write-only attribute.
[[nodiscard]] Value without_write_only(const Type& type, const Value& value);
/// `value` with null for each attribute that only the provider can set.
[[nodiscard]] Value without_read_only(const Type& type, const Value& value);
/// `value` with null for each unknown.
[[nodiscard]] Value without_unknowns(const Type& type, const Value& value);

/// Whether `path` is, or lies in, a write-only attribute.
[[nodiscard]] bool is_write_only(const Type& type, const PropertyPath& path);

}  // namespace costack::tofu
