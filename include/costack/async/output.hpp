#pragma once

#include <source_location>
#include <type_traits>
#include <utility>

#include <costack/async/detail/callback.hpp>
#include <costack/async/detail/coroutine.hpp>
#include <costack/async/detail/node.hpp>
#include <costack/async/resolution.hpp>

namespace costack {

namespace detail {
template <class T>
struct AsyncWait;  // In <costack/async/wait.hpp>, which keeps Asio out of this header.
template <class T>
struct Elements;  // In <costack/sdk.hpp>.
}  // namespace detail

/// More members for an `Output<T>`, and no data. A generated type specialises it to give its outputs its fields.
template <class T>
struct OutputMembers {};

/// A value that comes later, and the return type of a coroutine that computes one.
///
/// It ends once: with a value, unknown, or an error. Each end carries marks, a secret flag and dependencies, which
/// pass to all that is computed from it. `co_await` gives the value; without one, the coroutine ends there as this did.
///
/// The handle is cheap to copy, and may be copied and dropped on any thread. Dropping it cancels nothing.
template <class T>
class Output : public OutputMembers<T> {
  static_assert(!std::is_reference_v<T> && !std::is_const_v<T>, "costack: an Output<T> holds a plain value");

 public:
  using value_type = T;

  /// An empty handle, to assign to later. Any other use throws.
  Output() noexcept = default;

  /// Calls `function` with the value, if there is one: at once if it is ready, and posted from outside the runtime.
  /// `function` returns a value, a `Result` or an `Output`, and is kept alive until that has ended. It may take a
  /// tuple's elements as separate parameters.
  template <class Function>
  auto apply(Function function, std::source_location where = std::source_location::current()) const {
    using Step = detail::Application<T, Function>;
    return then<detail::StepResult<Step>>(Step{std::move(function)}, detail::Node::gated, where);
  }

  /// The same, for a function that registers resources; it may take `context` as its first parameter.
  /// If it does not get to run to its end, an update is unclean and deletes nothing.
  template <class Function>
  auto apply(Context& context, Function function, std::source_location where = std::source_location::current()) const {
    using Step = detail::ContextApplication<T, Function>;
    return then<detail::StepResult<Step>>(Step{&context, std::move(function)},
                                          detail::Node::gated | detail::Node::takes_context, where);
  }

  /// Ends as this does, unless it fails: then as `function(error)` does, with this output's secrecy and without its
  /// dependencies. The error counts as handled.
  template <class Function>
  Output recover(Function function, std::source_location where = std::source_location::current()) const {
    detail::require_copyable<T>();
    return then<T>(detail::Recovery<T, Function>{std::move(function)}, detail::Node::gated, where);
  }

  /// `co_await` this for a `Resolution<T>`, however the output ends. The coroutine takes the marks, and an error counts
  /// as handled.
  [[nodiscard]] detail::Look<T> resolution() const { return {node_}; }

  /// Completes with a `Resolution<T>`, never inside this call; an error counts as handled. Safe on any thread.
  /// Cancellation of any kind ends this wait alone, with `Errc::cancelled`. Marks do not pass to the handler's work.
  template <class Token>
  auto async_wait(Token&& token) const {
    return detail::AsyncWait<std::conditional_t<true, T, Token>>::initiate(node_, std::forward<Token>(token));
  }

  /// An element of a vector, or an entry of a map. It needs <costack/sdk.hpp>, which each generated header includes.
  template <class Key>
  [[nodiscard]] auto at(const Key& key, std::source_location where = std::source_location::current()) const {
    return detail::Elements<std::conditional_t<true, T, Key>>::at(*this, key, where);
  }

  explicit operator bool() const {
    static_assert(sizeof(Output) == 0,
                  "costack: an Output has no value yet, so it cannot be tested. Write `if (co_await output)`, or test "
                  "inside output.apply(...)");
    return false;
  }

 private:
  friend struct detail::Access;
  explicit Output(detail::NodeRef node) noexcept : node_(std::move(node)) {}

  template <class U, class Step>
  Output<U> then(Step step, unsigned flags, std::source_location where) const {
    detail::Node& source = *node_;
    return detail::start_callback<U>(detail::home_of(source), source, std::move(step), flags, where);
  }

  detail::NodeRef node_;
};

}  // namespace costack

#include <costack/async/detail/accidents.hpp>
