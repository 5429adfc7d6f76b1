#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

using hcl::Operator;

// No name that a program can write.
constexpr std::string_view splat_item = "*";

Value value_of(const hcl::Value& literal, const hcl::Range& range) {
  if (literal.is_null()) {
    return {};
  }
  if (!literal.is(hcl::Kind::number)) {
    return literal.is(hcl::Kind::string) ? Value(literal.as_string()) : Value(literal.as_bool());
  }
  const hcl::Number number = literal.as_number();
  if (const std::optional<std::int64_t> whole = number.to_int64()) {
    return *whole;
  }
  if (!std::isfinite(number.nearest_double())) {
    fail(range, "this number is too large");
  }
  return number.nearest_double();
}

// Whether C++ compares two of them as PCL does.
bool is_comparable(const Type* type) {
  if (type->is(Kind::optional) || type->is(Kind::list) || type->is_map()) {
    return is_comparable(type->element);
  }
  return type->is_simple() || type->is_resource();
}

}  // namespace

const Expr* Binder::bind(const hcl::Expression& expression) {
  const hcl::Range outer = std::exchange(build_.place, expression.range);
  const Expr* bound = bind_node(expression);
  if (bound->range != expression.range) {
    Expr located = *bound;
    located.range = expression.range;
    bound = build_.make(std::move(located));
  }
  build_.place = outer;
  return bound;
}

const Expr* Binder::bind_node(const hcl::Expression& expression) {
  const auto bind_all = [this](const std::vector<hcl::ExpressionPtr>& parts) {
    Exprs bound;
    for (const hcl::ExpressionPtr& part : parts) {
      bound.push_back(bind(*part));
    }
    return bound;
  };
  if (const auto* literal = expression.as<hcl::Literal>()) {
    return build_.constant(value_of(literal->value, expression.range));
  }
  if (const auto* traversal = expression.as<hcl::Traversal>()) {
    return bind_steps(bind_name(*traversal), traversal->steps);
  }
  if (const auto* access = expression.as<hcl::Access>()) {
    return bind_steps(bind(*access->source), access->steps);
  }
  if (const auto* index = expression.as<hcl::Index>()) {
    const Expr* collection = bind(*index->collection);
    return build_.index(collection, bind(*index->key));
  }
  if (const auto* splat = expression.as<hcl::Splat>()) {
    return bind_splat(*splat);
  }
  if (const auto* call = expression.as<hcl::Call>()) {
    return bind_call(*call);
  }
  if (const auto* unary = expression.as<hcl::Unary>()) {
    return bind_unary(*unary);
  }
  if (const auto* binary = expression.as<hcl::Binary>()) {
    return bind_binary(*binary);
  }
  if (const auto* choice = expression.as<hcl::Conditional>()) {
    const Exprs parts = bind_all({choice->condition, choice->if_true, choice->if_false});
    return build_.choice(parts[0], parts[1], parts[2]);
  }
  if (const auto* tuple = expression.as<hcl::Tuple>()) {
    return build_.list(bind_all(tuple->items));
  }
  if (const auto* object = expression.as<hcl::Object>()) {
    return bind_object(*object);
  }
  if (const auto* loop = expression.as<hcl::For>()) {
    return bind_for(*loop);
  }
  if (const auto* text = expression.as<hcl::Template>()) {
    return build_.text(bind_all(text->parts));
  }
  if (const auto* join = expression.as<hcl::TemplateJoin>()) {
    Waits waits;
    const Type* string = types_.of(Kind::string);
    const Expr* parts = build_.convert(build_.await_all(bind(*join->loop), waits), types_.list(string));
    return build_.finish(waits, build_.make(Op::builtin, string, {build_.constant(""), parts}, "join"));
  }
  return bind_name({.root = std::string(splat_item), .range = expression.range});
}

const Expr* Binder::bind_name(const hcl::Traversal& traversal) {
  const auto is_named = [&traversal](const auto& inner) { return inner.first == traversal.root; };
  if (const auto inner = std::find_if(inner_names_.rbegin(), inner_names_.rend(), is_named);
      inner != inner_names_.rend()) {
    return inner->second;
  }
  if (const auto found = names_.find(traversal.root); found != names_.end()) {
    if (found->second == nullptr) {
      throw Fault{};
    }
    return build_.refer(found->second);
  }
  std::vector<std::string_view> known;
  known.reserve(names_.size());
  for (const auto& [name, variable] : names_) {
    known.emplace_back(name);
  }
  return build_.missing(traversal.range, fmt::format("{} is not declared", hcl::quote(traversal.root)),
                        hcl::suggest(traversal.root, known));
}

const Expr* Binder::bind_steps(const Expr* source, const std::vector<hcl::Step>& steps) {
  const hcl::Range whole = build_.place;
  for (const hcl::Step& step : steps) {
    build_.place = step.range;
    source = step.kind == hcl::Step::Kind::attribute
                 ? build_.field(source, step.name)
                 : build_.index(source, build_.constant(value_of(step.key, step.range)));
  }
  build_.place = whole;
  return source;
}

const Expr* Binder::numeric(const Expr* expression) {
  const Type* type = types_.underlying(build_.unwrap(expression)->type);
  return build_.convert(expression, type->is(Kind::integer) ? Kind::integer : Kind::number);
}

