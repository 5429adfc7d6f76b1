#pragma once

#include <string>

#include <costack/value/json.hpp>
#include <costack/value/rewrite.hpp>

namespace costack::engine {

/// A configuration value as a program reads it: a string as it is, all else as JSON. Secrets are revealed.
[[nodiscard]] inline Result<std::string> config_text(const Value& value) {
  const Value plain = strip_wrappers(value);
  return plain.is_string() ? Result<std::string>(std::string(plain.as_string())) : to_json(plain);
}

}  // namespace costack::engine
