#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace costack::cli {

/// The `name` in the project file of `folder`, if it has one. Throws an `Error` if that file gives none.
[[nodiscard]] std::optional<std::string> read_project_name(const std::filesystem::path& folder);

}  // namespace costack::cli
