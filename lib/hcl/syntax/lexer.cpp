#include "hcl/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <utf8proc.h>

namespace costack::hcl::parsing {
namespace {

struct Character {
  std::int32_t code = 0;
  std::size_t size = 0;  // 0 if there is none.
};

Character first_character(std::string_view text) noexcept {
  Character found;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  found.size = text.empty() ? 0 : std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes, text.size(), &found.code), 0);
  return found;
}

bool is_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) noexcept { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }

// Unicode's ID_Start and ID_Continue.
bool belongs_in_name(std::int32_t code, bool first) noexcept {
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
      return true;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_PC:
      return !first;
    default:
      return !first && code == 0xb7;
  }
}

// Takes in stray points too, as in `1.2.3`, so that they are reported as a bad number. It never ends on one.
std::size_t number_size(std::string_view text) noexcept {
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == 'e' || text[at] == 'E') {
      at += text.substr(at + 1).starts_with('+') || text.substr(at + 1).starts_with('-') ? 2 : 1;
    } else if (text[at] == '.') {
      continue;
    }
    if (at >= text.size() || !is_digit(text[at])) {
      break;
    }
    size = at + 1;
  }
  return size;
}

}  // namespace

void fail(const Range& range, std::string message, std::string detail) {
  throw SyntaxError{error(range, std::move(message), std::move(detail))};
}

void fail_too_deep(const Range& range) {
  fail(range, "this is nested deeper than the limit of " + std::to_string(max_syntax_depth) + " levels",
       "Each block, bracket, operator and computed index is a level.");
}

std::size_t name_size(std::string_view text) noexcept {
  std::size_t size = 0;
  while (size < text.size()) {
    const char byte = text[size];
    if (is_letter(byte) || byte == '_' || (size > 0 && (is_digit(byte) || byte == '-'))) {
      ++size;
      continue;
    }
    const Character wide = static_cast<unsigned char>(byte) < 0x80 ? Character{} : first_character(text.substr(size));
    if (wide.size == 0 || !belongs_in_name(wide.code, size == 0)) {
      break;
    }
    size += wide.size;
  }
  return size;
}

std::size_t space_size(std::string_view text) noexcept {
  const auto [code, size] = first_character(text);
  if (size == 0 || code < 0x80) {
    return code == ' ' || (code >= '\t' && code <= '\r') ? size : 0;
  }
  const utf8proc_category_t category = utf8proc_category(code);
  return code == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) ? size : 0;
}

void append_character(std::string& out, std::uint32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
}

std::int64_t hexadecimal(std::string_view text, std::size_t digits) noexcept {
  std::uint32_t number = 0;
  if (text.size() < digits ||
      std::from_chars(text.data(), text.data() + digits, number, 16).ptr != text.data() + digits) {
    return -1;
  }
  return number;
}

Value number_value(std::string_view text, const Range& range) {
  Attempt<Number> number = Number::parse(text);
  if (!number) {
    fail(range, "this is not a valid number", number.error().message);
  }
  return Value::number(std::move(number).value());
}

Input Input::whole(const Source& source) {
  const std::uint32_t start = source.line(1).begin;
  return {.source = &source, .text = std::string_view(source.text()).substr(start), .start = start};
}

Range Input::range(std::size_t begin, std::size_t end) const noexcept {
  end = std::min(end, text.size());
  if (!offsets.empty()) {
    return {source, offsets[begin], offsets[end]};
  }
  return {source, static_cast<std::uint32_t>(start + begin), static_cast<std::uint32_t>(start + end)};
}

Range Lexer::ahead(std::size_t size) const noexcept { return input_.range(at_, at_ + size); }

Range Lexer::skip(std::size_t size) noexcept {
  const Range range = ahead(size);
  at_ += size;
  return range;
}

void Lexer::emit(Symbol symbol, std::size_t size, Operator op) noexcept {
  const std::string_view text = rest().substr(0, size);
  token_ = {symbol, op, text, skip(size)};
  ready_ = true;
}

