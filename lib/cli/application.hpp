#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/policy/pack.hpp>
#include <costack/program/context.hpp>
#include <costack/provider/factory.hpp>

#include "cli/workspace.hpp"

namespace costack::cli {

/// What a command line deploys.
struct Application {
  std::optional<Program> program{};  ///< Only `preview`, `up` and `import` need one.
  std::map<std::string, ProviderFactory> providers{};
  std::vector<PolicyPack> policies{};
};

/// Does what the session's invocation asks. It must be a command that every program has.
[[nodiscard]] Status execute(const Session& session, const Application& application);

using Handler = std::function<Status(const Invocation&, Console&)>;

/// Parses the arguments, calls `handle`, tells of what it throws, and gives the exit code.
[[nodiscard]] int run_command_line(int argc, const char* const* argv, Subject subject, const Handler& handle);

}  // namespace costack::cli
