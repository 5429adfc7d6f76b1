#include "core.hpp"

#include <cstdio>
#include <ctime>
#include <limits>
#include <utility>

namespace costack::detail {
namespace {

// Small enough that other handlers of the executor wait microseconds; large enough to hide the cost of a post.
constexpr std::size_t turn_budget = 1024;

// Held through a turn, since other threads may free nodes that the turn has not yet added to the count.
constexpr std::int64_t turn_references = std::int64_t{1} << 48U;

class Errand final : public Node {
 public:
  explicit Errand(std::function<void()> work) : work_(std::move(work)) {}

  void arrive() noexcept override {
    work_();
    delete this;
  }

 private:
  std::function<void()> work_;
};

// steady_clock's own clock, read at a tenth of the cost and to a few milliseconds.
std::chrono::steady_clock::time_point coarse_now() noexcept {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::steady_clock::time_point(std::chrono::seconds(now.tv_sec) +
                                               std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace

constinit thread_local ThreadState thread_state;

class Core::Turn {
 public:
  explicit Turn(Core& core) noexcept : core_(core) {
    core.retain(turn_references);
    core.turn_mutex_.lock();
    ++core.turn_depth_;
    outer_core_ = thread_state.core;
    outer_node_ = std::exchange(thread_state.current, nullptr);
    move_into(&core);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    if (core_.closed && core_.turn_depth_ == 1) {
      core_.finish_closing();
    }
    move_into(outer_core_);
    thread_state.current = outer_node_;
    --core_.turn_depth_;
    const std::int64_t pooled = std::exchange(core_.pool.new_nodes, 0);
    core_.turn_mutex_.unlock();
    core_.release(turn_references - pooled);
  }

 private:
  static void move_into(Core* core) noexcept {
    thread_state.core = core;
    thread_state.pool = core != nullptr ? &core->pool : nullptr;
    thread_state.pending = core != nullptr ? &core->pending : nullptr;
    thread_state.closed = core != nullptr && core->closed;
  }

  Core& core_;
  Core* outer_core_;
  Node* outer_node_;
};

Core::~Core() {
  if (closing_failure_ != nullptr) {
    closing_failure_->release();
  }
}

void Core::release(std::int64_t count) noexcept {
  if (references_.fetch_sub(count, std::memory_order_acq_rel) == count) {
    delete this;
  }
}

void Core::submit(Waiter& message) noexcept {
  std::uintptr_t state = inbox_.load(std::memory_order_relaxed);
  do {
    if (state == inbox_closed) {
      // Behind what came before the close; the outermost turn takes them all in as it ends.
      const Turn turn(*this);
      message.next = nullptr;
      append_arrived(message, message);
      return;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    message.next = state > inbox_closed ? reinterpret_cast<Waiter*>(state) : nullptr;
  } while (!inbox_.compare_exchange_weak(state, reinterpret_cast<std::uintptr_t>(&message), std::memory_order_acq_rel,
                                         std::memory_order_relaxed));
  if (state == inbox_idle) {
    schedule();
  }
}

void Core::submit(std::function<void()> work) { submit(*new Errand(std::move(work))); }

void Core::schedule() noexcept {
  with_scheduler([this](Scheduler* scheduler) {
    if (scheduler != nullptr) {
      scheduler->post_turn(*this);
    }
  });
}

void Core::collect_inbox(std::uintptr_t replacement) noexcept {
  const std::uintptr_t state = inbox_.exchange(replacement, std::memory_order_acq_rel);
  if (state <= inbox_closed) {
    return;
  }
  auto* const latest = reinterpret_cast<Waiter*>(state);  // NOLINT(performance-no-int-to-ptr)
  Waiter* earliest = nullptr;
  for (Waiter* message = latest; message != nullptr;) {
    earliest = std::exchange(message, std::exchange(message->next, earliest));
  }
  append_arrived(*earliest, *latest);
}

void Core::append_arrived(Waiter& earliest, Waiter& latest) noexcept {
  (arrived_head_ == nullptr ? arrived_head_ : arrived_last_->next) = &earliest;
  arrived_last_ = &latest;
}

bool Core::work(std::size_t budget) noexcept {
  for (std::size_t left = budget; left != 0 && arrived_head_ != nullptr; --left) {
    std::exchange(arrived_head_, arrived_head_->next)->arrive();
  }
  for (std::size_t left = budget; left != 0 && !settled.empty();) {
    Node& node = settled.front();
    // In a wide graph a node wakes one waiter and goes round, while its next waiter is fetched.
    const bool wide = settled.is_long();
    if (wide) {
      settled.prefetch();
    }
    do {
      wake_first(node);
      --left;
    } while (!wide && left != 0 && node.waiters != nullptr);
    if (node.waiters == nullptr) {
      settled.pop();
      node.release();
    } else if (wide) {
      settled.pop();
      settled.push(node);
    }
  }
  return arrived_head_ != nullptr || !settled.empty();
}

inline void Core::wake_first(Node& node) noexcept {
  Waiter* const waiter = node.waiters;
  if (waiter == nullptr) [[unlikely]] {
    return;
  }
  node.waiters = waiter->next;
  waiter->previous = nullptr;
  waiter->wake(node);
}

void Core::take_turn() noexcept {
  const Turn turn(*this);
  if (closed) {
    return;
  }
  collect_inbox(inbox_scheduled);
  bool busy = work(turn_budget);
  if (!busy && pending == 0 && !idle_promises.empty() && inbox_.load(std::memory_order_acquire) == inbox_scheduled) {
    for (const Producer& promise : std::exchange(idle_promises, {})) {
      if (promise->claim()) {
        promise->deliver_unknown({});
      }
    }
    busy = work(turn_budget);
  }
  std::uintptr_t state = inbox_scheduled;
  if (!closed && (busy || !inbox_.compare_exchange_strong(state, inbox_idle, std::memory_order_acq_rel))) {
    schedule();
  }
}

void Core::close() noexcept {
  const Turn turn(*this);
  for (const Error& error : failures.take_unhandled()) {
    std::fprintf(stderr, "costack: unhandled error: %s\n", error.describe().c_str());
  }
  closed = thread_state.closed = true;
  supervisor = nullptr;
  collect_inbox(inbox_closed);
  while (!observers.empty()) {
    abort_observer(*observers.front());
  }
  while (External* wait = oldest_wait) {
    end_wait(*wait);
    wait->cancel();
  }
  idle_promises.clear();
}

// Failures flow down the graph as ever, so a closure still outlives its coroutine.
void Core::finish_closing() noexcept {
  while (work(std::numeric_limits<std::size_t>::max())) {
  }
  std::unique_ptr<Scheduler> last;
  const std::lock_guard lock(scheduler_mutex_);
  last.swap(scheduler_);
}

Failure& Core::closing_failure() noexcept {
  if (closing_failure_ == nullptr) {
    closing_failure_ = Failure::make(Error::disclosed(Errc::cancelled, "the output's runtime was destroyed", {}));
    closing_failure_->handled = true;
    closing_failure_->retain();
  }
  return *closing_failure_;
}

void Core::begin_wait(External& external) noexcept {
  if (closed) {
    external.cancel();
    return;
  }
  external.wait_id = ++waits_begun_;
  external.since = coarse_now();
  external.earlier = newest_wait_;
  external.later = nullptr;
  (newest_wait_ != nullptr ? newest_wait_->later : oldest_wait) = &external;
  newest_wait_ = &external;
}

void Core::end_wait(External& external) noexcept {
  if (std::exchange(external.wait_id, 0) != 0) {
    (external.earlier != nullptr ? external.earlier->later : oldest_wait) = external.later;
    (external.later != nullptr ? external.later->earlier : newest_wait_) = external.earlier;
  }
}

}  // namespace costack::detail