void Lexer::skip_blanks() {
  for (;;) {
    while (at_ < input_.text.size() && (input_.text[at_] == ' ' || input_.text[at_] == '\t')) {
      ++at_;
    }
    std::string_view comment = rest();
    if (comment.starts_with('#') || comment.starts_with("//")) {
      comment = comment.substr(0, comment.find('\n'));
      if (comment.size() == rest().size() && comment.find('\r') < comment.size() - 1) {
        // With these for line endings, the whole file would pass for one comment.
        at_ += comment.find('\r');
        reject();
      }
      comment.remove_suffix(comment.ends_with('\r') && comment.size() < rest().size() ? 1 : 0);
    } else if (comment.starts_with("/*")) {
      const std::size_t close = comment.find("*/", 2);
      if (close == std::string_view::npos) {
        fail(ahead(2), "this comment is never closed");
      }
      comment = comment.substr(0, close + 2);
    } else {
      return;
    }
    const Range range = skip(comment.size());
    if (trivia_ != nullptr) {
      trivia_->comments.push_back(range);
    }
  }
}

void Lexer::cut_heredoc() {
  const std::size_t opener = rest().starts_with("<<-") ? 3 : 2;
  const std::size_t size = opener + name_size(rest().substr(opener));
  const std::string_view after = rest().substr(size);
  if (size == opener || !(after.starts_with('\n') || after.starts_with("\r\n"))) {
    fail(ahead(size), "a heredoc starts with <<NAME or <<-NAME, and nothing more on that line");
  }
  emit(Symbol::heredoc, size + after.find('\n') + 1);
}

void Lexer::cut() {
  skip_blanks();
  const std::string_view text = rest();
  if (text.empty()) {
    return emit(Symbol::end, 0);
  }
  const char second = text.size() > 1 ? text[1] : '\0';
  const auto operation = [&](Operator op) { emit(Symbol::operation, symbol(op).size(), op); };
  switch (text[0]) {
      // clang-format off
    case '\n': return emit(Symbol::newline, 1);
    case '\r': return second == '\n' ? emit(Symbol::newline, 2) : reject();
    case '"': return emit(Symbol::quote, 1);
    case '(': return emit(Symbol::open_paren, 1);
    case ')': return emit(Symbol::close_paren, 1);
    case '[': return emit(Symbol::open_bracket, 1);
    case ']': return emit(Symbol::close_bracket, 1);
    case '{': return emit(Symbol::open_brace, 1);
    case '}': return emit(Symbol::close_brace, 1);
    case ',': return emit(Symbol::comma, 1);
    case '?': return emit(Symbol::question, 1);
    case '~': return second == '}' ? emit(Symbol::strip_brace, 2) : reject();
    case '.': return text.starts_with("...") ? emit(Symbol::ellipsis, 3) : emit(Symbol::dot, 1);
    case ':': return second == ':' ? emit(Symbol::double_colon, 2) : emit(Symbol::colon, 1);
    case '+': return operation(Operator::add);
    case '-': return operation(Operator::subtract);
    case '*': return operation(Operator::multiply);
    case '/': return operation(Operator::divide);
    case '%': return operation(Operator::modulo);
    case '&': return second == '&' ? operation(Operator::logical_and) : reject();
    case '|': return second == '|' ? operation(Operator::logical_or) : reject();
    case '!': return operation(second == '=' ? Operator::not_equal : Operator::logical_not);
    case '>': return operation(second == '=' ? Operator::greater_equal : Operator::greater);
    case '<': return second == '<' ? cut_heredoc() : operation(second == '=' ? Operator::less_equal : Operator::less);
    // clang-format on
    case '=':
      if (second == '=') {
        return operation(Operator::equal);
      }
      return second == '>' ? emit(Symbol::arrow, 2) : emit(Symbol::assign, 1);
    default:
      if (is_digit(text[0])) {
        return emit(Symbol::number, number_size(text));
      }
      const std::size_t size = name_size(text);
      return size > 0 ? emit(Symbol::name, size) : reject();
  }
}

void Lexer::reject() const {
  const auto [code, size] = first_character(rest());
  const Range range = ahead(size);
  switch (code) {
    case '\r':
      fail(range, "a carriage return must be followed by a line feed", "Save the file with LF or CRLF line endings.");
    case 0xfeff:
      fail(range, "a byte order mark may only start a file");
    case '\'':
    case '`':
    case 0x2018:
    case 0x2019:
    case 0x201c:
    case 0x201d:
      fail(range, "a string is written in straight double quotes");
    case ';':
      fail(range, "a semicolon is not allowed", "End an argument with a new line, and part items with commas.");
    case '$':
      fail(range, "a dollar sign is not allowed outside a string", "Write the expression without ${ }.");
    default:
      fail(range, space_size(rest()) > 0 ? "only spaces and tabs may be used as blanks, and this is another kind"
                                         : "this character is not allowed outside a string");
  }
}

}  // namespace costack::hcl::parsing
