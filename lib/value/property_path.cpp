#include <algorithm>
#include <charconv>
#include <span>

#include <costack/value/decoder.hpp>
#include <costack/value/property_path.hpp>
#include <costack/value/rewrite.hpp>

#include "value/depth.hpp"
#include "value/text.hpp"

namespace costack {
namespace {

using Segment = PropertyPath::Segment;
using Segments = std::span<const Segment>;

// A mistyped index must not take all of the memory.
constexpr std::size_t max_padding = 65'536;

class Parser {
 public:
  explicit Parser(std::string_view text) noexcept : text_(text) {}

  Result<PropertyPath> parse() {
    std::vector<Segment> segments;
    while (at_ < text_.size()) {
      if (at_ == 0 && text_.starts_with('.')) {
        return expected("a name or an index");
      }
      // As in Pulumi, a dot may be doubled or come before a bracket: old providers write such paths.
      if (take(".")) {
        if (at_ == text_.size()) {
          return expected("a name or an index");
        }
      } else if (take("[")) {
        BOOST_OUTCOME_TRY(Segment segment, take("\"") ? quoted_key() : index());
        if (!take("]")) {
          return expected("a closing bracket");
        }
        segments.push_back(std::move(segment));
      } else {
        const std::string_view name = text_.substr(at_, text_.find_first_of(".[", at_) - at_);
        at_ += name.size();
        segments.emplace_back(std::string(name));
      }
    }
    return PropertyPath(std::move(segments));
  }

 private:
  bool take(std::string_view token) noexcept {
    const bool found = text_.substr(at_).starts_with(token);
    at_ += found ? token.size() : 0;
    return found;
  }

  Result<Segment> quoted_key() {
    std::string key;
    while (!take("\"")) {
      if (at_ == text_.size()) {
        return expected("a closing quote");
      }
      key += take("\\\"") ? '"' : text_[at_++];
    }
    return Segment(std::move(key));
  }

  Result<Segment> index() {
    if (take("*")) {
      return Segment("*");
    }
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), number);
    if (error != std::errc()) {
      return expected("an index, a quoted key or *");
    }
    at_ = static_cast<std::size_t>(end - text_.data());
    return Segment(number);
  }

