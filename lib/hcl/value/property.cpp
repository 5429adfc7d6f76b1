#include "hcl/value/property.hpp"

#include <algorithm>

#include "hcl/value/convert.hpp"
#include "hcl/value/path.hpp"

namespace costack::hcl {
namespace {

using Property = costack::Value;

/// The declared type of the part at `position`.
const Type& declared_part(const Type& declared, std::size_t position) {
  static const Type dynamic;
  if (is_collection(declared.kind())) {
    return declared.element();
  }
  return position < declared.parts().size() ? declared.parts()[position] : dynamic;
}

Property write_contents(const Value& value, const Type& declared, DynamicSlots slots) {
  if (declared.is_dynamic() && slots == DynamicSlots::typed && !value.is(Kind::dynamic)) {
    return Map{{"type", type_to_json(value.type())}, {"value", write_contents(value, value.type(), slots)}};
  }
  if (!value.is_present()) {
    return value.is_null() ? Property() : Property::computed();
  }
  if (is_primitive(value.kind())) {
    return value.is(Kind::string)   ? Property(value.as_string())
           : value.is(Kind::number) ? Property(value.as_number().to_decimal())
                                    : Property(value.as_bool());
  }
  const auto part = [&](std::size_t i) { return to_property(value.elements()[i], declared_part(declared, i), slots); };
  if (is_sequence(value.kind())) {
    Array items(value.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i] = part(i);
    }
    return items;
  }
  Map::Entries entries;
  entries.reserve(value.size());
  for (std::size_t i = 0; i < value.size(); ++i) {
    entries.emplace_back(value.keys()[i].view(), part(i));
  }
  return Map(std::move(entries));
}

class Reader {
 public:
  Reader(DynamicSlots slots, bool concealed) : slots_(slots), concealed_(concealed) {}

  Attempt<Value> read(const Property& property, const Type& declared) const {
    const bool secret = property.is_concealed();
    BOOST_OUTCOME_TRY(Value value, Reader(slots_, concealed_ || secret).contents(property.unwrapped(), declared));
    return std::move(value).marked({.sensitive = secret});
  }

 private:
  Attempt<Value> contents(const Property& property, const Type& declared) const {
    if (property.is_null() || property.is_unknown()) {
      return property.is_null() ? Value::null(declared) : Value::unknown(declared);
    }
    if (declared.is_dynamic() && slots_ == DynamicSlots::typed) {
      return typed_slot(property);
    }
    switch (property.kind()) {
      case Property::Kind::boolean:
        return convert(Value::boolean(property.as_bool()), declared);
      case Property::Kind::string:
        return convert(Value::string(property.as_string()), declared);
      case Property::Kind::number: {
        BOOST_OUTCOME_TRY(Number number, Number::from_decimal(property.as_number()));
        return convert(Value::number(std::move(number)), declared);
      }
      case Property::Kind::array:
        return sequence(property.as_array(), declared);
      case Property::Kind::object:
        return declared.is(Kind::object) ? object(property.as_object(), declared)
                                         : mapping(property.as_object(), declared);
      default:
        return Problem{"HCL has no value for " + with_article(std::string(costack::kind_name(property.kind())))};
    }
  }

  Attempt<Value> typed_slot(const Property& property) const {
    const Property* type = property.is_object() ? property.as_object().find("type") : nullptr;
    const Property* value = property.is_object() ? property.as_object().find("value") : nullptr;
    if (type == nullptr || value == nullptr) {
      return Problem{R"(a value of any type must be written as an object with a "type" and a "value")"};
    }
    BOOST_OUTCOME_TRY(const Type actual, type_from_json(*type));
    Attempt<Value> result = read(*value, actual);
    if (!result && (concealed_ || value->is_concealed())) {
      return Problem{std::move(result.error().message)};
    }
    return result;
  }

  Attempt<Value> sequence(const Array& items, const Type& declared) const {
    if (!declared.is_dynamic() && !is_sequence(declared.kind())) {
      return wrong_type(declared, "array");
    }
    std::vector<Value> elements;
    elements.reserve(items.size());
    for (const Property& item : items) {
      Attempt<Value> element = read(item, declared_part(declared, elements.size()));
      if (!element) {
        inside_element(element.error(), {}, elements.size(), concealed_);
        return element;
      }
      elements.push_back(std::move(element).value());
    }
    if (is_collection(declared.kind()) && have_one_type(elements)) {
      return (declared.is(Kind::set) ? Value::set : Value::list)(std::move(elements), declared.element());
    }
    return converted(Value::tuple(std::move(elements)), declared);
  }

