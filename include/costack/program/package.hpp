#pragma once

#include <map>
#include <optional>
#include <string>

namespace costack {

/// The package that a plugin turns into when it is given `value`.
struct Parameterization {
  std::string name{};
  std::string version{};
  std::string value{};  ///< Raw bytes.

  friend bool operator==(const Parameterization&, const Parameterization&) = default;
};

/// The plugin that serves a resource or function.
struct Package {
  std::string name{};  ///< The base plugin's name. Needed only with a parameterization or an extension.
  std::string version{};
  std::string download_url{};
  std::map<std::string, std::string> checksums{};      ///< Platform to raw digest.
  std::optional<Parameterization> parameterization{};  ///< Replaces the base package.
  std::optional<Parameterization> extension{};         ///< Adds to the base package, and shares its provider.
  /// Its objects have names of their own, so unless a resource says otherwise, the old one goes before a replacement.
  bool deletes_first = false;

  friend bool operator==(const Package&, const Package&) = default;
};

/// How long each operation may take, as Go durations such as "5m30s". Empty leaves it to the provider.
struct Timeouts {
  std::string create{};
  std::string update{};
  std::string remove{};
  std::string read{};

  friend bool operator==(const Timeouts&, const Timeouts&) = default;
};

}  // namespace costack
