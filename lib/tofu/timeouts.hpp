#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "tofu/resource.hpp"

// These providers take no time limit from outside. A type that has any keeps them in a block of its own, `timeouts`.

namespace costack::tofu {

/// The typed `config` with `timeouts` in that block. Adds to `failures` each one that the type lacks or that the
/// configuration contradicts.
[[nodiscard]] Value with_timeouts(const Type& type, Value config, const Timeouts& timeouts,
                                  std::vector<CheckFailure>& failures);

/// Throws unless `timeout` is zero, or is what the block of `config` has for `action`.
void require_timeout(const ResourceOperation& operation, const Value& config, std::string_view action,
                     std::chrono::seconds timeout);

/// `prior`, made to give its deletion `timeout`, unless that is zero. Throws if the type has no such setting.
[[nodiscard]] Object with_removal_timeout(const ResourceOperation& operation, Object prior,
                                          std::chrono::seconds timeout);

}  // namespace costack::tofu
