#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace costack::tool {

struct NewProject {
  std::filesystem::path folder{};
  std::string name{};                   ///< Empty means the folder's.
  std::vector<std::string> packages{};  ///< As `costack_add_package` takes them.
};

/// `costack new`. Gives what to tell the user, or throws an `Error`.
[[nodiscard]] std::string start_project(const NewProject& project);

}  // namespace costack::tool
