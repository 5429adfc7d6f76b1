#pragma once

#include <system_error>

#include "cli/application.hpp"
#include "cli/workspace.hpp"

namespace costack::cli {

/// The commands that run the engine: `preview`, `up`, `refresh`, `destroy`, `import` and `state settle`.
[[nodiscard]] Status run_operation(const Session& session, const Application& application);

/// The changes to a provider's environment.
[[nodiscard]] std::map<std::string, std::optional<std::string>> without_key_variables();

[[nodiscard]] Status status_of(std::error_code failure) noexcept;

}  // namespace costack::cli
