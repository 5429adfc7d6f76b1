#include "cli/text.hpp"

#include <algorithm>

#include "value/text.hpp"

namespace costack::cli {
namespace {

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

}  // namespace

std::string Look::paint(Ink ink, std::string_view text) const {
  if (!color || ink == Ink::plain) {
    return std::string(text);
  }
  return ("\x1b[" + std::to_string(static_cast<int>(ink)) + "m").append(text).append("\x1b[0m");
}

std::string printable(std::string_view text) {
  std::string out;
  detail::append_printable(out, text);
  return out;
}

std::string printable_lines(std::string_view text, std::string_view indent) {
  std::string out;
  bool first = true;
  for (const std::string_view line : lines_of(text)) {
    if (!std::exchange(first, false)) {
      out.append("\n").append(line.empty() ? "" : indent);
    }
    detail::append_printable(out, line);
  }
  return out;
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,";
  if (!text.empty() && text.find_first_not_of(safe) == std::string_view::npos) {
    return std::string(text);
  }
  const bool escapes = printable(text) != text;
  std::string word = escapes ? "$'" : "'";
  for (const unsigned char byte : text) {
    if (escapes && (byte < 0x20 || byte >= 0x7f || byte == '\'' || byte == '\\')) {
      word += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    } else if (byte == '\'') {
      word += R"('\'')";
    } else {
      word += static_cast<char>(byte);
    }
  }
  return word + "'";
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

std::string label(const Urn& urn) { return printable(urn.name()) + " (" + printable(urn.type()) + ")"; }

std::string counted(std::size_t count, std::string_view noun) {
  return (std::to_string(count) + " ").append(noun).append(count == 1 ? "" : "s");
}

std::string table(const std::vector<std::vector<std::string>>& rows, const Look& look) {
  // One long cell must not widen every row.
  constexpr std::size_t widest = 60;
  std::vector<std::size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(widest, characters(row[column])));
    }
  }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line.append(row[column]).append(2 + widths[column] - std::min(widths[column], characters(row[column])), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out += look.paint(out.empty() ? Ink::bold : Ink::plain, line) + "\n";
  }
  return out;
}

}  // namespace costack::cli
