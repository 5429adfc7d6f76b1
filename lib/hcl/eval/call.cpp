#include <algorithm>

#include "hcl/eval/arity.hpp"
#include "hcl/eval/evaluator.hpp"
#include "hcl/eval/infer.hpp"

namespace costack::hcl {
namespace {

std::string_view plain_name(const Call& call) {
  const std::string_view name = call.name;
  return name.starts_with("core::") ? name.substr(6) : name;
}

/// The expression that gave an argument. The last gives all those that it expands to.
const Expression& source_of(const Call& call, std::size_t position) {
  return *call.arguments[std::min(position, call.arguments.size() - 1)];
}

}  // namespace

class Evaluator::Lazy final : public LazyArguments {
 public:
  Lazy(Evaluator& evaluator, const Call& call, const Range& range, std::size_t written, Arguments expanded)
      : evaluator_(evaluator), call_(call), range_(range), written_(written), expanded_(expanded) {}

  [[nodiscard]] std::size_t size() const override { return written_ + expanded_.size(); }
  [[nodiscard]] const Expression& expression(std::size_t position) const override { return source_of(call_, position); }
  [[nodiscard]] Range range() const override { return range_; }
  [[nodiscard]] const Scope& scope() const override { return evaluator_.scope_; }

  [[nodiscard]] Checked<Value> evaluate(std::size_t position) const override {
    if (position >= written_) {
      return expanded_[position - written_];
    }
    const Nested quiet(evaluator_.trying_, true);
    Operand result = evaluator_.operand(expression(position));
    return result.failed() ? evaluator_.take_faults(result.first_fault) : Checked<Value>(std::move(result.value));
  }

 private:
  Evaluator& evaluator_;
  const Call& call_;
  const Range& range_;
  std::size_t written_;
  Arguments expanded_;
};

Value Evaluator::form(const Call& call, const Range& range) {
  const Function* function = scope_.find_function(call.name);
  if (function == nullptr) {
    ++doubts_;
    return fail(call.name_range, "there is no function named " + quote(call.name) + " here");
  }
  if (inferring_ && function->lazy) {
    const std::string_view name = plain_name(call);
    return (name == "try" || name == "can") && !call.expand_last ? infer_attempts(call, name == "try")
                                                                 : Value::unknown(function->returns);
  }

  const std::size_t before = faults_.size();
  const std::size_t written = call.arguments.size() - (call.expand_last ? 1 : 0);
  std::vector<Value> expanded;
  bool open_ended = false;
  if (call.expand_last) {
    const Value rest = value_of(*call.arguments.back());
    if (rest.is_null() || !(is_sequence(rest.kind()) || rest.is(Kind::dynamic))) {
      return fail(call.arguments.back()->range, "only a list, a set or a tuple can be expanded with ...");
    }
    open_ended = rest.is_unknown();
    if (faults_.size() > before || (open_ended && !inferring_)) {
      return Value::unknown().marked(origins_of(rest.marks()));
    }
    for (const Value& argument : elements_of(rest)) {
      expanded.push_back(argument.marked(rest.marks()));
    }
  }
  if (const auto problem = open_ended ? std::nullopt : check_arity(*function, written + expanded.size())) {
    return fail(range, "cannot call " + call.name + ": " + problem->describe());
  }
  if (function->lazy) {
    Checked<Value> result = function->lazy(Lazy(*this, call, range, written, expanded));
    return result ? std::move(result).value() : fail(result.error());
  }

  std::vector<Value> arguments;
  arguments.reserve(written + expanded.size());
  for (std::size_t i = 0; i < written; ++i) {
    arguments.push_back(value_of(*call.arguments[i]));
  }
  std::ranges::move(expanded, std::back_inserter(arguments));
  if (inferring_) {
    const bool is_exact = !open_ended && std::ranges::all_of(arguments, &Value::is_wholly_known);
    if (!is_exact || can_differ_later(plain_name(call))) {
      return infer_call(plain_name(call), *function, arguments, open_ended);
    }
  }
  return faults_.size() > before ? Value::unknown() : apply(call, *function, std::move(arguments), range);
}

Value Evaluator::apply(const Call& call, const Function& function, std::vector<Value> arguments, const Range& range) {
  const std::size_t count = arguments.size();
  Attempt<Value> result = hcl::call(function, std::move(arguments), scope_);
  if (result) {
    return std::move(result).value();
  }
  const Problem& problem = result.error();
  if (problem.argument && *problem.argument < count) {
    return fail(source_of(call, *problem.argument).range, "invalid argument " +
                                                              quote(parameter_at(function, *problem.argument).name) +
                                                              " of " + call.name + ": " + describe(problem));
  }
  return fail(range, call.name + " failed: " + describe(problem));
}

/// `try` gives one of the arguments up to the first that is sure to succeed, less those that are sure to fail.
Value Evaluator::infer_attempts(const Call& call, bool is_try) {
  Union candidates;
  for (const ExpressionPtr& argument : call.arguments) {
    const std::size_t doubts = doubts_;
    const Operand attempt = operand(*argument);
    forgive(attempt);
    const bool is_sure = doubts_ == doubts;
    if (!is_try) {
      return is_sure ? Value::boolean(!attempt.failed()) : Value::unknown(Type::boolean());
    }
    if (!is_sure || !attempt.failed()) {
      candidates.add(attempt.value);
    }
    if (is_sure && !attempt.failed()) {
      break;
    }
  }
  return candidates.value();
}

}  // namespace costack::hcl
