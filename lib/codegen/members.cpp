// Writes resources, modules, functions, the configuration and the package's description.

#include <algorithm>

#include <fmt/format.h>

#include <costack/value/property_path.hpp>

#include "codegen/header.hpp"
#include "codegen/member_names.hpp"
#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

using Kind = schema::Type::Kind;
using Texts = std::vector<std::string>;

constexpr std::string_view where_parameter = "sdk::Where where = {}";
constexpr std::size_t most_replacement_steps = 100'000;
constexpr std::size_t deepest_replacement = 256;

// A compiler shows this line when a braced list does not match, and says nothing more itself.
std::string hint(const std::string& arguments) {
  return fmt::format("  // No match? Write {}{{...}} to see which field is wrong.\n", arguments);
}

void add_list(Texts& kind, std::string_view field, Texts items) {
  if (!items.empty()) {
    std::ranges::transform(items, items.begin(), literal);
    kind.push_back(fmt::format(".{} = {{{}}}", field, fmt::join(items, ", ")));
  }
}

/// The paths of the properties, at any depth, whose change replaces a resource.
class Replacements {
 public:
  explicit Replacements(const Layout& layout) : layout_(layout) {}

  void find(const schema::Properties& properties, const PropertyPath& above) {
    for (const schema::Property& property : properties) {
      if (++steps_ > most_replacement_steps || open_.size() > deepest_replacement) {
        throw Error::disclosed(Errc::limit_exceeded, "too many nested properties have replaceOnChanges");
      }
      PropertyPath path = above.child(property.name);
      if (property.replace_on_changes) {
        paths.insert(path.to_string());
        continue;
      }
      const schema::Type* type = property.type;
      for (; type->element != nullptr; type = type->element) {
        path = type->kind == Kind::array || type->kind == Kind::map ? path.child("*") : path;
      }
      const Shape* shape = type->object != nullptr ? layout_.of(type->object->package).find(type->object) : nullptr;
      if (shape != nullptr && shape->leads_to_replacement && std::ranges::count(open_, shape) == 0) {
        open_.push_back(shape);
        find(type->object->properties, path);
        open_.pop_back();
      }
    }
  }

  std::set<std::string> paths;

 private:
  const Layout& layout_;
  std::vector<const Shape*> open_;
  std::size_t steps_ = 0;
};

struct Call {
  std::string result;
  std::string arguments;
  std::string parameter;
  Texts kind;
};

/// The type of a result that has no struct of its own, or null.
const schema::Type* bare_result(const schema::Function& function) {
  return function.kind == schema::Function::Kind::pure ? function.outputs.front().type : function.return_type;
}

bool result_has_secrets(const Layout& layout, const schema::Function& function) {
  const schema::Type* bare = bare_result(function);
  return bare != nullptr ? holds_secrets(layout, *bare) : has_secrets(layout, function.outputs);
}

/// The arguments of a call into the library: `first`, an `sdk::Kind` and the `rest`.
Texts around(std::string_view first, Texts kind, std::initializer_list<const char*> rest) {
  kind.front().insert(0, fmt::format("{}, {{", first));
  kind.back() += '}';
  kind.insert(kind.end(), rest.begin(), rest.end());
  return kind;
}

Call call_of(Header& header, const Unit& unit) {
  const schema::Function& function = *unit.function;
  Call call{.result = "void", .arguments = header.companion(unit, unit.arguments), .parameter = {}, .kind = {}};
  call.parameter = fmt::format("const {}& args{}", call.arguments,
                               std::ranges::any_of(function.inputs, schema::must_be_given) ? "" : " = {}");
  call.kind.push_back(".token = " + literal(function.token));
  if (function.kind != schema::Function::Kind::method) {
    call.kind.push_back(".package = " + header.package_function());
  }
  const bool is_pure = function.kind == schema::Function::Kind::pure;
  if (const schema::Type* type = bare_result(function)) {
    call.result = header.output_type(*type);
    if (is_pure || schema::unwrapped(*type).kind != Kind::object) {
      call.kind.emplace_back(".returns_only_entry = true");
    }
  } else if (!unit.result.empty()) {
    call.result = header.companion(unit, unit.result);
  }
  if (result_has_secrets(header.layout, function)) {
    call.kind.push_back(".secrets = " + header.secrets(header.layout, unit, {unit.name.space, unit.arguments}));
  }
  return call;
}

