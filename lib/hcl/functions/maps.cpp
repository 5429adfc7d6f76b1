#include <algorithm>
#include <map>

#include "hcl/functions/builtin.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl::functions {
namespace {

constexpr std::string_view mapping = "a map or an object";

Attempt<Type> keys_type(Arguments arguments) {
  if (!is_mapping(arguments[0].kind())) {
    return wrong_type(arguments, 0, mapping);
  }
  return Type::dynamic();
}

Attempt<Value> keys(const Invocation& call) {
  const Value& map = call[0];
  if (map.is(Kind::map) && map.is_unknown()) {
    return Value::unknown(Type::list(Type::string())).marked(map.marks());
  }
  std::vector<Value> names;
  names.reserve(map.size());
  for (const Text& name : map.is(Kind::map) ? map.keys() : map.type().names()) {
    names.push_back(Value::string(name));
  }
  return (map.is(Kind::map) ? Value::list(std::move(names), Type::string()) : Value::tuple(std::move(names)))
      .marked(map.marks());
}

Attempt<Type> values_type(Arguments arguments) {
  const Type& type = arguments[0].type();
  if (!is_mapping(type.kind()) || will_run(arguments)) {
    return keys_type(arguments);
  }
  return type.is(Kind::map) ? Type::list(type.element()) : Type::tuple({type.parts().begin(), type.parts().end()});
}

Attempt<Value> values(const Invocation& call) {
  const Value& map = call[0];
  std::vector<Value> elements(map.elements().begin(), map.elements().end());
  return (map.is(Kind::map) ? Value::list(std::move(elements), map.type().element())
                            : Value::tuple(std::move(elements)))
      .marked(map.marks());
}

Problem no_such_key(const Value& key) { return bad(1, "there is no such key, and no default", quote(key.as_string())); }

Attempt<Type> lookup_type(Arguments arguments) {
  if (arguments.size() > 3) {
    return bad(3, "at most three arguments are allowed");
  }
  const Type& type = arguments[0].type();
  if (type.is(Kind::map)) {
    if (arguments.size() == 3 && convert(arguments[2], type.element()).has_error()) {
      return bad(2, "the default must convert to the type of the map's elements");
    }
    return type.element();
  }
  if (!type.is(Kind::object)) {
    return wrong_type(arguments, 0, mapping);
  }
  if (arguments[1].is_unknown()) {
    return Type::dynamic();
  }
  if (const Type* attribute = type.attribute(arguments[1].as_string())) {
    return *attribute;
  }
  if (arguments.size() == 3) {
    return arguments[2].type();
  }
  return no_such_key(arguments[1]);
}

Attempt<Value> lookup(const Invocation& call) {
  const Marks marks = call[0].marks() | call[1].marks();
  if (const Value* found = call[0].find(call[1].as_string())) {
    return found->marked(marks);
  }
  if (call.size() < 3) {
    return no_such_key(call[1]);
  }
  BOOST_OUTCOME_TRY(Value fallback, convert(call[2], call.result_type));
  return std::move(fallback).marked(marks);
}

Attempt<Type> merge_type(Arguments arguments) {
  bool alike = !arguments.empty();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is(Kind::dynamic)) {
      return Type::dynamic();
    }
    if (!is_mapping(arguments[i].kind())) {
      return wrong_type(arguments, i, mapping);
    }
    alike = alike && arguments[i].type() == arguments[0].type();
  }
  if (alike || will_run(arguments)) {
    return alike ? arguments[0].type() : Type::dynamic();
  }
  std::vector<TypeAttribute> attributes;
  for (const Value& argument : arguments) {
    const Type& type = argument.type();
    if (type.is(Kind::map) && argument.is_unknown()) {
      return Type::dynamic();
    }
    const std::span<const Text> names = argument.is_unknown() ? type.names() : argument.keys();
    for (std::size_t i = 0; i < names.size(); ++i) {
      attributes.push_back({names[i], type.parts()[type.is(Kind::map) ? 0 : i]});
    }
  }
  return Type::object(std::move(attributes));
}

