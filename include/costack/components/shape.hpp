#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <boost/mp11/algorithm.hpp>

#include <costack/program/resource.hpp>

// From C++ types to the types of a Pulumi schema.
namespace costack::detail {

/// The properties of an object, a resource or a function.
struct ObjectShape {
  Map properties{};
  Array required{};
};

/// The named types of a package.
class TypeTable {
 public:
  explicit TypeTable(std::string package) : package_(std::move(package)) {}

  /// The token of the type that `signature_of` gave this for. Throws if another type has its name.
  [[nodiscard]] std::string token_for(std::string_view signature);
  /// Whether the type has yet to be described so. A plain description replaces one that is not.
  [[nodiscard]] bool begin(const std::string& token, bool plain);
  void add_object(const std::string& token, ObjectShape shape);
  void add_enum(const std::string& token, const Array& names);
  /// The schema's type for a resource. Of another package, or with no token, that is any value.
  [[nodiscard]] Map resource(std::string_view token) const;

  [[nodiscard]] const std::string& package() const noexcept { return package_; }
  [[nodiscard]] const Map& types() const noexcept { return types_; }

 private:
  std::string package_;
  Map types_;
  std::map<std::string, std::string_view> signatures_;
  std::set<std::pair<std::string, bool>> begun_;
};

template <class T>
constexpr std::string_view signature_of() {
  return __PRETTY_FUNCTION__;
}

template <class T>
struct Awaited {
  using type = T;
};
template <class T>
struct Awaited<Input<T>> : Awaited<T> {};
template <class T>
struct Awaited<Output<T>> : Awaited<T> {};
template <class T>
struct Awaited<Returned<T>> : Awaited<T> {};

/// `plain` says that no `Input` lies around it, so that a caller must give it a plain value.
template <class T>
[[nodiscard]] Map type_of(TypeTable& table, bool plain);

template <class T>
void add_property(ObjectShape& shape, TypeTable& table, std::string_view name, bool plain) {
  shape.properties.set(std::string(name), type_of<T>(table, plain));
  using Held = typename Awaited<T>::type;
  if constexpr (!is_instance<Held, std::optional> && !std::is_same_v<Held, Value>) {
    shape.required.emplace_back(name);
  }
}

template <Record T>
[[nodiscard]] ObjectShape shape_of(TypeTable& table, bool plain) {
  ObjectShape shape;
  for_each_field<T>([&]<class Field, class Owner>(std::string_view name, Field Owner::* /*member*/) {
    add_property<Field>(shape, table, name, plain);
  });
  return shape;
}

template <class T>
[[nodiscard]] Map named_type_of(TypeTable& table, bool plain) {
  const std::string token = table.token_for(signature_of<T>());
  if (table.begin(token, plain)) {
    if constexpr (std::is_enum_v<T>) {
      Array names;
      boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(
          [&](auto one) { names.emplace_back(one.name); });
      table.add_enum(token, names);
    } else {
      table.add_object(token, shape_of<T>(table, plain));
    }
  }
  return {{"$ref", "#/types/" + token}};
}

template <class T>
[[nodiscard]] Map bare_type_of(TypeTable& table, bool plain) {
  if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_integral_v<T>) {
    return {{"type", "integer"}};
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, Number>) {
    return {{"type", "number"}};
  } else if constexpr (OneOf<T, std::string, Urn>) {
    return {{"type", "string"}};
  } else if constexpr (OneOf<T, Asset, AssetOrArchive, Archive>) {
    return {{"$ref", std::is_same_v<T, Archive> ? "pulumi.json#/Archive" : "pulumi.json#/Asset"}};
  } else if constexpr (requires { T::type_token; }) {
    return table.resource(T::type_token);
  } else if constexpr (Record<T> || boost::describe::has_describe_enumerators<T>::value) {
    return named_type_of<T>(table, plain);
  } else if constexpr (is_instance<T, std::variant>) {
    return [&]<class... Each>(std::type_identity<std::variant<Each...>> /*variant*/) {
      return Map{{"oneOf", array_of(type_of<Each>(table, plain)...)}};
    }(std::type_identity<T>());
  } else if constexpr (Dictionary<T>) {
    return {{"type", "object"}, {"additionalProperties", type_of<typename T::mapped_type>(table, plain)}};
  } else if constexpr (Iterable<T>) {
    return {{"type", "array"}, {"items", type_of<ElementOf<T>>(table, plain)}};
  } else {
    return table.resource("");
  }
}

template <class T>
Map type_of(TypeTable& table, bool plain) {
  if constexpr (!std::is_same_v<typename Awaited<T>::type, T>) {
    return type_of<typename Awaited<T>::type>(table, false);
  } else if constexpr (is_instance<T, std::optional>) {
    return type_of<typename T::value_type>(table, plain);
  } else {
    Map type = bare_type_of<T>(table, plain);
    // A `Value` can hold an output.
    if (plain && !std::is_same_v<T, Value>) {
      type.set("plain", true);
    }
    return type;
  }
}

}  // namespace costack::detail
