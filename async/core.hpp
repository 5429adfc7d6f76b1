#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <costack/async/detail/external.hpp>
#include <costack/async/detail/node.hpp>
#include <costack/async/detail/scope.hpp>

#include "failure.hpp"
#include "wake_queue.hpp"

namespace costack::detail {

/// Gets a runtime its turns. It keeps Asio out of the rest of the runtime.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  /// Has `core.take_turn()` called later, and holds a reference to `core` until then.
  virtual void post_turn(Core& core) = 0;
};

/// A runtime's state. It outlives the `Runtime` while any of its nodes do.
///
/// Its code runs in turns, one at a time. A turn takes in what other threads have sent, then wakes the waiters of
/// nodes that have ended, in order, until its budget is spent.
class alignas(64) Core {
 public:
  explicit Core(std::unique_ptr<Scheduler> scheduler) noexcept : scheduler_(std::move(scheduler)) {}

  // Safe on any thread.
  void retain(std::int64_t count = 1) noexcept { references_.fetch_add(count, std::memory_order_relaxed); }
  void release(std::int64_t count = 1) noexcept;
  /// Has `message.arrive()` called in a turn. Once closed, the calling thread takes that turn.
  void submit(Waiter& message) noexcept;
  void submit(std::function<void()> work);
  void take_turn() noexcept;
  void close() noexcept;

  /// Calls `use` with the scheduler, or with null once closed.
  template <class Use>
  auto with_scheduler(Use use) {
    const std::lock_guard lock(scheduler_mutex_);
    return use(scheduler_.get());
  }

  /// Keeps turns out, to look at the state from outside.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> pause() { return std::unique_lock(turn_mutex_); }

  // The rest is for use in a turn.
  /// Adds a waiter to a pending node, which may be external.
  void link(Node& source, Waiter& waiter) noexcept {
    source.append(waiter);
    if (source.waiters == &waiter && source.has(Node::unbound)) {
      begin_wait(*source.external());
    }
  }

  /// The first waiter's `previous` says only that it is linked, so taking it off touches no other.
  static void unlink(Waiter& waiter) noexcept {
    Node& source = *waiter.source;
    if (source.waiters == &waiter) {
      source.waiters = waiter.next;
    } else {
      waiter.previous->next = waiter.next;
      (waiter.next != nullptr ? waiter.next->previous : source.last_waiter) = waiter.previous;
    }
    waiter.previous = nullptr;
  }

  void end_wait(External& external) noexcept;
  /// What every pending output ends with once the runtime is closed.
  [[nodiscard]] Failure& closing_failure() noexcept;

  Pool pool;
  WakeQueue settled;
  std::size_t pending = 0;
  bool closed = false;
  Supervisor* supervisor = nullptr;
  FailureList failures;
  External* oldest_wait = nullptr;
  std::list<Node*> observers;
  std::vector<Producer> idle_promises;

 private:
  class Turn;
  ~Core();

  void begin_wait(External& external) noexcept;
  void schedule() noexcept;
  void collect_inbox(std::uintptr_t replacement) noexcept;
  void append_arrived(Waiter& earliest, Waiter& latest) noexcept;
  /// Gives true if work is left.
  bool work(std::size_t budget) noexcept;
  static void wake_first(Node& node) noexcept;
  void finish_closing() noexcept;

  Waiter* arrived_head_ = nullptr;
  Waiter* arrived_last_ = nullptr;
  External* newest_wait_ = nullptr;
  std::uint64_t waits_begun_ = 0;
  unsigned turn_depth_ = 0;
  Failure* closing_failure_ = nullptr;
  std::recursive_mutex turn_mutex_;

  // Idle, scheduled, closed, or the latest of a stack of messages, for which a turn is scheduled.
  static constexpr std::uintptr_t inbox_idle = 0;
  static constexpr std::uintptr_t inbox_scheduled = 1;
  static constexpr std::uintptr_t inbox_closed = 2;
  alignas(64) std::atomic<std::uintptr_t> inbox_{inbox_idle};
  std::atomic<std::int64_t> references_{1};
  std::mutex scheduler_mutex_;
  std::unique_ptr<Scheduler> scheduler_;
};

/// Fails a wait if it, just linked, closes a cycle.
void break_any_cycle(Node& waiting, Node& awaited) noexcept;

/// Whether a wait is in its source's list.
[[nodiscard]] inline bool is_linked(const Node& node) noexcept {
  return !node.has(Node::holds_failure) && node.previous != nullptr;
}

/// "coroutine at file:line", or empty for a link of the library's own.
[[nodiscard]] std::string describe(Node& node);

/// Ends an `async_wait` with `Errc::cancelled`.
void abort_observer(Node& observer) noexcept;

}  // namespace costack::detail
