#include "hcl/eval/evaluate.hpp"

#include <algorithm>
#include <set>

#include "hcl/eval/evaluator.hpp"
#include "hcl/eval/infer.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl {
namespace {

constexpr std::size_t most_faults = 20;
/// Of the known start of a template that is unknown.
constexpr std::size_t longest_prefix = 128;

}  // namespace

Checked<Value> evaluate(const Expression& expression, const Scope& scope) {
  try {
    return evaluate_nested(expression, scope);
  } catch (const Error& thrown) {
    return scope.mode() == Mode::infer ? Checked<Value>(Value::unknown())
                                       : error(expression.range, thrown.redacted().message());
  }
}

Checked<Value> evaluate_nested(const Expression& expression, const Scope& scope) {
  return Evaluator(scope).evaluate(expression);
}

Checked<Value> evaluate_as(const Expression& expression, const Scope& scope, const Type& type) {
  BOOST_OUTCOME_TRY(const Value value, evaluate(expression, scope));
  if (scope.mode() == Mode::infer) {
    return infer_conformed(value, {type});
  }
  Attempt<Value> converted = convert(value, type);
  if (!converted) {
    return error(expression.range, "the value is of the wrong type: " + converted.error().describe());
  }
  return std::move(converted).value();
}

Checked<Value> traverse(Value start, std::span<const Step> steps) {
  return Evaluator(Bindings()).traverse(std::move(start), steps);
}

Checked<Resolved> Bindings::resolve(const Traversal& traversal) const {
  const auto found = std::find_if(bound_.rbegin(), bound_.rend(),
                                  [&](const auto& binding) { return binding.first == traversal.root; });
  if (found != bound_.rend()) {
    return Resolved{found->second};
  }
  if (outer_ != nullptr) {
    return outer_->resolve(traversal);
  }
  return error(traversal.range, bound_.empty()
                                    ? "a constant is required here, so it cannot refer to " + quote(traversal.root)
                                    : "there is no variable named " + quote(traversal.root));
}

const Function* Bindings::find_function(std::string_view name) const {
  return outer_ == nullptr ? nullptr : outer_->find_function(name);
}

Mode Bindings::mode() const { return outer_ == nullptr ? Mode::exact : outer_->mode(); }

Checked<Value> Evaluator::evaluate(const Expression& expression) {
  Value value = value_of(expression);
  if (faults_.empty()) {
    return value;
  }
  return inferring_ ? Checked<Value>(Value::unknown(value.type())) : take_faults(0);
}

Checked<Value> Evaluator::traverse(Value start, std::span<const Step> steps) {
  Value value = follow(std::move(start), steps);
  return faults_.empty() ? Checked<Value>(std::move(value)) : take_faults(0);
}

Value Evaluator::value_of(const Expression& expression) {
  const std::size_t before = faults_.size();
  Value value = std::visit([&, this](const auto& node) { return this->form(node, expression.range); }, expression.node);
  if (inferring_ && !value.is_wholly_known() && !(value.is(Kind::dynamic) && faults_.size() > before)) {
    ++doubts_;
  }
  return value;
}

Evaluator::Operand Evaluator::operand(const Expression& expression) {
  const std::size_t before = faults_.size();
  Value value = value_of(expression);
  return {std::move(value), before, faults_.size()};
}

Value Evaluator::form(const Literal& literal, const Range& /*range*/) { return literal.value; }

Value Evaluator::form(const JsonString& json, const Range& /*range*/) {
  return json.parsed ? value_of(*json.parsed) : fail(json.problem);
}

Value Evaluator::form(const Tuple& tuple, const Range& /*range*/) {
  std::vector<Value> elements;
  elements.reserve(tuple.items.size());
  std::size_t weight = 0;
  for (const ExpressionPtr& item : tuple.items) {
    check_weight(weight += elements.emplace_back(value_of(*item)).weight());
  }
  return Value::tuple(std::move(elements));
}

