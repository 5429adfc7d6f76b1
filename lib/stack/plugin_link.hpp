#pragma once

#include <filesystem>
#include <string>

#include <costack/value/version.hpp>

#include "tofu/folders.hpp"

namespace costack::stack {

/// Where the engine looks last for a Pulumi plugin, and where generating an SDK puts a link to it.
/// Empty without a cache or an exact version.
[[nodiscard]] inline std::filesystem::path plugin_link(const std::string& name, const std::string& version) {
  const std::filesystem::path folder = tofu::user_folder("XDG_CACHE_HOME", ".cache", "costack/plugins");
  const Result<Version> exact = Version::parse(version);
  if (folder.empty() || !exact || name.find('/') != std::string::npos) {
    return {};
  }
  return folder / ("resource-" + name + "-v" + exact.value().to_string()) / ("pulumi-resource-" + name);
}

}  // namespace costack::stack
