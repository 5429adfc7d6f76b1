#include <algorithm>
#include <array>

#include <utf8proc.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/unicode.hpp"

namespace costack::hcl::functions {
namespace {

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool in_categories(char32_t point, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(static_cast<std::int32_t>(point));
  return category >= first && category <= last;
}

bool is_space(char32_t point) {
  return (point >= '\t' && point <= '\r') || point == 0x85 ||
         in_categories(point, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

// In bytes. `text` is not empty.
std::size_t first_cluster_size(std::string_view text) {
  if (is_ascii(text[0]) && (text.size() == 1 || is_ascii(text[1]))) {
    return text.starts_with("\r\n") ? 2 : 1;
  }
  std::int32_t state = 0;
  auto [previous, size] = first_character(text);
  while (size < text.size()) {
    const Character next = first_character(text.substr(size));
    if (utf8proc_grapheme_break_stateful(previous, next.value, &state)) {
      break;
    }
    previous = next.value;
    size += next.size;
  }
  return size;
}

template <class Change>
std::string map_code_points(std::string_view text, Change change) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character point = first_character(text);
    const char32_t changed = change(point.value);
    if (changed < 0x80) {
      result += static_cast<char>(changed);
    } else {
      std::array<utf8proc_uint8_t, 4> bytes{};
      result.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(changed, bytes.data()));
    }
    text.remove_prefix(point.size);
  }
  return result;
}

// Unicode's simple mappings leave this letter alone, and utf8proc does not.
constexpr char32_t sharp_s = 0xdf;

std::string lower(std::string_view text) {
  return map_code_points(text, [](char32_t point) -> char32_t {
    return point >= 0x80 ? utf8proc_tolower(point) : point >= 'A' && point <= 'Z' ? point + 32 : point;
  });
}

std::string upper(std::string_view text) {
  return map_code_points(text,
                         [](char32_t point) -> char32_t { return point == sharp_s ? point : utf8proc_toupper(point); });
}

std::string title(std::string_view text) {
  return map_code_points(text, [starts_word = true](char32_t point) mutable -> char32_t {
    const bool separates = point < 0x80 ? point != '_' && !is_letter_or_digit(point) : is_space(point);
    return std::exchange(starts_word, separates) && point != sharp_s ? utf8proc_totitle(point) : point;
  });
}

template <class Unwanted>
std::string trimmed(std::string_view text, Unwanted unwanted) {
  std::size_t begin = text.size();
  std::size_t end = text.size();
  for (std::size_t place = 0; place < text.size();) {
    const Character point = first_character(text.substr(place));
    if (!unwanted(point.value)) {
      begin = std::min(begin, place);
      end = place + point.size;
    }
    place += point.size;
  }
  return std::string(text.substr(begin, end - begin));
}

Value trim(std::string_view text, std::string_view cut) {
  std::vector<char32_t> points;
  for (; !cut.empty(); cut.remove_prefix(first_character(cut).size)) {
    points.push_back(first_character(cut).value);
  }
  std::ranges::sort(points);
  return Value::string(trimmed(text, [&](char32_t point) { return std::ranges::binary_search(points, point); }));
}

std::string strrev(std::string_view text) {
  std::string result(text.size(), '\0');
  while (!text.empty()) {
    const std::size_t size = first_cluster_size(text);
    text.copy(&result[text.size() - size], size);
    text.remove_prefix(size);
  }
  return result;
}

Attempt<Value> substr(const Invocation& call) {
  std::string_view text = call[0].as_string();
  BOOST_OUTCOME_TRY(std::int64_t offset, whole_number(call.arguments, 1));
  BOOST_OUTCOME_TRY(const std::int64_t length, whole_number(call.arguments, 2));
  // When counting from the end, OpenTofu takes a length of zero for no limit.
  const bool to_end = length < 0 || (length == 0 && offset < 0);
  if (offset < 0) {
    offset = std::max<std::int64_t>(0, offset + static_cast<std::int64_t>(count_clusters(text)));
  }
  text.remove_prefix(first_clusters(text, offset).size());
  return Value::string(to_end ? text : first_clusters(text, length));
}

Attempt<Value> indent(const Invocation& call) {
  BOOST_OUTCOME_TRY(const std::int64_t spaces, whole_number(call.arguments, 0));
  if (spaces < 0) {
    return bad(0, "the number of spaces must not be negative");
  }
  const std::string_view text = call[1].as_string();
  check_weight(text.size() + std::min<std::size_t>(spaces, max_weight) * std::ranges::count(text, '\n'));
  std::string result;
  for (const char byte : text) {
    result += byte;
    result.append(byte == '\n' ? spaces : 0, ' ');
  }
  return Value::string(result);
}

Attempt<Value> join(const Invocation& call) {
  const Arguments lists = call.arguments.subspan(1);
  if (lists.empty()) {
    return Problem{"at least one list is required"};
  }
  if (!std::ranges::all_of(lists, &Value::is_wholly_known)) {
    return Value::unknown(Type::string());
  }
  std::string result;
  std::string_view separator;
  for (std::size_t i = 1; i < call.size(); ++i) {
    for (const Value& element : call[i].elements()) {
      if (element.is_null()) {
        return bad(i, "a null cannot be joined");
      }
      result += std::exchange(separator, call[0].as_string());
      result += element.as_string();
      check_weight(result.size());
    }
  }
  return Value::string(result);
}

Value split(std::string_view separator, std::string_view text) {
  std::vector<Value> parts;
  for (bool more = !separator.empty() || !text.empty(); more;) {
    const std::size_t end = separator.empty() ? first_character(text).size : text.find(separator);
    parts.push_back(Value::string(text.substr(0, end)));
    check_weight(parts.size() * sizeof(Value));
    more = end < text.size();
    text.remove_prefix(more ? end + separator.size() : 0);
  }
  return Value::list(std::move(parts), Type::string());
}

Attempt<Value> startswith(const Invocation& call) {
  const std::string_view wanted = call[1].as_string();
  if (call[0].is_known()) {
    return Value::boolean(call[0].as_string().starts_with(wanted));
  }
  const std::string known = call[0].refinements().prefix;
  return known.size() >= wanted.size() ? Value::boolean(known.starts_with(wanted)) : Value::unknown(Type::boolean());
}

Run of_two_strings(Value (*compute)(std::string_view, std::string_view)) {
  return
      [compute](const Invocation& call) -> Attempt<Value> { return compute(call[0].as_string(), call[1].as_string()); };
}

Value endswith(std::string_view text, std::string_view end) { return Value::boolean(text.ends_with(end)); }

Value strcontains(std::string_view text, std::string_view part) {
  return Value::boolean(text.find(part) != std::string_view::npos);
}

Value trimprefix(std::string_view text, std::string_view start) {
  return Value::string(text.substr(text.starts_with(start) ? start.size() : 0));
}

Value trimsuffix(std::string_view text, std::string_view end) {
  return Value::string(text.substr(0, text.size() - (text.ends_with(end) ? end.size() : 0)));
}

}  // namespace