void write_method(Header& header, const std::string& name, const schema::Function& function) {
  const Call call = call_of(header, header.layout.unit_of(&function));
  header.write(fmt::format("\n{}  template <class T = {}>\n  {}costack::Output<T> {}({}",
                           header.comment(function.description, "  "), call.result,
                           header.deprecation(function.deprecation), name, hint(call.arguments)));
  header.write(fmt::format("      {}, {}) const {{\n", call.parameter, where_parameter));
  header.write(listed("    return sdk::call<T>(", around("*this", call.kind, {"args, where"}), ");", "        ") +
               "  }\n");
}

void write_accessor(Header& header, const Unit& unit, const std::string& name, schema::Property property) {
  // Every object that exists has an id, though a schema may call it optional.
  if (property.name == "id" && !property.required()) {
    property.type = property.type->element;
    property.may_be_null = true;
  }
  const bool holds = holds_secrets(header.layout, *property.type);
  const auto [type, key] =
      reading_of(header, property, holds ? ", .secrets = " + header.secrets(header.layout, unit, unit.name) : "");
  header.write(fmt::format(
      "\n{}  template <class T = {}>\n  {}costack::Output<T> {}({}) const {{\n    return sdk::output<T>(*this, {}, "
      "where);\n  }}\n",
      header.comment(property.description, "  "), type, header.deprecation(property.deprecation), name, where_parameter,
      key));
}

/// What both making and reading a resource must know.
Texts kind_of(const schema::Resource& resource, const Layout& layout, bool for_read) {
  Texts kind{".token = type_token", ".package = package_"};
  if (resource.is_component) {
    kind.emplace_back(".is_component = true");
  }
  add_list(kind, "aliases", for_read ? Texts() : resource.aliases);
  Texts secrets;
  for (const schema::Property& property : resource.outputs) {
    // An engine cannot keep these two secret, and warns if it is asked to.
    if (property.secret && property.name != "id" && property.name != "urn") {
      secrets.push_back(property.name);
    }
  }
  add_list(kind, "secret_outputs", secrets);
  if (!for_read) {
    Replacements replacements(layout);
    replacements.find(resource.inputs, {});
    replacements.find(resource.outputs, {});
    add_list(kind, "replace_on_changes", {replacements.paths.begin(), replacements.paths.end()});
  }
  return kind;
}

// Both take an id, and perhaps what else helps the provider to find the object.
void write_look_ups(Header& header, const Unit& unit) {
  Texts finding{"const sdk::Arg<std::string>& id"};
  if (!unit.state.stem.empty()) {
    const bool required = std::ranges::any_of(unit.resource->state_inputs, schema::must_be_given);
    finding.push_back(fmt::format("const {}& state{}", header.spell(unit.state), required ? "" : " = {}"));
  }
  const auto parameters = [&finding](Texts first, std::string_view options) {
    first.insert(first.end(), finding.begin(), finding.end());
    first.push_back(fmt::format("const costack::{}& options = sdk::no_options", options));
    first.emplace_back(where_parameter);
    return first;
  };
  const char* const state = unit.state.stem.empty() ? "{}" : "state";
  header.write("\n  /// An object that exists already, and that this stack does not manage.\n");
  header.write(listed(fmt::format("  [[nodiscard]] static {} read(", unit.name.stem),
                      parameters({"costack::Context& context", "std::string_view name"}, "ResourceOptions"), ") {",
                      "      "));
  header.write(
      listed(fmt::format("    return {}(sdk::read(\n        ", unit.name.stem),
             around("context", kind_of(*unit.resource, header.layout, true), {"name, id", state, "options, where"}),
             "));", "        "));
  header.write("  }\n\n  /// Whether the provider has such an object. Nothing is registered.\n");
  header.write(listed("  [[nodiscard]] static costack::Output<bool> exists(",
                      parameters({"costack::Context& context"}, "InvokeOptions"), ") {", "      "));
  header.write(fmt::format(
      "    return sdk::exists(context, {{.token = type_token, .package = package_}}, id, {}, options, where);\n  }}\n",
      state));
}