  Attempt<Value> mapping(const Map& map, const Type& declared) const {
    if (!declared.is_dynamic() && !declared.is(Kind::map)) {
      return wrong_type(declared, "object");
    }
    std::vector<Entry> entries;
    entries.reserve(map.size());
    for (const auto& [name, item] : map) {
      Text key(name);
      Attempt<Value> element = read(item, declared_part(declared, 0));
      if (!element) {
        inside_element(element.error(), {&key, 1}, 0, concealed_);
        return element;
      }
      entries.push_back({std::move(key), std::move(element).value()});
    }
    return declared.has_dynamic() ? converted(Value::object(std::move(entries)), declared)
                                  : Value::map(std::move(entries), declared.element());
  }

  Attempt<Value> object(const Map& map, const Type& declared) const {
    std::vector<Value> attributes;
    attributes.reserve(declared.parts().size());
    std::size_t used = 0;
    for (const Text& name : declared.names()) {
      const Type& type = declared.parts()[attributes.size()];
      const Property* given = map.find(name);
      Attempt<Value> attribute = given == nullptr ? Value::null(type) : read(*given, type);
      if (!attribute) {
        inside_attribute(attribute.error(), name);
        return attribute;
      }
      attributes.push_back(std::move(attribute).value());
      used += given == nullptr ? 0 : 1;
    }
    if (used < map.size()) {
      const auto extra = std::ranges::find_if(map, [&](const auto& entry) { return !declared.find(entry.first); });
      return Problem{"there is no such attribute", concealed_ ? "" : quoted(extra->first)};
    }
    return Value::object(declared, std::move(attributes));
  }

  Attempt<Value> converted(const Value& value, const Type& declared) const {
    Attempt<Value> result = convert(value, declared);
    return result || !concealed_ ? result : Problem{result.error().message};
  }

  DynamicSlots slots_;
  bool concealed_;
};

Problem not_a_type() { return {"the JSON does not describe a type"}; }

Attempt<Type> object_from_json(const Map& attributes, const Array& optional) {
  std::vector<TypeAttribute> read;
  for (const auto& [name, json] : attributes) {
    BOOST_OUTCOME_TRY(Type type, type_from_json(json));
    read.push_back({name, std::move(type), std::ranges::find(optional, Property(name)) != optional.end()});
  }
  return Type::object(std::move(read));
}

}  // namespace

costack::Value to_property(const Value& value, const Type& declared, DynamicSlots slots) {
  Property contents = write_contents(value, declared, slots);
  return value.is_concealed() ? Property::secret(std::move(contents)) : contents;
}

Attempt<Value> from_property(const costack::Value& property, const Type& declared, DynamicSlots slots) {
  try {
    return Reader(slots, false).read(property, declared);
  } catch (const Error& past_limit) {
    return Problem{past_limit.message()};
  }
}

costack::Value type_to_json(const Type& type) {
  const std::string_view name = type.is_dynamic() ? "dynamic" : kind_name(type.kind());
  if (!has_elements(type.kind())) {
    return name;
  }
  Array parts(type.parts().size());
  std::ranges::transform(type.parts(), parts.begin(), type_to_json);
  if (!type.is(Kind::object)) {
    return array_of(name, type.is(Kind::tuple) ? Property(std::move(parts)) : parts.front());
  }
  Map::Entries attributes;
  Array optional;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    attributes.emplace_back(type.names()[i].view(), std::move(parts[i]));
    if (type.is_optional(i)) {
      optional.emplace_back(type.names()[i].view());
    }
  }
  Array json = array_of(name, Map(std::move(attributes)));
  if (!optional.empty()) {
    json.emplace_back(std::move(optional));
  }
  return json;
}

Attempt<Type> type_from_json(const costack::Value& json) {
  for (const Type& simple : {Type::dynamic(), Type::boolean(), Type::number(), Type::string()}) {
    if (json == type_to_json(simple)) {
      return simple;
    }
  }
  if (!json.is_array() || json.as_array().size() < 2) {
    return not_a_type();
  }
  const Array& form = json.as_array();
  const auto is = [&](Kind kind, std::size_t size) {
    return form.size() == size && form[0] == Property(kind_name(kind));
  };
  for (const Kind kind : {Kind::list, Kind::set, Kind::map}) {
    if (is(kind, 2)) {
      BOOST_OUTCOME_TRY(Type element, type_from_json(form[1]));
      return Type::collection(kind, std::move(element));
    }
  }
  if (is(Kind::tuple, 2) && form[1].is_array()) {
    std::vector<Type> elements;
    for (const Property& item : form[1].as_array()) {
      BOOST_OUTCOME_TRY(Type element, type_from_json(item));
      elements.push_back(std::move(element));
    }
    return Type::tuple(std::move(elements));
  }
  if (form[1].is_object() && (is(Kind::object, 2) || (is(Kind::object, 3) && form[2].is_array()))) {
    return object_from_json(form[1].as_object(), form.size() == 3 ? form[2].as_array() : Array());
  }
  return not_a_type();
}

}  // namespace costack::hcl
