// Conversions. Each goes as far into its expression as it can, so that little is left to do when the program runs.

#include <algorithm>

#include <fmt/core.h>

#include <costack/functions.hpp>

#include "pcl/builder.hpp"

namespace costack::pcl {
namespace {

bool is_untyped(const Type* type) { return type->is(Kind::any) || type->is(Kind::loose); }

bool is_data(const Type* type) {
  return !type->is(Kind::hook) && !type->is(Kind::error_hook) && !type->is(Kind::event) &&
         (type->element == nullptr || is_data(type->element)) && std::ranges::all_of(type->members, is_data);
}

// Whether the library can make one from a value.
bool is_readable(const Type* type) {
  const bool is_struct = type->is(Kind::record) && !type->is_map();
  const auto is_member = [is_struct](const Type* member) {
    return is_readable(member) && !(is_struct && member->is_resource());
  };
  return is_data(type) && !type->holds_outputs && !type->is(Kind::arguments) && !type->is(Kind::component) &&
         (type->element == nullptr || is_readable(type->element)) && std::ranges::all_of(type->members, is_member);
}

// False if no value would convert.
bool may_convert(Types& types, const Type* from, const Type* to) {
  from = types.underlying(from->is(Kind::optional) ? from->element : from);
  to = types.underlying(to->is(Kind::optional) ? to->element : to);
  if (from == to || is_untyped(from) || is_untyped(to) || from->is(Kind::nothing) || from->is(Kind::one_of) ||
      to->is(Kind::one_of)) {
    return true;
  }
  if (from->is_primitive() && to->is_primitive()) {
    return from->is(Kind::string) || to->is(Kind::string) || (from->is_numeric() && to->is_numeric());
  }
  if ((from->is(Kind::list) && to->is(Kind::list)) || (from->is_map() && to->is(Kind::map))) {
    return may_convert(types, from->element, to->element);
  }
  const auto is_keyed = [](const Type* type) {
    return type->is(Kind::map) || type->is(Kind::record) || type->is(Kind::object);
  };
  return (is_keyed(from) && is_keyed(to)) || (from->is(Kind::list) && to->is(Kind::tuple)) ||
         (from == types.of(Kind::resource) && to->is_resource());
}

Value convert_value(const Value& value, const Type* to) {
  switch (to->kind) {
    case Kind::boolean:
      return fn::convert<bool>(value);
    case Kind::integer:
      return fn::convert<std::int64_t>(value);
    case Kind::number:
      return fn::convert<double>(value);
    default:
      return fn::convert<std::string>(value);
  }
}

}  // namespace

const Expr* Builder::convert_lifted(const Expr* expression, const Type* to) {
  return convert(expression, expression->type->holds_outputs ? types.output(to) : to);
}

const Expr* Builder::convert(const Expr* expression, const Type* to) {
  const Type* from = expression->type;
  if (from == to) {
    return expression;
  }
  if (expression->op == Op::builtin && expression->name == "notImplemented") {
    return retyped(expression, to);
  }
  const auto wrapped = [&](Op op, const Expr* inner) {
    return make({.op = op, .type = to, .operands = {inner}, .range = expression->range});
  };
  if (to->is(Kind::loose) && !is_literal(expression) && is_data(from) &&
      !(expression->op == Op::choice && std::ranges::any_of(expression->written, is_literal))) {
    return wrapped(Op::cast, expression);
  }
  if (expression->op == Op::choice) {
    Expr copy = *expression;
    copy.type = to;
    copy.operands = {copy.operands.front(), convert(copy.written[0], to), convert(copy.written[1], to)};
    return make(std::move(copy));
  }
  if (to->is(Kind::output)) {
    return convert_output(expression, to);
  }
  if (to->is(Kind::arguments)) {
    return convert_arguments(expression, to);
  }
  if (from->is(Kind::null) && (to->is(Kind::optional) || is_untyped(to))) {
    return retyped(expression, to);
  }
  if (to->is(Kind::optional) && !from->is(Kind::optional) &&
      !((is_untyped(from) || from->is(Kind::one_of)) && !is_literal(expression))) {
    return wrapped(Op::cast, convert(expression, to->element));
  }
  if (expression->op == Op::literal && from->is_primitive() && to->is_scalar()) {
    return convert_constant(expression, to);
  }
  if (is_literal(expression)) {
    return convert_literal(expression, to);
  }
  if ((is_untyped(to) && is_data(from)) || (from->is(Kind::integer) && to->is(Kind::number)) ||
      (from->is_resource() && to == types.of(Kind::resource)) ||
      (to->is(Kind::one_of) && std::ranges::count(to->members, from) == 1)) {
    return wrapped(Op::cast, expression);
  }
  if (from->is(Kind::optional) && !to->is(Kind::optional)) {
    return convert(unwrap(expression), to);
  }
  if (const Expr* converted = convert_container(expression, to)) {
    return converted;
  }
  if (from->holds_outputs || !is_data(from) || !is_readable(to) || !may_convert(types, from, to)) {
    mismatch(expression, describe(*to));
  }
  return wrapped(Op::convert, expression);
}

const Expr* Builder::convert_constant(const Expr* expression, const Type* to) {
  Expr copy = *expression;
  copy.type = to;
  try {
    copy.constant = convert_value(expression->constant, types.underlying(to));
  } catch (const Error&) {
    mismatch(expression, describe(*to));
  }
  if (to->is(Kind::enumeration) &&
      std::ranges::count(to->enumeration->values, copy.constant, &schema::EnumValue::value) == 0) {
    std::string values;
    for (const schema::EnumValue& entry : to->enumeration->values) {
      values += (values.empty() ? "" : ", ") + entry.value.to_string();
    }
    fail(expression->range, fmt::format("this is no value of the {}", describe(*to)), "It has " + values + ".");
  }
  return to->is(Kind::urn) ? make(Op::convert, to, {expression}) : make(std::move(copy));
}

const Expr* Builder::convert_literal(const Expr* expression, const Type* to) {
  Expr copy = *expression;
  copy.type = to;
  copy.operands.clear();
  const bool is_list = expression->op == Op::list;
  if (to->is(Kind::record) && !is_list) {
    // A member that may be null may be left out.
    for (std::size_t index = 0; index < to->keys.size() && !to->is_map(); ++index) {
      const Type* member = types.plain(to->members[index]);
      if (std::ranges::count(copy.keys, to->keys[index]) == 0) {
        if (!member->is(Kind::optional) && !member->is(Kind::any)) {
          fail(expression->range, fmt::format("the attribute {} is missing", hcl::quote(to->keys[index])));
        }
        copy.keys.push_back(to->keys[index]);
        copy.written.push_back(constant({}));
      }
    }
  } else if (!is_untyped(to) && !to->is(is_list ? Kind::list : Kind::map) &&
             !(is_list && to->is(Kind::tuple) && to->members.size() == copy.written.size())) {
    mismatch(expression, describe(*to));
  }
  copy.comments.resize(copy.keys.size());
  for (std::size_t index = 0; index < copy.written.size(); ++index) {
    const Type* part = is_untyped(to) ? to : to->element;
    if (to->is(Kind::tuple)) {
      part = to->members[index];
    } else if (part == nullptr) {
      const std::optional<std::size_t> found = to->find_key(copy.keys[index]);
      if (!found) {
        fail(copy.written[index]->range,
             fmt::format("this object takes no attribute {}", hcl::quote(copy.keys[index])));
      }
      part = to->members[*found];
    }
    copy.operands.push_back(convert(copy.written[index], part));
  }
  return make(std::move(copy));
}

const Expr* Builder::convert_output(const Expr* expression, const Type* to) {
  expression = settle(expression);
  if (expression->type == to) {
    return expression;
  }
  if (expression->op == Op::builtin && expression->name == "secret" &&
      !expression->operands.front()->is(Kind::output)) {
    return make(Op::builtin, to, {convert(expression->operands.front(), to->element)}, "secret");
  }
  Waits waits;
  const Expr* value = await(expression, waits);
  const Expr* body = convert(value, to->element);
  if (waits.sources.empty()) {
    return make({.op = Op::ready, .type = to, .operands = {body}, .range = expression->range});
  }
  const bool is_whole = waits.sources == Exprs{expression};
  return is_whole && to->element->is_simple()
             ? make({.op = Op::convert, .type = to, .operands = {expression}, .range = expression->range})
             : finish(waits, body);
}

// Null if one call of the library serves as well.
const Expr* Builder::convert_container(const Expr* expression, const Type* to) {
  const Type* from = expression->type;
  const bool is_alike = (from->is(Kind::list) && to->is(Kind::list)) ||
                        (from->is_map() && (to->is(Kind::map) || (to->is_map() && from->keys == to->keys)));
  if (is_alike && from->element == to->element) {
    return retyped(expression, to);
  }
  if (is_alike && expression->op == Op::loop && !expression->groups) {
    Expr copy = *expression;
    copy.type = to;
    copy.operands[1] = convert(copy.written.front(), to->element);
    return make(std::move(copy));
  }
  if (from->is_simple() && to->is_simple()) {
    return nullptr;
  }
  if (is_alike) {
    return retyped(each(expression, [&](const Expr* part) { return convert(part, to->element); }), to);
  }
  if (from->is(Kind::optional) && to->is(Kind::optional)) {
    return let(expression, [&](const Expr* maybe) {
      const Expr* is_null = make(Op::is_null, types.of(Kind::boolean), {maybe});
      return convert(choice(is_null, constant({}), unwrap(maybe)), to);
    });
  }
  if (from->is(Kind::tuple) && (to->is(Kind::list) || to->is(Kind::tuple))) {
    return let(expression, [&](const Expr* whole) { return convert(list(elements_of(whole)), to); });
  }
  if (from->is(Kind::record) && (to->is(Kind::map) || to->is(Kind::record))) {
    return let(expression, [&](const Expr* whole) { return convert(object(items_of(whole)), to); });
  }
  return nullptr;
}

const Expr* Builder::convert_arguments(const Expr* expression, const Type* to) {
  if (expression->op == Op::object || expression->is(Kind::record)) {
    const Change spell_out = [&](const Expr* whole) {
      Waits waits;
      const hcl::Range outer = std::exchange(place, expression->range);
      const Expr* made = arguments(items_of(whole), to->properties(), to, waits);
      place = outer;
      if (!waits.sources.empty()) {
        fail(waits.sources.front()->range, "this must be a plain value, and not an output");
      }
      return made;
    };
    return expression->op == Op::object ? spell_out(expression) : let(expression, spell_out);
  }
  const Type* bare = types.plain(expression->type);
  bare = bare->is(Kind::optional) ? bare->element : bare;
  if (bare->is_scalar() || bare->is(Kind::list) || bare->is(Kind::tuple) || bare->is_resource() || !is_data(bare)) {
    mismatch(expression, describe(*to));
  }
  return expression->is(Kind::null) ? retyped(expression, to)
                                    : make(Op::convert, to, {convert(expression, Kind::loose)});
}

}  // namespace costack::pcl
