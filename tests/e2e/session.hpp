#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace costack::e2e {

struct Invocation {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  std::vector<std::string> environment;
  std::filesystem::path directory;
  std::filesystem::path output;  ///< The file that takes standard output and error.
  std::chrono::milliseconds limit;
};

/// Runs a program in a session of its own, kills whatever it leaves there, and gives its exit status.
/// Throws if it is killed or passes its limit.
///
/// A process group would not do: Pulumi gives each plugin its own, and the bridge leaves providers running.
[[nodiscard]] int run_in_session(Invocation invocation);

}  // namespace costack::e2e
