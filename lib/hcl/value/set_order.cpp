#include "hcl/value/set_order.hpp"

#include <algorithm>
#include <compare>
#include <unordered_set>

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

enum class Digits { ten, all };

/// With ten digits of each number, the text by which collections, tuples and objects sort. With all, one that only
/// equal values share. OpenTofu files zero and negative zero apart.
void append_text(std::string& out, const Value& value, Digits digits) {
  if (!value.is_present()) {
    out += value.is_null() ? '~' : '?';
  } else if (value.is(Kind::boolean)) {
    out += value.as_bool() ? 'T' : 'F';
  } else if (value.is(Kind::number)) {
    const Number number = value.as_number();
    const bool is_whole = number.is_integer() && number.sign() != 0;
    out += digits == Digits::ten ? number.format('g', 10) : is_whole ? number.integer_digits() : number.to_string();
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
      append_text(out, value.elements()[i], digits);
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
      append_text(text_, value, Digits::ten);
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

std::string identity(const Value& value) {
  std::string text;
  append_text(text, value, Digits::all);
  return text;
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
  std::unordered_set<std::string> seen;
  const auto may_repeat = [&](std::size_t first) {
    // Numbers of unlike precision can be equal without ranking alike.
    return first + 1 < ranks.size() &&
           (std::is_eq(ranks[first].compare(ranks[first + 1])) || ranks[first].value() == ranks[first + 1].value());
  };
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const Value& element = ranks[i].value();
    const bool has_peers = may_repeat(i) || (i > 0 && may_repeat(i - 1));
    if (!has_peers || !element.is_wholly_known() || seen.insert(identity(element)).second) {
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
    if (*held == element && identity(*held) == identity(element)) {
      return true;
    }
    if (std::is_gt(Rank(*held).compare(wanted))) {
      break;
    }
  }
  return false;
}

}  // namespace costack::hcl
