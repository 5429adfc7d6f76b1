#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <utility>

#include <boost/asio/steady_timer.hpp>

#include <costack/async.hpp>

namespace costack::engine {

/// The calls into other people's code that a run waits for, so that it can stop waiting.
class OpenCalls {
 public:
  explicit OpenCalls(boost::asio::any_io_executor executor) noexcept : executor_(std::move(executor)) {}

  /// Ends as `call` does, unless it is abandoned first, or a number of `seconds` other than 0 has passed. `owner` lives
  /// until `call` has ended.
  template <class T>
  [[nodiscard]] Output<T> watch(Output<T> call, std::shared_ptr<const void> owner = {}, double seconds = 0) {
    const Promise<T> promise;
    Wait& wait = waits_->emplace_front(Wait{[promise](const Error& error) { promise.reject(error); }});
    if (seconds > 0) {
      limit(wait, std::chrono::duration<double>(seconds));
    }
    relay(std::move(call), promise, waits_, waits_->begin(), std::move(owner));
    return promise.output();
  }

  /// Fails the waits as `unavailable`, since nobody will know what came of the calls.
  void abandon() const {
    for (Wait& wait : *waits_) {
      wait.timer.reset();
      wait.reject(Error::disclosed(Errc::unavailable, "the run was aborted before an answer came", {}));
    }
  }

 private:
  struct Wait {
    std::function<void(const Error&)> reject;
    std::unique_ptr<boost::asio::steady_timer> timer{};
  };
  using Waits = std::list<Wait>;

  void limit(Wait& wait, std::chrono::duration<double> time) const {
    wait.timer =
        std::make_unique<boost::asio::steady_timer>(executor_, std::chrono::ceil<std::chrono::milliseconds>(time));
    wait.timer->async_wait([reject = wait.reject](boost::system::error_code aborted) {
      if (!aborted) {
        reject(Error::disclosed(std::make_error_code(std::errc::timed_out), "its timeout ran out", {}));
      }
    });
  }

  template <class T>
  static Output<void> relay(Output<T> call, Promise<T> promise, std::shared_ptr<Waits> waits, Waits::iterator place,
                            [[maybe_unused]] std::shared_ptr<const void> owner) {
    const Resolution<T> end = co_await call.resolution();
    waits->erase(place);
    if (end.failed()) {
      promise.reject(end.error());
    } else if (!end.known()) {
      promise.reject(Error::disclosed(Errc::unavailable, "the answer was an unknown output", {}));
    } else if constexpr (std::is_void_v<T>) {
      promise.resolve();
    } else {
      promise.resolve(end.value());
    }
  }

  boost::asio::any_io_executor executor_;
  std::shared_ptr<Waits> waits_ = std::make_shared<Waits>();
};

}  // namespace costack::engine
