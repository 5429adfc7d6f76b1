// On its own, so that only a program that counts characters links Unicode's tables.

#include <utf8proc.h>

#include <costack/functions.hpp>

namespace costack::fn {
namespace {

std::int64_t count_graphemes(std::string_view text) {
  constexpr utf8proc_int32_t replacement = 0xfffd;
  std::int64_t count = 0;
  utf8proc_int32_t state = 0;
  for (utf8proc_int32_t before = -1; !text.empty();) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    point = size > 0 ? point : replacement;
    count += before < 0 || utf8proc_grapheme_break_stateful(before, point, &state) ? 1 : 0;
    before = point;
    text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  }
  return count;
}

}  // namespace

std::int64_t length(const Value& value, std::source_location where) {
  if (value.is_string()) {
    return count_graphemes(value.as_string());
  }
  return value.is_object() ? std::ssize(value.as_object()) : std::ssize(detail::to_list(value, where));
}

}  // namespace costack::fn
