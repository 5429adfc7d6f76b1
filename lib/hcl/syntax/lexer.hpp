#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "hcl/syntax/parse.hpp"

namespace costack::hcl::parsing {

/// How a parser stops at its first error. No message repeats any text, which may be a secret.
struct SyntaxError {
  Diagnostics diagnostics;
};

[[noreturn]] void fail(const Range& range, std::string message, std::string detail = {});
[[noreturn]] void fail_too_deep(const Range& range);

/// Runs a parser, and gives the error that it stops with.
template <class Parse>
[[nodiscard]] auto attempt(Parse parse) -> Checked<decltype(parse())> {
  try {
    return parse();
  } catch (const SyntaxError& stop) {
    return stop.diagnostics;
  }
}

/// Valid UTF-8 to parse, and where it stands in its source.
struct Input {
  const Source* source = nullptr;
  std::string_view text{};
  std::uint32_t start = 0;
  /// For the text of a JSON string with escapes, the offset in the source of each byte and of the end. Else empty.
  std::span<const std::uint32_t> offsets{};

  /// All of `source`, less a byte order mark.
  [[nodiscard]] static Input whole(const Source& source);
  [[nodiscard]] Range range(std::size_t begin, std::size_t end) const noexcept;
};

enum class Symbol : std::uint8_t {
  end,
  newline,
  name,
  number,
  quote,
  heredoc,  // `<<EOT` or `<<-EOT`, and its line ending.
  open_paren,
  close_paren,
  open_bracket,
  close_bracket,
  open_brace,
  close_brace,
  strip_brace,  // `~}`
  dot,
  ellipsis,
  comma,
  colon,
  double_colon,
  question,
  assign,
  arrow,
  operation,
};

struct Token {
  Symbol symbol = Symbol::end;
  Operator op = Operator::add;  // Of an operation.
  std::string_view text{};
  Range range{};
};

/// Cuts one token at a time, and only when asked, so that the text of a template can be read from `rest` in between.
class Lexer {
 public:
  Lexer(const Input& input, Trivia* trivia) noexcept : input_(input), trivia_(trivia) {}

  [[nodiscard]] const Token& peek() {
    while (!ready_ || (token_.symbol == Symbol::newline && !newlines)) {
      cut();
    }
    return token_;
  }
  Token take() {
    const Token token = peek();
    ready_ = false;
    return token;
  }

  /// What follows the last token taken. None may have been peeked at since.
  [[nodiscard]] std::string_view rest() const noexcept { return input_.text.substr(at_); }
  /// Moves past `size` bytes of `rest`, and gives their range.
  Range skip(std::size_t size) noexcept;
  /// The first `size` bytes of `rest`.
  [[nodiscard]] Range ahead(std::size_t size) const noexcept;
  [[nodiscard]] Trivia* trivia() const noexcept { return trivia_; }

  /// Whether line endings are tokens. They are not inside brackets.
  bool newlines = true;

 private:
  void cut();
  void skip_blanks();
  void emit(Symbol symbol, std::size_t size, Operator op = Operator::add) noexcept;
  void cut_heredoc();
  [[noreturn]] void reject() const;

  Input input_;
  Trivia* trivia_;
  std::size_t at_ = 0;
  Token token_;
  bool ready_ = false;
};

/// The size of the name that `text` starts with, or 0.
[[nodiscard]] std::size_t name_size(std::string_view text) noexcept;
/// The size of the Unicode white space character that `text` starts with, or 0.
[[nodiscard]] std::size_t space_size(std::string_view text) noexcept;
/// Appends a code point as UTF-8.
void append_character(std::string& out, std::uint32_t code);
/// The number that the first `digits` bytes of `text` spell in hexadecimal, or -1.
[[nodiscard]] std::int64_t hexadecimal(std::string_view text, std::size_t digits) noexcept;
/// The number that `text` spells, or else a syntax error at `range`.
[[nodiscard]] Value number_value(std::string_view text, const Range& range);

}  // namespace costack::hcl::parsing
