#pragma once

#include "schema/package.hpp"

// What a property asks of a program.
namespace costack::schema {

/// The type of the one object in a block that allows no more, with its `input` if it has one. Otherwise null.
[[nodiscard]] inline const Type* single_element(const Property& property) {
  const Type& type = unwrapped(*property.type);
  const bool is_single =
      property.max_items == 1 && type.kind == Type::Kind::array && unwrapped(*type.element).kind == Type::Kind::object;
  return is_single ? type.element : nullptr;
}

[[nodiscard]] inline bool has_preset(const Property& property) {
  return !property.constant.is_null() || !property.default_value.is_null() || !property.default_environment.empty();
}

[[nodiscard]] inline bool must_be_given(const Property& property) {
  return property.required() && !has_preset(property) && property.name != "__self__";
}

}  // namespace costack::schema
