#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/value/shared.hpp"
#include "hcl/value/text.hpp"

namespace costack::hcl {

enum class Kind : std::uint8_t { dynamic, boolean, number, string, list, set, map, tuple, object };

[[nodiscard]] constexpr bool is_primitive(Kind kind) noexcept { return kind >= Kind::boolean && kind <= Kind::string; }
/// A list, a set or a map.
[[nodiscard]] constexpr bool is_collection(Kind kind) noexcept { return kind >= Kind::list && kind <= Kind::map; }
/// A list, a set or a tuple.
[[nodiscard]] constexpr bool is_sequence(Kind kind) noexcept {
  return kind == Kind::list || kind == Kind::set || kind == Kind::tuple;
}
/// A map or an object.
[[nodiscard]] constexpr bool is_mapping(Kind kind) noexcept { return kind == Kind::map || kind == Kind::object; }
/// A sequence or a mapping.
[[nodiscard]] constexpr bool has_elements(Kind kind) noexcept { return kind >= Kind::list; }
/// `any`, `bool`, `number`, `string`, `list` and so on.
[[nodiscard]] std::string_view kind_name(Kind kind) noexcept;

struct TypeAttribute;

/// The type of a value, or a constraint on one. Immutable and cheap to copy. The default is dynamic, HCL's `any`.
class Type {
 public:
  constexpr Type() noexcept = default;

  [[nodiscard]] static Type dynamic() noexcept { return {}; }
  [[nodiscard]] static Type boolean() noexcept { return Type(Kind::boolean); }
  [[nodiscard]] static Type number() noexcept { return Type(Kind::number); }
  [[nodiscard]] static Type string() noexcept { return Type(Kind::string); }
  [[nodiscard]] static Type list(Type element) { return collection(Kind::list, std::move(element)); }
  [[nodiscard]] static Type set(Type element) { return collection(Kind::set, std::move(element)); }
  [[nodiscard]] static Type map(Type element) { return collection(Kind::map, std::move(element)); }
  [[nodiscard]] static Type collection(Kind kind, Type element);
  [[nodiscard]] static Type tuple(std::vector<Type> elements);
  /// In any order. Of equal names, the last wins.
  [[nodiscard]] static Type object(std::vector<TypeAttribute> attributes);

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is(Kind kind) const noexcept { return kind_ == kind; }
  [[nodiscard]] bool is_dynamic() const noexcept { return kind_ == Kind::dynamic; }

  /// Of a list, a set or a map.
  [[nodiscard]] const Type& element() const noexcept { return parts().front(); }
  /// A tuple's elements, an object's attributes in the order of `names`, or a collection's one element.
  [[nodiscard]] std::span<const Type> parts() const noexcept;
  /// An object's, sorted by their bytes.
  [[nodiscard]] std::span<const Text> names() const noexcept;
  /// The position of an object's attribute.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const noexcept;
  /// The type of an object's attribute, or null.
  [[nodiscard]] const Type* attribute(std::string_view name) const noexcept;
  /// Whether conversion lets the attribute at this position be left out.
  [[nodiscard]] bool is_optional(std::size_t position) const noexcept;

  // These take constant time, and look at every depth.
  [[nodiscard]] bool has_dynamic() const noexcept;
  [[nodiscard]] bool has_optional() const noexcept;
  [[nodiscard]] std::size_t depth() const noexcept;

  /// With every attribute required, as in the type of any value.
  [[nodiscard]] Type without_optional() const;
  /// A type of this kind, with these names, whose `parts` are the given ones. No attribute of it is optional.
  [[nodiscard]] Type with_parts(std::vector<Type> parts) const;
  /// Whether this equals `constraint` wherever that is not dynamic.
  [[nodiscard]] bool conforms_to(const Type& constraint) const;

  /// As a type expression, such as `map(object({id = string}))`.
  [[nodiscard]] std::string to_string() const;
  /// For messages, such as "list of object". It names no attribute, as those of a sensitive value are secret.
  [[nodiscard]] std::string describe() const;

  friend bool operator==(const Type& left, const Type& right) noexcept {
    return left.kind_ == right.kind_ && (left.node_ == right.node_ || left.has_same_parts(right));
  }

 private:
  friend class Value;
  struct Node;

  constexpr explicit Type(Kind kind) noexcept : kind_(kind) {}
  Type(Kind kind, std::vector<Type> parts, std::vector<Text> names, std::vector<bool> optional = {});
  [[nodiscard]] bool has_same_parts(const Type& other) const noexcept;

  detail::Shared node_;
  Kind kind_ = Kind::dynamic;
};

struct TypeAttribute {
  Text name{};
  Type type{};
  bool optional = false;
};

}  // namespace costack::hcl
