#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include <costack/async/result.hpp>
#include <costack/program/package.hpp>

namespace costack::stack {

/// The base plugin of the packages that `tofu_package` gives.
inline constexpr std::string_view tofu_base_plugin = "costack";

/// The absolute path of the binary that such a package names. A relative path starts at `project_folder`. Without a
/// path, `folders` are searched before the usual places. It blocks.
[[nodiscard]] Result<std::filesystem::path> find_tofu_binary(const Parameterization& package,
                                                             const std::filesystem::path& project_folder,
                                                             std::vector<std::filesystem::path> folders = {});

}  // namespace costack::stack
