#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/async_result.hpp>

#include <costack/program/context.hpp>
#include <costack/stack/errors.hpp>
#include <costack/stack/options.hpp>

namespace costack {

/// One deployment of a program, with its state: the engine that a service links.
///
/// A stack is a cheap, copyable description, safe on any thread. Each operation takes the stack's lock, runs in a
/// runtime of its own, and keeps what it needs alive. The stacks of one execution context share a provider's process
/// where its configuration is equal.
///
/// Each operation takes any completion token, and perhaps `RunOptions` before it. A failure is a `Result` with an
/// error; the `Finished` event then tells what was done all the same.
///
/// A cancellation signal of any type starts no more steps, and waits for those in flight to be recorded. A second one,
/// or `RunOptions::drain_limit`, aborts them. Either way the operation ends with `Errc::cancelled`.
class Stack {
 public:
  using executor_type = boost::asio::any_io_executor;

  Stack(executor_type executor, StackOptions options);

  [[nodiscard]] executor_type get_executor() const noexcept { return executor_; }
  [[nodiscard]] const StackOptions& options() const noexcept { return *options_; }

  /// Gives a `Result<Plan>`, and changes nothing.
  template <class Token>
  auto async_preview(Program program, RunOptions options, Token&& token);
  template <class Token>
  auto async_preview(Program program, Token&& token);

  /// Gives a `Result<Summary>`, as do the next three. Makes the stack if it is new.
  template <class Token>
  auto async_up(Program program, RunOptions options, Token&& token);
  template <class Token>
  auto async_up(Program program, Token&& token);

  /// Records the objects of `RunOptions::imports` as resources of `program`, and changes no object.
  template <class Token>
  auto async_import(Program program, RunOptions options, Token&& token);

  /// Brings the state into line with the objects, and changes no object.
  template <class Token>
  auto async_refresh(RunOptions options, Token&& token);
  template <class Token>
  auto async_refresh(Token&& token);

  /// Deletes the stack's resources. The stack stays, with its history and configuration.
  template <class Token>
  auto async_destroy(RunOptions options, Token&& token);
  template <class Token>
  auto async_destroy(Token&& token);

  /// Gives a `Result<Map>`: the outputs that the last update left. Takes no lock.
  template <class Token>
  auto async_outputs(Token&& token);

  /// Gives a `Result<void>`. Removes a stack that has no resources, with its history and configuration.
  template <class Token>
  auto async_remove(Token&& token);

 private:
  executor_type executor_;
  std::shared_ptr<const StackOptions> options_;
};

}  // namespace costack
