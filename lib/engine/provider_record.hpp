#pragma once

#include <map>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/program/deployment.hpp>
#include <costack/program/package.hpp>
#include <costack/value/value.hpp>

// A provider is a resource too. Its record is the one that Pulumi would write, so that state can move there and back.

namespace costack::engine {

/// Which code serves a package.
struct ProviderSpec {
  std::string package{};  ///< As in `pulumi:providers:PACKAGE`.
  Package source{};       ///< Without a parameterization or an extension, its `name` is empty.
  std::map<std::string, std::string> env_var_mappings{};

  friend bool operator==(const ProviderSpec&, const ProviderSpec&) = default;
};

struct ProviderInputs {
  ProviderSpec spec{};
  Map config{};
};

/// The inputs of a provider's record: its configuration, and which code it is.
[[nodiscard]] Map join_provider_inputs(const ProviderInputs& parts);
/// The inverse. It also takes what a program gives a `ProviderResource`, which may hold `version`.
[[nodiscard]] Result<ProviderInputs> split_provider_inputs(std::string_view package, const Map& inputs);

/// Such as `default` or `default_3_9_0`.
[[nodiscard]] std::string default_provider_name(const ProviderSpec& spec);
[[nodiscard]] bool is_default_provider(const Urn& urn) noexcept;
/// The package's namespace of the stack's configuration, with its secrets marked.
[[nodiscard]] Map default_provider_config(const Deployment& deployment, std::string_view package);
/// Whether `pulumi:disable-default-providers` forbids it.
[[nodiscard]] Result<bool> default_provider_disabled(const Deployment& deployment, std::string_view package);

}  // namespace costack::engine
