#include <algorithm>
#include <array>

#include "module/infer/interface.hpp"
#include "schema/module.hpp"

namespace costack::module {
namespace {

enum class Side { variable, output };

tofu::Member to_member(std::string_view name, const hcl::Type& type, Side side, bool optional);

tofu::Type to_schema(const hcl::Type& type, Side side) {
  using enum tofu::Type::Kind;
  constexpr std::array kinds = {dynamic, boolean, number, string, list, set, map, tuple, object};
  std::span<const hcl::Type> parts = type.parts();
  tofu::Type schema{.kind = kinds[static_cast<std::size_t>(type.kind())]};
  // C++ reads a list as a vector of its elements' type, but a tuple only as one of `Value`.
  if (schema.kind == tuple && !parts.empty() && std::ranges::count(parts, parts.front()) == std::ssize(parts)) {
    schema.kind = list;
    parts = parts.first(1);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    schema.members.push_back(
        to_member(schema.kind == object ? type.names()[i].view() : "", parts[i], side, type.is_optional(i)));
  }
  return schema;
}

tofu::Member to_member(std::string_view name, const hcl::Type& type, Side side, bool optional) {
  return {.name = std::string(name),
          .type = to_schema(type, side),
          .required = side == Side::variable && !optional,
          .optional = optional,
          .computed = side == Side::output};
}

template <class Block>
tofu::Member documented(tofu::Member member, const Block& block) {
  member.sensitive = block.sensitive;
  member.documentation = std::make_shared<const tofu::Documentation>(tofu::Documentation{
      block.description, block.deprecated.empty() ? std::nullopt : std::optional(block.deprecated)});
  return member;
}

std::string package_name(const std::filesystem::path& folder) {
  constexpr std::string_view prefix = "terraform-";
  const std::string name = (folder.has_filename() ? folder : folder.parent_path()).filename();
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

}  // namespace

std::shared_ptr<const schema::Package> to_package(const Interface& interface) {
  const Configuration& configuration = *interface.configuration;
  schema::ModuleSource source{.name = package_name(configuration.folder), .folder = configuration.folder};
  for (const Variable& variable : configuration.root.module->variables) {
    const bool optional = variable.default_value.has_value();
    source.variables.push_back(
        documented(to_member(variable.name, variable.type.type, Side::variable, optional), variable));
  }
  for (const OutputBlock& output : configuration.root.module->outputs) {
    // No program may read an ephemeral one.
    if (!output.ephemeral) {
      source.outputs.push_back(
          documented(to_member(output.name, interface.outputs.at(output.name), Side::output, false), output));
    }
  }
  return schema::module_package(source);
}

}  // namespace costack::module
