#include "codegen/header.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <costack/async/error.hpp>

#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

using Kind = schema::Type::Kind;

// Inside a generated class, these mean something else.
constexpr std::array<std::string_view, 7> shadowed{"Base",     "CustomResource",  "Outcome", "ProviderResource",
                                                   "Resource", "RemoteComponent", "Settings"};

const Shape& shape_in(const Layout& owner, const schema::Object& object) {
  const Shape* shape = owner.find(&object);
  if (shape == nullptr) {
    throw Error::disclosed(Errc::unsupported,
                           fmt::format("its package generates no type for {}", literal(object.token)));
  }
  return *shape;
}

}  // namespace

void Header::enter(const std::string& space) {
  if (space != space_) {
    body_ += space_.empty() ? "" : fmt::format("\n}}  // namespace costack::pkg::{}\n", space_);
    body_ += space.empty() ? "" : fmt::format("\nnamespace costack::pkg::{} {{\n", space);
    space_ = space;
  }
}

void Header::begin(const std::string& space) {
  enter(space);
  body_ += '\n';
}

std::string Header::deprecation(const std::optional<std::string>& message, std::string_view gap) {
  has_deprecations_ |= message.has_value();
  return message ? deprecated(*message).append(gap) : "";
}

std::string Header::spell(const Name& name) const {
  if (name.space == space_ && std::ranges::count(shadowed, name.stem) == 0) {
    return name.stem;
  }
  const bool is_below = name.space.starts_with(space_ + "::");
  return fmt::format("{}::{}", is_below ? name.space.substr(space_.size() + 2) : "pkg::" + name.space, name.stem);
}

std::string Header::refer(const Layout& owner, const Unit& unit, const Name& name, Declared declared) {
  if (&owner != &layout || &layout.units[unit.home] != home_) {
    include(unit.path);
  } else if (declared != Declared::elsewhere && defined_.insert(name.space + "::" + name.stem).second) {
    constexpr std::array forms{"struct {0};\n", "class {0};\n",
                               "template <class Base>\nstruct {0}Fields;\nusing {0} = sdk::Object<{0}Fields>;\n",
                               "extern const sdk::Table {0};\n"};
    forward_.emplace_back(name.space,
                          fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(declared))), name.stem));
  }
  return spell(name);
}

std::string Header::package_function() {
  include(layout.package_path);
  return fmt::format("&pkg::{}::package", layout.name);
}

std::string Header::secrets(const Layout& owner, const Unit& unit, const Name& name) {
  const Name table{name.space + "::secret_fields", name.stem};
  static_cast<void>(refer(owner, unit, table, Declared::table));
  return fmt::format("&pkg::{}::{}", table.space, table.stem);
}

std::string Header::companion(const Unit& unit, const std::string& stem) {
  return refer(layout, unit, {unit.name.space, stem}, Declared::elsewhere);
}

std::string Header::arguments(const schema::Object& object, bool plain) {
  const Layout& owner = layout.of(object.package);
  const Shape& shape = shape_in(owner, object);
  const Name name{shape.name.space, shape.name.stem + (plain && shape.in_plain_slot ? "PlainArgs" : "Args")};
  return refer(owner, owner.units[shape.unit], name, Declared::structure);
}

std::string Header::bare_type(const schema::Type& type, bool is_input) {
  const auto inner = [&](const schema::Type& part) { return is_input ? input_type(part) : output_type(part); };
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::integer:
      return "std::int64_t";
    case Kind::number:
      return "double";
    case Kind::string:
      return "std::string";
    case Kind::asset:
      return "costack::AssetOrArchive";
    case Kind::archive:
      return "costack::Archive";
    case Kind::array:
      return fmt::format("sdk::List<{}>", inner(*type.element));
    case Kind::map:
      return fmt::format("sdk::Dict<{}>", inner(*type.element));
    case Kind::tuple:
      return "sdk::List<costack::Value>";
    case Kind::one_of: {
      std::vector<std::string> alternatives;
      alternatives.reserve(type.members.size());
      for (const schema::Type* member : type.members) {
        alternatives.push_back(bare_type(schema::unwrapped(*member), is_input));
      }
      return fmt::format("std::variant<{}>", fmt::join(alternatives, ", "));
    }
    case Kind::object: {
      const Layout& owner = layout.of(type.object->package);
      const Shape& shape = shape_in(owner, *type.object);
      return is_input ? arguments(*type.object, false)
                      : refer(owner, owner.units[shape.unit], shape.name, Declared::object);
    }
    case Kind::enumeration: {
      const Layout& owner = layout.of(type.enumeration->package);
      const Unit& unit = owner.unit_of(type.enumeration);
      return refer(owner, unit, unit.name, Declared::elsewhere);
    }
    case Kind::resource: {
      const Layout& owner = type.resource != nullptr ? layout.of(type.resource->package) : layout;
      std::string name = "costack::Resource";
      if (owner.unit_indices.contains(type.resource)) {
        const Unit& unit = owner.unit_of(type.resource);
        name = refer(owner, unit, unit.name, Declared::resource);
        has_deprecations_ |= type.resource->deprecation.has_value();
      }
      return is_input ? fmt::format("sdk::Ref<{}>", name) : name;
    }
    default:
      return "costack::Value";
  }
}

std::string Header::input_type(const schema::Type& type) {
  const auto is_input = [](const schema::Type* part) { return part->kind == Kind::input; };
  if (type.kind == Kind::optional) {
    return input_type(*type.element);
  }
  if (is_input(&type) || (type.kind == Kind::one_of && std::ranges::any_of(type.members, is_input))) {
    return bare_type(schema::unwrapped(type), true);
  }
  if (type.kind == Kind::object && shape_in(layout.of(type.object->package), *type.object).in_plain_slot) {
    return arguments(*type.object, true);
  }
  return fmt::format("sdk::Plain<{}>", bare_type(type, true));
}

std::string Header::output_type(const schema::Type& type) {
  const std::string bare = bare_type(schema::unwrapped(type), false);
  return type.kind == Kind::optional && bare != "costack::Value" ? fmt::format("std::optional<{}>", bare) : bare;
}

std::string Header::finish() {
  for (const auto& [space, table] : tables_) {
    begin(space);
    write(table);
  }
  enter({});
  std::string rest = std::exchange(body_, {});
  for (const auto& [space, declaration] : forward_) {
    begin(space);
    write(declaration);
  }
  enter({});

  const schema::Package& package = layout.package;
  const std::string origin = literal(package.name + (package.version.empty() ? "" : " ") + package.version);
  std::string text = fmt::format("// Generated by costack from the schema of {}. Do not edit.\n", origin);
  text += "#pragma once\n\n";
  for (const std::string& path : includes_) {
    text += fmt::format("#include <{}>\n", path);
  }
  text += "#include <costack/sdk.hpp>\n";
  if (!has_deprecations_) {
    return text + body_ + rest;
  }
  return text + "\n#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n" +
         body_ + rest + "\n#pragma GCC diagnostic pop\n";
}

}  // namespace costack::codegen
