#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/steady_timer.hpp>

#include <costack/async/runtime.hpp>

#include "engine/cancellation.hpp"

namespace costack::stack {

class ProcessPool;

/// What one operation on a stack runs in: its own runtime and cancellation, and what its execution context shares.
class Run : public std::enable_shared_from_this<Run> {
  class Service;
  struct Key {};

 public:
  using DrainLimit = std::optional<std::chrono::milliseconds>;

  /// If the context is destroyed first, the run is closed, so that its lock, thread and processes go too.
  [[nodiscard]] static std::shared_ptr<Run> open(const boost::asio::any_io_executor& executor, DrainLimit limit = {});
  Run(Key key, const boost::asio::any_io_executor& executor, DrainLimit limit);

  [[nodiscard]] const boost::asio::any_io_executor& executor() const noexcept { return executor_; }
  [[nodiscard]] const boost::asio::any_io_executor& strand() const noexcept { return strand_; }
  /// Threads for work that blocks.
  [[nodiscard]] boost::asio::any_io_executor workers() const;
  [[nodiscard]] std::shared_ptr<ProcessPool> processes() const;

  /// Takes the cancellation one stage further. Safe on any thread.
  void cancel();

  // The rest is for the strand.
  [[nodiscard]] Runtime& runtime() noexcept { return *runtime_; }
  [[nodiscard]] engine::Cancellation& cancellation() noexcept { return cancellation_; }
  /// Destroys the runtime.
  void close();

 private:
  void escalate();

  boost::asio::any_io_executor executor_;
  std::optional<Runtime> runtime_;
  boost::asio::any_io_executor strand_;
  Service* service_;
  engine::Cancellation cancellation_;
  DrainLimit drain_limit_;
  boost::asio::steady_timer drain_timer_;
};

}  // namespace costack::stack