  [[nodiscard]] Error expected(std::string_view what) const {
    return Error::disclosed(Errc::invalid_argument, "expected " + std::string(what) + " at position " +
                                                        std::to_string(at_ + 1) + " of a property path");
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

bool is_wildcard(const Segment& segment) noexcept {
  const auto* key = std::get_if<std::string>(&segment);
  return key != nullptr && *key == "*";
}

// `inner`, in the place of `original.unwrapped()`.
Value rewrap(const Value& original, const Value& inner) {
  if (&original.unwrapped() == &original) {
    return inner;
  }
  return map_children(original, [&inner](const Value& child) { return rewrap(child, inner); });
}

const Value* find_child(const Value& plain, const Segment& segment) {
  if (const auto* key = std::get_if<std::string>(&segment)) {
    return plain.is_object() ? plain.as_object().find(*key) : nullptr;
  }
  const std::size_t index = std::get<std::size_t>(segment);
  return plain.is_array() && index < plain.as_array().size() ? &plain.as_array()[index] : nullptr;
}

// `plain` is null, or the kind of container that `segment` applies to.
Value with_child(const Value& plain, const Segment& segment, Value child) {
  if (const auto* key = std::get_if<std::string>(&segment)) {
    Map entries = plain.is_null() ? Map() : plain.as_object();
    entries.set(*key, std::move(child));
    return entries;
  }
  const std::size_t index = std::get<std::size_t>(segment);
  Array items = plain.is_null() ? Array() : plain.as_array();
  items.resize(std::max(items.size(), index + 1));
  items[index] = std::move(child);
  return items;
}

std::optional<Value> get_at(const Value& value, Segments path) {
  const Value& plain = value.unwrapped();
  if (path.empty() || value.is_unknown()) {
    return value;
  }
  const Value* child = find_child(plain, path.front());
  const std::optional<Value> found = child != nullptr ? get_at(*child, path.subspan(1)) : std::nullopt;
  return found ? std::optional(rewrap(value, *found)) : std::nullopt;
}

// Throws an `Error`.
Value set_at(const Value& value, Segments path, const Value& replacement, Decoder& place) {
  if (path.empty()) {
    return replacement;
  }
  const Value& plain = value.unwrapped();
  const auto* index = std::get_if<std::size_t>(&path.front());
  const Value::Kind kind = index != nullptr ? Value::Kind::array : Value::Kind::object;
  if (!plain.is_null() && plain.kind() != kind) {
    throw place.mismatch(kind, value);
  }
  if (index != nullptr && *index > (plain.is_null() ? 0 : plain.as_array().size()) + max_padding) {
    throw place.error(Errc::limit_exceeded,
                      "an index may lie at most " + std::to_string(max_padding) + " past the end of an array");
  }
  const Decoder::Step step = index != nullptr ? Decoder::Step(place, value, *index)
                                              : Decoder::Step(place, value, std::get<std::string>(path.front()));
  const Value* child = find_child(plain, path.front());
  Value changed = set_at(child != nullptr ? *child : Value(), path.subspan(1), replacement, place);
  return rewrap(value, with_child(plain, path.front(), std::move(changed)));
}

Value erase_at(const Value& value, Segments path) {
  const Value& plain = value.unwrapped();
  const Value* child = find_child(plain, path.front());
  if (child == nullptr) {
    return value;
  }
  if (path.size() == 1 && plain.is_object()) {
    Map entries = plain.as_object();
    entries.erase(std::get<std::string>(path.front()));
    return rewrap(value, std::move(entries));
  }
  Value changed = path.size() == 1 ? Value() : erase_at(*child, path.subspan(1));
  return changed.same_as(*child) ? value : rewrap(value, with_child(plain, path.front(), std::move(changed)));
}

void expand_at(const Value& value, Segments path, std::vector<Segment>& above, std::vector<PropertyPath>& found) {
  if (path.empty()) {
    found.emplace_back(above);
    return;
  }
  const auto enter = [&](Segment segment, const Value& child) {
    above.push_back(std::move(segment));
    expand_at(child, path.subspan(1), above, found);
    above.pop_back();
  };
  const Value& plain = value.unwrapped();
  if (is_wildcard(path.front()) && plain.is_array()) {
    for (std::size_t index = 0; index < plain.as_array().size(); ++index) {
      enter(index, plain.as_array()[index]);
    }
  } else if (is_wildcard(path.front()) && plain.is_object()) {
    for (const auto& [key, element] : plain.as_object()) {
      enter(key, element);
    }
  } else if (const Value* child = find_child(plain, path.front())) {
    enter(path.front(), *child);
  }
}

}  // namespace

Result<PropertyPath> PropertyPath::parse(std::string_view text) { return Parser(text).parse(); }

std::string PropertyPath::to_string() const {
  std::string text;
  for (const Segment& segment : segments_) {
    if (const auto* key = std::get_if<std::string>(&segment)) {
      detail::append_path_key(text, *key);
    } else {
      detail::append_path_index(text, std::get<std::size_t>(segment));
    }
  }
  return text;
}

PropertyPath PropertyPath::child(Segment segment) const {
  PropertyPath path = *this;
  path.segments_.push_back(std::move(segment));
  return path;
}

bool PropertyPath::contains(const PropertyPath& other) const noexcept {
  return segments_.size() <= other.segments_.size() &&
         std::equal(segments_.begin(), segments_.end(), other.segments_.begin(),
                    [](const Segment& ours, const Segment& theirs) { return is_wildcard(ours) || ours == theirs; });
}

std::vector<PropertyPath> PropertyPath::expand(const Value& root) const {
  std::vector<Segment> above;
  std::vector<PropertyPath> found;
  expand_at(root, segments_, above, found);
  return found;
}

std::optional<Value> PropertyPath::get(const Value& root) const { return get_at(root, segments_); }

Result<Value> PropertyPath::set(const Value& root, const Value& value) const {
  try {
    detail::check_depth(segments_.size());
    Decoder place;
    return set_at(root, segments_, value, place);
  } catch (const Error& error) {
    return error;
  }
}

Value PropertyPath::erase(const Value& root) const { return empty() ? root : erase_at(root, segments_); }

}  // namespace costack
