// The schema of a package of components.

#include <algorithm>

#include <fmt/core.h>

#include <costack/components.hpp>
#include <costack/value/json.hpp>
#include <costack/value/version.hpp>

namespace costack {
namespace {

Map object_type(const detail::ObjectShape& shape) {
  return {{"type", "object"}, {"properties", shape.properties}, {"required", shape.required}};
}

Map function_of(const detail::ServedType& type, const detail::ServedMethod& method) {
  detail::ObjectShape arguments = method.arguments;
  arguments.properties.set("__self__", Map{{"$ref", "#/resources/" + type.token}});
  arguments.required.emplace_back("__self__");
  return {{"inputs", object_type(arguments)}, {"outputs", object_type(method.result)}};
}

}  // namespace

std::string detail::TypeTable::token_for(std::string_view signature) {
  std::string_view name = signature.substr(signature.find("T = ") + 4);
  name = name.substr(0, name.find_first_of(";]<"));
  name = name.substr(name.find_last_of(": ") + 1);
  std::string token = fmt::format("{}:index:{}", package_, name);
  if (signatures_.emplace(token, signature).first->second != signature) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("two types of the package are called {}", name));
  }
  return token;
}

bool detail::TypeTable::begin(const std::string& token, bool plain) {
  return !begun_.contains({token, true}) && begun_.emplace(token, plain).second;
}

void detail::TypeTable::add_object(const std::string& token, ObjectShape shape) {
  types_.set(token, object_type(shape));
}

void detail::TypeTable::add_enum(const std::string& token, const Array& names) {
  Array values;
  for (const Value& name : names) {
    values.emplace_back(Map{{"value", name}});
  }
  types_.set(token, Map{{"type", "string"}, {"enum", std::move(values)}});
}

Map detail::TypeTable::resource(std::string_view token) const {
  return {{"$ref", token.starts_with(package_ + ":") ? fmt::format("#/resources/{}", token) : "pulumi.json#/Any"}};
}

ComponentPackage::ComponentPackage(std::string name, std::string version)
    : version_(std::move(version)), table_(std::move(name)) {
  if (const Result<Version> parsed = Version::parse(version_); !parsed) {
    throw parsed.error().disclosed_context("the version of a package of components");
  }
}

const detail::ServedType* ComponentPackage::find(std::string_view token) const {
  const auto found = std::ranges::find(types_, token, &detail::ServedType::token);
  return found != types_.end() ? &*found : nullptr;
}

detail::ServedType& ComponentPackage::add_type(detail::ServedType type) {
  if (!type.token.starts_with(name() + ":") || std::ranges::count(type.token, ':') != 2) {
    throw Error::disclosed(Errc::invalid_argument,
                           fmt::format("the type {} must have the form {}:module:Type", type.token, name()));
  }
  if (find(type.token) != nullptr) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("the package has the type {} already", type.token));
  }
  return types_.emplace_back(std::move(type));
}

std::string ComponentPackage::schema() const {
  Map resources;
  Map functions;
  for (const detail::ServedType& type : types_) {
    Map methods;
    for (const detail::ServedMethod& method : type.methods) {
      const std::string token = type.token + "/" + method.name;
      methods.set(method.name, token);
      functions.set(token, function_of(type, method));
    }
    Map resource = object_type(type.outputs);
    resource.set("isComponent", true);
    resource.set("description", type.description);
    resource.set("inputProperties", type.inputs.properties);
    resource.set("requiredInputs", type.inputs.required);
    resource.set("methods", std::move(methods));
    resources.set(type.token, std::move(resource));
  }
  // Without this, the SDKs of these languages have a placeholder for their version.
  const Map versioned{{"respectSchemaVersion", true}};
  return to_json(Map{{"name", name()},
                     {"version", version_},
                     {"resources", std::move(resources)},
                     {"functions", std::move(functions)},
                     {"types", table_.types()},
                     {"language",
                      Map{{"csharp", versioned}, {"go", versioned}, {"nodejs", versioned}, {"python", versioned}}}})
      .value();
}

}  // namespace costack
