#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <costack/async/result.hpp>

#include "pulumi/host/project.hpp"

// What CMake's file API says of a build folder.

namespace costack::pulumi {

struct Executable {
  std::string target{};
  std::string configuration{};
  std::filesystem::path path{};
  std::vector<std::filesystem::path> include_dirs{};

  friend bool operator==(const Executable& left, const Executable& right) {
    return left.target == right.target && left.configuration == right.configuration && left.path == right.path;
  }
};

/// The empty file that asks CMake to describe the targets whenever it configures.
[[nodiscard]] std::filesystem::path codemodel_query(const Project& project);

/// The project's `target`, or else the one executable of the top-level project, as of the last configuring.
[[nodiscard]] Result<Executable> find_executable(const Project& project);

}  // namespace costack::pulumi
