#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hcl/eval/function.hpp"
#include "hcl/value/convert.hpp"

// The rules of `Mode::infer`. There, what is known of a value is exactly so, and an unknown stands for any value that
// `fits` its type.

namespace costack::hcl {

/// Whether a value bears out an inferred type. A tuple fits a list and an object a map, if their elements do; a null
/// and an unknown fit anything.
[[nodiscard]] bool fits(const Value& value, const Type& inferred);

/// One value that stands for each of several, and for what they become if they are converted to a common type.
class Union {
 public:
  Union& add(const Value& value);
  /// Adds each of `elements_of(container)`.
  Union& add_elements(const Value& container);

  /// An untyped unknown if nothing was added.
  [[nodiscard]] Value value() const { return value_ ? *value_ : Value::unknown(); }
  /// An unknown list, set or map of such values.
  [[nodiscard]] Value collection(Kind kind) const { return Value::unknown(Type::collection(kind, value().type())); }

 private:
  std::optional<Value> value_;
};

/// A present container's own elements. For any other, unknowns that between them stand for all that it could hold.
[[nodiscard]] std::vector<Value> elements_of(const Value& container);

/// What `conform` could give.
[[nodiscard]] Value infer_conformed(const Value& value, const Constraint& constraint);

/// Whether a built-in function can give another result for the same arguments, marks aside, when it really runs.
[[nodiscard]] bool can_differ_later(std::string_view name);

/// What a call could give. If `open_ended`, the last arguments stand for any number like them.
[[nodiscard]] Value infer_call(std::string_view name, const Function& function, Arguments arguments, bool open_ended);

}  // namespace costack::hcl
