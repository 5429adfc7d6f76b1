#pragma once

#include <costack/value/value.hpp>

namespace costack::engine {

/// `value` with `Value::secret(nullptr)` in place of each secret.
[[nodiscard]] Value masked(const Value& value);
[[nodiscard]] Map masked(const Map& map);

}  // namespace costack::engine
