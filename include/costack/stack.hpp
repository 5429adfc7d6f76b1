#pragma once

#include <memory>
#include <optional>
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
  auto async_preview(Program program, RunOptions options, Token&& token) {
    return initiate<Plan>(&Stack::start_preview, std::forward<Token>(token), std::move(program), std::move(options));
  }
  template <class Token>
  auto async_preview(Program program, Token&& token) {
    return async_preview(std::move(program), {}, std::forward<Token>(token));
  }

  /// Gives a `Result<Summary>`, as do the next three. Makes the stack if it is new.
  template <class Token>
  auto async_up(Program program, RunOptions options, Token&& token) {
    return initiate<Summary>(&Stack::start_up, std::forward<Token>(token), std::move(program), std::move(options));
  }
  template <class Token>
  auto async_up(Program program, Token&& token) {
    return async_up(std::move(program), {}, std::forward<Token>(token));
  }

  /// Records the objects of `RunOptions::imports` as resources of `program`, and changes no object.
  template <class Token>
  auto async_import(Program program, RunOptions options, Token&& token) {
    return initiate<Summary>(&Stack::start_import, std::forward<Token>(token), std::move(program), std::move(options));
  }

  /// Brings the state into line with the objects, and changes no object.
  template <class Token>
  auto async_refresh(RunOptions options, Token&& token) {
    return initiate<Summary>(&Stack::start_refresh, std::forward<Token>(token), std::move(options));
  }
  template <class Token>
  auto async_refresh(Token&& token) {
    return async_refresh({}, std::forward<Token>(token));
  }

  /// Deletes the stack's resources. The stack stays, with its history and configuration.
  /// If any has a delete hook, it needs `program`, which is then run for its hooks and changes nothing.
  template <class Token>
  auto async_destroy(Program program, RunOptions options, Token&& token) {
    return initiate<Summary>(&Stack::start_destroy, std::forward<Token>(token), std::optional(std::move(program)),
                             std::move(options));
  }
  template <class Token>
  auto async_destroy(RunOptions options, Token&& token) {
    return initiate<Summary>(&Stack::start_destroy, std::forward<Token>(token), std::optional<Program>(),
                             std::move(options));
  }
  template <class Token>
  auto async_destroy(Token&& token) {
    return async_destroy({}, std::forward<Token>(token));
  }

  /// Gives a `Result<Map>`: the outputs that the last update left. Takes no lock.
  template <class Token>
  auto async_outputs(Token&& token) {
    return initiate<Map>(&Stack::start_outputs, std::forward<Token>(token));
  }

  /// Gives a `Result<void>`. Removes a stack that has no resources, with its history and configuration.
  template <class Token>
  auto async_remove(Token&& token) {
    return initiate<void>(&Stack::start_remove, std::forward<Token>(token));
  }

 private:
  template <class T>
  using Handler = boost::asio::any_completion_handler<void(Result<T>)>;

  // A lazy token starts the operation later, perhaps after this object is gone, so it gets a copy.
  template <class T, class Start, class Token, class... Arguments>
  auto initiate(Start start, Token&& token, Arguments... arguments) const {
    return boost::asio::async_initiate<Token, void(Result<T>)>(
        [start](auto handler, const Stack& stack, Arguments... given) {
          (stack.*start)(std::move(given)..., Handler<T>(std::move(handler)));
        },
        token, *this, std::move(arguments)...);
  }

  void start_preview(Program program, RunOptions options, Handler<Plan> handler) const;
  void start_up(Program program, RunOptions options, Handler<Summary> handler) const;
  void start_import(Program program, RunOptions options, Handler<Summary> handler) const;
  void start_refresh(RunOptions options, Handler<Summary> handler) const;
  void start_destroy(std::optional<Program> program, RunOptions options, Handler<Summary> handler) const;
  void start_outputs(Handler<Map> handler) const;
  void start_remove(Handler<void> handler) const;

  executor_type executor_;
  std::shared_ptr<const StackOptions> options_;
};

}  // namespace costack
