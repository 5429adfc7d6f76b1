#include "engine/masking.hpp"

#include <costack/value/rewrite.hpp>

namespace costack::engine {

Value masked(const Value& value) {
  return rewrite_top_down(value, [](const Value& part) -> std::optional<Value> {
    if (part.is_concealed()) {
      return Value::secret(nullptr);
    }
    return part.contains_secrets() ? std::nullopt : std::optional(part);
  });
}

Map masked(const Map& map) {
  const Value whole = masked(Value(map));
  return whole.as_object();
}

}  // namespace costack::engine
