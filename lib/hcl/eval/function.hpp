#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hcl/eval/scope.hpp"
#include "hcl/value/problem.hpp"
#include "hcl/value/value.hpp"

namespace costack::hcl {

/// What `call` lets through to a function, and what it does instead.
struct Accepts {
  bool null = false;     ///< Else the call fails.
  bool unknown = false;  ///< Else the result is an unknown of its type. Only the top is asked: parts may be unknown.
  bool dynamic = false;  ///< An untyped null or unknown. Else the result is an untyped unknown.
  bool marked = false;   ///< Else the marks come off at every depth, and go onto the result.
};

struct Parameter {
  std::string name{};
  Type type{};
  Accepts accepts{};
};

using Arguments = std::span<const Value>;

/// What a function's body is given.
struct Invocation {
  Arguments arguments;
  const Type& result_type;
  const Scope& scope;  ///< Of the call: for a function that evaluates a template.

  [[nodiscard]] const Value& operator[](std::size_t position) const noexcept { return arguments[position]; }
  [[nodiscard]] std::size_t size() const noexcept { return arguments.size(); }
};

/// The arguments of a call, not yet evaluated.
class LazyArguments {
 public:
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual const Expression& expression(std::size_t position) const = 0;
  [[nodiscard]] virtual Checked<Value> evaluate(std::size_t position) const = 0;
  /// Of the whole call.
  [[nodiscard]] virtual Range range() const = 0;
  [[nodiscard]] virtual const Scope& scope() const = 0;

 protected:
  ~LazyArguments() = default;
};

struct Function {
  std::vector<Parameter> parameters{};
  std::optional<Parameter> variadic{};

  /// The type of the result, unless there is a `type_of`.
  Type returns{};
  /// Is given the arguments even if they are unknown, but never a null or an untyped one that is not accepted.
  std::function<Attempt<Type>(Arguments)> type_of{};
  std::function<Attempt<Value>(const Invocation&)> run{};
  /// Refines an unknown result as not null.
  bool never_null = false;

  /// If set, it takes the place of all the above, but for the number of parameters.
  std::function<Checked<Value>(const LazyArguments&)> lazy{};
};

/// Counts the arguments, converts each to its parameter's type, applies what each `Accepts`, and runs the function.
/// A problem loses its `detail` and `path` if any part of any argument is sensitive or ephemeral.
[[nodiscard]] Attempt<Value> call(const Function& function, std::vector<Value> arguments, const Scope& scope);

[[nodiscard]] const Function& try_function();
[[nodiscard]] const Function& can_function();

}  // namespace costack::hcl
