#pragma once

#include <functional>
#include <optional>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>

#include "provider/process.hpp"

namespace costack::pulumi {

/// The steps of one request to the language host, taken one after another, which can be cancelled as a whole.
/// A step that fails, or is cancelled, throws an `Error`.
class Job {
 public:
  explicit Job(const boost::asio::any_io_executor& executor) : timer_(executor) {}

  /// Starts a command. The next step must be `wait`.
  void start(Command command);
  /// How the command ended. It does not throw if the command was cancelled.
  boost::asio::awaitable<Exit> wait();
  /// Both of the above.
  boost::asio::awaitable<Exit> run(Command command);

  /// Calls `work` on a thread of its own, and passes on what it throws. It cannot be cancelled.
  boost::asio::awaitable<void> offload(std::function<void()> work);

  /// Waits for `duration`, or until `wake` is called.
  boost::asio::awaitable<void> pause(std::chrono::milliseconds duration);
  void wake() { timer_.cancel(); }

  /// Interrupts the command, kills it if it lingers, and refuses all further steps.
  void cancel();

  bool serves_plugin = false;

 private:
  void check_not_cancelled() const;

  boost::asio::steady_timer timer_;
  std::optional<Process> process_;
  std::optional<Exit> exit_;
  bool cancelled_ = false;
};

}  // namespace costack::pulumi
