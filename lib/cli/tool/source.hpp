#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "schema/package.hpp"

namespace costack::tool {

struct Loaded {
  std::shared_ptr<const schema::Package> package{};
  std::vector<std::filesystem::path> inputs{};  ///< The files that it was read from.
  std::filesystem::path binary{};               ///< Empty for a schema file or a module.
  std::filesystem::path link{};                 ///< Where a link lets the engines find `binary`. May be empty.
};

/// Infers the interface of the module in a folder. Throws an `Error`.
using ModuleLoader = Loaded (*)(const std::filesystem::path& folder);

/// Where a package's schema comes from.
struct Source {
  /// A schema file, a provider's binary, a module's folder, `[[HOST/]NAMESPACE/]NAME[@VERSION]` or
  /// `pulumi:NAME[@VERSION]`.
  std::string text{};
  std::string version{};
  std::vector<std::string> parameters{};  ///< For a Pulumi plugin.
  ModuleLoader load_module = nullptr;
};

/// Whether `folder` is one, and has a .tf or .tofu file in either syntax.
[[nodiscard]] bool holds_module(const std::filesystem::path& folder);

/// Finds and reads a source, and the packages that it refers to. Throws an `Error`.
[[nodiscard]] Loaded load(const Source& source);

}  // namespace costack::tool
