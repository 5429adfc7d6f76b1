#pragma once

#include <source_location>
#include <type_traits>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <costack/async/detail/scope.hpp>
#include <costack/async/promise.hpp>
#include <costack/async/wait.hpp>

namespace costack {
namespace detail {

struct Offload {
  template <class Executor, class Function>
  [[nodiscard]] auto operator()(Executor&& executor, Function function,
                                std::source_location where = std::source_location::current()) const {
    using Returned = std::remove_cvref_t<std::invoke_result_t<Function&>>;
    static_assert(!is_output<Returned>, "costack: offload runs outside the runtime, so return a value or a Result");
    using T = typename Flattened<Returned>::type;

    const Promise<T> promise(where);
    boost::asio::post(executor, [promise, function = std::move(function), secret = current_is_secret(), where,
                                 work = boost::asio::make_work_guard(executor_of(running_core()))]() mutable {
      const FreshScope scope(secret ? unsigned{Node::secret} : 0U);
      try {
        resolve(promise, function);
      } catch (...) {
        promise.reject(Error::from_current_exception(where));
      }
    });
    // A bound promise counts as the runtime's work, so a join waits for this even if nothing else does.
    const Promise<T> result(where);
    result.resolve_from(promise.output(), where);
    return result.output();
  }

 private:
  template <class T, class Function>
  static void resolve(const Promise<T>& promise, Function& function) {
    const auto run = [&function]() -> T {
      if constexpr (is_result<std::invoke_result_t<Function&>>) {
        return function().value();
      } else {
        return function();
      }
    };
    if constexpr (std::is_void_v<T>) {
      run();
      promise.resolve();
    } else {
      promise.resolve(run());
    }
  }
};

}  // namespace detail

/// `offload(executor, f)`: runs `f()` on another executor, such as a thread pool, and gives its value or `Result` as an
/// output. `f` runs outside the runtime, so it must own what it uses. Started by code that has read a secret, its
/// result is secret and its errors are redacted.
inline constexpr detail::Offload offload{};

}  // namespace costack
