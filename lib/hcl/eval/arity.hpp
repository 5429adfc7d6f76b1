#pragma once

#include <cstddef>
#include <optional>

#include "hcl/eval/function.hpp"

namespace costack::hcl {

/// What is wrong with giving `function` that many arguments, if anything is.
[[nodiscard]] std::optional<Problem> check_arity(const Function& function, std::size_t given);

/// `position` must be that of an argument which the function takes.
[[nodiscard]] const Parameter& parameter_at(const Function& function, std::size_t position);

}  // namespace costack::hcl
