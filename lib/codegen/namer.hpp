#pragma once

#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <unordered_map>

#include "codegen/identifiers.hpp"
#include "codegen/layout.hpp"

namespace costack::codegen {

/// With the names that generated code must still find from inside it.
inline NameScope namespace_scope() { return {"costack", "pkg", "sdk", "secret_fields", "std", "types", "wire_values"}; }

struct Module {
  std::string space;
  std::string folder;
};

/// Gives each unit its names and its path.
class Namer {
 public:
  explicit Namer(Layout& layout) : layout_(layout), package_(layout.package) {
    const Module& root = modules_[""] = {layout.name, "costack/pkg/" + layout.name + "/"};
    if (package_.origin == schema::Package::Origin::module) {
      add_resource(*package_.resources.front(), root, "module");
      name_companions(layout.units.front());
      return;
    }
    static_cast<void>(scope(root.space).exact("package"));
    layout.package_path = path(root.folder, "package");

    // An extension is served by the provider of its base.
    if (!package_.plugin.extension) {
      add_resource(*package_.provider, root, "provider");
    }
    for (const schema::Resource* resource : package_.resources) {
      if (!resource->is_overlay) {
        add_resource(*resource, module_of(resource->token), own_name(resource->token));
      }
    }
    add({.path = path(root.folder, "config"),
         .name = {root.space, scope(root.space).upper("Config")},
         .is_config = true},
        &package_.config);
    for (const schema::Function* function : package_.functions) {
      if (function->kind == schema::Function::Kind::method ||
          (!function->is_overlay && function->kind != schema::Function::Kind::ephemeral)) {
        add_function(*function);
      }
    }
    std::ranges::for_each(layout.units, [this](Unit& unit) { name_companions(unit); });
    for (const schema::Enum* enumeration : package_.enums) {
      Unit unit = type_unit(enumeration->token, {""});
      unit.enumeration = enumeration;
      add(std::move(unit), enumeration);
    }
  }

  /// The name and the unit of an object, which are the same for both of its shapes.
  const std::pair<Name, std::size_t>& place(const schema::Object& object) {
    const auto [entry, is_new] = objects_.try_emplace(object.plain_shape);
    const std::initializer_list<std::string_view> suffixes{"", "Args", "Fields", "PlainArgs"};
    if (const auto owner = owners_.find(object.owner); is_new && owner != owners_.end()) {
      const std::string& space = layout_.units[owner->second].types_space;
      entry->second = {{space, scope(space).upper(object.local_name, suffixes, "Type")}, owner->second};
    } else if (is_new) {
      add(type_unit(object.token, suffixes), object.plain_shape);
      entry->second = {layout_.units.back().name, layout_.units.size() - 1};
    }
    return entry->second;
  }

 private:
  NameScope& scope(const std::string& space) {
    const auto found = scopes_.find(space);
    return found != scopes_.end() ? found->second : scopes_.emplace(space, namespace_scope()).first->second;
  }

  std::string path(const std::string& folder, std::string_view name) {
    return paths_.exact(folder + snake_case(name)) + ".hpp";
  }

  // An OpenTofu provider begins each of its names with its own.
  [[nodiscard]] std::string own_name(std::string_view token) const {
    const std::string_view name = schema::token_name(token);
    const bool prefixed = package_.origin == schema::Package::Origin::tofu && name.starts_with(package_.name + "_");
    return std::string(prefixed ? name.substr(package_.name.size() + 1) : name);
  }

  const Module& module_of(std::string_view token) {
    const auto listed = package_.modules.find(token);
    const bool is_root = listed == package_.modules.end() || package_.origin == schema::Package::Origin::tofu;
    const Module* module = &modules_.at("");
    std::string key;
    for (const auto range : std::views::split(is_root ? std::string_view() : listed->second, '/')) {
      const std::string_view part(range.begin(), range.end());
      const auto [entry, is_new] = modules_.try_emplace(key.append("/").append(part));
      if (is_new) {
        // Kubernetes names its groups as hosts, of which the first label says all.
        const std::string name = scope(module->space).lower(part.substr(0, part.find('.')));
        entry->second = {module->space + "::" + name, module->folder + snake_case(name) + "/"};
      }
      module = &entry->second;
    }
    return *module;
  }

  void add(Unit unit, const void* item) {
    layout_.unit_indices.emplace(item, layout_.units.size());
    layout_.units.push_back(std::move(unit));
  }

  void add_resource(const schema::Resource& resource, const Module& module, const std::string& name) {
    owners_.emplace(resource.token, layout_.units.size());
    add({.path = path(module.folder, name),
         .name = {module.space, scope(module.space).upper(name)},
         .resource = &resource},
        &resource);
  }

  void add_function(const schema::Function& function) {
    const bool is_data =
        package_.origin == schema::Package::Origin::tofu && function.kind == schema::Function::Kind::invoke;
    const bool is_method = function.kind == schema::Function::Kind::method;
    const std::string name = (is_data ? "get_" : "") + own_name(function.token);
    const Module& module = module_of(function.token);
    owners_.emplace(function.token, layout_.units.size());
    add({.path = path(module.folder + (is_method ? "types/" : ""), name),
         .name = {module.space, is_method ? snake_case(name) : scope(module.space).lower(name)},
         .function = &function},
        &function);
  }

  void name_companions(Unit& unit) {
    const std::string& space = unit.name.space;
    const std::string stem = camel_case(unit.name.stem.substr(0, unit.name.stem.find_last_not_of('_') + 1));
    unit.types_space = space + "::types::" + scope(space + "::types").lower(unit.name.stem);
    if (!unit.is_config) {
      unit.arguments = scope(space).upper(stem + "Args");
    }
    if (unit.function != nullptr && !unit.function->outputs.empty()) {
      unit.result = scope(space).upper(stem + "Result", {"", "Fields"});
    }
    if (unit.resource != nullptr && !unit.resource->state_inputs.empty()) {
      unit.state = {unit.types_space, scope(unit.types_space).upper("KnownStateArgs")};
    }
  }

  Unit type_unit(std::string_view token, std::initializer_list<std::string_view> suffixes) {
    const Module& module = module_of(token);
    const std::string_view name = schema::token_name(token);
    return {.path = path(module.folder + "types/", name),
            .name = {module.space, scope(module.space).upper(name, suffixes, "Type")}};
  }

  Layout& layout_;
  const schema::Package& package_;
  NameScope paths_;
  std::map<std::string, Module> modules_;
  std::unordered_map<std::string, NameScope> scopes_;
  std::unordered_map<std::string_view, std::size_t> owners_;
  std::unordered_map<const schema::Object*, std::pair<Name, std::size_t>> objects_;
};

}  // namespace costack::codegen
