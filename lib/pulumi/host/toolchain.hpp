#pragma once

#include <filesystem>
#include <string>

namespace costack::pulumi {

/// What the language host builds programs with.
struct Toolchain {
  std::string compiler{};               ///< Unless CXX is set, or the build folder has one already.
  std::filesystem::path package_dir{};  ///< Holds costack's CMake package.
};

}  // namespace costack::pulumi