std::string parameterization(const Parameterization& own) {
  return fmt::format("costack::Parameterization{{{}, {}, {}}}", literal(own.name), literal(own.version),
                     literal(own.value));
}

}  // namespace

void write_package(Header& header) {
  const schema::Package& package = header.layout.package;
  const Package& plugin = package.plugin;
  Texts fields;
  for (const auto& [field, text] :
       {std::pair{"name", &plugin.name}, {"version", &plugin.version}, {"download_url", &plugin.download_url}}) {
    if (!text->empty()) {
      fields.push_back(fmt::format(".{} = {}", field, literal(*text)));
    }
  }
  Texts checksums;
  for (const auto& [platform, digest] : plugin.checksums) {
    checksums.push_back(fmt::format("{{{}, {}}}", literal(platform), literal(digest)));
  }
  if (!checksums.empty()) {
    fields.push_back(fmt::format(".checksums = {{{}}}", fmt::join(checksums, ", ")));
  }
  if (plugin.parameterization) {
    fields.push_back(".parameterization = " + parameterization(*plugin.parameterization));
  }
  if (plugin.extension) {
    fields.push_back(".extension = " + parameterization(*plugin.extension));
  }
  if (plugin.deletes_first) {
    fields.emplace_back(".deletes_first = true");
  }
  header.begin(header.layout.name);
  header.write(header.comment(
      package.description + "\n\nThe plugin that serves this package, unless the option `package` names another.", ""));
  header.write("[[nodiscard]] inline costack::Package package() {\n" +
               listed("  return {", fields, "};", "          ") + "}\n");
}

void write_config(Header& header, const Unit& unit) {
  header.begin(unit.name.space);
  header.write(
      fmt::format("/// The stack's configuration for this package. Each member gives a `std::optional`, of an output "
                  "if it is secret.\n"
                  "class {0} : sdk::Settings {{\n public:\n"
                  "  explicit {0}(const costack::Context& context) : Settings(context, {1}) {{}}\n",
                  unit.name.stem, literal(header.layout.package.name)));
  NameScope scope;
  for (const schema::Property& property : header.layout.package.config) {
    header.write(fmt::format(
        "\n{}  template <class T = {}>\n  {}auto {}({}) const {{\n    return Settings::{}<T>({}, {}, where);\n  }}\n",
        header.comment(property.description, "  "), header.output_type(schema::unwrapped(*property.type)),
        header.deprecation(property.deprecation), scope.lower(property.name), where_parameter,
        property.secret ? "get_secret" : "get", literal(property.name), preset_of(property)));
  }
  header.write("};\n");
}

void write_function(Header& header, const Unit& unit) {
  const schema::Function& function = *unit.function;
  write_arguments(header, {unit.name.space, unit.arguments}, function.inputs, nullptr, true);
  if (!unit.result.empty() && function.kind != schema::Function::Kind::pure) {
    write_object(header, {unit.name.space, unit.result}, function.outputs, nullptr);
  }
  if (const Name name{unit.name.space, unit.arguments}; result_has_secrets(header.layout, function)) {
    const schema::Type* bare = bare_result(function);
    bare != nullptr ? write_secrets(header, name, *bare) : write_secrets(header, name, function.outputs);
  }
  if (function.kind == schema::Function::Kind::method) {
    return;
  }
  header.begin(unit.name.space);
  const Call call = call_of(header, unit);
  header.write(fmt::format("{}template <class T = {}>\n{}costack::Output<T> {}({}",
                           header.comment(function.description, ""), call.result,
                           header.deprecation(function.deprecation, "\n"), unit.name.stem, hint(call.arguments)));
  header.write(listed("    ",
                      {"costack::Context& context", call.parameter,
                       "const costack::InvokeOptions& options = sdk::no_options", std::string(where_parameter)},
                      ") {", "    "));
  header.write(
      listed("  return sdk::invoke<T>(", around("context", call.kind, {"args, options, where"}), ");", "      ") +
      "}\n");
}

