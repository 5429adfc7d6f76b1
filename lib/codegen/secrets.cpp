// Writes the tables of where a provider's answers have secrets, since a provider need not mark them.

#include <algorithm>

#include <fmt/core.h>

#include "codegen/header.hpp"
#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

struct Holder {
  const Layout* owner;
  const Shape* shape;
  int maps;
};

// Every alternative of a union counts: to hide too much is safe.
void find_holders(const Layout& layout, const schema::Type& type, int maps, std::vector<Holder>& found) {
  if (type.element != nullptr) {
    find_holders(layout, *type.element, maps + (type.kind == schema::Type::Kind::map ? 1 : 0), found);
  }
  for (const schema::Type* member : type.members) {
    find_holders(layout, *member, maps, found);
  }
  if (type.object != nullptr) {
    const Layout& owner = layout.of(type.object->package);
    if (const Shape* shape = owner.find(type.object); shape != nullptr && shape->leads_to_secret) {
      found.push_back({&owner, shape, maps});
    }
  }
}

std::vector<Holder> holders_in(const Layout& layout, const schema::Type& type) {
  std::vector<Holder> found;
  find_holders(layout, type, 0, found);
  return found;
}

std::string rows_of(Header& header, std::string_view name, const schema::Type& type, std::string_view more) {
  std::string rows;
  for (const auto& [owner, shape, maps] : holders_in(header.layout, type)) {
    rows += fmt::format("    {{.name = {}, .table = {}{}{}}},\n", literal(name),
                        header.secrets(*owner, owner->units[shape->unit], shape->name),
                        maps != 0 ? fmt::format(", .maps = {}", maps) : "", more);
  }
  return rows;
}

void write_rows(Header& header, const Name& name, const std::string& rows) {
  header.write_table(name.space + "::secret_fields",
                     fmt::format("inline constexpr sdk::Table {}{{{{\n{}}}}};\n", name.stem, rows));
}

}  // namespace

bool holds_secrets(const Layout& layout, const schema::Type& type) { return !holders_in(layout, type).empty(); }

bool has_secrets(const Layout& layout, const schema::Properties& properties) {
  return std::ranges::any_of(properties, [&layout](const schema::Property& property) {
    return property.secret || holds_secrets(layout, *property.type);
  });
}

void write_secrets(Header& header, const Name& name, const schema::Properties& properties) {
  std::string rows;
  for (const schema::Property& property : properties) {
    rows += property.secret ? fmt::format("    {{.name = {}, .secret = true}},\n", literal(property.name))
                            : rows_of(header, property.name, *property.type, "");
  }
  write_rows(header, name, rows);
}

void write_secrets(Header& header, const Name& name, const schema::Type& type) {
  write_rows(header, name, rows_of(header, "", type, ", .is_whole = true"));
}

}  // namespace costack::codegen
