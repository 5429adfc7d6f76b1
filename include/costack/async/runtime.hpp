#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <source_location>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/output.hpp>
#include <costack/async/promise.hpp>
#include <costack/async/wait.hpp>

namespace costack {

/// A promise or Asio operation that something waits for.
struct Wait {
  std::uint64_t id = 0;
  std::string what;                  ///< What is awaited, with its file and line.
  std::vector<std::string> waiters;  ///< The nearest coroutines and callbacks that wait for it, with theirs.
  std::chrono::steady_clock::time_point since;
};

namespace detail {
/// An `Output<void>` of no runtime that has its value.
[[nodiscard]] Node& ready_node() noexcept;

struct JoinErrors {
  std::vector<Error> operator()(const NodeRef& settled) const;
};
}  // namespace detail

/// One graph of outputs on an Asio executor. It starts no thread, and shares nothing with other runtimes.
///
/// Its coroutines and callbacks run one at a time, on a strand of the executor. Every member is safe on any thread.
/// Like any I/O object, it must be destroyed before the executor's context.
class Runtime {
 public:
  using executor_type = boost::asio::any_io_executor;

  explicit Runtime(const executor_type& executor);
  template <class ExecutionContext>
    requires std::is_base_of_v<boost::asio::execution_context, ExecutionContext>
  explicit Runtime(ExecutionContext& context) : Runtime(context.get_executor()) {}
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Fails all that is pending with `Errc::cancelled` and runs no more of its code, but for destructors. Errors that
  /// were neither handled nor taken are printed to standard error.
  ~Runtime();

  /// The strand. Asio objects that output coroutines use are best made on it.
  [[nodiscard]] executor_type get_executor() const;

  /// Calls `function` inside the runtime: posted from outside, at once from inside. It returns a value, a `Result` or
  /// an `Output`, and is kept alive until that has ended.
  template <class Function>
  auto spawn(Function function, std::source_location where = std::source_location::current()) {
    using Step = detail::Application<void, Function>;
    return detail::start_callback<detail::StepResult<Step>>(core_, detail::ready_node(), Step{std::move(function)}, 0,
                                                            where);
  }

  /// Completes, with what `take_errors` gives, when no coroutine or callback is pending. An output coroutine must not
  /// await this, since it is pending itself.
  template <class Token>
  auto async_join(Token&& token) {
    return detail::async_observe<detail::JoinErrors>([this] { return when_idle(); }, std::forward<Token>(token));
  }

  /// The errors that nothing has handled, each once, in the order in which they arose. They are then forgotten.
  [[nodiscard]] std::vector<Error> take_errors();

  /// The promises and Asio operations that are waited for, oldest first.
  [[nodiscard]] std::vector<Wait> waits() const;

  /// Fails a promise with `Errc::cancelled`, or sends an Asio operation terminal cancellation.
  void cancel(const Wait& wait);
  void cancel_all();

 private:
  friend detail::Core& detail::core_of(const Runtime& runtime) noexcept;
  [[nodiscard]] detail::NodeRef when_idle();

  detail::Core* core_;
};

}  // namespace costack
