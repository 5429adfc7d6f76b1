#pragma once

#include <map>
#include <string>
#include <vector>

#include <costack/policy/pack.hpp>
#include <costack/program/context.hpp>
#include <costack/provider/factory.hpp>

namespace costack::cli {

/// What a command line deploys.
struct Application {
  Program program;
  std::map<std::string, ProviderFactory> providers{};
  std::string default_project{};  ///< If there is no project file.
  std::vector<PolicyPack> policies{};
};

/// Parses the arguments, does what they ask, and gives the exit code.
[[nodiscard]] int run_command_line(int argc, const char* const* argv, const Application& application);

}  // namespace costack::cli
