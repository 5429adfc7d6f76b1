#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/system/system_error.hpp>

#include <costack/async/detail/external.hpp>
#include <costack/async/wait.hpp>

// From Asio to outputs: `co_await` of an Asio operation or an `asio::awaitable` in an output coroutine.
// As under `asio::use_awaitable`, a leading error code or exception pointer is thrown, and the rest is the result.
namespace costack::detail {

/// Cancelling only asks the operation to stop: the coroutine's frame holds its buffers, and must live until it has.
template <class Arguments>
class OperationNode final : public PromiseNode<Arguments> {
 public:
  void cancel() noexcept override {
    if (this->claimed()) {
      return;
    }
    boost::asio::post(executor_of(this->core), [this, kept = NodeRef(*this)] {
      if (!this->claimed()) {
        signal.emit(boost::asio::cancellation_type::terminal);
      }
    });
  }
  [[nodiscard]] const char* kind() const noexcept override { return "Asio operation"; }
  void collect_text(TextSink& /*sink*/) const override {}

  boost::asio::cancellation_signal signal;
};

template <class Arguments>
struct OperationHandler {
  using executor_type = boost::asio::any_io_executor;
  using cancellation_slot_type = boost::asio::cancellation_slot;

  [[nodiscard]] executor_type get_executor() const noexcept { return executor; }
  [[nodiscard]] cancellation_slot_type get_cancellation_slot() const noexcept { return node->signal.slot(); }

  template <class... Results>
  void operator()(Results&&... results) {
    if (node->claim()) {
      node->construct(std::forward<Results>(results)...);
      node->deliver_value({});
    }
  }

  Producer producer;
  OperationNode<Arguments>* node;
  executor_type executor;
};

inline void throw_if_error(const boost::system::error_code& code) {
  if (code) {
    throw boost::system::system_error(code);
  }
}

inline void throw_if_error(const std::exception_ptr& exception) {
  if (exception) {
    std::rethrow_exception(exception);
  }
}

inline void unpack() {}

template <class First, class... Rest>
auto unpack(First first, Rest... rest) {
  if constexpr (std::is_same_v<First, boost::system::error_code> || std::is_same_v<First, std::exception_ptr>) {
    throw_if_error(first);
    if constexpr (sizeof...(Rest) == 1) {
      return (std::move(rest), ...);
    } else if constexpr (sizeof...(Rest) > 1) {
      return std::tuple<Rest...>(std::move(rest)...);
    }
  } else if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return std::tuple<First, Rest...>(std::move(first), std::move(rest)...);
  }
}

/// Starts to wait for `operation`. Gives false if the runtime is gone, and the operation must not start.
[[nodiscard]] bool suspend_for_operation(Node& self, std::coroutine_handle<> frame, External& operation) noexcept;

/// `Launch` is called with the handler; `Finish` with the completion's arguments.
template <class Arguments, class Launch, class Finish>
struct OperationAwaiter {
  [[nodiscard]] bool await_ready() const noexcept { return false; }

  template <class Frame>
  void await_suspend(std::coroutine_handle<Frame> frame) {
    Node& self = frame.promise().node().suspended_at(frame);
    node = &make_node<OperationNode<Arguments>>(self.core, self.where);
    const Producer producer(*node);
    // The frame is resumed from the runtime's loop, so it outlives this call.
    if (suspend_for_operation(self, frame, *node)) {
      try {
        std::move(launch)(OperationHandler<Arguments>{producer, node, executor_of(self.core)});
      } catch (...) {
        if (node->claim()) {
          node->deliver_error(Error::from_current_exception(self.where), {.secret = self.has(Node::secret)});
        }
      }
    }
  }

  auto await_resume() { return std::apply(Finish{}, std::move(node->value)); }

  Launch launch;
  OperationNode<Arguments>* node = nullptr;
};

struct Unpack {
  template <class... Results>
  auto operator()(Results&&... results) const {
    return unpack(std::forward<Results>(results)...);
  }
};

template <class Signature>
struct CompletionArguments;
template <class... Results>
struct CompletionArguments<void(Results...)> {
  using type = std::tuple<std::decay_t<Results>...>;
};

template <class Frame, class Operation>
  requires boost::asio::is_async_operation<Operation>::value
[[nodiscard]] auto make_awaiter(AwaitTag /*tag*/, Frame& /*frame*/, Operation&& operation) {
  using Arguments = typename CompletionArguments<boost::asio::completion_signature_of_t<Operation>>::type;
  return OperationAwaiter<Arguments, std::decay_t<Operation>, Unpack>{std::forward<Operation>(operation)};
}

// co_spawn needs a result that it can default-construct.
template <class T>
boost::asio::awaitable<std::optional<Stored<T>>> boxed(boost::asio::awaitable<T> awaitable) {
  if constexpr (std::is_void_v<T>) {
    co_await std::move(awaitable);
    co_return std::monostate{};
  } else {
    co_return co_await std::move(awaitable);
  }
}

template <class T>
struct Unbox {
  T operator()(const std::exception_ptr& exception, std::optional<Stored<T>> box) const {
    throw_if_error(exception);
    return static_cast<T>(std::move(box).value());  // NOLINT(bugprone-unchecked-optional-access): set unless it threw.
  }
};

template <class Frame, class T>
[[nodiscard]] auto make_awaiter(AwaitTag /*tag*/, Frame& /*frame*/, boost::asio::awaitable<T>&& awaitable) {
  using Arguments = std::tuple<std::exception_ptr, std::optional<Stored<T>>>;
  // Posted, since co_spawn may start it inline, where it would pass for the output coroutine that awaits it.
  auto launch = [awaitable = std::move(awaitable)](OperationHandler<Arguments> handler) mutable {
    const boost::asio::any_io_executor executor = handler.executor;
    // Members die in reverse order: if this never runs, the awaitable goes before the frame that it may point into.
    struct Spawn {
      void operator()() {
        const boost::asio::any_io_executor home = done.executor;
        boost::asio::co_spawn(home, boxed(std::move(work)), std::move(done));
      }
      OperationHandler<Arguments> done;
      boost::asio::awaitable<T> work;
    };
    boost::asio::post(executor, Spawn{std::move(handler), std::move(awaitable)});
  };
  return OperationAwaiter<Arguments, decltype(launch), Unbox<T>>{std::move(launch)};
}

}  // namespace costack::detail
