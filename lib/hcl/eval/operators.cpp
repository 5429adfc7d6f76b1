#include <algorithm>
#include <array>

#include "hcl/eval/evaluator.hpp"
#include "hcl/eval/infer.hpp"
#include "hcl/value/convert.hpp"
#include "hcl/value/operations.hpp"

namespace costack::hcl {
namespace {

Value some(const Type& type) { return Value::unknown(type, {.not_null = true}); }

Value negation(const Value& truth) {
  return truth.is_known() ? Value::boolean(!truth.as_bool()).marked(truth.marks()) : truth.not_null();
}

bool is_logical(Operator op) { return op == Operator::logical_and || op == Operator::logical_or; }

bool is_arithmetic(Operator op) { return op >= Operator::add && op <= Operator::modulo; }

Attempt<Number> calculate(Operator op, const Number& left, const Number& right) {
  switch (op) {
    case Operator::add:
      return left.plus(right);
    case Operator::subtract:
      return left.minus(right);
    case Operator::multiply:
      return left.times(right);
    case Operator::divide:
      return left.divided_by(right);
    default:
      return left.modulo(right);
  }
}

Value compare(Operator op, const Value& left, const Value& right) {
  const auto relation = op == Operator::less || op == Operator::greater ? less_than : less_or_equal;
  return op == Operator::less || op == Operator::less_equal ? relation(left, right) : relation(right, left);
}

/// The looser of two bounds. `outward` is the side on which a looser one lies.
std::optional<Bound> looser(const std::optional<Bound>& one, const std::optional<Bound>& other,
                            std::weak_ordering outward) {
  if (!one || !other) {
    return std::nullopt;
  }
  if (one->number == other->number) {
    return Bound{other->number, one->inclusive || other->inclusive};
  }
  return (one->number <=> other->number) == outward ? one : other;
}

/// What holds of a conditional's result, whichever arm is taken.
Value either(const Value& one, const Value& other, const Type& type) {
  if (one.is_null() && other.is_null()) {
    return Value::null(type);
  }
  Refinements shared{.not_null = !one.could_be_null() && !other.could_be_null()};
  if (one.type() == other.type()) {
    const Refinements first = one.refinements();
    const Refinements second = other.refinements();
    shared.lower = looser(first.lower, second.lower, std::weak_ordering::less);
    shared.upper = looser(first.upper, second.upper, std::weak_ordering::greater);
    shared.min_length = std::min(first.min_length, second.min_length);
    if (first.max_length && second.max_length) {
      shared.max_length = std::max(first.max_length, second.max_length);
    }
  }
  return Value::unknown(type, std::move(shared));
}

std::optional<Type> type_of_arms(const Value& one, const Value& other) {
  const auto is_plain_null = [](const Value& arm) {
    return arm.is_null() && arm.is(Kind::dynamic) && !arm.is_concealed();
  };
  if (is_plain_null(one) || is_plain_null(other)) {
    return (is_plain_null(one) ? other : one).type();
  }
  if (one.is(Kind::dynamic) || other.is(Kind::dynamic)) {
    return Type::dynamic();
  }
  return unify(std::array{one.type(), other.type()});
}

/// Where two types that have none in common part ways. It names attributes only if neither value is `concealed`.
std::string contrast(const Type& one, const Type& other, bool concealed, const std::string& path = {}) {
  const std::string where = path.empty() || concealed ? "The" : "At " + path + ", the";
  if (one.kind() != other.kind()) {
    return where + " first has type " + one.describe() + ", and the second " + other.describe() + ".";
  }
  for (std::size_t i = 0; i < one.parts().size(); ++i) {
    const bool named = one.is(Kind::object);
    const std::size_t match = named ? other.find(one.names()[i]).value_or(other.parts().size()) : i;
    if (match < other.parts().size() && !unify(std::array{one.parts()[i], other.parts()[match]})) {
      const std::string step = named ? quote(one.names()[i]) : one.is(Kind::tuple) ? std::to_string(i) : "*";
      return contrast(one.parts()[i], other.parts()[match], concealed, (path + "[").append(step).append("]"));
    }
  }
  return where + (one.is(Kind::object) ? " objects have different attributes, which are not all of one type."
                                       : " tuples have different lengths, and elements that are not all of one type.");
}

/// Whether an arm is a string even when it fails, so that the other arm is always converted to one.
bool is_always_string(const Expression& arm) {
  const auto* literal = arm.as<Literal>();
  return literal != nullptr ? literal->value.is(Kind::string) : arm.as<Template>() != nullptr;
}

}  // namespace

Value Evaluator::form(const Unary& unary, const Range& /*range*/) {
  const Type type = unary.op == Operator::negate ? Type::number() : Type::boolean();
  const Operand given = operand(*unary.operand);
  const std::optional<Value> value = require(given.value, type, "the operand", unary.operand->range);
  if (!value || given.failed()) {
    return Value::unknown(type);
  }
  if (value->is_unknown()) {
    // `!` and `-` take marks as they come, and so lose those of an unknown.
    return some(type).marked(origins_of(value->marks()));
  }
  return unary.op == Operator::negate ? Value::number(value->as_number().negated()).marked(value->marks())
                                      : negation(*value);
}

Value Evaluator::form(const Binary& binary, const Range& range) {
  const Operator op = binary.op;
  const Type result = is_arithmetic(op) ? Type::number() : Type::boolean();
  Operand left = operand(*binary.left);
  Operand right = operand(*binary.right);
  const Marks marks = left.value.marks() | right.value.marks();

  if (op == Operator::equal || op == Operator::not_equal) {
    if (left.failed() || right.failed()) {
      return Value::unknown(result).marked(marks);
    }
    // An inferred list may be a tuple, so types settle nothing.
    if (inferring_ && !(left.value.is_wholly_known() && right.value.is_wholly_known())) {
      return some(result);
    }
    return op == Operator::equal ? equals(left.value, right.value) : negation(equals(left.value, right.value));
  }

  const Type wanted = is_logical(op) ? Type::boolean() : Type::number();
  const auto prepare = [&](Value& value, std::string_view role, const Range& where) {
    if (value.is_null() && is_logical(op) && is_convertible(value.type(), wanted)) {
      return true;
    }
    std::optional<Value> converted = require(value, wanted, role, where);
    value = converted ? std::move(*converted) : Value();
    return converted.has_value();
  };
  const bool left_fits = prepare(left.value, "the left operand", binary.left->range);
  if (!prepare(right.value, "the right operand", binary.right->range) || !left_fits) {
    return Value::unknown(result);
  }
  if (is_logical(op)) {
    return logical(op, left, right, range).marked(marks);
  }
  if (left.failed() || right.failed()) {
    return Value::unknown(result).marked(marks);
  }
  if (!is_arithmetic(op)) {
    return compare(op, left.value, right.value);
  }
  if (left.value.is_unknown() || right.value.is_unknown()) {
    return some(result).marked(marks);
  }
  Attempt<Number> number = calculate(op, left.value.as_number(), right.value.as_number());
  if (!number) {
    fail(range, describe(number.error()));
    return Value::unknown(result);
  }
  return Value::number(std::move(number).value()).marked(marks);
}

/// An operand that settles the matter excuses the faults of the other. A null counts as false for that.
Value Evaluator::logical(Operator op, const Operand& left, const Operand& right, const Range& range) {
  const bool settling = op == Operator::logical_or;
  const auto settles = [&](const Value& value) {
    return value.is_known() && (value.is_present() && value.as_bool()) == settling;
  };
  if (settles(left.value) || settles(right.value)) {
    forgive(settles(left.value) ? right : left);
    return Value::boolean(settling);
  }
  if (left.value.is_unknown() || right.value.is_unknown()) {
    if (left.value.is_known() || right.value.is_known() || !left.failed()) {
      forgive(left.value.is_unknown() ? right : left);
      return some(Type::boolean());
    }
  } else if (left.value.is_null() || right.value.is_null()) {
    fail(range, "an operand is null");
  } else if (!left.failed() && !right.failed()) {
    return Value::boolean(!settling);
  }
  return Value::unknown(Type::boolean());
}

Value Evaluator::form(const Conditional& conditional, const Range& range) {
  const std::size_t doubts = doubts_;
  const Operand condition = operand(*conditional.condition);
  const Operand if_true = operand(*conditional.if_true);
  const Operand if_false = operand(*conditional.if_false);
  if (!inferring_ || doubts_ == doubts) {
    return choose(conditional, if_true, if_false, condition, range);
  }
  // Whether one arm is converted to suit the other depends on whether that fails, or is null.
  faults_.resize(condition.first_fault);
  Value value = Union().add(if_true.value).add(if_false.value).value();
  const bool is_string = is_always_string(*conditional.if_true) || is_always_string(*conditional.if_false);
  return is_string && value.is(Kind::dynamic) ? Value::unknown(Type::string()) : value;
}

Value Evaluator::choose(const Conditional& conditional, const Operand& if_true, const Operand& if_false,
                        const Operand& condition, const Range& range) {
  const std::optional<Type> type = type_of_arms(if_true.value, if_false.value);
  const Marks marks = condition.value.marks() | if_true.value.marks() | if_false.value.marks();
  const bool concealed = concealing_ > 0 || if_true.value.contains_concealed() || if_false.value.contains_concealed();
  if (!type) {
    faults_.resize(condition.end_fault);
    return fail(range, "the arms of the conditional have no type in common",
                contrast(if_true.value.type(), if_false.value.type(), concealed));
  }
  if (condition.value.is_unknown()) {
    faults_.resize(condition.end_fault);
    const Marks inner = origins_of(if_true.value.deep_marks() | if_false.value.deep_marks());
    return either(if_true.value, if_false.value, *type).marked(marks | inner);
  }
  const std::optional<Value> truth =
      require(condition.value, Type::boolean(), "the condition", conditional.condition->range);
  if (!truth) {
    forgive(if_false);
    forgive(if_true);
    return Value::unknown(*type);
  }

  const bool first = truth->as_bool();
  forgive(first ? if_false : if_true);
  Attempt<Value> converted = convert(first ? if_true.value : if_false.value, *type);
  if (!converted) {
    fail((first ? conditional.if_true : conditional.if_false)->range,
         "this arm does not fit the type of the other: " + converted.error().describe(concealed));
    return Value::unknown(*type).marked(marks);
  }
  return std::move(converted).value().marked(marks);
}

}  // namespace costack::hcl
