#include "hcl/eval/function.hpp"

#include <algorithm>

#include "hcl/eval/arity.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl {
namespace {

Attempt<Value> run_checked(const Function& function, std::vector<Value>& arguments, const Scope& scope) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Type& wanted = parameter_at(function, i).type;
    if (!wanted.is_dynamic() && arguments[i].type() != wanted) {
      Attempt<Value> converted = convert(arguments[i], wanted);
      if (!converted) {
        converted.error().argument = i;
        return converted;
      }
      arguments[i] = std::move(converted).value();
    }
  }

  Marks marks;
  bool untyped = false;
  bool unknown = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Value& argument = arguments[i];
    const Accepts& accepts = parameter_at(function, i).accepts;
    if (argument.is_null() && !accepts.null && !untyped) {
      return Problem{.message = "it must not be null", .argument = i};
    }
    untyped |= argument.is(Kind::dynamic) && !accepts.dynamic;
    unknown |= argument.is_unknown() && !accepts.unknown;
    if (!accepts.marked && argument.contains_marks()) {
      marks |= argument.deep_marks();
      argument = argument.deeply_unmarked();
    }
  }

  Value result = Value::unknown();
  if (!untyped) {
    BOOST_OUTCOME_TRY(const Type type, function.type_of ? function.type_of(arguments) : function.returns);
    BOOST_OUTCOME_TRY(result, unknown ? Value::unknown(type) : function.run({arguments, type, scope}));
    if (!result.type().conforms_to(type) && !result.is(Kind::dynamic)) {
      return Problem{"the arguments have types that it cannot combine"};
    }
  }
  if (untyped || unknown) {
    for (const Value& argument : arguments) {
      marks |= {.origins = argument.deep_marks().origins};
    }
  }
  return (function.never_null ? result.not_null() : std::move(result)).marked(marks);
}

Checked<Value> first_success(const LazyArguments& arguments) {
  std::vector<Diagnostics> failures;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Checked<Value> attempt = arguments.evaluate(i);
    if (!attempt) {
      failures.push_back(std::move(attempt).error());
    } else if (attempt.value().is_wholly_known()) {
      return attempt;
    } else {
      // It may yet fail, once it is known.
      return Value::unknown().marked({.origins = attempt.value().deep_marks().origins});
    }
  }
  std::string reasons;
  for (const Diagnostics& failure : failures) {
    reasons += (reasons.empty() ? "" : "\n") + to_string(failure.front().range) + ": " + failure.front().message;
  }
  return error(arguments.range(), "no argument of try succeeded", std::move(reasons));
}

Checked<Value> succeeds(const LazyArguments& arguments) {
  const Checked<Value> attempt = arguments.evaluate(0);
  if (!attempt) {
    return Value::boolean(false);
  }
  return (attempt.value().is_wholly_known() ? Value::boolean(true) : Value::unknown(Type::boolean()))
      .marked({.origins = attempt.value().marks().origins});
}

}  // namespace

const Parameter& parameter_at(const Function& function, std::size_t position) {
  return position < function.parameters.size() ? function.parameters[position] : *function.variadic;
}

std::optional<Problem> check_arity(const Function& function, std::size_t given) {
  const std::size_t wanted = function.parameters.size();
  if (given == wanted || (given > wanted && function.variadic)) {
    return std::nullopt;
  }
  return Problem{"it takes " + std::string(function.variadic ? "at least " : "") + std::to_string(wanted) +
                 (wanted == 1 ? " argument" : " arguments") + ", but was given " + std::to_string(given)};
}

Attempt<Value> call(const Function& function, std::vector<Value> arguments, const Scope& scope) {
  if (std::optional<Problem> problem = check_arity(function, arguments.size())) {
    return std::move(*problem);
  }
  if (function.lazy) {
    return Problem{"it takes expressions, not values"};
  }
  const bool concealed = std::ranges::any_of(arguments, &Value::contains_concealed);
  try {
    Attempt<Value> result = run_checked(function, arguments, scope);
    if (!result && concealed) {
      result.error().detail.clear();
      result.error().path.clear();
    }
    return result;
  } catch (const Error& thrown) {
    if (thrown.code() == Errc::limit_exceeded) {
      throw;
    }
    return Problem{thrown.redacted().message()};
  }
}

const Function& try_function() {
  static const Function function{
      .parameters = {{"expression"}}, .variadic = Parameter{"fallbacks"}, .lazy = first_success};
  return function;
}

const Function& can_function() {
  static const Function function{.parameters = {{"expression"}}, .returns = Type::boolean(), .lazy = succeeds};
  return function;
}

}  // namespace costack::hcl
