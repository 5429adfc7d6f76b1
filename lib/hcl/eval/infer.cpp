#include "hcl/eval/infer.hpp"

#include <algorithm>

namespace costack::hcl {
namespace {

bool is_untyped_null(const Value& value) { return value.is_null() && value.is(Kind::dynamic); }

/// The collection that can stand for a container of this kind.
Kind loosened(Kind kind) { return kind == Kind::tuple ? Kind::list : kind == Kind::object ? Kind::map : kind; }

bool have_same_shape(const Type& one, const Type& other) {
  return one.kind() == other.kind() && !is_collection(one.kind()) && one.parts().size() == other.parts().size() &&
         std::ranges::equal(one.names(), other.names());
}

Value join(const Value& one, const Value& other) {
  if (one.is_wholly_known() && one == other) {
    return one;
  }
  if (is_untyped_null(one) || is_untyped_null(other)) {
    return Value::unknown((is_untyped_null(one) ? other : one).type());
  }
  const bool both_present = one.is_present() && other.is_present();
  if (one.type() == other.type() && !(both_present && one.type().has_dynamic())) {
    return Value::unknown(one.type(), {.not_null = !one.could_be_null() && !other.could_be_null()});
  }
  if (!has_elements(one.kind()) || loosened(one.kind()) != loosened(other.kind())) {
    return Value::unknown();
  }
  if (!have_same_shape(one.type(), other.type())) {
    return Union().add_elements(one).add_elements(other).collection(loosened(one.kind()));
  }
  std::vector<Value> parts = elements_of(one);
  std::ranges::transform(parts, elements_of(other), parts.begin(), join);
  Value joined = one.is(Kind::tuple) ? Value::tuple(std::move(parts)) : Value::object(one.type(), std::move(parts));
  return both_present ? joined : Value::unknown(joined.type());
}

/// The type of `value` once converted to `target`.
Type converted_type(const Value& value, const Type& target) {
  if (target.is_dynamic()) {
    return value.type();
  }
  if (!target.has_dynamic() || !has_elements(value.kind()) || is_mapping(value.kind()) != is_mapping(target.kind())) {
    return target.without_optional();
  }
  const std::vector<Value> elements = elements_of(value);
  const bool is_uniform = is_collection(value.kind()) || is_collection(target.kind());
  const Value any = is_uniform ? Union().add_elements(value).value() : Value::unknown();
  std::vector<Type> parts;
  for (const Type& part : target.parts()) {
    const std::size_t position = parts.size();
    const std::size_t source = is_uniform ? elements.size()
                               : target.is(Kind::tuple)
                                   ? position
                                   : value.type().find(target.names()[position]).value_or(elements.size());
    parts.push_back(converted_type(source < elements.size() ? elements[source] : any, part));
  }
  return target.with_parts(std::move(parts));
}

}  // namespace

bool fits(const Value& value, const Type& inferred) {
  if (inferred.is_dynamic() || !value.is_present()) {
    return true;
  }
  if (is_collection(inferred.kind())) {
    return loosened(value.kind()) == inferred.kind() &&
           std::ranges::all_of(value.elements(),
                               [&](const Value& element) { return fits(element, inferred.element()); });
  }
  return have_same_shape(value.type(), inferred) && std::ranges::equal(value.elements(), inferred.parts(), fits);
}

Union& Union::add(const Value& value) {
  value_ = value_ ? join(*value_, value) : value;
  return *this;
}

Union& Union::add_elements(const Value& container) {
  // Even an empty collection has a say in the type that the others are converted to.
  if (is_collection(container.kind()) && container.size() == 0 && !container.type().element().is_dynamic()) {
    return add(Value::unknown(container.type().element()));
  }
  for (const Value& element : elements_of(container)) {
    add(element);
  }
  return *this;
}

std::vector<Value> elements_of(const Value& container) {
  if (container.is_present()) {
    return {container.elements().begin(), container.elements().end()};
  }
  if (container.is(Kind::dynamic)) {
    return container.is_null() ? std::vector<Value>() : std::vector{Value::unknown()};
  }
  std::vector<Value> elements;
  for (const Type& part : container.type().parts()) {
    elements.push_back(Value::unknown(part));
  }
  return elements;
}

Value infer_conformed(const Value& value, const Constraint& constraint) {
  if (constraint.type.is_dynamic()) {
    return value;
  }
  if (value.is_wholly_known()) {
    if (Attempt<Value> exact = conform(value, constraint)) {
      return std::move(exact).value();
    }
  }
  return Value::unknown(constraint.defaults ? constraint.type : converted_type(value, constraint.type));
}

}  // namespace costack::hcl
