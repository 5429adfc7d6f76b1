#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "schema/builder.hpp"
#include "schema/node.hpp"
#include "schema/pulumi_json.hpp"

namespace costack::schema {

enum class Shape : bool { plain, input };

/// Reads the types and properties of a Pulumi schema. The package must already list, in order, all that they can
/// refer to. Each member throws an `Error` that names a place.
class PulumiTypes {
 public:
  PulumiTypes(Builder& builder, const PackageLoader& loader) : builder_(&builder), loader_(&loader) {}

  [[nodiscard]] const Type* type(const Node& spec, Shape shape, std::size_t depth = 0);
  [[nodiscard]] Properties properties(const Node& specs, const Node& required, Shape shape);

 private:
  struct Reference;

  [[nodiscard]] const Type* bare_type(const Node& spec, Shape shape, std::size_t depth);
  [[nodiscard]] const Type* one_of(const Node& spec, Shape shape, std::size_t depth);
  [[nodiscard]] const Type* referred(const Node& spec, Shape shape);
  [[nodiscard]] const Package& package_of(const Reference& reference, const Node& place);

  Builder* builder_;
  const PackageLoader* loader_;
  std::map<std::pair<std::string, std::string>, const Package*> loaded_;
};

[[nodiscard]] bool is_package_name(std::string_view name);
/// The kind that `boolean`, `integer`, `number` or `string` names.
[[nodiscard]] std::optional<Type::Kind> primitive_named(std::string_view name);
/// What is at `place`, if that is null or a value of `type` that a schema can state. Otherwise it throws.
[[nodiscard]] Value literal(const Node& place, const Type& type);
[[nodiscard]] std::optional<std::string> deprecation_of(const Node& spec);

}  // namespace costack::schema
