#include "hcl/value/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include <utf8proc.h>

#include "hcl/value/limits.hpp"
#include "hcl/value/problem.hpp"
#include "hcl/value/unicode.hpp"
#include "value/text.hpp"

namespace costack::hcl {
namespace {

/// Nothing below U+0300 combines with what precedes it.
bool is_plainly_normal(std::string_view text) noexcept {
  unsigned char highest = 0;
  for (const char byte : text) {
    highest = std::max(highest, static_cast<unsigned char>(byte));
  }
  return highest < 0xCC;
}

/// Unicode's stream-safe format, which OpenTofu applies too. It keeps the sorting of combining marks linear.
std::string with_short_runs(std::string_view text) {
  constexpr int longest_run = 30;
  std::string result;
  int run = 0;
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    run = next.valid() && utf8proc_get_property(next.value)->combining_class != 0 ? run + 1 : 0;
    if (run > longest_run) {
      result += "\u034F";
      run = 1;
    }
    result += text.substr(0, next.size);
    text.remove_prefix(next.size);
  }
  return result;
}

std::string normalized(std::string_view text) {
  const std::string safe = with_short_runs(text);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(safe.data()), std::ssize(safe), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  if (size == UTF8PROC_ERROR_NOMEM) {
    throw std::bad_alloc();
  }
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

detail::Shared make_node(std::string_view text) {
  auto* node = new (text) detail::TextNode;
  node->size = static_cast<std::uint32_t>(text.size());
  std::memcpy(reinterpret_cast<char*>(node + 1), text.data(), text.size());
  return detail::Shared(node);
}

}  // namespace

void check_weight(std::size_t weight) {
  if (weight > max_weight) {
    throw Error::disclosed(Errc::limit_exceeded,
                           "a value may take at most " + std::to_string(max_weight >> 20U) + " MiB");
  }
}

std::string Problem::describe(bool concealed) const {
  std::string text = concealed || path.empty() ? message : "at " + path + ", " + message;
  if (!concealed && !detail.empty()) {
    text += ": " + detail;
  }
  std::string printable;
  costack::detail::append_printable(printable, text);
  return printable;
}

CodePoint first_code_point(std::string_view text) noexcept {
  utf8proc_int32_t value = 0;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &value);
  return size > 0 ? CodePoint{value, static_cast<std::size_t>(size)} : CodePoint{-1, 1};
}

Text::Text(std::string_view text) {
  if (!text.empty()) {
    check_weight(text.size());
    node_ = is_plainly_normal(text) ? make_node(text) : make_node(normalized(text));
  }
}

std::string stable_prefix(std::string_view prefix) {
  const Text normal(prefix);
  const std::string_view text = normal.view();
  std::size_t cluster = 0;
  std::size_t end = 0;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t state = 0;
  while (end < text.size()) {
    const CodePoint next = first_code_point(text.substr(end));
    if (!next.valid()) {
      break;
    }
    if (end > 0 && utf8proc_grapheme_break_stateful(previous, next.value, &state)) {
      cluster = end;
    }
    previous = next.value;
    end += next.size;
  }
  // The last cluster could yet take an accent, unless it is a delimiter.
  constexpr std::string_view delimiters = "\t !\"#$%&'()*+,-./:;?@[\\]^_{|}~";
  const bool delimited = end == cluster + 1 && delimiters.find(text[cluster]) != std::string_view::npos;
  return std::string(text.substr(0, delimited ? end : cluster));
}

}  // namespace costack::hcl
