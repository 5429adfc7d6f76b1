#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <costack/program/package.hpp>
#include <costack/program/severity.hpp>
#include <costack/value/urn.hpp>

namespace costack::pulumi {

/// How to start a plugin.
struct PluginOptions {
  std::filesystem::path program{};  ///< As `find_plugin` gives it.
  std::optional<Parameterization> parameterization{};
  std::string version{};  ///< The package's, if known. A plugin expects it among its configuration.
  /// Changes to this process's environment. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment{};
  std::filesystem::path directory{};  ///< Empty means the current one.
  /// Takes what the plugin logs above debug level, with secrets masked. Called on the plugin's strand.
  std::function<void(Severity severity, std::string message, Urn urn)> on_log{};
  std::chrono::milliseconds start_limit = std::chrono::minutes(1);  ///< For the plugin to name its port.
};

}  // namespace costack::pulumi
