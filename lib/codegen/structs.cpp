// Writes structs of arguments, objects and enums.

#include <algorithm>

#include <fmt/format.h>

#include <costack/value/json.hpp>

#include "codegen/header.hpp"
#include "codegen/member_names.hpp"
#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

using Kind = schema::Type::Kind;

std::string json_literal(const Value& value) { return literal(to_json(value).value()); }

const schema::Type& without_optional(const schema::Type& type) {
  return type.kind == Kind::optional ? *type.element : type;
}

std::string documentation(const Header& header, const schema::Property& property) {
  std::string text = header.comment(property.description, "  ");
  if (property.replace_on_changes || property.will_replace_on_changes) {
    text += "  /// Changing it replaces the resource.\n";
  }
  return text;
}

/// The part of a table's row that leads to the objects inside a property, unless a union is in the way.
void add_inner_table(Header& header, const schema::Type& type, std::vector<std::string>& row) {
  int maps = 0;
  const schema::Type* level = &type;
  bool plain = true;
  for (; level->element != nullptr; level = level->element) {
    maps += level->kind == Kind::map ? 1 : 0;
    plain = level->kind != Kind::input;
  }
  if (level->kind == Kind::object) {
    row.push_back(fmt::format(".table = &{}::table_", header.arguments(*level->object, plain)));
    if (maps != 0) {
      row.push_back(fmt::format(".maps = {}", maps));
    }
  }
}

/// Writes a member, and gives its row of the table.
std::string write_member(Header& header, const std::string& owner, const Member& member, const Shape* outer) {
  const schema::Property& property = *member.property;
  const schema::Type* single = single_element(property);
  const schema::Type& type = single != nullptr ? *single : without_optional(*property.type);
  std::vector<std::string> row{".name = " + literal(property.name)};
  if (!member.name.empty()) {
    const std::string takes = header.input_type(type);
    const bool in_place = is_in_place(header.layout, outer, property);
    const bool required = must_be_given(property);
    header.write(documentation(header, property) + "  " + header.deprecation(property.deprecation));
    if (in_place) {
      header.write(fmt::format("{} {} = {};\n", takes, member.name, required ? "sdk::required()" : "sdk::unset"));
    } else if (required) {
      header.write(fmt::format("sdk::Required<{0}, \"{1}\"> {1};\n", takes, member.name));
    } else {
      header.write(fmt::format("sdk::Arg<{}> {} = sdk::unset;\n", takes, member.name));
    }
    row.push_back(fmt::format(".offset = offsetof({}, {})", owner, member.name));
    add_inner_table(header, type, row);
    if (in_place) {
      row.emplace_back(".in_place = true");
    }
  }
  if (single != nullptr) {
    row.emplace_back(".single = true");
  }
  if (property.secret) {
    row.emplace_back(".secret = true");
  }
  if (has_preset(property)) {
    row.push_back(".preset = " + preset_of(property));
  }
  return listed("    {", row, "},", "     ");
}

std::string marks_of(const Shape& shape) {
  Map::Entries marks;
  for (const schema::Property& property : shape.object->properties) {
    marks.emplace_back(property.name, property.constant.is_null() ? Value(property.required() && !property.may_be_null)
                                                                  : Value(array_of(property.constant)));
  }
  marks.insert(marks.end(), shape.tags.begin(), shape.tags.end());
  return json_literal(Map(std::move(marks)));
}

}  // namespace

