#pragma once

#include <filesystem>
#include <string_view>

#include "hcl/value/value.hpp"
#include "tofu/schema.hpp"

// The data source `terraform_remote_state`.

namespace costack::module {

[[nodiscard]] const tofu::Definition& remote_state_definition();

/// Fails unless the backend is `local`.
[[nodiscard]] Result<void> check_backend(const hcl::Value& backend);

/// `config`, which is wholly known, with its `outputs`. Those that the state calls sensitive stay so.
/// A relative path starts at `folder`.
[[nodiscard]] Result<hcl::Value> read_remote_state(const hcl::Value& config, const std::filesystem::path& folder);

}  // namespace costack::module
