// Literals, and the waits for outputs.

#include "pcl/builder.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

namespace costack::pcl {
namespace {

// Compilers refuse brackets that nest deeper than 256.
constexpr std::size_t deepest_expression = 120;
constexpr std::size_t heaviest_expression = 1'000'000;
constexpr std::size_t most_expressions = 2'000'000;
// Past these, a literal holds untyped values: its type would be unreadable, and slow to compile.
constexpr std::size_t heaviest_literal = 200;
constexpr std::size_t longest_tuple = 12;
constexpr std::size_t most_parameters = 6;

std::vector<const Type*> types_of(const Exprs& expressions) {
  std::vector<const Type*> all;
  all.reserve(expressions.size());
  for (const Expr* expression : expressions) {
    all.push_back(expression->type);
  }
  return all;
}

// Whether `common` forgets the type of one of them.
bool blurs(Types& types, const Type* common, const std::vector<const Type*>& members) {
  return types.plain(common)->is(Kind::any) &&
         std::ranges::any_of(members, [&](const Type* member) { return !types.plain(member)->is(Kind::any); });
}

const Type* untyped(Types& types, const Type* like) {
  return like->holds_outputs ? types.output(types.of(Kind::any)) : types.of(Kind::any);
}

// Of equal keys, the last wins.
Items without_repeats(Items items) {
  std::map<std::string_view, std::size_t> last;
  for (std::size_t index = 0; index < items.keys.size(); ++index) {
    last[items.keys[index]] = index;
  }
  Items kept;
  for (std::size_t index = 0; index < items.keys.size(); ++index) {
    if (last.at(items.keys[index]) == index) {
      kept.add(items.keys[index], items.values[index], index < items.comments.size() ? items.comments[index] : "");
    }
  }
  return kept;
}

}  // namespace

void fail(const hcl::Range& range, std::string message, std::string detail) {
  throw Fault{hcl::error(range, std::move(message), std::move(detail))};
}

void mismatch(const Expr* expression, const std::string& wanted) {
  fail(expression->range, fmt::format("expected {}, but this is {}", wanted, describe(*expression->type)));
}

std::string suggest(const std::string& name, const schema::Properties& properties) {
  std::vector<std::string_view> names;
  for (const schema::Property& property : properties) {
    names.emplace_back(property.name);
  }
  return hcl::suggest(name, names);
}

bool is_path(const Expr* expression) {
  const Op op = expression->op;
  return op == Op::variable || op == Op::literal ||
         ((op == Op::field || op == Op::index || op == Op::unwrap) &&
          std::ranges::all_of(expression->operands, is_path));
}

bool is_literal(const Expr* expression) { return expression->op == Op::list || expression->op == Op::object; }

bool is_constant(const Expr* expression) {
  return expression->op == Op::literal || ((is_literal(expression) || expression->op == Op::cast) &&
                                           std::ranges::all_of(expression->operands, is_constant));
}

void Items::add(std::string key, const Expr* value, std::string comment) {
  keys.push_back(std::move(key));
  values.push_back(value);
  comments.push_back(std::move(comment));
}

const Expr* Builder::make(Expr expression) {
  expression.range = expression.range ? expression.range : place;
  expression.declares = expression.op == Op::declare;
  expression.depth = expression.weight = 1;
  for (const Expr* operand : expression.operands) {
    if (operand != nullptr) {
      expression.declares |= operand->declares;
      expression.depth = std::max(expression.depth, operand->depth + 1);
      expression.weight += operand->weight;
    }
  }
  if (expression.depth > deepest_expression || expression.type->weight > heaviest_literal + deepest_expression) {
    fail(expression.range, "this nests too deep for a C++ compiler", "Split it into several local variables.");
  }
  if (expression.weight > heaviest_expression || program_.expressions.size() > most_expressions) {
    fail(expression.range, "the program is too large to convert");
  }
  return &program_.expressions.emplace_back(std::move(expression));
}

const Expr* Builder::make(Op op, const Type* type, Exprs operands, std::string name) {
  return make({.op = op, .type = type, .operands = std::move(operands), .name = std::move(name)});
}

const Expr* Builder::retyped(const Expr* expression, const Type* type) {
  Expr copy = *expression;
  copy.type = type;
  return make(std::move(copy));
}

const Variable* Builder::variable(std::string name, const Type* type, const Expr* value) {
  return &program_.variables.emplace_back(Variable{std::move(name), type, value});
}

const Expr* Builder::refer(const Variable* variable) {
  const Expr* value = variable->value;
  return make({.op = Op::variable,
               .type = variable->type,
               .variables = {variable},
               .is_part = value != nullptr && value->is_part});
}

const Expr* Builder::constant(Value value) {
  Kind kind = value.is_string() ? Kind::string : (value.is_bool() ? Kind::boolean : Kind::null);
  if (value.is_number()) {
    kind = value.as_number().to_int64() ? Kind::integer : Kind::number;
  }
  return make({.type = types.of(kind), .constant = std::move(value)});
}

const Expr* Builder::list(Exprs elements) {
  const std::vector<const Type*> members = types_of(elements);
  const Type* common = types.unify(members);
  const Type* type = types.list(common->is(Kind::null) ? types.of(Kind::any) : common);
  if (blurs(types, common, members) && members.size() <= longest_tuple) {
    type = types.intern({.kind = Kind::tuple, .members = members});
  }
  type = type->weight > heaviest_literal ? types.list(untyped(types, type)) : type;
  const Expr written{.op = Op::list, .type = type, .written = std::move(elements), .range = place};
  return convert_literal(&written, type);
}

const Expr* Builder::object(Items items) {
  items = without_repeats(std::move(items));
  Types::Fields fields;
  for (std::size_t index = 0; index < items.keys.size(); ++index) {
    const Type* member = items.values[index]->type;
    fields.emplace(items.keys[index], member->is(Kind::null) ? types.of(Kind::any) : member);
  }
  const Type* type = types.record(fields, Type::Form::map);
  if (const std::vector<const Type*> members = types_of(items.values); blurs(types, type->element, members)) {
    type = types.record(fields);
  }
  type = type->weight > heaviest_literal ? types.map(untyped(types, type)) : type;
  const Expr written{.op = Op::object,
                     .type = type,
                     .written = std::move(items.values),
                     .keys = std::move(items.keys),
                     .comments = std::move(items.comments),
                     .range = place};
  return convert_literal(&written, type);
}

// The branches are not waited for: the one that is not taken may fail, or be unknown or secret.
const Expr* Builder::choice(const Expr* condition, const Expr* if_true, const Expr* if_false) {
  const auto scalar = [this](const Expr* branch) {
    const Type* type = types.plain(branch->type);
    return types.underlying(type->is(Kind::optional) ? type->element : type);
  };
  if (const Type *left = scalar(if_true), *right = scalar(if_false);
      left->is_primitive() && right->is_primitive() && left->is(Kind::string) != right->is(Kind::string)) {
    const Expr*& other = left->is(Kind::string) ? if_false : if_true;
    const Type* string = types.of(Kind::string);
    other = convert_lifted(other, types.plain(other->type)->is(Kind::optional) ? types.optional(string) : string);
  }
  Waits waits;
  condition = convert(await_all(condition, waits), Kind::boolean);
  const Type* type = types.unify(if_true->type, if_false->type);
  type = type->is(Kind::null) ? types.of(Kind::any) : type;
  return finish(waits, make({.op = Op::choice,
                             .type = type,
                             .operands = {condition, convert(if_true, type), convert(if_false, type)},
                             .written = {if_true, if_false}}));
}

const Expr* Builder::text(const Exprs& parts) {
  Exprs joined;
  Waits waits;
  for (const Expr* part : parts) {
    part = is_trying ? await_all(part, waits) : part;
    if (const Type* type = types.plain(part->type);
        part->op == Op::literal || !(type->is(Kind::integer) || type->is(Kind::boolean))) {
      part = convert_lifted(part, types.of(Kind::string));
    }
    if (part->op == Op::literal && !joined.empty() && joined.back()->op == Op::literal) {
      joined.back() = constant(std::string(joined.back()->constant.as_string()).append(part->constant.as_string()));
    } else {
      joined.push_back(part);
    }
  }
  const Type* string = types.of(Kind::string);
  if (joined.size() <= 1) {
    return finish(waits, joined.empty() ? constant("") : convert_lifted(joined.front(), string));
  }
  const bool is_later = std::ranges::any_of(joined, [](const Expr* part) { return part->is(Kind::output); });
  return finish(waits, make(Op::text, is_later ? types.output(string) : string, std::move(joined)));
}

const Expr* Builder::missing(const hcl::Range& range, const std::string& message, std::string detail) {
  if (strict_) {
    fail(range, message, std::move(detail));
  }
  program_.diagnostics.add(hcl::warning(range, message, "The program throws there until you fill it in."));
  return make(Op::builtin, types.of(Kind::any), {constant(message)}, "notImplemented");
}

// What is computed from outputs is computed where it is used, so that one function serves a whole expression.
const Expr* Builder::await(const Expr* expression, Waits& waits) {
  if (!expression->is(Kind::output)) {
    return expression;
  }
  const Exprs& operands = expression->operands;
  if (expression->op == Op::ready) {
    return operands.front();
  }
  if (expression->op == Op::apply && !operands.back()->is(Kind::output)) {
    waits.sources.insert(waits.sources.end(), operands.begin(), operands.end() - 1);
    waits.parameters.insert(waits.parameters.end(), expression->variables.begin(), expression->variables.end());
    return operands.back();
  }
  const Expr* named = expression;
  while (named->op == Op::convert || named->op == Op::builtin ? named->operands.size() == 1 : false) {
    named = named->operands.front();
  }
  std::string name = named->op == Op::field ? named->name : "value";
  name = named->op == Op::variable ? named->variables.front()->name : name;
  waits.sources.push_back(expression);
  waits.parameters.push_back(variable(std::move(name), expression->type->element));
  return make({.op = Op::variable,
               .type = expression->type->element,
               .variables = {waits.parameters.back()},

               .range = expression->range});
}

const Expr* Builder::finish(const Waits& waits, const Expr* body) {
  if (waits.sources.empty()) {
    return body;
  }
  body = settle(body->is(Kind::null) ? convert(body, Kind::any) : body);
  Exprs operands = waits.sources;
  operands.push_back(body);
  return make({.op = Op::apply,
               .type = types.output(body->type),
               .operands = std::move(operands),
               .variables = waits.parameters});
}

const Expr* Builder::settle(const Expr* expression) {
  if (!expression->type->holds_outputs || expression->is(Kind::output)) {
    return expression;
  }
  const Type* type = expression->type;
  const Type* plain = types.plain(type);
  const bool is_uniform = type->is(Kind::list) || type->is_map();
  const auto is_later = [](const Expr* part) { return part->type->holds_outputs; };
  if (is_literal(expression) && (!is_uniform || static_cast<std::size_t>(std::ranges::count_if(
                                                    expression->written, is_later)) <= most_parameters)) {
    Waits waits;
    Expr copy = *expression;
    for (const Expr*& part : copy.written) {
      part = await_all(part, waits);
    }
    const Expr* body = convert_literal(&copy, plain);
    return waits.sources.empty() ? make(Op::ready, types.output(plain), {body}) : finish(waits, body);
  }
  if (is_uniform) {
    const Change one = [this](const Expr* part) { return settle(part); };
    return make(Op::builtin, types.output(plain),
                {type->element->is(Kind::output) ? expression : each(expression, one)}, "all");
  }
  return let(expression, [&](const Expr* whole) {
    const Items items = whole->is(Kind::tuple) ? Items{.values = elements_of(whole)} : items_of(whole);
    const Expr literal{.op = whole->is(Kind::tuple) ? Op::list : Op::object,
                       .type = type,
                       .written = items.values,
                       .keys = items.keys,
                       .range = whole->range};
    return settle(&literal);
  });
}

const Expr* Builder::let(const Expr* value, const Change& use) {
  if (is_path(value)) {
    return use(value);
  }
  const Variable* held = variable("value", value->type);
  const Expr* body = use(refer(held));
  return make({.op = Op::let, .type = body->type, .operands = {value, body}, .variables = {held}});
}

}  // namespace costack::pcl
