#include "module/instance/schema.hpp"

#include <optional>
#include <utility>

namespace costack::module {
namespace {

using Kind = tofu::Type::Kind;

/// Nothing if no part of `value` is sensitive.
std::optional<hcl::Value> mark_parts(const hcl::Value& value, const tofu::Type& schema) {
  if (!schema.structured || !value.is_present()) {
    return std::nullopt;
  }
  const bool is_object = schema.kind == Kind::object;
  const std::span<const hcl::Value> parts = value.elements();
  if (is_object && parts.size() != schema.members.size()) {
    throw Error::disclosed(Errc::type_mismatch, "an object does not have the attributes of its schema");
  }
  std::vector<hcl::Value> marked;
  for (std::size_t position = 0; position < parts.size(); ++position) {
    const tofu::Member& member = schema.members[is_object ? position : 0];
    std::optional<hcl::Value> part =
        member.sensitive ? parts[position].marked({.sensitive = true}) : mark_parts(parts[position], member.type);
    if (part) {
      if (marked.empty()) {
        marked.assign(parts.begin(), parts.end());
      }
      marked[position] = std::move(*part);
    }
  }
  return marked.empty() ? std::nullopt : std::optional(value.with_elements(std::move(marked)));
}

}  // namespace

hcl::Type to_type(const tofu::Type& schema) {
  switch (schema.kind) {
    case Kind::dynamic:
      return hcl::Type::dynamic();
    case Kind::string:
      return hcl::Type::string();
    case Kind::number:
      return hcl::Type::number();
    case Kind::boolean:
      return hcl::Type::boolean();
    case Kind::list:
      return hcl::Type::list(to_type(schema.members.front().type));
    case Kind::set:
      return hcl::Type::set(to_type(schema.members.front().type));
    case Kind::map:
      return hcl::Type::map(to_type(schema.members.front().type));
    case Kind::tuple: {
      std::vector<hcl::Type> elements;
      elements.reserve(schema.members.size());
      for (const tofu::Member& member : schema.members) {
        elements.push_back(to_type(member.type));
      }
      return hcl::Type::tuple(std::move(elements));
    }
    case Kind::object:
      break;
  }
  std::vector<hcl::TypeAttribute> attributes;
  attributes.reserve(schema.members.size());
  for (const tofu::Member& member : schema.members) {
    attributes.push_back({.name = member.name, .type = to_type(member.type)});
  }
  return hcl::Type::object(std::move(attributes));
}

hcl::Value with_sensitivity(const hcl::Value& value, const tofu::Type& schema) {
  if (value.is_unknown() && value.is(hcl::Kind::object)) {
    std::vector<hcl::Value> attributes;
    for (const hcl::Type& type : value.type().parts()) {
      attributes.push_back(hcl::Value::unknown(type));
    }
    return with_sensitivity(hcl::Value::object(value.type(), std::move(attributes)).marked(value.marks()), schema);
  }
  return mark_parts(value, schema).value_or(value);
}

}  // namespace costack::module