Attempt<Value> merge(const Invocation& call) {
  Marks marks;
  std::size_t count = 0;
  for (std::size_t i = 0; i < call.size(); ++i) {
    // After an untyped null, OpenTofu lets an empty sequence pass.
    if (call[i].is_present() && !is_mapping(call[i].kind()) && (is_primitive(call[i].kind()) || call[i].size() > 0)) {
      return wrong_type(call.arguments, i, mapping);
    }
    marks |= call[i].is_null() ? origins_of(call[i]) : call[i].marks();
    count += call[i].size();
  }
  check_weight(count * sizeof(Entry));
  const Kind kind = call.result_type.is(Kind::map) ? Kind::map : Kind::object;
  std::vector<Entry> entries;
  for (const Value& argument : call.arguments) {
    if (argument.size() == count && argument.is_present() && argument.is(kind)) {
      return argument.marked(marks);
    }
    entries.reserve(argument.size() > 0 ? count : 0);
    for (std::size_t i = 0; i < argument.size(); ++i) {
      entries.push_back({argument.keys()[i], argument.elements()[i]});
    }
  }
  return (kind == Kind::map ? Value::map(std::move(entries), call.result_type.element())
                            : Value::object(std::move(entries)))
      .marked(marks);
}

Attempt<Value> transpose(const Invocation& call) {
  const Value& map = call[0];
  if (!map.is_wholly_known()) {
    return Value::unknown(call.result_type);
  }
  std::map<std::string_view, std::vector<Value>> holders;
  for (std::size_t i = 0; i < map.size(); ++i) {
    const Value& list = map.elements()[i];
    if (list.is_null() || std::ranges::any_of(list.elements(), &Value::is_null)) {
      return bad(0, "no list or string may be null", "see the key " + quote(map.keys()[i]));
    }
    for (const Value& each : list.elements()) {
      holders[each.as_string()].push_back(Value::string(map.keys()[i]));
    }
  }
  std::vector<Entry> entries;
  entries.reserve(holders.size());
  for (auto& [key, list] : holders) {
    entries.push_back({key, Value::list(std::move(list))});
  }
  return Value::map(std::move(entries), call.result_type.element());
}

Attempt<void> check_zipped_keys(const Value& names, std::size_t count) {
  if (names.size() != count) {
    return bad(1, "there must be as many values as keys",
               std::to_string(names.size()) + " keys and " + std::to_string(count) + " values");
  }
  if (std::ranges::any_of(names.elements(), &Value::is_null)) {
    return bad(0, "a key must not be null");
  }
  return BOOST_OUTCOME_V2_NAMESPACE::success();
}

Attempt<Type> zipmap_type(Arguments arguments) {
  const Type& type = arguments[1].type();
  if (type.is(Kind::list)) {
    return Type::map(type.element());
  }
  if (!type.is(Kind::tuple)) {
    return wrong_type(arguments, 1, "a list or a tuple");
  }
  if (!arguments[0].is_wholly_known() || will_run(arguments)) {
    return Type::dynamic();
  }
  BOOST_OUTCOME_TRYV(check_zipped_keys(arguments[0], type.parts().size()));
  std::vector<TypeAttribute> attributes;
  for (const Value& name : arguments[0].elements()) {
    attributes.push_back({name.as_text(), type.parts()[attributes.size()]});
  }
  return Type::object(std::move(attributes));
}

Attempt<Value> zipmap(const Invocation& call) {
  if (!call[0].is_wholly_known()) {
    return Value::unknown(call.result_type)
        .marked(call[0].marks() | call[1].marks() | origins_of(call[0]) | origins_of(call[1]));
  }
  BOOST_OUTCOME_TRYV(check_zipped_keys(call[0], call[1].size()));
  std::vector<Entry> entries;
  entries.reserve(call[0].size());
  for (const Value& name : call[0].elements()) {
    entries.push_back({name.as_text(), call[1].elements()[entries.size()]});
  }
  return (call[1].is(Kind::list) ? Value::map(std::move(entries), call.result_type.element())
                                 : Value::object(std::move(entries)))
      .marked(call[0].deep_marks() | call[1].marks());
}

}  // namespace

void add_maps(Table& table) {
  const Type lists_by_key = Type::map(Type::list(Type::string()));
  const Parameter map = a_value("map", with_marks);

  table.add("keys", {a_value("map", {.unknown = true, .marked = true})}, keys_type, keys);
  table.add("values", {map}, values_type, values);
  Function& look = table.add("lookup", {map, a_string("key", with_marks)}, lookup_type, lookup);
  look.variadic = a_value("default", everything);
  look.never_null = false;
  table.add("merge", {}, merge_type, merge).variadic = a_value("maps", {.null = true, .dynamic = true, .marked = true});
  table.add("transpose", {{"map", lists_by_key}}, lists_by_key, transpose);
  table.add("zipmap", {a_list("keys", Type::string(), with_marks), a_value("values", with_marks)}, zipmap_type, zipmap);
}

}  // namespace costack::hcl::functions
