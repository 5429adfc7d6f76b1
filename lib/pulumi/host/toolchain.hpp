#pragma once

#include <filesystem>
#include <string>
#include <utility>

namespace costack::pulumi {

/// What the language host builds programs with.
struct Toolchain {
  std::string compiler{};               ///< Unless CXX is set, or the build folder has one already.
  std::filesystem::path package_dir{};  ///< Holds costack's CMake package.
};

/// That of the installation or build folder whose `bin` holds this executable.
[[nodiscard]] inline Toolchain own_toolchain(std::string compiler) {
  const std::filesystem::path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return {.compiler = std::move(compiler), .package_dir = prefix / "lib/cmake/costack"};
}

}  // namespace costack::pulumi
