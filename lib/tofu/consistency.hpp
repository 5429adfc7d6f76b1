#pragma once

#include <optional>

#include "tofu/type.hpp"

// Whether a provider keeps its word. Every value is a typed value, and each check gives the first place at fault.

namespace costack::tofu {

/// Where a plan holds neither what was configured, nor the prior value in its stead, nor something computed.
[[nodiscard]] std::optional<PropertyPath> departure_from_config(const Type& type, const Value& prior,
                                                                const Value& config, const Value& planned);

/// Where a later plan, or a result, contradicts what an earlier plan gave as known.
[[nodiscard]] std::optional<PropertyPath> departure_from_plan(const Type& type, const Value& planned,
                                                              const Value& actual);

}  // namespace costack::tofu
