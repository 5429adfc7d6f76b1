#pragma once

#include <filesystem>
#include <string>

#include "cli/tool/source.hpp"

namespace costack::tool {

struct Generation {
  Source source{};
  std::filesystem::path out{};
  /// For costack_add_package, which says what the files of this name are for.
  std::string build_id{};
};

/// `costack gen`. Gives what to tell the user, or throws an `Error`.
[[nodiscard]] std::string generate(const Generation& generation);

}  // namespace costack::tool
