#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace costack::cli {

/// The `name` in the project file of `folder`, if it has one. Throws an `Error` if that file gives none.
[[nodiscard]] std::optional<std::string> read_project_name(const std::filesystem::path& folder);

/// The folder's name, with `-` for what a project's may not hold.
[[nodiscard]] std::string name_after_folder(const std::filesystem::path& folder);

/// The folder of the program's sources: that file's `main`, or else `folder`.
[[nodiscard]] std::filesystem::path read_program_folder(const std::filesystem::path& folder);

}  // namespace costack::cli
