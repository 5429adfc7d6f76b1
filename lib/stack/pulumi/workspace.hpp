#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>

#include <costack/stack/options.hpp>

#include "provider/process.hpp"

namespace costack::pulumi {

using Arguments = std::vector<std::string>;

/// A private folder with a project in it, where the CLI runs one command at a time on one stack.
/// Use it on its executor, a strand. Its members throw `Error`.
class Workspace {
 public:
  Workspace(const boost::asio::any_io_executor& executor, const StackOptions& options);

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_.path; }
  /// Where providers run. Absolute.
  [[nodiscard]] const std::filesystem::path& directory() const noexcept { return directory_; }

  /// Call it first. Fixes the backend's address, so that a relative one cannot mean this folder.
  boost::asio::awaitable<void> find_backend();
  /// From now on, uses an empty backend that goes with the folder.
  void use_scratch_backend();
  /// Makes the CLI refuse a wrong passphrase before it changes anything.
  void expect_salt(std::string_view salt) const;

  /// Runs a command on the stack, and gives what it printed.
  boost::asio::awaitable<std::string> ask(Arguments arguments, std::string input = {});
  /// Runs a command that has an event log, and gives each line of that to `on_line`. Returns why it failed, if it did.
  boost::asio::awaitable<std::optional<Error>> operate(Arguments arguments,
                                                       std::function<void(std::string_view line)> on_line);

  /// Has Pulumi's engine start no more steps. At any other time than while that runs, the signal is fatal.
  void interrupt() const;
  /// Has the command leave at once, and kills it if it lingers.
  void abort() const;

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  [[nodiscard]] Command command(Arguments arguments) const;
  boost::asio::awaitable<std::optional<Error>> run(Command command);
  boost::asio::awaitable<std::string> capture(Command command);

  Folder folder_;
  std::filesystem::path directory_;
  std::filesystem::path settings_file_;
  std::string stack_flag_;
  Command base_;
  boost::asio::steady_timer ended_;
  std::optional<Process> process_;
};

/// What Pulumi complains of, as an error with the code that the embedded engine would give.
[[nodiscard]] Error complaint(std::string_view text, std::error_code otherwise);

}  // namespace costack::pulumi