const Expr* Binder::bind_unary(const hcl::Unary& unary) {
  Waits waits;
  const Expr* operand = build_.await_all(bind(*unary.operand), waits);
  operand = unary.op == Operator::negate ? numeric(operand) : build_.convert(operand, Kind::boolean);
  if (unary.op == Operator::negate && operand->op == Op::literal &&
      operand->constant.as_number().nearest_double() >= 0) {
    const Number number = operand->constant.as_number();
    return build_.finish(
        waits, build_.constant(number.to_int64() ? Value(-*number.to_int64()) : Value(-number.nearest_double())));
  }
  return build_.finish(waits, build_.make(Op::operation, operand->type, {operand}, std::string(hcl::symbol(unary.op))));
}

const Expr* Binder::bind_equality(const Expr* left, const Expr* right, bool is_equal) {
  const Type* boolean = types_.of(Kind::boolean);
  if (left->is(Kind::null) || right->is(Kind::null)) {
    const Expr* other = left->is(Kind::null) ? right : left;
    const bool is_nullable = other->is(Kind::optional) || other->is(Kind::any);
    return build_.make(Op::is_null, boolean, {is_nullable ? other : build_.convert(other, Kind::any)},
                       is_equal ? "" : "!");
  }
  const Type* common = types_.unify(left->type, right->type);
  common = is_comparable(common) ? common : types_.of(Kind::any);
  return build_.make(Op::operation, boolean, {build_.convert(left, common), build_.convert(right, common)},
                     is_equal ? "==" : "!=");
}

const Expr* Binder::bind_binary(const hcl::Binary& binary) {
  Waits waits;
  const Expr* left = build_.await_all(bind(*binary.left), waits);
  const Expr* right = build_.await_all(bind(*binary.right), waits);
  const Operator op = binary.op;
  if (op == Operator::equal || op == Operator::not_equal) {
    return build_.finish(waits, bind_equality(left, right, op == Operator::equal));
  }
  const Type* operands = types_.of(Kind::boolean);
  if (op != Operator::logical_and && op != Operator::logical_or) {
    left = numeric(left);
    right = numeric(right);
    operands = op == Operator::divide ? types_.of(Kind::number) : types_.unify(left->type, right->type);
  }
  const bool is_arithmetic = op >= Operator::add;
  return build_.finish(waits, build_.make(Op::operation, is_arithmetic ? operands : types_.of(Kind::boolean),
                                          {build_.convert(left, operands), build_.convert(right, operands)},
                                          std::string(hcl::symbol(op))));
}

const Expr* Binder::bind_object(const hcl::Object& object) {
  Items items;
  Exprs keys;
  for (const hcl::ObjectItem& item : object.items) {
    if (item.form == hcl::ObjectItem::KeyForm::dotted) {
      fail(item.key->range, "this key is ambiguous", "Put it in quotes for a name, or in parentheses for its value.");
    }
    const Expr* key = keys.emplace_back(build_.convert_lifted(bind(*item.key), types_.of(Kind::string)));
    items.add(key->op == Op::literal ? std::string(key->constant.as_string()) : "", bind(*item.value),
              workspace_.comments.around(item.key->range.through(item.value->range)));
  }
  if (std::ranges::all_of(keys, [](const Expr* key) { return key->op == Op::literal; })) {
    return build_.object(std::move(items));
  }
  Waits waits;
  const Type* common = types_.of(Kind::nothing);
  for (const Expr* value : items.values) {
    common = types_.unify(common, value->type);
  }
  common = common->is(Kind::null) ? types_.of(Kind::any) : common;
  Exprs entries;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    entries.push_back(build_.await(keys[index], waits));
    entries.push_back(build_.convert(items.values[index], common));
  }
  return build_.finish(waits, build_.make(Op::entries, types_.map(common), std::move(entries)));
}

const Expr* Binder::bind_for(const hcl::For& loop) {
  Waits waits;
  const Builder::Loop head = build_.begin_loop(build_.await(bind(*loop.collection), waits),
                                               loop.key_name.empty() || loop.key_name == "_" ? "key" : loop.key_name,
                                               loop.value_name == "_" ? "value" : loop.value_name);
  Scope scope(*this);
  scope.define(loop.key_name, build_.refer(head.key));
  scope.define(loop.value_name, build_.refer(head.value));
  const Expr* key = loop.key ? bind(*loop.key) : nullptr;
  const Expr* value = bind(*loop.value);
  const Expr* condition = loop.condition ? bind(*loop.condition) : nullptr;
  return build_.finish(waits, build_.end_loop(head, value, key, condition, loop.group));
}

// What is no list stands for a list of itself, and null for an empty one.
const Expr* Binder::bind_splat(const hcl::Splat& splat) {
  Waits waits;
  const Expr* source = build_.await(bind(*splat.source), waits);
  const auto as_list = [this](const Expr* one) {
    return one->is(Kind::list) || one->is(Kind::tuple) ? one : build_.list(one->is(Kind::null) ? Exprs{} : Exprs{one});
  };
  if (source->is(Kind::any) || source->is(Kind::one_of)) {
    source = build_.make(Op::builtin, types_.list(types_.of(Kind::any)), {build_.convert(source, Kind::any)}, "__list");
  } else if (source->is(Kind::optional)) {
    source = build_.let(source, [&](const Expr* maybe) {
      return build_.choice(bind_equality(maybe, build_.constant({}), true), build_.list({}),
                           as_list(build_.unwrap(maybe)));
    });
  }
  const Builder::Loop head = build_.begin_loop(as_list(source), "index", "item");
  Scope scope(*this);
  scope.define(std::string(splat_item), build_.refer(head.value));
  return build_.finish(waits, build_.end_loop(head, bind(*splat.each)));
}

}  // namespace costack::pcl
