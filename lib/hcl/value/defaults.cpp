#include <algorithm>

#include "hcl/value/convert.hpp"

namespace costack::hcl {
namespace {

/// Converts the elements to one type, or leaves them all alone and returns false.
bool make_uniform(std::vector<Value>& elements) {
  std::vector<Type> types(elements.size());
  std::ranges::transform(elements, types.begin(), &Value::type);
  const std::optional<Type> common = unify(types);
  if (!common) {
    return false;
  }
  std::vector<Value> converted;
  for (const Value& element : elements) {
    Attempt<Value> uniform = convert(element, *common);
    if (!uniform) {
      return false;
    }
    converted.push_back(std::move(uniform).value());
  }
  if (!have_one_type(converted)) {
    return false;
  }
  elements = std::move(converted);
  return true;
}

/// `value` with the defaults of the part at `position`, if there is such a part and it has any.
Value fill_part(const Value& value, const Defaults& defaults, std::optional<std::size_t> position) {
  const bool has_defaults = position && *position < defaults.parts.size() && defaults.parts[*position];
  return has_defaults ? apply_defaults(value, *defaults.parts[*position]) : value;
}

Value fill_sequence(const Value& value, const Defaults& defaults) {
  if (value.size() == 0 || defaults.type.is(Kind::object)) {
    return value;
  }
  std::vector<Value> elements;
  for (const Value& element : value.elements()) {
    elements.push_back(fill_part(element, defaults, defaults.type.is(Kind::tuple) ? elements.size() : 0));
  }
  return !value.is(Kind::tuple) && make_uniform(elements) ? value.with_elements(std::move(elements))
                                                          : Value::tuple(std::move(elements));
}

Value fill_mapping(const Value& value, const Defaults& defaults) {
  if (defaults.type.is(Kind::tuple)) {
    return value;
  }
  const bool by_name = defaults.type.is(Kind::object);
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const Text& key = value.keys()[i];
    const std::optional<std::size_t> position = by_name ? defaults.type.find(key) : 0;
    Value element = fill_part(value.elements()[i], defaults, position);
    const bool has_default = position && *position < defaults.values.size() && defaults.values[*position];
    entries.push_back({key, has_default && !defaults.values[*position]->is_null() ? element.not_null() : element});
  }
  for (std::size_t i = 0; i < defaults.values.size(); ++i) {
    const Value* given = value.find(defaults.type.names()[i]);
    if (defaults.values[i] && (given == nullptr || given->is_null())) {
      entries.push_back({defaults.type.names()[i], fill_part(*defaults.values[i], defaults, i)});
    }
  }
  if (entries.empty()) {
    return value;
  }
  Value object = Value::object(std::move(entries));
  std::vector<Value> elements(object.elements().begin(), object.elements().end());
  if (!value.is(Kind::map) || !make_uniform(elements)) {
    return object;
  }
  std::vector<Entry> uniform;
  uniform.reserve(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    uniform.push_back({object.keys()[i], std::move(elements[i])});
  }
  return Value::map(std::move(uniform));
}

}  // namespace

Value apply_defaults(const Value& value, const Defaults& defaults) {
  if (!value.is_present() || !has_elements(value.kind())) {
    return value;
  }
  const Value plain = value.unmarked();
  return (is_sequence(value.kind()) ? fill_sequence(plain, defaults) : fill_mapping(plain, defaults))
      .marked(value.marks());
}

Attempt<Value> conform(const Value& value, const Constraint& constraint) {
  return convert(constraint.defaults ? apply_defaults(value, *constraint.defaults) : value, constraint.type);
}

}  // namespace costack::hcl
