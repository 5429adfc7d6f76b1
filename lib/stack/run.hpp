#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/steady_timer.hpp>

#include "engine/cancellation.hpp"
#include "engine/context_runtime.hpp"

namespace costack::stack {

class ProcessPool;

/// What one operation on a stack runs in: its own runtime and cancellation, and what its execution context shares.
class Run : public std::enable_shared_from_this<Run> {
 public:
  using DrainLimit = std::optional<std::chrono::milliseconds>;

  explicit Run(const boost::asio::any_io_executor& executor, DrainLimit limit = {});

  [[nodiscard]] const boost::asio::any_io_executor& executor() const noexcept { return executor_; }
  [[nodiscard]] const boost::asio::any_io_executor& strand() const noexcept { return strand_; }
  /// Threads for work that blocks.
  [[nodiscard]] boost::asio::any_io_executor workers() const;
  [[nodiscard]] std::shared_ptr<ProcessPool> processes() const;

  /// Takes the cancellation one stage further. Safe on any thread.
  void cancel();

  // The rest is for the strand.
  [[nodiscard]] Runtime& runtime() noexcept { return runtime_.get(); }
  [[nodiscard]] engine::Cancellation& cancellation() noexcept { return cancellation_; }
  /// Destroys the runtime.
  void close();

 private:
  class Service;

  void escalate();

  boost::asio::any_io_executor executor_;
  engine::ContextRuntime runtime_;
  boost::asio::any_io_executor strand_;
  Service* service_;
  engine::Cancellation cancellation_;
  DrainLimit drain_limit_;
  boost::asio::steady_timer drain_timer_;
};

}  // namespace costack::stack
