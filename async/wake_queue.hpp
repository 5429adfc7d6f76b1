#pragma once

#include <cstddef>
#include <vector>

#include <costack/async/detail/node.hpp>

namespace costack::detail {

/// The nodes that have ended and still have waiters to wake, first in, first out.
class WakeQueue {
 public:
  [[nodiscard]] bool empty() const noexcept { return head_ == tail_; }
  [[nodiscard]] Node& front() const noexcept { return at(0); }
  void pop() noexcept { ++head_; }

  void push(Node& node) noexcept {
    ring_[tail_++ & mask_] = &node;
    if (tail_ - head_ > mask_) [[unlikely]] {
      grow();
    }
  }

  /// A long queue means a wide graph, whose nodes are out of the cache by the time their turn comes.
  [[nodiscard]] bool is_long() const noexcept { return tail_ - head_ > 2048; }

  /// Of a long queue: fetches a node, the waiter of one fetched earlier, and what waking a still earlier one needs.
  void prefetch() const noexcept {
    __builtin_prefetch(&at(12).waiters);
    __builtin_prefetch(&at(12).where + 1);
    __builtin_prefetch(&at(12));
    if (const Waiter* waiter = at(8).waiters) {
      __builtin_prefetch(waiter);
      __builtin_prefetch(&waiter->source + 1);
    }
    if (const Waiter* waiter = at(4).waiters) {
      waiter->prefetch();
    }
  }

 private:
  [[nodiscard]] Node& at(std::size_t place) const noexcept { return *ring_[(head_ + place) & mask_]; }

  [[gnu::noinline]] void grow() noexcept {
    std::vector<Node*> larger(2 * ring_.size());
    for (std::size_t place = 0; place < ring_.size(); ++place) {
      larger[place] = &at(place);
    }
    head_ = 0;
    tail_ = ring_.size();
    ring_.swap(larger);
    mask_ = ring_.size() - 1;
  }

  std::vector<Node*> ring_ = std::vector<Node*>(16);
  std::size_t mask_ = 15;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace costack::detail
