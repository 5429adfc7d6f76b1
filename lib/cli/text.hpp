#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <costack/value/urn.hpp>

// Pieces of text for people. What comes from a user or a provider is escaped on its way in.

namespace costack::cli {

enum class Ink : std::uint8_t {
  plain = 0,
  bold = 1,
  dim = 2,
  red = 31,
  green = 32,
  yellow = 33,
  magenta = 35,
  cyan = 36
};

struct Look {
  bool color = false;
  bool show_secrets = false;

  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
};

/// One line, with control characters escaped.
[[nodiscard]] std::string printable(std::string_view text);
/// The same, but line breaks stay, and `indent` follows each.
[[nodiscard]] std::string printable_lines(std::string_view text, std::string_view indent = {});
/// One word of a command that can be pasted into a shell.
[[nodiscard]] std::string shell_word(std::string_view text);
/// A final line break starts no line.
[[nodiscard]] std::vector<std::string_view> lines_of(std::string_view text);

/// `NAME (TYPE)`.
[[nodiscard]] std::string label(const Urn& urn);
/// `1 resource`, `2 resources`.
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);
/// Aligns the cells, which must be printable. The first row is the heading.
[[nodiscard]] std::string table(const std::vector<std::vector<std::string>>& rows, const Look& look);

}  // namespace costack::cli