std::string_view first_clusters(std::string_view text, std::size_t count) noexcept {
  std::size_t size = 0;
  for (; count > 0 && size < text.size(); --count) {
    size += first_cluster_size(text.substr(size));
  }
  return text.substr(0, size);
}

std::size_t count_clusters(std::string_view text) noexcept {
  std::size_t count = 0;
  for (; !text.empty(); ++count) {
    text.remove_prefix(first_cluster_size(text));
  }
  return count;
}

bool is_letter_or_digit(char32_t point) noexcept {
  return in_categories(point, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO) ||
         in_categories(point, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND);
}

bool is_printable(char32_t point) noexcept {
  return point == ' ' || in_categories(point, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

void add_strings(Table& table) {
  const Parameter text = a_string("text");
  table.add_text("chomp",
                 [](std::string_view line) { return std::string(line.substr(0, line.find_last_not_of("\r\n") + 1)); });
  table.add_text("lower", lower);
  table.add_text("strrev", strrev);
  table.add_text("title", title);
  table.add_text("trimspace", [](std::string_view padded) { return trimmed(padded, is_space); });
  table.add_text("upper", upper);
  table.add("endswith", {text, a_string("suffix")}, Type::boolean(), of_two_strings(endswith));
  table.add("indent", {a_number("spaces"), text}, Type::string(), indent);
  table.add("join", {a_string("separator")}, Type::string(), join).variadic = a_list("lists", Type::string());
  table.add("split", {a_string("separator"), text}, Type::list(Type::string()), of_two_strings(split));
  table.add("startswith", {a_string("text", {.unknown = true}), a_string("prefix")}, Type::boolean(), startswith);
  table.add("strcontains", {text, a_string("part")}, Type::boolean(), of_two_strings(strcontains)).never_null = false;
  table.add("substr", {text, a_number("offset"), a_number("length")}, Type::string(), substr);
  table.add("trim", {text, a_string("characters")}, Type::string(), of_two_strings(trim));
  table.add("trimprefix", {text, a_string("prefix")}, Type::string(), of_two_strings(trimprefix));
  table.add("trimsuffix", {text, a_string("suffix")}, Type::string(), of_two_strings(trimsuffix));
}

}  // namespace costack::hcl::functions