Value Evaluator::form(const Object& object, const Range& /*range*/) {
  std::vector<Entry> entries;
  entries.reserve(object.items.size());
  std::set<Text, std::less<>> seen;
  Marks marks;
  bool keys_known = true;
  std::size_t weight = 0;
  for (const ObjectItem& item : object.items) {
    const Range& where = item.key->range;
    std::optional<Value> key;
    if (item.form == ObjectItem::KeyForm::dotted) {
      fail(where, "this key could be a reference or a name with dots",
           "Put it in parentheses for the one, or in quotes for the other.");
    } else if (const Operand given = operand(*item.key); !given.failed()) {
      key = require(given.value, Type::string(), "the key", where);
    }
    const bool is_known = key && key->is_known();
    keys_known &= is_known;
    marks |= key ? key->marks() : Marks();
    const Entry& entry = entries.emplace_back(Entry{is_known ? key->as_text() : Text(), value_of(*item.value)});
    check_weight(weight += entry.value.weight());
    if (object.unique_keys && is_known && !seen.insert(entry.key).second) {
      fail(where, "the object has this key already");
    }
  }
  if (keys_known) {
    return Value::object(std::move(entries)).marked(marks);
  }
  Union values;
  for (const Entry& entry : entries) {
    if (inferring_) {
      values.add(entry.value);
    } else {
      marks |= entry.value.deep_marks();
    }
  }
  return inferring_ ? values.collection(Kind::map) : Value::unknown().marked(origins_of(marks));
}

Value Evaluator::form(const Template& text, const Range& /*range*/) {
  const std::size_t before = faults_.size();
  std::string joined;
  Marks marks;
  bool is_known = true;
  for (const ExpressionPtr& part : text.parts) {
    const Value value = value_of(*part);
    marks |= value.is_null() ? Marks() : value.marks();
    if (value.is_unknown()) {
      is_known = false;
    } else if (const auto piece = require(value, Type::string(), "a part of the template", part->range);
               piece && is_known) {
      check_weight(joined.size() + piece->as_string().size());
      joined += piece->as_string();
    }
  }
  if (is_known) {
    return Value::string(joined).marked(marks);
  }
  joined.resize(faults_.size() > before ? 0 : std::min(joined.size(), longest_prefix));
  return Value::unknown(Type::string(), {.not_null = true, .prefix = stable_prefix(joined)}).marked(marks);
}

Value Evaluator::form(const TemplateJoin& join, const Range& range) {
  const Value pieces = value_of(*join.loop);
  if (!pieces.is_wholly_known()) {
    return Value::unknown(Type::string())
        .marked(origins_of(pieces.deep_marks()) | (pieces.is_known() ? pieces.marks() : Marks()));
  }
  std::string joined;
  for (const Value& value : pieces.elements()) {
    if (const auto piece = require(value, Type::string(), "a part of the template", range)) {
      joined += piece->as_string();
    }
  }
  return Value::string(joined).marked(pieces.deep_marks());
}

std::optional<Value> Evaluator::require(const Value& value, const Type& type, std::string_view role,
                                        const Range& range) {
  if (value.is_null()) {
    fail(range, std::string(role) + " is null");
    return std::nullopt;
  }
  if (value.kind() == type.kind()) {
    return value;
  }
  Attempt<Value> converted = convert(value, type);
  if (!converted) {
    fail(range, std::string(role) + " is of the wrong type: " + describe(converted.error()));
    return std::nullopt;
  }
  return std::move(converted).value();
}

Value Evaluator::fail(const Range& range, std::string message, std::string detail) {
  faults_.push_back({.message = std::move(message), .detail = std::move(detail), .range = range});
  return Value::unknown();
}

Value Evaluator::fail(const Diagnostics& diagnostics) {
  faults_.insert(faults_.end(), diagnostics.begin(), diagnostics.end());
  return Value::unknown();
}

void Evaluator::forgive(const Operand& operand) {
  faults_.erase(faults_.begin() + operand.first_fault, faults_.begin() + operand.end_fault);
}

Diagnostics Evaluator::take_faults(std::size_t first) {
  Diagnostics taken;
  for (std::size_t i = first; i < faults_.size() && taken.size() < most_faults; ++i) {
    if (std::ranges::none_of(taken, [&](const Diagnostic& kept) { return kept.range == faults_[i].range; })) {
      taken.add(std::move(faults_[i]));
    }
  }
  faults_.resize(first);
  return taken;
}

void Evaluator::take_turn(std::size_t first_fault) {
  if (++turns_ > max_turns) {
    throw Error::disclosed(Errc::limit_exceeded,
                           "the loops of one expression may take at most " + std::to_string(max_turns) + " turns");
  }
  if (faults_.size() > first_fault + most_faults) {
    faults_.resize(first_fault + most_faults);
  }
}

}  // namespace costack::hcl
