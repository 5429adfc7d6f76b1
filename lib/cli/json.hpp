#pragma once

#include <string>

#include <costack/value/value.hpp>

// Any value can be written: what JSON cannot hold becomes a string, as do masked secrets and unknowns.

namespace costack::cli {

/// Indented, with a final line break.
[[nodiscard]] std::string json_document(const Value& value, bool show_secrets);
[[nodiscard]] std::string json_line(const Value& value, bool show_secrets);

/// Null for empty text.
[[nodiscard]] Value text_or_null(std::string_view text);

}  // namespace costack::cli
