#pragma once

#include <string>
#include <vector>

#include "hcl/functions/folder.hpp"

namespace costack::oracle {

/// A folder with the files that the grammar names, in which the real `tofu` runs.
class Workspace : public hcl::testing::Folder {
 public:
  struct Ran {
    bool ok = false;
    std::string out{};
    std::string err{};
  };

  Workspace();

  [[nodiscard]] Ran tofu(std::vector<std::string> arguments, std::string input = {}) const;
};

}  // namespace costack::oracle
