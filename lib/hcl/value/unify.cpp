#include <algorithm>
#include <array>

#include "hcl/value/convert.hpp"

namespace costack::hcl {
namespace {

using Types = std::span<const Type>;

bool have_same_shape(const Type& left, const Type& right) {
  return left.kind() == right.kind() && left.parts().size() == right.parts().size() &&
         std::ranges::equal(left.names(), right.names());
}

/// Whether `left` is the better common type of the two: the one that loses less of the other.
bool is_preferred(const Type& left, const Type& right) {
  if (left.is_dynamic() || right.is_dynamic()) {
    return !left.is_dynamic();
  }
  if (have_same_shape(left, right)) {
    bool better = false;
    for (std::size_t i = 0; i < left.parts().size(); ++i) {
      if (is_preferred(left.parts()[i], right.parts()[i])) {
        better = true;
      } else if (left.parts().size() > 1 && is_preferred(right.parts()[i], left.parts()[i])) {
        return false;
      }
    }
    return better;
  }
  switch (left.kind()) {
    case Kind::string:
      return is_primitive(right.kind());
    case Kind::list:
      return right.is(Kind::tuple) || right.is(Kind::set);
    case Kind::tuple:
      return right.is(Kind::set);
    case Kind::map:
      return right.is(Kind::object);
    default:
      return false;
  }
}

/// Each distinct type, after all that are preferred to it.
std::vector<Type> by_preference(Types types) {
  std::vector<Type> distinct;
  for (const Type& type : types) {
    if (std::ranges::find(distinct, type) == distinct.end()) {
      distinct.push_back(type);
    }
  }
  std::vector<std::ptrdiff_t> betters;
  std::vector<Type> order;
  for (const Type& type : distinct) {
    betters.push_back(std::ranges::count_if(distinct, [&](const Type& other) { return is_preferred(other, type); }));
    if (betters.back() == 0) {
      order.push_back(type);
    }
  }
  for (std::size_t placed = 0; placed < order.size(); ++placed) {
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      if (is_preferred(order[placed], distinct[i]) && --betters[i] == 0) {
        order.push_back(distinct[i]);
      }
    }
  }
  return order;
}

bool all_convert(Types types, const Type& target, Conversions allowed) {
  return std::ranges::all_of(types, [&](const Type& type) { return is_convertible(type, target, allowed); });
}

/// A collection that takes all the parts of all the types as its elements.
std::optional<Type> pooled(Types types, Kind kind, Conversions allowed) {
  std::vector<Type> parts;
  for (const Type& type : types) {
    parts.insert(parts.end(), type.parts().begin(), type.parts().end());
  }
  std::optional<Type> element = unify(parts, allowed);
  if (!element) {
    return std::nullopt;
  }
  Type collection = Type::collection(kind, std::move(*element));
  return all_convert(types, collection, allowed) ? std::optional(std::move(collection)) : std::nullopt;
}

/// Of tuples alone, or objects alone. They keep their shape if they share one.
std::optional<Type> unify_structures(Types types, Conversions allowed) {
  const Type& first = types.front();
  if (std::ranges::all_of(types, [&](const Type& type) { return have_same_shape(type, first); })) {
    std::vector<Type> parts;
    std::vector<Type> column(types.size());
    for (std::size_t i = 0; i < first.parts().size(); ++i) {
      std::ranges::transform(types, column.begin(), [i](const Type& type) { return type.parts()[i]; });
      std::optional<Type> part = unify(column, allowed);
      if (!part) {
        return std::nullopt;
      }
      parts.push_back(std::move(*part));
    }
    if (Type common = first.with_parts(std::move(parts)); all_convert(types, common, allowed)) {
      return common;
    }
  }
  return pooled(types, first.is(Kind::tuple) ? Kind::list : Kind::map, allowed);
}

/// Of lists and tuples, or of maps and objects: the structures become one collection first.
std::optional<Type> unify_mixed(Types types, Kind collection, Kind structure, Conversions allowed) {
  std::vector<Type> structures;
  std::ranges::copy_if(types, std::back_inserter(structures), [&](const Type& type) { return type.is(structure); });
  const std::optional<Type> merged = pooled(structures, collection, allowed);
  if (!merged) {
    return std::nullopt;
  }
  std::vector<Type> collections(types.size());
  std::ranges::transform(types, collections.begin(),
                         [&](const Type& type) { return type.is(structure) ? *merged : type; });
  const std::optional<Type> common = unify(collections, allowed);
  return common && common->is(collection) ? common : std::nullopt;
}

}  // namespace

std::optional<Type> unify(std::span<const Type> types, Conversions allowed) {
  if (types.empty()) {
    return std::nullopt;
  }
  if (std::ranges::adjacent_find(types, std::not_equal_to()) == types.end()) {
    return types.front();
  }
  const auto count = [&](Kind kind) { return std::ranges::count(types, kind, &Type::kind); };
  const std::ptrdiff_t typed = std::ssize(types) - count(Kind::dynamic);

  const Kind kind = std::ranges::find_if_not(types, &Type::is_dynamic)->kind();
  if (has_elements(kind) && count(kind) == typed) {
    if (typed < std::ssize(types)) {
      return Type::dynamic();
    }
    return is_collection(kind) ? pooled(types, kind, allowed) : unify_structures(types, allowed);
  }
  if (count(Kind::tuple) > 0 && count(Kind::object) > 0) {
    return std::nullopt;
  }
  for (const auto& [collection, structure] : {std::pair(Kind::list, Kind::tuple), std::pair(Kind::map, Kind::object)}) {
    if (count(collection) + count(structure) == typed) {
      if (std::optional<Type> common = unify_mixed(types, collection, structure, allowed)) {
        return common;
      }
    }
  }
  const std::ptrdiff_t primitives = count(Kind::boolean) + count(Kind::number) + count(Kind::string);
  if (primitives > 0 && primitives < typed) {
    return typed < std::ssize(types) ? std::optional(Type::dynamic()) : std::nullopt;
  }
  for (Type& candidate : by_preference(types)) {
    if (all_convert(types, candidate, allowed)) {
      return std::move(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace costack::hcl