std::string preset_of(const schema::Property& property) {
  std::vector<std::string> parts;
  if (const Value& value = property.constant.is_null() ? property.default_value : property.constant; !value.is_null()) {
    parts.push_back(".value = " + json_literal(value));
  }
  if (const auto& names = property.default_environment; !names.empty() && property.constant.is_null()) {
    const schema::Type& type = schema::unwrapped(*property.type);
    const Kind kind = type.enumeration != nullptr ? type.enumeration->underlying : type.kind;
    parts.push_back(".environment = " + json_literal(Array(names.begin(), names.end())));
    if (kind == Kind::boolean || kind == Kind::integer || kind == Kind::number) {
      parts.push_back(fmt::format(".type = sdk::Preset::Type::{}",
                                  kind == Kind::boolean ? "boolean" : (kind == Kind::integer ? "integer" : "number")));
    }
  }
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

bool write_arguments(Header& header, const Name& name, const schema::Properties& properties, const Shape* shape,
                     bool plain) {
  header.begin(name.space);
  header.defines(name.stem);
  header.write(shape != nullptr ? header.comment(shape->object->description, "") : "");
  header.write(fmt::format("struct {} {{\n  sdk::Whole whole_{{}};\n", name.stem));
  std::string table = fmt::format("inline constexpr sdk::Table {}::table_{{{{\n", name.stem);
  for (const Member& member : members_of(properties)) {
    table += write_member(header, name.stem, member, shape);
  }
  header.write("\n");
  if (const Shape* outcome = shape != nullptr ? header.layout.find(shape->object->plain_shape) : nullptr) {
    const schema::Type type{.kind = Kind::object, .object = outcome->object};
    header.write(fmt::format("  using Outcome = {};\n", header.output_type(type)));
    for (const schema::Property& property : outcome->object->properties) {
      if (schema::find_property(properties, property.name) == nullptr) {
        table += fmt::format("    {{.name = {}, .read_only = true}},\n", literal(property.name));
      }
    }
  }
  header.write(plain ? "  static constexpr bool is_plain_ = true;\n" : "");
  header.write("  static const sdk::Table table_;\n};\n");
  header.write_table(name.space,
                     table.ends_with("{{\n") ? table.substr(0, table.size() - 2) + "};\n" : table + "}};\n");
  return std::ranges::any_of(properties, schema::must_be_given);
}

std::pair<std::string, std::string> reading_of(Header& header, const schema::Property& property,
                                               std::string_view more) {
  const schema::Type* single = single_element(property);
  std::string type = header.output_type(single != nullptr ? *single : *property.type);
  if (single != nullptr && (property.min_items == 0 || !property.required())) {
    type = fmt::format("std::optional<{}>", type);
  }
  const std::string flags =
      fmt::format("{}{}{}", single != nullptr ? ", .single = true" : "",
                  property.may_be_null ? ", .may_be_null = true" : "", property.secret ? ", .secret = true" : "");
  return {type, fmt::format("{{.name = {}{}{}}}", literal(property.name), flags, more)};
}

void write_object(Header& header, const Name& name, const schema::Properties& properties, const Shape* shape) {
  header.begin(name.space);
  header.write(fmt::format("template <class Base>\nstruct {}Fields : Base {{\n", name.stem));
  // Any package may put a named type in a union.
  if (shape != nullptr && header.layout.package.origin == schema::Package::Origin::pulumi) {
    header.write(fmt::format("  static constexpr std::string_view marks_ = {};\n", marks_of(*shape)));
  }
  NameScope scope = object_scope();
  for (const schema::Property& property : properties) {
    const auto [type, key] = reading_of(header, property);
    header.write(
        fmt::format("{}{}  template <class T = {}>\n  {}auto {}(sdk::Where where = {{}}) const {{\n"
                    "    return Base::template get<T>({}, where);\n  }}\n",
                    &property != properties.data() ? "\n" : "", header.comment(property.description, "  "), type,
                    header.deprecation(property.deprecation), scope.lower(property.name), key));
  }
  header.write("};\n" + (shape != nullptr ? header.comment(shape->object->description, "") : ""));
  header.write(fmt::format("using {0} = sdk::Object<{0}Fields>;\n", name.stem));
  header.defines(name.stem);
}

void write_enum(Header& header, const Name& name, const schema::Enum& enumeration) {
  header.begin(name.space);
  header.write(fmt::format("{}enum class {} {{\n", header.comment(enumeration.description, ""), name.stem));
  const std::vector<std::string> names = enumerator_names(enumeration);
  std::string values;
  for (std::size_t index = 0; const schema::EnumValue& entry : enumeration.values) {
    const std::string json = to_json(entry.value).value();
    const std::string attribute = (entry.deprecation ? " " : "") + header.deprecation(entry.deprecation, "");
    header.write(fmt::format("{}  {}{},\n", header.comment(entry.description, "  "), names[index++], attribute));
    values +=
        "\n      " + literal((values.empty() ? "[" : "") + json + (&entry == &enumeration.values.back() ? "]" : ","));
  }
  header.write(fmt::format("}};\n\nconstexpr std::string_view wire_values({} /*any*/) {{\n  return{};\n}}\n", name.stem,
                           values));
}

}  // namespace costack::codegen
