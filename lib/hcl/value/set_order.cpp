#include "hcl/value/set_order.hpp"

#include <algorithm>
#include <compare>

#include <fmt/core.h>
#include <utf8proc.h>

#include "hcl/value/unicode.hpp"

namespace costack::hcl {
namespace {

bool is_graphic(std::int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return code_point == ' ' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO);
}

/// As Go's `%q` does.
void append_go_string(std::string& out, std::string_view text) {
  constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\\"";
  constexpr std::string_view letters = "abfnrtv\\\"";
  out += '"';
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    if (const std::size_t which = escaped.find(text.front()); which != std::string_view::npos) {
      out += {'\\', letters[which]};
    } else if (next.valid() && is_graphic(next.value)) {
      out += text.substr(0, next.size);
    } else if (next.size == 1) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else {
      out += next.value < 0x10000 ? fmt::format("\\u{:04x}", next.value) : fmt::format("\\U{:08x}", next.value);
    }
    text.remove_prefix(next.size);
  }
  out += '"';
}

/// The text by which collections, tuples and objects sort. It holds only ten digits of a number.
void append_sort_text(std::string& out, const Value& value) {
  if (!value.is_present()) {
    out += value.is_null() ? '~' : '?';
  } else if (value.is(Kind::boolean)) {
    out += value.as_bool() ? 'T' : 'F';
  } else if (value.is(Kind::number)) {
    out += value.as_number().format('g', 10);
  } else if (value.is(Kind::string)) {
    append_go_string(out, value.as_string());
  } else {
    const std::string_view brackets = value.is(Kind::map) ? "{}" : is_collection(value.kind()) ? "[]" : "<>";
    out += brackets.front();
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (value.is(Kind::map)) {
        append_go_string(out, value.keys()[i]);
        out += ':';
      }
      append_sort_text(out, value.elements()[i]);
      out += ';';
    }
    out += brackets.back();
  }
}

/// Present values come first, then unknowns, then null.
class Rank {
 public:
  explicit Rank(const Value& value) : value_(&value) {
    if (value.is_present() && has_elements(value.kind())) {
      append_sort_text(text_, value);
    }
  }

  [[nodiscard]] const Value& value() const noexcept { return *value_; }

  [[nodiscard]] std::weak_ordering compare(const Rank& other) const {
    const Value& left = *value_;
    const Value& right = *other.value_;
    if (!left.is_present() || !right.is_present()) {
      return std::pair(left.is_null(), left.is_unknown()) <=> std::pair(right.is_null(), right.is_unknown());
    }
    switch (left.kind()) {
      case Kind::boolean:
        return left.as_bool() <=> right.as_bool();
      case Kind::number:
        return left.as_number() <=> right.as_number();
      case Kind::string:
        return left.as_string() <=> right.as_string();
      default:
        return text_ <=> other.text_;
    }
  }

 private:
  const Value* value_;
  std::string text_;
};

bool is_repeat(const Value& earlier, const Value& later) {
  // Zero and negative zero are equal, but OpenTofu files them apart.
  const bool zero = later.is_present() && later.is(Kind::number) && later.as_number().sign() == 0;
  return later.is_wholly_known() && earlier == later &&
         (!zero || earlier.as_number().to_string() == later.as_number().to_string());
}

}  // namespace

std::vector<Value> in_set_order(std::vector<Value> elements) {
  if (elements.size() < 2) {
    return elements;
  }
  std::vector<Rank> ranks(elements.begin(), elements.end());
  std::ranges::sort(ranks, [](const Rank& left, const Rank& right) {
    const std::weak_ordering order = left.compare(right);
    return std::is_eq(order) ? &left.value() < &right.value() : std::is_lt(order);
  });

  std::vector<Value> sorted;
  sorted.reserve(ranks.size());
  std::size_t peers = 0;  // Where those that rank with the one at hand begin.
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const Value& element = ranks[i].value();
    // Numbers of unlike precision can be equal without ranking alike.
    if (i > 0 && std::is_neq(ranks[i - 1].compare(ranks[i]))) {
      peers = sorted.size() - 1;
    }
    const auto repeats = [&](const Value& earlier) { return is_repeat(earlier, element); };
    if (!element.is_wholly_known() || std::ranges::none_of(std::span(sorted).subspan(peers), repeats)) {
      sorted.push_back(element);
    }
  }
  return sorted;
}

bool set_holds(const Value& set, const Value& element) {
  if (!element.is_wholly_known()) {
    return false;
  }
  const Rank wanted(element);
  const std::span<const Value> elements = set.elements();
  const auto first =
      std::ranges::partition_point(elements, [&](const Value& held) { return std::is_lt(Rank(held).compare(wanted)); });
  for (auto held = first == elements.begin() ? first : first - 1; held != elements.end(); ++held) {
    if (is_repeat(*held, element)) {
      return true;
    }
    if (std::is_gt(Rank(*held).compare(wanted))) {
      break;
    }
  }
  return false;
}

}  // namespace costack::hcl
