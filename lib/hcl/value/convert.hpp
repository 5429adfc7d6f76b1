#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hcl/value/problem.hpp"
#include "hcl/value/value.hpp"

namespace costack::hcl {

/// `value` as a value of type `target`, by HCL's rules. A dynamic part of `target` takes its type from the value.
/// Marks stay where they are, except inside a set. A problem shows nothing of a part that is sensitive or ephemeral.
[[nodiscard]] Attempt<Value> convert(const Value& value, const Type& target);

/// Which conversions count. A safe one works for every value; string to number is not safe.
enum class Conversions : std::uint8_t { safe, all };

/// Whether the types are equal, or `convert` can work for a value of type `source`.
[[nodiscard]] bool is_convertible(const Type& source, const Type& target, Conversions allowed = Conversions::all);

/// The type to which all of these convert, as for the arms of a conditional. Nothing if there is none, or no types.
[[nodiscard]] std::optional<Type> unify(std::span<const Type> types, Conversions allowed = Conversions::all);

/// The defaults that `optional(TYPE, DEFAULT)` gives, in the shape of their type.
struct Defaults {
  Type type{};
  /// For an object, one for each attribute; else empty.
  std::vector<std::optional<Value>> values{};
  /// One for each of `type.parts()`, null where there are no defaults further in.
  std::vector<std::shared_ptr<const Defaults>> parts{};
};

/// `value` with missing and null attributes filled in. It comes before conversion, and leaves any mismatch to that.
[[nodiscard]] Value apply_defaults(const Value& value, const Defaults& defaults);

/// What a type expression stands for.
struct Constraint {
  Type type{};
  std::shared_ptr<const Defaults> defaults{};  ///< Null if there are none.
};

/// Applies the defaults, then converts.
[[nodiscard]] Attempt<Value> conform(const Value& value, const Constraint& constraint);

}  // namespace costack::hcl
