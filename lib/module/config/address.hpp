#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hcl/source/diagnostic.hpp"

namespace costack::hcl {
struct Traversal;
}

namespace costack::module {

enum class ResourceMode { managed, data, ephemeral };

/// None, an index of `count`, or a key of `for_each`.
using InstanceKey = std::variant<std::monostate, std::int64_t, std::string>;

struct ModuleStep {
  std::string name;
  InstanceKey key{};

  friend auto operator<=>(const ModuleStep&, const ModuleStep&) = default;
};

/// `module.a["x"].module.b`. The root module's is empty.
using ModuleAddress = std::vector<ModuleStep>;

/// `module.a["x"].data.aws_vpc.this[0]`.
struct ResourceAddress {
  ModuleAddress module{};
  ResourceMode mode = ResourceMode::managed;
  std::string type{};
  std::string name{};
  InstanceKey key{};

  friend auto operator<=>(const ResourceAddress&, const ResourceAddress&) = default;
};

/// What `moved` and `removed` blocks name.
using Address = std::variant<ModuleAddress, ResourceAddress>;

/// As OpenTofu writes them, which the parsers below read back. A key comes with its brackets.
[[nodiscard]] std::string to_string(const InstanceKey& key);
[[nodiscard]] std::string to_string(const ModuleAddress& address);
[[nodiscard]] std::string to_string(const ResourceAddress& address);
[[nodiscard]] std::string to_string(const Address& address);

/// Empty text is the root module.
[[nodiscard]] hcl::Checked<Address> parse_address(std::string_view text);
[[nodiscard]] hcl::Checked<ModuleAddress> parse_module_address(std::string_view text);
[[nodiscard]] hcl::Checked<ResourceAddress> parse_resource_address(std::string_view text);
[[nodiscard]] hcl::Checked<Address> to_address(const hcl::Traversal& traversal);

/// Which provider: `hashicorp/aws`. All three parts are in lower case.
struct ProviderSource {
  std::string host{};
  std::string publisher{};
  std::string type{};

  /// Reads `type`, `publisher/type` or `host/publisher/type`. Its diagnostics have no place.
  [[nodiscard]] static hcl::Checked<ProviderSource> parse(std::string_view text);
  /// What a local name means where `required_providers` gives it no source.
  [[nodiscard]] static ProviderSource implied(std::string_view local_name);
  /// Whether this is the provider of `terraform_data`, which has no binary.
  [[nodiscard]] bool is_builtin() const noexcept;

  friend auto operator<=>(const ProviderSource&, const ProviderSource&) = default;
};

/// With the host, as state and lock files have it.
[[nodiscard]] std::string to_string(const ProviderSource& source);

/// A provider configuration as one module knows it: `aws` or `aws.east`.
struct ProviderName {
  std::string name{};
  std::string alias{};

  friend auto operator<=>(const ProviderName&, const ProviderName&) = default;
};

[[nodiscard]] std::string to_string(const ProviderName& name);

}  // namespace costack::module
