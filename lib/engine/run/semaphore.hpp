#pragma once

#include <cstddef>
#include <list>

#include <costack/async/promise.hpp>
#include <costack/async/values.hpp>

namespace costack::engine {

/// Lets a number of coroutines of one runtime go on at once, in the order in which they asked.
class Semaphore {
 public:
  /// Make one as soon as `acquire` has been awaited.
  class Held {
   public:
    explicit Held(Semaphore& semaphore) noexcept : semaphore_(&semaphore) {}
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { semaphore_->release(); }

   private:
    Semaphore* semaphore_;
  };

  explicit Semaphore(std::size_t count = 1) noexcept : free_(count) {}

  [[nodiscard]] Output<void> acquire() {
    if (free_ == 0) {
      return waiting_.emplace_back().output();
    }
    --free_;
    return ready();
  }

 private:
  void release() {
    if (waiting_.empty()) {
      ++free_;
      return;
    }
    const Promise<void> next = std::move(waiting_.front());
    waiting_.pop_front();
    next.resolve();
  }

  std::size_t free_;
  std::list<Promise<void>> waiting_;
};

}  // namespace costack::engine
