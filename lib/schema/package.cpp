#include "schema/package.hpp"

#include <algorithm>

namespace costack::schema {
namespace {

template <class T>
const T* find_token(const std::vector<const T*>& sorted, std::string_view token) noexcept {
  const auto found =
      std::ranges::lower_bound(sorted, token, {}, [](const T* item) -> std::string_view { return item->token; });
  return found != sorted.end() && (*found)->token == token ? *found : nullptr;
}

std::string listed(const std::vector<const Type*>& types) {
  std::string text;
  for (const Type* type : types) {
    text += (text.empty() ? "" : ", ") + to_string(*type);
  }
  return text;
}

}  // namespace

const Resource* Package::find_resource(std::string_view token) const noexcept { return find_token(resources, token); }
const Function* Package::find_function(std::string_view token) const noexcept { return find_token(functions, token); }
const Object* Package::find_object(std::string_view token) const noexcept { return find_token(objects, token); }
const Enum* Package::find_enum(std::string_view token) const noexcept { return find_token(enums, token); }

const Property* find_property(const Properties& properties, std::string_view name) noexcept {
  const auto found = std::ranges::lower_bound(properties, name, std::less<>(), &Property::name);
  return found != properties.end() && found->name == name ? &*found : nullptr;
}

const Type& unwrapped(const Type& type) noexcept {
  return type.kind == Type::Kind::optional || type.kind == Type::Kind::input ? unwrapped(*type.element) : type;
}

std::string_view token_name(std::string_view token) noexcept { return token.substr(token.rfind(':') + 1); }

std::string to_string(const Type& type) {
  switch (type.kind) {
    case Type::Kind::boolean:
      return "boolean";
    case Type::Kind::integer:
      return "integer";
    case Type::Kind::number:
      return "number";
    case Type::Kind::string:
      return "string";
    case Type::Kind::any:
      return "Any";
    case Type::Kind::json:
      return "Json";
    case Type::Kind::asset:
      return "Asset";
    case Type::Kind::archive:
      return "Archive";
    case Type::Kind::array:
      return (type.is_set ? "Set<" : "Array<") + to_string(*type.element) + ">";
    case Type::Kind::map:
      return "Map<" + to_string(*type.element) + ">";
    case Type::Kind::tuple:
      return "Tuple<" + listed(type.members) + ">";
    case Type::Kind::object:
      return type.object->token + (type.object->is_input_shape() ? "•Input" : "");
    case Type::Kind::enumeration:
      return type.enumeration->token;
    case Type::Kind::one_of:
      return "Union<" + listed(type.members) + ">";
    case Type::Kind::resource:
      return type.resource == nullptr ? "Resource" : "Resource<" + type.resource->token + ">";
    case Type::Kind::input:
      return "Input<" + to_string(*type.element) + ">";
    case Type::Kind::optional:
      break;
  }
  return "Optional<" + to_string(*type.element) + ">";
}

}  // namespace costack::schema
