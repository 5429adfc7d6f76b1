#pragma once

#include <cstddef>
#include <string>

#include <costack/async/result.hpp>
#include <costack/program/deployment.hpp>

namespace costack::pulumi {

/// What a language host tells a program.
struct Settings {
  std::string monitor_address{};
  std::string engine_address{};  ///< If empty, logs go to standard error.
  std::size_t parallel = 0;      ///< How many operations the engine runs at once, if known.
  Deployment deployment{};       ///< What the engine itself says takes precedence.
};

/// Whether Pulumi started this process.
[[nodiscard]] bool under_pulumi();

/// Reads the `PULUMI_` variables.
[[nodiscard]] Result<Settings> settings_from_environment();

}  // namespace costack::pulumi
