#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <costack/value/property_path.hpp>
#include <costack/value/value.hpp>

// A *typed value* is a `Value` in the one form that its `Type` allows, so that `==` compares two of them. It is what
// OpenTofu's state files hold as JSON, plus `Value::computed()` for an unknown:
//
// - There are no wrappers, and an object has every one of its members.
// - A set is a sorted array, in which only elements that hold unknowns repeat.
// - A dynamic slot holds null, an unknown, or the object `{"type": TYPE, "value": VALUE}`.

namespace costack::tofu {

/// How deep types and values may nest.
inline constexpr std::size_t max_depth = 256;

/// What a schema tells people about one of its parts.
struct Documentation {
  std::string description{};
  std::optional<std::string> deprecation{};
};

/// A part of a type. It is a template only so that it and `Type` can hold each other.
template <class PartType>
struct BasicMember {
  std::string name{};
  PartType type{};
  bool required = false;
  bool optional = false;
  bool computed = false;
  bool sensitive = false;
  bool write_only = false;
  bool never_null = false;  ///< A block that is empty, not null, when it is absent.
  std::size_t min_items = 0;
  std::size_t max_items = 0;                             ///< Zero for no limit.
  std::shared_ptr<const Documentation> documentation{};  ///< Only from `Schema::documented`, and null for none.

  [[nodiscard]] bool read_only() const noexcept { return computed && !optional; }
};

struct Type;
using Member = BasicMember<Type>;

/// One of OpenTofu's types, with what a schema says of its parts.
struct Type {
  enum class Kind : std::uint8_t { dynamic, string, number, boolean, list, set, map, tuple, object };

  Kind kind = Kind::dynamic;
  std::vector<Member> members{};  ///< An object's, sorted by name; a tuple's; or a collection's one element.
  bool structured = false;        ///< A block or a nested attribute type, or a collection of them: members have flags.

  [[nodiscard]] bool is_sequence() const noexcept {
    return kind == Kind::list || kind == Kind::set || kind == Kind::tuple;
  }
  [[nodiscard]] bool is_mapping() const noexcept { return kind == Kind::map || kind == Kind::object; }
  /// What describes a value's part at this position.
  [[nodiscard]] const Member& part(std::size_t position) const noexcept;
  /// What describes the part that `segment` names, or null.
  [[nodiscard]] const Member* find(const PropertyPath::Segment& segment) const noexcept;
  /// An object's member, or null.
  [[nodiscard]] const Member* member(std::string_view name) const noexcept;
};

/// Throws if `depth` is past the limit.
void check_depth(std::size_t depth);

/// The type that this JSON, such as `["list", "string"]`, stands for. Throws if there is none.
[[nodiscard]] Type parse_type(const Value& json);
/// What a member holds when it is not set.
[[nodiscard]] Value absent_value(const Member& member);

/// A value without wrappers as the contents of a dynamic slot. Arrays become tuples.
[[nodiscard]] Value box(const Value& plain);

/// The order of a set's elements.
[[nodiscard]] bool sorts_before(const Value& left, const Value& right);
/// The typed value with these elements.
[[nodiscard]] Value make_sequence(const Type& type, Array elements);

/// How many parts an array or an object has. Zero for anything else.
[[nodiscard]] std::size_t part_count(const Value& value);
[[nodiscard]] const Value& part_at(const Value& value, std::size_t position);
[[nodiscard]] PropertyPath::Segment segment_at(const Value& value, std::size_t position);
/// What `other` has under the index or key of that part of `value`. Unknown if `other` is, and null if it has none.
[[nodiscard]] Value counterpart(const Value& other, const Value& value, std::size_t position);

/// `value` with each part replaced by `change(member, part, position)`. A dynamic slot has no parts.
template <class Change>
[[nodiscard]] Value map_parts(const Type& type, const Value& value, Change change) {
  if (type.is_sequence() && value.is_array()) {
    Array elements = value.as_array();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      elements[i] = change(type.part(i), elements[i], i);
    }
    return make_sequence(type, std::move(elements));
  }
  if (type.is_mapping() && value.is_object()) {
    Map::Entries entries = Map(value.as_object()).take();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      entries[i].second = change(type.part(i), entries[i].second, i);
    }
    return Map(std::move(entries));
  }
  return value;
}

}  // namespace costack::tofu
