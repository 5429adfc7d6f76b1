#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What OpenTofu has left in a root module's folder. All block, and throw if the folder cannot be read.

namespace costack::module {

inline constexpr const char* default_workspace = "default";

/// The one that `tofu` would use there: `TF_WORKSPACE`, or else the one that was last selected.
[[nodiscard]] std::string selected_workspace(const std::filesystem::path& folder);

/// Where a workspace's state is without a backend, relative to the folder.
[[nodiscard]] std::filesystem::path local_state_file(const std::string& workspace);

/// The workspaces that have such a file, in order.
[[nodiscard]] std::vector<std::string> workspaces_with_state(const std::filesystem::path& folder);

/// Whether there is a terraform.tfstate or a terraform.tfstate.d.
[[nodiscard]] bool has_local_state(const std::filesystem::path& folder);

/// Where `tofu init` has noted a backend, if it has. Its block may be gone.
[[nodiscard]] std::optional<std::filesystem::path> initialised_backend(const std::filesystem::path& folder);

}  // namespace costack::module
