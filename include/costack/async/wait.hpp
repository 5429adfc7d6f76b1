#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_allocator.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/bind_allocator.hpp>
#include <boost/asio/cancellation_type.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <costack/async/output.hpp>

// `Output::async_wait`: from outputs to Asio.
namespace costack::detail {

/// The runtime's strand; the system executor if the runtime is gone, or there is none. Safe on any thread.
[[nodiscard]] boost::asio::any_io_executor executor_of(Core* core);

class WaitCompletion {
 public:
  /// Called once, and frees the completion.
  virtual void complete(NodeRef settled) noexcept = 0;

 protected:
  ~WaitCompletion() = default;
};

// These are safe on any thread.
[[nodiscard]] NodeRef make_observer(Node& observed);
void start_observer(Node& observer, Node& observed, WaitCompletion& completion) noexcept;
void cancel_observer(const NodeRef& observer);

/// Holds a handler, and work on its executor and the runtime's, until `Convert` can make its argument from a node.
template <class Handler, class Convert>
class HandlerCompletion final : public WaitCompletion {
  using Executor = boost::asio::associated_executor_t<Handler, boost::asio::any_io_executor>;
  using Allocator = typename std::allocator_traits<boost::asio::associated_allocator_t<Handler>>::template rebind_alloc<
      HandlerCompletion>;

 public:
  static void start(Node& observed, Handler handler) {
    const boost::asio::any_io_executor home = executor_of(observed.core);
    auto slot = boost::asio::get_associated_cancellation_slot(handler);
    Allocator allocator(boost::asio::get_associated_allocator(handler));
    HandlerCompletion* memory = std::allocator_traits<Allocator>::allocate(allocator, 1);
    HandlerCompletion& completion = *::new (static_cast<void*>(memory)) HandlerCompletion(handler, home);
    if (observed.end() != End::pending) {
      observed.mark_handled();
      return completion.complete(NodeRef(observed));
    }
    const NodeRef observer = make_observer(observed);
    if (slot.is_connected()) {
      slot.assign([observer](boost::asio::cancellation_type_t type) {
        if (type != boost::asio::cancellation_type::none) {
          cancel_observer(observer);
        }
      });
    }
    start_observer(*observer, observed, completion);
  }

  void complete(NodeRef settled) noexcept override {
    const auto handler_work = std::move(handler_work_);
    const auto home_work = std::move(home_work_);
    Handler handler = std::move(handler_);
    Allocator allocator(boost::asio::get_associated_allocator(handler));
    this->~HandlerCompletion();
    std::allocator_traits<Allocator>::deallocate(allocator, this, 1);

    auto call = [handler = std::move(handler), settled = std::move(settled)]() mutable {
      boost::asio::get_associated_cancellation_slot(handler).clear();
      std::move(handler)(Convert{}(std::move(settled)));
    };
    boost::asio::post(handler_work.get_executor(), boost::asio::bind_allocator(allocator, std::move(call)));
  }

 private:
  HandlerCompletion(Handler& handler, const boost::asio::any_io_executor& home)
      : handler_work_(boost::asio::get_associated_executor(handler, home)),
        home_work_(home),
        handler_(std::move(handler)) {}
  ~HandlerCompletion() = default;

  boost::asio::executor_work_guard<Executor> handler_work_;
  boost::asio::executor_work_guard<boost::asio::any_io_executor> home_work_;
  Handler handler_;
};

/// An Asio operation that completes with `Convert{}(node)` once the node that `make()` gives has ended.
template <class Convert, class Make, class Token>
auto async_observe(Make make, Token&& token) {
  return boost::asio::async_initiate<Token, void(std::invoke_result_t<Convert, NodeRef>)>(
      [](auto handler, Make launch) {
        HandlerCompletion<decltype(handler), Convert>::start(*launch(), std::move(handler));
      },
      token, std::move(make));
}

template <class T>
struct AsyncWait {
  Resolution<T> operator()(NodeRef settled) const noexcept { return Resolution<T>(std::move(settled)); }

  template <class Token>
  static auto initiate(NodeRef node, Token&& token) {
    return async_observe<AsyncWait>([node = std::move(node)] { return node; }, std::forward<Token>(token));
  }
};

}  // namespace costack::detail
