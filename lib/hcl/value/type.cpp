#include "hcl/value/type.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "hcl/value/limits.hpp"
#include "hcl/value/problem.hpp"
#include "hcl/value/sorted.hpp"

namespace costack::hcl {

struct Type::Node final : detail::Counted {
  std::vector<Type> parts;
  std::vector<Text> names;
  std::vector<bool> optional;  // Empty if no attribute is.
  Type required;               // The type without optional attributes, if it has any.
  std::uint32_t weight = 0;
  std::uint16_t depth = 0;
  bool has_dynamic = false;
  bool has_optional = false;
};

std::string_view kind_name(Kind kind) noexcept {
  constexpr std::array<std::string_view, 9> names = {"any", "bool", "number", "string", "list",
                                                     "set", "map",  "tuple",  "object"};
  return names[static_cast<std::size_t>(kind)];
}

Type::Type(Kind kind, std::vector<Type> parts, std::vector<Text> names, std::vector<bool> optional) : kind_(kind) {
  auto node = std::make_unique<Node>();
  std::size_t weight = parts.size() * sizeof(Type);
  std::size_t deepest = 0;
  node->has_optional = !optional.empty();
  for (const Type& part : parts) {
    weight += part.node_ ? part.node_.as<Node>().weight : 0;
    deepest = std::max(deepest, part.depth());
    node->has_dynamic |= part.has_dynamic();
    node->has_optional |= part.has_optional();
  }
  check_weight(weight);
  if (deepest >= max_depth) {
    throw Error::disclosed(Errc::limit_exceeded,
                           "a value may nest at most " + std::to_string(max_depth) + " levels deep");
  }
  if (node->has_optional) {
    std::vector<Type> required(parts.size());
    std::ranges::transform(parts, required.begin(), &Type::without_optional);
    node->required = Type(kind, std::move(required), names);
  }
  node->weight = static_cast<std::uint32_t>(weight);
  node->depth = static_cast<std::uint16_t>(deepest + 1);
  node->parts = std::move(parts);
  node->names = std::move(names);
  node->optional = std::move(optional);
  node_ = detail::Shared(node.release());
}

Type Type::collection(Kind kind, Type element) {
  std::vector<Type> parts;
  parts.push_back(std::move(element));
  return {kind, std::move(parts), {}};
}

Type Type::tuple(std::vector<Type> elements) { return {Kind::tuple, std::move(elements), {}}; }

Type Type::object(std::vector<TypeAttribute> attributes) {
  sort_keeping_last(attributes, &TypeAttribute::name);
  const bool any_optional = std::ranges::any_of(attributes, &TypeAttribute::optional);
  std::vector<Type> parts;
  std::vector<Text> names;
  std::vector<bool> optional;
  parts.reserve(attributes.size());
  names.reserve(attributes.size());
  for (TypeAttribute& attribute : attributes) {
    parts.push_back(std::move(attribute.type));
    names.push_back(std::move(attribute.name));
    if (any_optional) {
      optional.push_back(attribute.optional);
    }
  }
  return {Kind::object, std::move(parts), std::move(names), std::move(optional)};
}

std::span<const Type> Type::parts() const noexcept { return node_ ? node_.as<Node>().parts : std::span<const Type>(); }

std::span<const Text> Type::names() const noexcept { return node_ ? node_.as<Node>().names : std::span<const Text>(); }

std::optional<std::size_t> Type::find(std::string_view name) const noexcept { return position_of(names(), name); }

const Type* Type::attribute(std::string_view name) const noexcept {
  const std::optional<std::size_t> position = find(name);
  return position ? &parts()[*position] : nullptr;
}

bool Type::is_optional(std::size_t position) const noexcept {
  return node_ && position < node_.as<Node>().optional.size() && node_.as<Node>().optional[position];
}

bool Type::has_dynamic() const noexcept { return node_ ? node_.as<Node>().has_dynamic : is_dynamic(); }

bool Type::has_optional() const noexcept { return node_ && node_.as<Node>().has_optional; }

std::size_t Type::depth() const noexcept { return node_ ? node_.as<Node>().depth : 0; }

Type Type::without_optional() const { return has_optional() ? node_.as<Node>().required : *this; }

Type Type::with_parts(std::vector<Type> parts) const {
  if (!node_ || (!has_optional() && parts == node_.as<Node>().parts)) {
    return *this;
  }
  return {kind_, std::move(parts), node_.as<Node>().names};
}

bool Type::conforms_to(const Type& constraint) const {
  if (constraint.is_dynamic() || (kind_ == constraint.kind_ && node_ == constraint.node_)) {
    return true;
  }
  return kind_ == constraint.kind_ && std::ranges::equal(names(), constraint.names()) &&
         std::ranges::equal(parts(), constraint.parts(), &Type::conforms_to);
}

bool Type::has_same_parts(const Type& other) const noexcept {
  const Node& mine = node_.as<Node>();
  const Node& theirs = other.node_.as<Node>();
  return mine.weight == theirs.weight && mine.parts == theirs.parts && mine.names == theirs.names &&
         mine.optional == theirs.optional;
}

std::string Type::describe() const {
  if (is_dynamic()) {
    return "any type";
  }
  return std::string(kind_name(kind_)) + (is_collection(kind_) ? " of " + element().describe() : "");
}

}  // namespace costack::hcl
