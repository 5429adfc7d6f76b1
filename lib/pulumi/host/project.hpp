#pragma once

#include <filesystem>
#include <string>

#include <costack/async/result.hpp>

namespace costack::pulumi {

namespace proto {
class ProgramInfo;
}

/// Where a program is, and the runtime options of its Pulumi.yaml. Paths are absolute.
struct Project {
  std::filesystem::path source_dir{};
  std::filesystem::path build_dir{};
  std::string target{};            ///< Empty means the only executable.
  std::filesystem::path binary{};  ///< If set, nothing is built.
};

[[nodiscard]] Result<Project> read_project(const proto::ProgramInfo& info);

}  // namespace costack::pulumi
