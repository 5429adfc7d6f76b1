#pragma once

#include <cstddef>
#include <span>

#include "hcl/eval/scope.hpp"
#include "hcl/syntax/tree.hpp"

// No diagnostic from here shows a sensitive or ephemeral value, or a key or index that is or lies inside one.

namespace costack::hcl {

/// The most turns that the `for` expressions and splats of one expression may take in all.
inline constexpr std::size_t max_turns = 50'000'000;

/// Synchronous, and throws nothing of its own.
[[nodiscard]] Checked<Value> evaluate(const Expression& expression, const Scope& scope);

/// For a function that evaluates a template. It throws what is past a limit, so that no `try` around it hides that.
[[nodiscard]] Checked<Value> evaluate_nested(const Expression& expression, const Scope& scope);

/// Evaluates, then converts to `type`.
[[nodiscard]] Checked<Value> evaluate_as(const Expression& expression, const Scope& scope, const Type& type);

/// Follows attributes and literal indexes from `start`. The marks of each container pass to what is taken from it.
[[nodiscard]] Checked<Value> traverse(Value start, std::span<const Step> steps);

}  // namespace costack::hcl
