#pragma once

#include <costack/stack/options.hpp>

#include "engine/job.hpp"

namespace costack::stack {

/// `options`, checked, with each key of the configuration as `namespace:key`.
[[nodiscard]] Result<StackOptions> validated(StackOptions options);

/// Fails, naming the option, if one is malformed or does not apply to the job.
[[nodiscard]] Result<void> validate(const engine::Job& job, const StackOptions& stack);

}  // namespace costack::stack
