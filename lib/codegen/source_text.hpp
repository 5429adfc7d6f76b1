#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Any text, as a piece of C++ source that means only that text.
namespace costack::codegen {

inline constexpr std::size_t line_width = 120;

/// What initialises a string or a view with exactly these bytes. It is ASCII, on one line.
[[nodiscard]] std::string literal(std::string_view text);

/// A string literal for people to read: it keeps UTF-8 that shows, and names the usual escapes. It may hold a NUL.
[[nodiscard]] std::string readable_literal(std::string_view text);

/// Whole lines that begin with `marker`, or nothing for no text. Examples in other languages are left out.
[[nodiscard]] std::string comment(std::string_view text, std::string_view indent, std::string_view marker = "///");

/// `[[deprecated("...")]]`.
[[nodiscard]] std::string deprecated(std::string_view message);

/// `head`, the items with commas between, and `tail`, broken over lines that begin with `indent` where it is too long.
[[nodiscard]] std::string listed(std::string_view head, const std::vector<std::string>& items, std::string_view tail,
                                 std::string_view indent);

}  // namespace costack::codegen
