#include "tofu/type.hpp"

#include <algorithm>
#include <compare>

namespace costack::tofu {
namespace {

using enum Type::Kind;

Type parse_type_at(const Value& json, std::size_t depth) {
  check_depth(depth);
  for (const auto& [name, kind] :
       {std::pair("string", string), {"number", number}, {"bool", boolean}, {"dynamic", dynamic}}) {
    if (json.is_string() && json.as_string() == name) {
      return {.kind = kind};
    }
  }
  if (json.is_array() && json.as_array().size() >= 2 && json.as_array()[0].is_string()) {
    const std::string_view constructor = json.as_array()[0].as_string();
    const Value& argument = json.as_array()[1];
    for (const auto& [name, kind] : {std::pair("list", list), {"set", set}, {"map", map}}) {
      if (constructor == name) {
        Type type{.kind = kind};
        type.members.push_back({.type = parse_type_at(argument, depth + 1)});
        return type;
      }
    }
    if ((constructor == "tuple" && argument.is_array()) || (constructor == "object" && argument.is_object())) {
      Type type{.kind = argument.is_array() ? tuple : object};
      for (std::size_t i = 0; i < part_count(argument); ++i) {
        type.members.push_back({.name = argument.is_array() ? "" : std::get<std::string>(segment_at(argument, i)),
                                .type = parse_type_at(part_at(argument, i), depth + 1)});
      }
      return type;
    }
  }
  throw Error::disclosed(Errc::invalid_argument, "a type is malformed");
}

Value infer_type(const Value& plain) {
  if (plain.is_array()) {
    Array elements = plain.as_array();
    std::transform(elements.begin(), elements.end(), elements.begin(), infer_type);
    return array_of("tuple", std::move(elements));
  }
  if (plain.is_object()) {
    Map::Entries entries = Map(plain.as_object()).take();
    for (auto& [name, member] : entries) {
      member = infer_type(member);
    }
    return array_of("object", Map(std::move(entries)));
  }
  return plain.is_null() || plain.is_computed() ? "dynamic" : kind_name(plain.kind());
}

std::strong_ordering compare(const Number& left, const Number& right) {
  if (left == right) {
    return std::strong_ordering::equal;
  }
  if (const double first = left.nearest_double(), second = right.nearest_double(); first != second) {
    return first < second ? std::strong_ordering::less : std::strong_ordering::greater;
  }
  return left.to_string() <=> right.to_string();
}

std::strong_ordering compare(const Value& left, const Value& right) {
  if (left.kind() != right.kind()) {
    return left.kind() <=> right.kind();
  }
  if (left.is_string()) {
    return left.as_string() <=> right.as_string();
  }
  if (left.is_number()) {
    return compare(left.as_number(), right.as_number());
  }
  if (left.is_bool()) {
    return left.as_bool() <=> right.as_bool();
  }
  for (std::size_t i = 0; i < std::min(part_count(left), part_count(right)); ++i) {
    auto order = left.is_object() ? left.as_object().begin()[i].first <=> right.as_object().begin()[i].first
                                  : std::strong_ordering::equal;
    order = std::is_eq(order) ? compare(part_at(left, i), part_at(right, i)) : order;
    if (std::is_neq(order)) {
      return order;
    }
  }
  return part_count(left) <=> part_count(right);
}

}  // namespace

const Member& Type::part(std::size_t position) const noexcept {
  return members[kind == object || kind == tuple ? position : 0];
}

const Member* Type::member(std::string_view name) const noexcept {
  const auto found = std::partition_point(members.begin(), members.end(),
                                          [name](const Member& candidate) { return candidate.name < name; });
  return found != members.end() && found->name == name ? &*found : nullptr;
}

const Member* Type::find(const PropertyPath::Segment& segment) const noexcept {
  if (const auto* key = std::get_if<std::string>(&segment)) {
    return kind == object ? member(*key) : (kind == map ? members.data() : nullptr);
  }
  const std::size_t index = *std::get_if<std::size_t>(&segment);
  return kind == list || (kind == tuple && index < members.size()) ? &part(index) : nullptr;
}

void check_depth(std::size_t depth) {
  if (depth > max_depth) {
    throw Error::disclosed(Errc::limit_exceeded,
                           "a provider's values may nest at most " + std::to_string(max_depth) + " levels deep");
  }
}

Type parse_type(const Value& json) { return parse_type_at(json, 0); }

Value absent_value(const Member& member) {
  if (!member.never_null) {
    return {};
  }
  if (member.type.is_sequence()) {
    return Array();
  }
  Map::Entries entries;
  if (member.type.kind == object) {
    for (const Member& inner : member.type.members) {
      entries.emplace_back(inner.name, absent_value(inner));
    }
  }
  return Map(std::move(entries));
}

Value box(const Value& plain) {
  return plain.is_null() || plain.is_computed() ? plain : Map{{"type", infer_type(plain)}, {"value", plain}};
}

bool sorts_before(const Value& left, const Value& right) { return std::is_lt(compare(left, right)); }

Value make_sequence(const Type& type, Array elements) {
  if (type.kind == set) {
    std::sort(elements.begin(), elements.end(), sorts_before);
    const auto repeats = [](const Value& left, const Value& right) {
      return !left.contains_unknowns() && left == right;
    };
    elements.erase(std::unique(elements.begin(), elements.end(), repeats), elements.end());
  }
  return elements;
}

std::size_t part_count(const Value& value) {
  return value.is_array() ? value.as_array().size() : (value.is_object() ? value.as_object().size() : 0);
}

const Value& part_at(const Value& value, std::size_t position) {
  return value.is_array() ? value.as_array()[position] : value.as_object().begin()[position].second;
}

PropertyPath::Segment segment_at(const Value& value, std::size_t position) {
  if (value.is_array()) {
    return position;
  }
  return value.as_object().begin()[position].first;
}

Value counterpart(const Value& other, const Value& value, std::size_t position) {
  if (other.is_array() && value.is_array()) {
    return position < part_count(other) ? part_at(other, position) : Value();
  }
  if (other.is_object() && value.is_object()) {
    const Value* found = other.as_object().find(value.as_object().begin()[position].first);
    return found != nullptr ? *found : Value();
  }
  return other.is_computed() ? other : Value();
}

}  // namespace costack::tofu
