#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <costack/stack/options.hpp>

#include "provider/process.hpp"

namespace costack::pulumi {

using Arguments = std::vector<std::string>;

/// A private folder with a project in it, where the CLI runs one command at a time on one stack.
/// Use it on its executor, a strand. Its members throw `Error`.
class Workspace {
 public:
  Workspace(const boost::asio::any_io_executor& executor, const StackOptions& options);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_.path; }
  /// Where providers run. Absolute.
  [[nodiscard]] const std::filesystem::path& directory() const noexcept { return directory_; }
  /// For work that blocks.
  [[nodiscard]] boost::asio::any_io_executor worker() { return worker_.get_executor(); }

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

  /// Sends Ctrl-C. At any other time than while Pulumi's engine runs, the signal is fatal.
  void interrupt() const;
  /// Kills the command, and each later one, unless it ends soon.
  void limit_time();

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
  std::chrono::steady_clock::time_point deadline_;
  std::optional<Process> process_;
  bool time_is_limited_ = false;
  bool may_have_plugins_ = false;
  boost::asio::thread_pool worker_{1};
};

/// What Pulumi complains of, as an error with the code that the embedded engine would give.
[[nodiscard]] Error complaint(std::string_view text, std::error_code otherwise);

}  // namespace costack::pulumi
