#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <costack/provider.hpp>

#include "tofu/schema.hpp"

// The provider that OpenTofu has built in. It needs no HCL, so that any engine can delete what it made.

namespace costack::module {

inline constexpr std::string_view builtin_source = "terraform.io/builtin/terraform";

/// Whether this is what `tofu_package` gives for `builtin_source`.
[[nodiscard]] bool is_builtin(const std::optional<Parameterization>& package);

/// `terraform_data`.
[[nodiscard]] const tofu::Definition& data_definition();

/// Serves `terraform:index:terraform_data`, and keeps its state as a provider's binary would.
[[nodiscard]] std::shared_ptr<Provider> builtin_provider();

}  // namespace costack::module
