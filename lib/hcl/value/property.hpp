#pragma once

#include <cstdint>

#include <costack/value/value.hpp>

#include "hcl/value/problem.hpp"
#include "hcl/value/value.hpp"

// To and from costack's untyped values. `parse_json` and `to_json` take those on to text.

namespace costack::hcl {

/// How a value is written where its declared type is dynamic.
enum class DynamicSlots : std::uint8_t {
  bare,   ///< As itself. Read back, arrays are tuples and objects are objects.
  typed,  ///< As in state files: `{"type": TYPE, "value": VALUE}`, unless it is an untyped null or unknown.
};

/// Sequences become arrays, mappings objects, and unknowns computed. A sensitive or ephemeral part becomes a secret.
/// Origins are dropped. `declared` says where the dynamic slots are; the value must conform to it.
[[nodiscard]] costack::Value to_property(const Value& value, const Type& declared = {},
                                         DynamicSlots slots = DynamicSlots::bare);

/// The inverse. Secrets become sensitive, primitives are converted, and an attribute that is missing is null. One that
/// `declared` lacks is a problem, as are assets, archives, resource references and NaN.
[[nodiscard]] Attempt<Value> from_property(const costack::Value& property, const Type& declared = {},
                                           DynamicSlots slots = DynamicSlots::bare);

/// A type as state files and providers write it, such as `["list", "string"]`.
[[nodiscard]] costack::Value type_to_json(const Type& type);
[[nodiscard]] Attempt<Type> type_from_json(const costack::Value& json);

}  // namespace costack::hcl
