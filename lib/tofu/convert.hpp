#pragma once

#include <vector>

#include <costack/provider/messages.hpp>

#include "tofu/type.hpp"

// Between a program's values and typed values.

namespace costack::tofu {

/// What an input has in a dynamic slot to say that it is of a type that its shape does not tell, such as a list or a
/// map.
[[nodiscard]] Value with_declared_type(Value type_json, Value plain);

/// Inputs as a typed value. Converts between strings and numbers or bools, as OpenTofu does. Adds to `failures` all
/// that does not fit the type or breaks the schema's rules; they show no value, and no key from inside a secret.
[[nodiscard]] Value to_typed(const Type& type, const Value& inputs, std::vector<CheckFailure>& failures);

/// The typed value that this JSON, from a state or a provider, stands for. Throws if it does not fit.
[[nodiscard]] Value from_state_json(const Type& type, const Value& json);

/// A typed value as a program sees it, with what is sensitive or write-only as a secret. A set that holds a secret is
/// secret as a whole, since its order would tell of it.
[[nodiscard]] Value to_outputs(const Type& type, const Value& typed);
/// The same, without the attributes and blocks that are not set.
[[nodiscard]] Value to_inputs(const Type& type, const Value& typed);

/// `value`, from one of the two above, made secret wherever `pattern` is.
[[nodiscard]] Value conceal_like(const Type& type, const Value& value, const Value& pattern);

/// An object's outputs, with its id secret if that repeats a secret: many providers make an id from a name.
[[nodiscard]] Value with_secret_id(Value outputs);

/// As much of `path` as leads into no secret of `value`.
[[nodiscard]] PropertyPath visible_part(const PropertyPath& path, const Value& value);

}  // namespace costack::tofu
