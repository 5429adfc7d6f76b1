// Parts of values, and loops over them.

#include <algorithm>

#include <fmt/core.h>

#include "pcl/builder.hpp"

namespace costack::pcl {
namespace {

const Type* without_optional(const Type* type) { return type->is(Kind::optional) ? type->element : type; }

[[noreturn]] void no_field(const hcl::Range& range, const Type& type, const std::string& name,
                           std::string detail = {}) {
  fail(range, fmt::format("{} has no attribute {}", describe(type), hcl::quote(name)), std::move(detail));
}

const schema::Property& property_of(const hcl::Range& range, const Type& type, const std::string& name) {
  const schema::Property* property = schema::find_property(type.properties(), name);
  if (property == nullptr) {
    no_field(range, type, name, suggest(name, type.properties()));
  }
  return *property;
}

}  // namespace

const Expr* Builder::unwrap(const Expr* expression) {
  return expression->is(Kind::optional) ? make({.op = Op::unwrap,
                                                .type = expression->type->element,
                                                .operands = {expression},
                                                .range = expression->range})
                                        : expression;
}

// An SDK gives a block of at most one as that object, and PCL knows it as a list.
const Expr* Builder::as_declared(const Expr* value, const schema::Property& property) {
  if (schema::single_element(property) == nullptr) {
    return value;
  }
  Waits waits;
  const Expr* one = await(value, waits);
  Expr all = *finish(waits, make(Op::builtin, types.list(without_optional(one->type)),
                                 {convert(one, types.optional(one->type))}, "__toList"));
  all.written = {value};
  all.is_single = true;
  return make(std::move(all));
}

const Expr* Builder::as_single(const Expr* value) {
  if (value->is_single) {
    return value->written.front();
  }
  if (value->op == Op::list && value->written.size() <= 1) {
    return value->written.empty() ? constant({}) : value->written.front();
  }
  if (value->op == Op::choice) {
    return choice(value->operands.front(), as_single(value->written[0]), as_single(value->written[1]));
  }
  if (value->op == Op::list) {
    fail(value->range, "this takes at most one object");
  }
  if (!without_optional(types.plain(value->type))->is(Kind::list)) {
    return value;
  }
  Waits waits;
  const Expr* all = await_all(value, waits);
  if (is_literal(all) || all->op == Op::choice) {
    return finish(waits, as_single(all));
  }
  all = unwrap(all);
  return finish(waits, make(Op::builtin, types.optional(all->type->element), {all}, "singleOrNone"));
}

const Expr* Builder::resource_field(const Expr* source, const std::string& name) {
  const Type& type = *source->type;
  const schema::Property* property =
      type.resource != nullptr ? schema::find_property(type.properties(), name) : nullptr;
  const Type* result = nullptr;
  if (property != nullptr) {
    result = name == "id" ? types.from_schema(schema::unwrapped(*property->type)) : types.from_schema(*property);
  } else if (type.module != nullptr) {
    const auto found = std::ranges::find(type.module->outputs, name, &Variable::name);
    result = found != type.module->outputs.end() ? found->type : nullptr;
  } else if (type.token == stash_token && (name == "input" || name == "output")) {
    result = types.of(Kind::any);
  } else if (type.token == stack_reference_token && (name == "name" || name == "outputs")) {
    result = name == "name" ? types.of(Kind::string) : types.map(types.of(Kind::any));
  }
  const bool has_id = type.is(Kind::resource) && (type.resource == nullptr || !type.resource->is_component);
  if (result == nullptr && (name == "urn" || (name == "id" && has_id))) {
    result = types.of(name == "urn" ? Kind::urn : Kind::string);
  }
  if (result == nullptr && (&type != types.of(Kind::resource))) {
    no_field(place, type, name, type.resource != nullptr ? suggest(name, type.properties()) : "");
  }
  const Expr* value = make({.op = Op::field,
                            .type = types.output(result != nullptr ? result : types.of(Kind::any)),
                            .operands = {source},
                            .name = name,
                            .is_part = property != nullptr});
  return property != nullptr ? as_declared(value, *property) : value;
}

const Expr* Builder::event_field(const Expr* source, const std::string& name) {
  const Type* type = types.of(name == "urn" ? Kind::urn : Kind::string);
  if (name == "newInputs" || name == "oldInputs" || name == "newOutputs" || name == "oldOutputs") {
    type = types.output(types.of(Kind::any));
  } else if (name != "urn" && name != "id" && name != "name" && name != "type") {
    no_field(place, *source->type, name);
  }
  return make(Op::field, type, {source}, name);
}

const Expr* Builder::field(const Expr* source, const std::string& name) {
  if (source->is(Kind::output)) {
    const Type* held = source->type->element;
    if (source->is_part && !is_trying && without_optional(held)->is(Kind::object)) {
      const schema::Property& property = property_of(place, *without_optional(held), name);
      const Type* type = types.from_schema(property);
      // The part of an optional is optional, and a value has no such form.
      if (!held->is(Kind::optional) || !type->is(Kind::any)) {
        return as_declared(make({.op = Op::field,
                                 .type = types.output(held->is(Kind::optional) ? types.optional(type) : type),
                                 .operands = {source},
                                 .name = name,
                                 .is_part = true}),
                           property);
      }
    }
    if (source->is_part && without_optional(held)->is(Kind::map)) {
      return index(source, constant(name));
    }
    Waits waits;
    const Expr* body = field(await(source, waits), name);
    return finish(waits, body);
  }
  source = unwrap(source);
  const Type& type = *source->type;
  if (type.is_resource()) {
    return resource_field(source, name);
  }
  switch (type.kind) {
    case Kind::event:
      return event_field(source, name);
    case Kind::object: {
      const schema::Property& property = property_of(place, type, name);
      return as_declared(make(Op::field, types.from_schema(property), {source}, name), property);
    }
    case Kind::record: {
      const std::optional<std::size_t> found = type.find_key(name);
      if (found && source->op == Op::object) {
        return source->written[std::ranges::find(source->keys, name) - source->keys.begin()];
      }
      if (found) {
        return type.is_map() ? make(Op::index, type.element, {source, constant(name)})
                             : make(Op::field, type.members[*found], {source}, name);
      }
      if (!is_trying) {
        no_field(place, type, name,
                 hcl::suggest(name, std::vector<std::string_view>(type.keys.begin(), type.keys.end())));
      }
      return make(Op::builtin, types.of(Kind::nothing), {constant("there is no attribute " + name)}, "notImplemented");
    }
    case Kind::map:
    case Kind::any:
    case Kind::nothing:
    case Kind::one_of:
      return index(source, constant(name));
    default:
      no_field(place, type, name);
  }
}

const Expr* Builder::index(const Expr* source, const Expr* key) {
  if (source->is_single && !is_trying && key->op == Op::literal && key->constant == Value(0)) {
    return source->written.front();
  }
  Waits waits;
  key = await_all(key, waits);
  const Type* held = source->is(Kind::output) ? source->type->element : source->type;
  const Type* bare = without_optional(held);
  const bool is_named =
      bare->is(Kind::object) || bare->is(Kind::record) || bare->is_resource() || bare->is(Kind::event);
  if (is_named && key->op == Op::literal) {
    return finish(waits, field(source, std::string(convert(key, Kind::string)->constant.as_string())));
  }
  const auto key_of = [&](const Type* collection) {
    return convert(key, collection->is(Kind::list) ? Kind::integer : Kind::string);
  };
  if (source->is_part && !is_trying && waits.sources.empty() && (bare->is(Kind::list) || bare->is(Kind::map)) &&
      (bare == held || !bare->element->is(Kind::any))) {
    return make({.op = Op::index,
                 .type = types.output(bare != held ? types.optional(bare->element) : bare->element),
                 .operands = {source, key_of(bare)},
                 .is_part = true});
  }
  source = unwrap(await(source, waits));
  if (source->is(Kind::tuple) && key->op == Op::literal) {
    key = convert(key, Kind::integer);
    const auto position = static_cast<std::size_t>(*key->constant.as_number().to_int64());
    if (position < bare->members.size()) {
      return finish(waits, make(Op::index, bare->members[position], {source, key}));
    }
    if (!is_trying) {
      fail(key->range, fmt::format("the index is outside this tuple of {}", bare->members.size()));
    }
  }
  source = iterable(source);
  if (source->is(Kind::any)) {
    return finish(waits, make(Op::index, source->type, {source, convert(key, Kind::any)}));
  }
  return finish(waits, make(Op::index, source->type->element, {source, key_of(source->type)}));
}

Items Builder::items_of(const Expr* record) {
  if (record->op == Op::object) {
    return {record->keys, record->written, record->comments};
  }
  Items items;
  for (const std::string& key : record->type->keys) {
    items.add(key, field(record, key));
  }
  return items;
}

Exprs Builder::elements_of(const Expr* tuple) {
  Exprs elements;
  for (std::size_t position = 0; position < tuple->type->members.size(); ++position) {
    elements.push_back(index(tuple, constant(position)));
  }
  return elements;
}

const Expr* Builder::iterable(const Expr* expression) {
  expression = unwrap(expression);
  const Type* type = expression->type;
  switch (type->kind) {
    case Kind::list:
    case Kind::map:
    case Kind::any:
      return expression;
    case Kind::tuple:
      return convert(expression, types.list(types.unify(type->members)));
    case Kind::record:
      return convert(expression, types.map(type->is_map() ? type->element : types.unify(type->members)));
    case Kind::object: {
      std::vector<const Type*> members;
      for (const schema::Property& property : type->properties()) {
        members.push_back(types.from_schema(*property.type));
      }
      const Type* common = types.unify(members);
      return convert(expression, types.map(common->is_simple() ? common : types.of(Kind::any)));
    }
    case Kind::nothing:
    case Kind::one_of:
      return convert(expression, Kind::any);
    default:
      mismatch(expression, "a list or a map");
  }
}

Builder::Loop Builder::begin_loop(const Expr* collection, std::string key_name, std::string value_name) {
  collection = iterable(collection);
  const Type* type = collection->type;
  const Type* key = type->is(Kind::any) ? type : types.of(type->is(Kind::list) ? Kind::integer : Kind::string);
  const Type* value = type->is(Kind::any) || type->element->is(Kind::nothing) ? types.of(Kind::any) : type->element;
  return {collection, variable(std::move(key_name), key), variable(std::move(value_name), value)};
}

const Expr* Builder::end_loop(const Loop& loop, const Expr* value, const Expr* key, const Expr* condition,
                              bool groups) {
  key = key != nullptr ? convert_lifted(key, types.of(Kind::string)) : nullptr;
  condition = condition != nullptr ? convert_lifted(condition, types.of(Kind::boolean)) : nullptr;
  const Expr* as_written = value;
  value = value->is(Kind::null) ? convert(value, Kind::any) : value;
  const auto is_later = [](const Expr* part) { return part != nullptr && part->is(Kind::output); };
  if (is_later(key) || is_later(condition)) {
    // The shape of the result comes later, so one loop works out each round, and a second puts them together.
    Items round;
    round.add("value", value);
    round.add("key", key != nullptr ? key : constant(""));
    round.add("is_kept", condition != nullptr ? condition : constant(true));
    const Type* type =
        types.record({{"value", value->type}, {"key", round.values[1]->type}, {"is_kept", round.values[2]->type}});
    Waits waits;
    const Expr* rounds = end_loop(loop, settle(convert(object(std::move(round)), type)));
    const Loop second = begin_loop(await_all(rounds, waits), "index", "round");
    const Expr* item = refer(second.value);
    return finish(waits, end_loop(second, field(item, "value"), key != nullptr ? field(item, "key") : nullptr,
                                  condition != nullptr ? field(item, "is_kept") : nullptr, groups));
  }
  const Type* element = groups ? types.list(value->type) : value->type;
  return make({.op = Op::loop,
               .type = key != nullptr ? types.map(element) : types.list(element),
               .operands = {loop.collection, value, key, condition},
               .written = {as_written},
               .variables = {loop.key, loop.value},
               .groups = groups});
}

const Expr* Builder::each(const Expr* collection, const Change& change) {
  const Loop loop = begin_loop(collection, "key", "item");
  return end_loop(loop, change(refer(loop.value)), loop.collection->is(Kind::map) ? refer(loop.key) : nullptr);
}

}  // namespace costack::pcl
