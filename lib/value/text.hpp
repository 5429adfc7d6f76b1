#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace costack::detail {

/// Strict: overlong forms and surrogates are not UTF-8.
[[nodiscard]] bool is_utf8(std::string_view text) noexcept;

/// Appends `text` with its control characters and stray bytes escaped, so that it is safe on a terminal.
void append_printable(std::string& out, std::string_view text);

/// The same, in quotes. Given UTF-8, this writes a JSON string.
void append_quoted(std::string& out, std::string_view text);

/// Append one more segment to the text of a property path.
void append_path_key(std::string& path, std::string_view key);
void append_path_index(std::string& path, std::size_t index);

}  // namespace costack::detail
