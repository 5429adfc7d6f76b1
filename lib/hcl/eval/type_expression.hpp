#pragma once

#include "hcl/syntax/tree.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl {

/// Reads a type such as `list(object({name = string, port = optional(number, 80)}))`, in either syntax. A bare `list`
/// or `map` is refused. `Type::to_string` is the inverse, less the defaults.
[[nodiscard]] Checked<Constraint> read_constraint(const ExpressionPtr& expression);

}  // namespace costack::hcl
