#include "pcl/type.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "hcl/source/diagnostic.hpp"

namespace costack::pcl {
namespace {

using Schema = schema::Type::Kind;

// A package may have been read twice: once for the program, and once for another package that refers to it.
template <class Item>
std::string identity(const Item* item) {
  return item != nullptr ? fmt::format("{}:{}", item->token.size(), item->token) : "-";
}

std::string identity(const Type& type) {
  std::string key =
      fmt::format("{} {} {} {} {} {}{}{}{}{}", static_cast<int>(type.kind), static_cast<int>(type.form), type.is_plain,
                  static_cast<const void*>(type.element), static_cast<const void*>(type.module), identity(type.object),
                  identity(type.function), identity(type.enumeration), identity(type.resource), type.token);
  for (const Type* member : type.members) {
    key += fmt::format(" {}", static_cast<const void*>(member));
  }
  for (const std::string& name : type.keys) {
    key += fmt::format(" {}:{}", name.size(), name);
  }
  return key;
}

}  // namespace

bool Type::is_simple() const noexcept {
  if (is(Kind::list) || is_map() || is(Kind::optional)) {
    return element->is_simple();
  }
  return is_scalar() || is(Kind::any) || is(Kind::nothing);
}

std::optional<std::size_t> Type::find_key(std::string_view key) const noexcept {
  const auto found = std::lower_bound(keys.begin(), keys.end(), key);
  return found != keys.end() && *found == key ? std::optional<std::size_t>(found - keys.begin()) : std::nullopt;
}

const schema::Properties& Type::properties() const noexcept {
  if (object != nullptr) {
    return object->properties;
  }
  return function != nullptr ? function->outputs : resource->outputs;
}

std::string describe(const Type& type) {
  constexpr std::array words{
      "nothing",  "null",      "bool",          "int",        "number",         "string", "string",
      "any",      "any",       "asset",         "archive",    "list",           "map",    "tuple",
      "object",   "optional",  "output",        "object",     "object",         "enum",   "union",
      "resource", "component", "resource hook", "error hook", "hook arguments", "object"};
  std::string word = words.at(static_cast<std::size_t>(type.kind));
  if (type.is(Kind::output)) {
    return describe(*type.element);
  }
  if (type.element != nullptr && !type.is(Kind::record)) {
    return fmt::format("{}({})", word, describe(*type.element));
  }
  if (type.object != nullptr || type.enumeration != nullptr || type.resource != nullptr) {
    word += " " + hcl::quote(type.object != nullptr
                                 ? type.object->token
                                 : (type.resource != nullptr ? type.resource->token : type.enumeration->token));
  }
  return word;
}

const Type* Types::intern(Type type) {
  type.holds_outputs = type.is(Kind::output) || (type.element != nullptr && type.element->holds_outputs);
  type.weight = 1 + (type.element != nullptr ? type.element->weight : 0);
  if (type.element == nullptr) {
    for (const Type* member : type.members) {
      type.holds_outputs |= member->holds_outputs;
      type.weight += member->weight;
    }
  }
  std::string key = identity(type);
  return &types_.try_emplace(std::move(key), std::move(type)).first->second;
}

const Type* Types::optional(const Type* type) {
  if (type->holds_outputs) {
    return output(optional(plain(type)));
  }
  if (type->is(Kind::nothing) || type->is(Kind::null)) {
    return of(Kind::any);
  }
  const bool is_nullable = type->is(Kind::optional) || type->is(Kind::any) || type->is(Kind::loose);
  return is_nullable ? type : intern({.kind = Kind::optional, .element = type});
}

const Type* Types::output(const Type* type) { return intern({.kind = Kind::output, .element = plain(type)}); }

const Type* Types::record(const Fields& fields, Type::Form form) {
  Type type{.kind = Kind::record, .form = form};
  for (const auto& [key, member] : fields) {
    type.keys.push_back(key);
    type.members.push_back(member);
  }
  if (form == Type::Form::map) {
    type.element = unify(type.members);
    std::ranges::fill(type.members, type.element);
  }
  return intern(std::move(type));
}

const Type* Types::asset_or_archive() {
  return intern({.kind = Kind::one_of, .members = {of(Kind::asset), of(Kind::archive)}});
}

const Type* Types::from_schema(const schema::Type& type) {
  switch (type.kind) {
    case Schema::boolean:
      return of(Kind::boolean);
    case Schema::integer:
      return of(Kind::integer);
    case Schema::number:
      return of(Kind::number);
    case Schema::string:
      return of(Kind::string);
    case Schema::asset:
      return asset_or_archive();
    case Schema::archive:
      return of(Kind::archive);
    case Schema::array:
      return list(from_schema(*type.element));
    case Schema::map:
      return map(from_schema(*type.element));
    case Schema::tuple:
      return list(of(Kind::any));
    case Schema::object:
      return intern({.kind = Kind::object, .object = type.object->plain_shape});
    case Schema::enumeration:
      return intern({.kind = Kind::enumeration, .enumeration = type.enumeration});
    case Schema::resource:
      return intern({.kind = Kind::resource,
                     .resource = type.resource != nullptr && !type.resource->is_overlay ? type.resource : nullptr});
    case Schema::one_of: {
      Type choice{.kind = Kind::one_of};
      for (const schema::Type* member : type.members) {
        choice.members.push_back(from_schema(schema::unwrapped(*member)));
      }
      return intern(std::move(choice));
    }
    case Schema::input:
      return from_schema(*type.element);
    case Schema::optional:
      return optional(from_schema(*type.element));
    default:
      return of(Kind::any);
  }
}

const Type* Types::from_schema(const schema::Property& property) {
  const schema::Type* single = schema::single_element(property);
  if (single == nullptr) {
    return from_schema(*property.type);
  }
  return property.min_items == 0 || !property.required() ? optional(from_schema(*single)) : from_schema(*single);
}

const Type* Types::plain(const Type* type) {
  if (!type->holds_outputs || type->is(Kind::output)) {
    return type->holds_outputs ? type->element : type;
  }
  Type copy = *type;
  copy.element = copy.element != nullptr ? plain(copy.element) : nullptr;
  for (const Type*& member : copy.members) {
    member = plain(member);
  }
  return intern(std::move(copy));
}

const Type* Types::underlying(const Type* type) {
  if (type->is(Kind::enumeration)) {
    return from_schema(schema::Type{.kind = type->enumeration->underlying});
  }
  return type->is(Kind::urn) ? of(Kind::string) : type;
}

const Type* Types::unify(const std::vector<const Type*>& types) {
  const Type* common = of(Kind::nothing);
  for (const Type* type : types) {
    common = unify(common, type);
  }
  return common;
}

const Type* Types::unify(const Type* left, const Type* right) {
  if (left == right || left->is(Kind::nothing) || right->is(Kind::nothing)) {
    return left->is(Kind::nothing) ? right : left;
  }
  if (left->is(Kind::output) || right->is(Kind::output)) {
    return output(unify(plain(left), plain(right)));
  }
  if (left->is(Kind::null) || right->is(Kind::null)) {
    return optional(left->is(Kind::null) ? right : left);
  }
  if (left->is(Kind::optional) || right->is(Kind::optional)) {
    return optional(unify(left->is(Kind::optional) ? left->element : left,  //
                          right->is(Kind::optional) ? right->element : right));
  }
  if (underlying(left) == underlying(right)) {
    return underlying(left);
  }
  if (underlying(left)->is_numeric() && underlying(right)->is_numeric()) {
    return of(Kind::number);
  }
  if (left->is_resource() && right->is_resource()) {
    return of(Kind::resource);
  }
  if (const Type* common = unify_containers(left, right)) {
    return common;
  }
  return left->holds_outputs || right->holds_outputs ? output(of(Kind::any)) : of(Kind::any);
}

const Type* Types::unify_containers(const Type* left, const Type* right) {
  const auto element = [this](const Type* type) {
    return type->element != nullptr ? type->element : unify(type->members);
  };
  const auto is_sequence = [](const Type* type) { return type->is(Kind::list) || type->is(Kind::tuple); };
  if (is_sequence(left) && is_sequence(right)) {
    return list(unify(element(left), element(right)));
  }
  if (left->is(Kind::record) && right->is(Kind::record) && left->keys == right->keys) {
    Fields fields;
    for (std::size_t index = 0; index < left->keys.size(); ++index) {
      fields.emplace(left->keys[index], unify(left->members[index], right->members[index]));
    }
    return record(fields, left->form == right->form ? left->form : Type::Form::structure);
  }
  const auto is_keyed = [](const Type* type) { return type->is(Kind::map) || type->is(Kind::record); };
  return is_keyed(left) && is_keyed(right) ? map(unify(element(left), element(right))) : nullptr;
}

}  // namespace costack::pcl