void write_module(Header& header, const Unit& unit) {
  const schema::Resource& module = *unit.resource;
  const bool required = write_arguments(header, {unit.name.space, unit.arguments}, module.inputs, nullptr, true);
  header.include("costack/sdk/module.hpp");
  header.begin(unit.name.space);
  header.write(fmt::format(
      "class {0} : public costack::Module {{\n public:\n"
      "  /// Where the module was when this was generated. It is read from there when the program runs.\n"
      "  static constexpr std::string_view source_folder = {1};\n\n"
      "  {0}({3}"
      "      costack::Context& context, std::string name, const {2}& args{4}, costack::ModuleOptions options = {{}},\n"
      "      {5})\n"
      "      : {0}(source_folder, context, std::move(name), args, std::move(options), where) {{}}\n"
      "  /// For a program that runs where the module is in another folder.\n"
      "  {0}(std::string_view folder, costack::Context& context, std::string name, const {2}& args{4},\n"
      "      costack::ModuleOptions options = {{}}, {5})\n"
      "      : costack::Module(context, std::move(name), std::string(folder), sdk::variables(context, args, where),\n"
      "                        std::move(options), where) {{}}\n",
      unit.name.stem, literal(header.layout.package.folder), unit.arguments, hint(unit.arguments),
      required ? "" : " = {}", where_parameter));
  NameScope scope{"component_type", "done", "output", "source_folder"};
  for (const schema::Property& property : module.outputs) {
    const auto [type, key] = reading_of(header, property);
    header.write(
        fmt::format("\n{}  template <class T = {}>\n  {}costack::Output<T> {}({}) const {{\n"
                    "    return sdk::module_output<T>(costack::Module::result({}, where),\n        {}, where);\n  }}\n",
                    comment(property.description, "  "), type, header.deprecation(property.deprecation),
                    scope.lower(property.name), where_parameter, literal(property.name), key));
  }
  header.write("};\n");
}

void write_resource(Header& header, const Unit& unit) {
  const schema::Resource& resource = *unit.resource;
  const std::string& name = unit.name.stem;
  if (!unit.state.stem.empty()) {
    write_arguments(header, unit.state, resource.state_inputs, nullptr, true);
  }
  const bool required = write_arguments(header, {unit.name.space, unit.arguments}, resource.inputs, nullptr, true);
  const std::string_view base =
      resource.is_provider ? "ProviderResource" : (resource.is_component ? "RemoteComponent" : "CustomResource");
  header.begin(unit.name.space);
  header.defines(name);
  header.write(fmt::format("{}class {}{} : public costack::{} {{\n public:\n", header.comment(resource.description, ""),
                           header.deprecation(resource.deprecation, " "), name, base));
  header.write(
      fmt::format("  static constexpr std::string_view type_token = {};\n  static constexpr auto package_ = {};\n\n",
                  literal(resource.token), header.package_function()));
  header.write(fmt::format("  {}({}", name, hint(unit.arguments)));
  header.write(listed("      ",
                      {"costack::Context& context", "std::string_view name",
                       fmt::format("const {}& args{}", unit.arguments, required ? "" : " = {}"),
                       "const costack::ResourceOptions& options = sdk::no_options", std::string(where_parameter)},
                      ")", "      "));
  header.write(listed(fmt::format("      : {}(sdk::declare(\n            ", name),
                      around("context", kind_of(resource, header.layout, false), {"name, args, options, where"}),
                      ")) {}", "            "));
  header.write(fmt::format(
      "  explicit {}(costack::Rehydrated existing) noexcept : costack::{}(std::move(existing)) {{}}\n", name, base));
  if (!resource.is_provider && !resource.is_component) {
    write_look_ups(header, unit);
  }
  if (std::ranges::any_of(resource.outputs, [&header](const schema::Property& property) {
        return holds_secrets(header.layout, *property.type);
      })) {
    write_secrets(header, unit.name, resource.outputs);
  }
  NameScope scope = resource_scope();
  for (const schema::Property& property : resource.outputs) {
    write_accessor(header, unit, scope.lower(property.name), property);
  }
  for (const schema::Method& method : resource.methods) {
    write_method(header, scope.lower(method.name), *method.function);
  }
  header.write("};\n");
}

}  // namespace costack::codegen
