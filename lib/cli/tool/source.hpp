#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "schema/package.hpp"

namespace costack::tool {

/// Where a package's schema comes from.
struct Source {
  /// A schema file, a provider's binary, `[[HOST/]NAMESPACE/]NAME[@VERSION]` or `pulumi:NAME[@VERSION]`.
  std::string text{};
  std::string version{};
  std::vector<std::string> parameters{};  ///< For a Pulumi plugin.
};

struct Loaded {
  std::shared_ptr<const schema::Package> package{};
  std::vector<std::filesystem::path> inputs{};  ///< The files that it was read from.
  std::filesystem::path binary{};               ///< Empty for a schema file.
  std::filesystem::path link{};                 ///< Where a link lets the engines find `binary`. May be empty.
};

/// Finds and reads a source, and the packages that it refers to. Throws an `Error`.
[[nodiscard]] Loaded load(const Source& source);

}  // namespace costack::tool
