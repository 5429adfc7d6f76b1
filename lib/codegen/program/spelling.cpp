#include "codegen/program/spelling.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"

namespace costack::codegen {

using pcl::Kind;

namespace {

NameScope component_scope() {
  return {"all",     "args",  "array_of",         "ctx",    "format", "name",
          "options", "ready", "register_outputs", "secret", "self",   "unsecret"};
}

}  // namespace

std::string variable_name(std::string_view name, bool in_component) {
  NameScope scope = in_component ? component_scope() : NameScope{"all",    "array_of", "config", "ctx",
                                                                 "format", "ready",    "secret", "unsecret"};
  return scope.lower(name);
}

// The program's own types must not hide those that it uses.
Spelling::Spelling() {
  for (const char* name : {"Archive", "Array",     "Asset",    "ComponentResource", "Context",        "CustomResource",
                           "Error",   "ErrorHook", "Hook",     "HookEvent",         "Input",          "Map",
                           "Output",  "Promise",   "Resource", "ResourceOptions",   "StackReference", "Stash",
                           "Urn",     "Value"}) {
    static_cast<void>(type_names_.exact(name));
  }
}

void Spelling::suggest_name(const pcl::Type& type, const std::string& name) {
  if (type.element != nullptr) {
    suggest_name(*type.element, type.is(Kind::list) || type.is_map() ? name + "_item" : name);
  } else if (type.is(Kind::record)) {
    suggestions_.emplace(&type, name);
  }
}

const Layout& Spelling::layout(const schema::Package& package) {
  std::unique_ptr<Layout>& made = layouts_[&package];
  if (made == nullptr) {
    made = std::make_unique<Layout>(package);
  }
  return *made;
}

const Shape& Spelling::shape(const schema::Object& object) {
  const Shape* found = layout(*object.package).find(&object);
  if (found == nullptr) {
    throw Error::disclosed(Errc::unsupported,
                           fmt::format("its package generates no type for {}", hcl::quote(object.token)));
  }
  return *found;
}

std::string Spelling::standard(const char* header, std::string name) {
  preamble.standard.insert(header);
  return name;
}

std::string Spelling::generated(const Unit& unit, const std::string& space, const std::string& stem) {
  preamble.library.insert(unit.path);
  return fmt::format("pkg::{}::{}", space, stem);
}

std::string Spelling::helper(std::string_view name) {
  preamble.library.insert("costack/functions.hpp");
  return fmt::format("fn::{}", name);
}

std::string Spelling::own(const std::string& name, const std::string& file) {
  if (file != preamble.file) {
    preamble.local.insert(file);
  }
  return !preamble.file.empty() ? name : (file.empty() ? "types::" : "components::") + name;
}

std::string Spelling::list_of(const std::vector<const pcl::Type*>& types) {
  std::string names;
  for (const pcl::Type* member : types) {
    names += (names.empty() ? "" : ", ") + type(*member);
  }
  return names;
}

std::string Spelling::type(const pcl::Type& type) {
  if (type.is_map()) {
    return standard("map",
                    fmt::format("std::map<{}, {}>", standard("string", "std::string"), this->type(*type.element)));
  }
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return standard("cstdint", "std::int64_t");
    case Kind::number:
      return "double";
    case Kind::string:
      return standard("string", "std::string");
    case Kind::urn:
      return "Urn";
    case Kind::asset:
      return "Asset";
    case Kind::archive:
      return "Archive";
    case Kind::list:
      return standard("vector", fmt::format("std::vector<{}>", this->type(*type.element)));
    case Kind::tuple:
      return standard("tuple", fmt::format("std::tuple<{}>", list_of(type.members)));
    case Kind::record:
      return type.form == pcl::Type::Form::entry ? fmt::format("{}<{}>", helper("Entry"), list_of(type.members))
                                                 : record(type);
    case Kind::optional:
      return standard("optional", fmt::format("std::optional<{}>", this->type(*type.element)));
    case Kind::output:
      return fmt::format("Output<{}>", this->type(*type.element));
    case Kind::one_of:
      return standard("variant", fmt::format("std::variant<{}>", list_of(type.members)));
    case Kind::object:
    case Kind::arguments: {
      if (type.function != nullptr) {
        const Unit& unit = layout(*type.function->package).unit_of(type.function);
        return generated(unit, unit.name.space, unit.result);
      }
      const Shape& found = shape(*type.object);
      const char* suffix = type.is(Kind::object) ? "" : (type.is_plain && found.in_plain_slot ? "PlainArgs" : "Args");
      return generated(layout(*type.object->package).units[found.unit], found.name.space, found.name.stem + suffix);
    }
    case Kind::enumeration: {
      const Unit& unit = layout(*type.enumeration->package).unit_of(type.enumeration);
      return generated(unit, unit.name.space, unit.name.stem);
    }
    case Kind::resource:
      if (type.resource != nullptr) {
        const Unit& unit = layout(*type.resource->package).unit_of(type.resource);
        return generated(unit, unit.name.space, unit.name.stem);
      }
      return type.token.empty() ? "Resource" : std::string(schema::token_name(type.token));
    case Kind::component:
      return type.module != nullptr ? own(component(*type.module).type, component(*type.module).file)
                                    : "ComponentResource";
    case Kind::hook:
      return "Hook";
    case Kind::error_hook:
      return "ErrorHook";
    case Kind::event:
      return "HookEvent";
    default:
      return "Value";
  }
}

