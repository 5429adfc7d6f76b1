#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pulumi/host/toolchain.hpp"

// The files that build a new project, whether `costack new` or `pulumi convert` starts it.

namespace costack::cli {

/// Builds `main.cpp`. Each of `packages` is a source for `costack_add_package`.
[[nodiscard]] std::string cmake_lists_text(std::string_view name, const std::vector<std::string>& packages);
[[nodiscard]] std::string local_cmake_text(const pulumi::Toolchain& toolchain);
inline constexpr std::string_view gitignore_text = "/build/\nlocal.cmake\n";

}  // namespace costack::cli
