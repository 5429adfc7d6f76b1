#include "schema/harness.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace costack::schema::testing {
namespace {

using Kind = Type::Kind;

bool is_sound(const Type& type, bool in_input_shape) {
  const auto sound = [in_input_shape](const Type* inner) { return is_sound(*inner, in_input_shape); };
  if (type.kind == Kind::optional ||
      (type.kind == Kind::input && (!in_input_shape || type.element->kind == Kind::input))) {
    return false;
  }
  return (type.object == nullptr || type.object->is_input_shape() == in_input_shape) &&
         (type.element == nullptr || sound(type.element)) && std::ranges::all_of(type.members, sound);
}

bool are_sound(const Properties& properties, bool in_input_shape) {
  return std::ranges::adjacent_find(properties, std::greater_equal<>(), &Property::name) == properties.end() &&
         std::ranges::all_of(properties, [in_input_shape](const Property& one) {
           return is_sound(one.required() ? *one.type : *one.type->element, in_input_shape);
         });
}

template <class T>
bool are_in_order(const std::vector<const T*>& items) {
  return std::ranges::adjacent_find(items, std::greater_equal<>(), &T::token) == items.end();
}

std::string dump(const Type& type) {
  std::string text = to_string(type) + unwrapped(type).discriminator;
  for (const auto& [tag, token] : unwrapped(type).mapping) {
    text += fmt::format(" {}={}", tag, token);
  }
  return text;
}

std::string dump(const Properties& properties) {
  std::string text = "\n";
  for (const Property& one : properties) {
    text += fmt::format("  {} {} {} {} {} {} {} {} {} {}\n", one.name, dump(*one.type), one.description,
                        one.deprecation.value_or("-"), one.constant.to_string(), one.default_value.to_string(),
                        fmt::join(one.default_environment, ","), one.secret, one.replace_on_changes,
                        one.will_replace_on_changes);
  }
  return text;
}

std::string dump(const Resource& one) {
  std::string text = fmt::format("{} {} {} {} {} {}", one.token, one.description, one.deprecation.value_or("-"),
                                 fmt::join(one.aliases, ","), one.is_component, one.is_overlay);
  for (const Method& method : one.methods) {
    text += fmt::format(" {}={}", method.name, method.function->token);
  }
  return text + dump(one.inputs) + dump(one.outputs) + dump(one.state_inputs);
}

}  // namespace

void check_invariants(const Package& package) {
  std::set<std::string> broken;
  const auto expect = [&broken](bool holds, const std::string& token) {
    if (!holds) {
      broken.insert(token);
    }
  };
  std::vector<const Resource*> resources = package.resources;
  resources.push_back(package.provider);
  for (const Resource* one : resources) {
    expect(one->package == &package && package.modules.contains(one->token) && are_sound(one->inputs, true) &&
               are_sound(one->outputs, false) && are_sound(one->state_inputs, true),
           one->token);
  }
  for (const Function* one : package.functions) {
    expect(package.modules.contains(one->token) && are_sound(one->inputs, true) && are_sound(one->outputs, false) &&
               (one->return_type == nullptr || (one->outputs.empty() && is_sound(*one->return_type, false))),
           one->token);
  }
  for (const Object* one : package.objects) {
    const Object& input = *one->input_shape;
    expect(one->plain_shape == one && input.plain_shape == one && input.is_input_shape() && &input != one &&
               !one->token.empty() && input.token == one->token && are_sound(one->properties, false) &&
               are_sound(input.properties, true),
           one->token);
  }
  INFO(package.name);
  CHECK(broken == std::set<std::string>());
  CHECK(are_sound(package.config, false));
  CHECK((are_in_order(package.resources) && are_in_order(package.functions) && are_in_order(package.objects) &&
         are_in_order(package.enums)));
}

std::string dump(const Package& package) {
  std::string text =
      fmt::format("{} {} {} {}", package.name, package.version, package.display_name, package.description);
  text += dump(package.config) + dump(*package.provider);
  for (const auto& [token, module] : package.modules) {
    text += fmt::format("{} in {}\n", token, module);
  }
  for (const Resource* one : package.resources) {
    text += dump(*one);
  }
  for (const Function* one : package.functions) {
    text += fmt::format("{} {} {} {} {} {}", one->token, static_cast<int>(one->kind), one->description,
                        fmt::join(one->positional, ","), one->returns_plain,
                        one->return_type != nullptr ? dump(*one->return_type) : "-");
    text += dump(one->inputs) + dump(one->outputs);
  }
  for (const Object* one : package.objects) {
    text += one->token + one->description + dump(one->properties) + dump(one->input_shape->properties);
  }
  for (const Enum* one : package.enums) {
    for (const EnumValue& value : one->values) {
      text += fmt::format("{} {} {} {} {}\n", one->token, value.name, value.value.to_string(), value.description,
                          value.deprecation.value_or("-"));
    }
  }
  return text;
}

}  // namespace costack::schema::testing