// It is defined in the first file that needs it.
std::string Spelling::record(const pcl::Type& type) {
  if (!structs_.contains(&type)) {
    const auto suggested = suggestions_.find(&type);
    const std::string name =
        type_names_.upper(suggested != suggestions_.end() ? suggested->second : "Record", {""}, "Type");
    std::string fields;
    std::string table;
    for (std::size_t index = 0; index < type.keys.size(); ++index) {
      const std::string member = members(type)[index];
      suggest_name(*type.members[index], type.keys[index]);
      fields += fmt::format("  {} {};\n", this->type(*type.members[index]), member);
      table +=
          (Doc::call("field", {string_literal(type.keys[index]), fmt::format("&{}::{}", name, member)}) + ";").print(4);
    }
    preamble.structs += fmt::format("struct {} {{\n{}\n  static void wire_fields(auto&{}) {{\n{}  }}\n}};\n\n", name,
                                    fields, table.empty() ? "" : " field", table);
    structs_.emplace(&type, Struct{name, preamble.file});
  }
  return own(structs_.at(&type).name, structs_.at(&type).file);
}

std::string Spelling::function(const schema::Function& function) {
  const Unit& unit = layout(*function.package).unit_of(&function);
  return generated(unit, unit.name.space, unit.name.stem);
}

std::string Spelling::enumerator(const pcl::Type& enumeration, const Value& value) {
  const std::vector<schema::EnumValue>& values = enumeration.enumeration->values;
  const auto index = std::ranges::find(values, value, &schema::EnumValue::value) - values.begin();
  return type(enumeration) + "::" + enumerator_names(*enumeration.enumeration).at(static_cast<std::size_t>(index));
}

const std::vector<std::string>& Spelling::members(const pcl::Type& owner) {
  const auto [entry, is_new] = members_.try_emplace(&owner);
  std::vector<std::string>& names = entry->second;
  if (is_new && owner.is(Kind::record)) {
    NameScope scope{"wire_fields"};
    std::ranges::transform(owner.keys, std::back_inserter(names),
                           [&](const std::string& key) { return scope.lower(key); });
  } else if (is_new) {
    NameScope scope = owner.resource != nullptr ? resource_scope() : object_scope();
    for (const schema::Property& property : owner.properties()) {
      names.push_back(scope.lower(property.name));
    }
    for (std::size_t index = 0; owner.resource != nullptr && index < owner.resource->methods.size(); ++index) {
      names.push_back(scope.lower(owner.resource->methods[index].name));
    }
  }
  return names;
}

std::string Spelling::member(const pcl::Type& owner, const std::string& name) {
  if (owner.is(Kind::record)) {
    return members(owner).at(owner.find_key(name).value());
  }
  if (owner.module != nullptr) {
    const std::map<std::string, std::string>& outputs = component(*owner.module).outputs;
    return outputs.contains(name) ? outputs.at(name) : "";
  }
  if (owner.is_resource() && owner.resource == nullptr) {
    return {};
  }
  const schema::Property* property = schema::find_property(owner.properties(), name);
  return property != nullptr ? members(owner).at(static_cast<std::size_t>(property - owner.properties().data())) : "";
}

std::string Spelling::method(const pcl::Type& resource, const std::string& name) {
  const std::vector<schema::Method>& methods = resource.resource->methods;
  const auto index =
      static_cast<std::size_t>(std::ranges::find(methods, name, &schema::Method::name) - methods.begin());
  return members(resource).at(resource.properties().size() + index);
}

bool Spelling::hides(const pcl::Type& resource, std::string_view name) {
  if (resource.module != nullptr) {
    return std::ranges::any_of(component(*resource.module).outputs,
                               [name](const auto& output) { return output.second == name; });
  }
  return resource.resource != nullptr && std::ranges::count(members(resource), name) > 0;
}

const ComponentNames& Spelling::component(const pcl::Module& module) {
  if (!components_.contains(&module)) {
    const std::string name = type_names_.upper(module.name, {"", "Args"}, "Component");
    ComponentNames names{name, file_names_.exact(snake_case(name)) + ".hpp"};
    NameScope parameters;
    for (const pcl::Parameter& parameter : module.parameters) {
      names.parameters.emplace(parameter.name, parameters.lower(parameter.name));
    }
    NameScope outputs = component_scope();
    for (const pcl::Variable& output : module.outputs) {
      names.outputs.emplace(output.name, outputs.lower(output.name));
    }
    components_.emplace(&module, std::move(names));
  }
  return components_.at(&module);
}

}  // namespace costack::codegen
