#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/result.hpp>

namespace costack {

/// What to run. No shell ever reads any of it.
struct Command {
  using Sink = std::function<void(std::string_view bytes)>;

  std::string program{};  ///< Looked up on this process's PATH unless it holds a slash.
  std::vector<std::string> arguments{};
  /// Changes to this process's environment. An empty optional removes the variable.
  std::map<std::string, std::optional<std::string>> environment{};
  std::filesystem::path directory{};  ///< Empty means the current one.
  /// Each key is a descriptor of the child, which becomes a pipe to the sink. Without an entry, standard output and
  /// error are inherited. No other descriptor is passed on.
  std::map<int, Sink> pipes{};
  std::string input{};  ///< The child's standard input. It is held in memory, never in a file.
};

/// How a process ended.
struct Exit {
  int status = 0;  ///< Meaningful if `signal` is zero.
  int signal = 0;

  [[nodiscard]] bool ok() const noexcept { return status == 0 && signal == 0; }
  /// "exited with status 3", or "was killed by SIGSEGV (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const Exit&, const Exit&) = default;
};

/// A child process that leads a process group of its own.
///
/// Once spawned, the whole group is killed when the child ends, when this handle is destroyed, and when this process
/// dies, even by SIGKILL.
///
/// Use the handle only on its executor, which must run one handler at a time; sinks and the exit handler run
/// there, and never after the handle is gone.
class Process {
 public:
  using ExitHandler = std::function<void(Exit exit)>;

  /// `on_exit` runs after the sinks have had all that the child wrote.
  [[nodiscard]] static Result<Process> spawn(const boost::asio::any_io_executor& executor, Command command,
                                             ExitHandler on_exit);

  Process(Process&&) noexcept = default;
  Process& operator=(Process&& other) noexcept;
  ~Process();

  [[nodiscard]] int id() const noexcept;
  /// Signals the group, unless the child has ended.
  void signal(int number) const noexcept;
  /// Sends SIGINT, and SIGKILL if the child is still there after `grace`.
  void stop(std::chrono::milliseconds grace) const;

 private:
  class State;
  explicit Process(std::shared_ptr<State> state) noexcept;

  std::shared_ptr<State> state_;
};

}  // namespace costack
