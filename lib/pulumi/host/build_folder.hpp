#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/awaitable.hpp>

#include "pulumi/host/codemodel.hpp"
#include "pulumi/host/job.hpp"
#include "pulumi/host/project.hpp"
#include "pulumi/host/toolchain.hpp"

namespace costack::pulumi {

/// A project's CMake build folder. From its first use until it is destroyed, no other run, in any process, uses it.
/// A failure throws an `Error` that holds what CMake and the compiler printed.
class BuildFolder {
 public:
  /// `show` gets what the user should see of a step that succeeds.
  BuildFolder(Job& job, Project project, Toolchain toolchain, Command::Sink show);
  BuildFolder(const BuildFolder&) = delete;
  BuildFolder& operator=(const BuildFolder&) = delete;
  ~BuildFolder();

  /// Configures, whether or not it has been done before, and returns what CMake printed.
  boost::asio::awaitable<std::string> configure();
  /// Brings the program up to date, configuring first if need be, and returns its path.
  boost::asio::awaitable<std::filesystem::path> build();
  /// Describes the program, configuring first if CMakeLists.txt is newer than the description.
  boost::asio::awaitable<Executable> describe();

 private:
  struct Outcome {
    Exit exit;
    std::string output;
  };

  boost::asio::awaitable<void> lock();
  boost::asio::awaitable<Outcome> cmake(std::vector<std::string> arguments);
  [[nodiscard]] std::string settings() const;
  [[nodiscard]] bool is_configured() const;

  Job* job_;
  Project project_;
  Toolchain toolchain_;
  Command::Sink show_;
  int lock_ = -1;
};

}  // namespace costack::pulumi
