// A node's life, from its memory to its end. What is rare is kept out of line, so that the usual steps need no frame.

#include <new>
#include <utility>

#include <costack/async/detail/callback.hpp>
#include <costack/async/detail/coroutine.hpp>
#include <costack/async/values.hpp>

#include "core.hpp"

namespace costack::detail {
namespace {

constexpr unsigned deepest_dying = 32;

End end_held(const Node& node) noexcept {
  if (node.has(Node::holds_failure)) {
    return End::failed;
  }
  return node.has(Node::holds_value) ? End::value : End::unknown;
}

[[gnu::noinline]] void deallocate_from_afar(Core* core, Block block) noexcept {
  if (block.size_class == 0) {
    ::operator delete(block.memory);
  } else {
    core->pool.give_back_from_afar(block.memory, block.size_class);
  }
  if (core != nullptr) {
    core->release();
  }
}

void free_node(Node& node) noexcept {
  Core* const core = node.core;
  const Block block{&node, node.size_class};
  node.~Node();
  deallocate(core, block);
}

[[gnu::noinline]] void free_the_dying() noexcept {
  while (thread_state.dying != nullptr) {
    free_node(*std::exchange(thread_state.dying, thread_state.dying->caller));
  }
}

}  // namespace

Block allocate_on_heap(Core* core, std::size_t size) {
  void* memory = ::operator new(size);
  if (core != nullptr) {
    core->retain();
  }
  return {memory, 0};
}

void deallocate(Core* core, Block block) noexcept {
  if (block.size_class == 0 || core != thread_state.core) [[unlikely]] {
    return deallocate_from_afar(core, block);
  }
  core->pool.give_back(block.memory, block.size_class);
  --core->pool.new_nodes;
}

void Node::drop_failure() noexcept { failure->release(); }

[[gnu::noinline]] void Node::destroy() noexcept {
  ThreadState& thread = thread_state;
  if (thread.dying_depth >= deepest_dying) [[unlikely]] {
    caller = std::exchange(thread.dying, this);
    return;
  }
  ++thread.dying_depth;
  free_node(*this);
  if (thread.dying != nullptr && thread.dying_depth == 1) [[unlikely]] {
    free_the_dying();
  }
  --thread.dying_depth;
}

const Error& Node::error() const noexcept { return failure->error; }

void Node::mark_handled() const noexcept {
  if (has(holds_failure)) {
    failure->handled = true;
  }
}

void Node::inherit_dependencies(const Node& starter) noexcept { inherited = starter.inherited | starter.dependencies; }

void Node::start_from_afar(Node& first) noexcept {
  first.retain();
  source = &first;
  core->submit(*this);
}

void Node::arrive() noexcept {
  const NodeRef first = NodeRef::adopt(*source);
  count();
  watch(*first, *this);
}

void Node::watch_with_care(Node& other, Waiter& waiter) noexcept {
  if (other.end() != End::pending) {
    return waiter.wake(other);
  }
  core->link(other, waiter);
  // Only a node that is waited for can close a cycle, and only by a wait for one that waits.
  if (waiters != nullptr && !other.has(unbound)) {
    break_any_cycle(*this, other);
  }
}

void Node::wake(Node& /*settled*/) noexcept { settle(); }

void Node::prefetch() const noexcept {
  __builtin_prefetch(&core);
  __builtin_prefetch(&where + 1);
}

void Node::start_ended() noexcept {
  references_.store(1, std::memory_order_relaxed);
  end_.store(end_held(*this), std::memory_order_release);
}

[[gnu::noinline]] void Node::absorb_marks(Node& settled) noexcept {
  dependencies |= settled.dependencies;
  if (settled.has(secret)) {
    set(secret);
    if (core->supervisor != nullptr && !has(internal) && settled.end() == End::value) {
      settled.collect_text(core->supervisor->secrets());
    }
  }
}

[[gnu::noinline]] void Node::hold(Failure& shared) noexcept {
  shared.retain();
  if (core != nullptr && !core->closed) {
    core->failures.add(shared);
  }
  if (has(holds_failure)) {
    shared.release();
  } else {
    failure = &shared;
    set(holds_failure);
  }
}

void Node::fail(const Error& cause) noexcept { hold(*Failure::make(has(secret) ? cause.redacted() : cause.vouched())); }

void Node::fail_with_current_exception() noexcept { fail(Error::from_current_exception(where)); }

void Node::follow_later(Node& result) {
  check_reachable(core, result, where);
  result.retain();
  source = &result;
  set(following);
}

bool Node::follow() noexcept {
  if (!has(following)) {
    return false;
  }
  const NodeRef result = NodeRef::adopt(*source);
  if (has(holds_failure)) {
    return false;
  }
  watch(*result, *this);
  return true;
}

void Node::settle() noexcept {
  if (thread_state.closed || has(takes_context) || !inherited.empty()) [[unlikely]] {
    return settle_with_care();
  }
  publish();
}

// What it wakes may end another join in turn only through the queue, so the stack stays flat.
void Node::settle_join() noexcept {
  Waiter* const waiter = waiters;
  if (waiter == nullptr || waiter->next != nullptr || thread_state.closed || thread_state.current != nullptr ||
      thread_state.handing_over) {
    return settle();
  }
  --core->pending;
  end_.store(end_held(*this), std::memory_order_release);
  waiters = nullptr;
  waiter->previous = nullptr;
  thread_state.handing_over = true;
  waiter->wake(*this);
  thread_state.handing_over = false;
  release();
}

[[gnu::noinline]] void Node::settle_with_care() noexcept {
  if (core->closed) {
    hold(core->closing_failure());
  } else if (has(takes_context) && !has(barred) && core->supervisor != nullptr) {
    core->supervisor->cut_short(where, has(holds_failure));
  }
  inherited = {};
  publish();
}

inline void Node::publish() noexcept {
  core->pending -= has(counted) ? 1 : 0;
  end_.store(end_held(*this), std::memory_order_release);
  if (waiters != nullptr) {
    return core->settled.push(*this);
  }
  release();
}

bool begin_recovery(Node& self, Node& settled) noexcept {
  if (settled.end() != End::failed || self.core->closed) {
    return false;
  }
  self.set(settled.flags & Node::secret);
  settled.mark_handled();
  return true;
}

void declassify(Node& node) noexcept {
  node.clear(Node::secret);
  node.set(Node::declassified);
  if (node.core != nullptr && node.core->supervisor != nullptr && node.has(Node::holds_value)) {
    node.collect_text(node.core->supervisor->cleared());
  }
}

void suspend_coroutine(Node& self, std::coroutine_handle<> frame, Node& awaited) noexcept {
  if (awaited.end() == End::pending) {
    self.leave();
    self.watch(awaited, self);
  } else {
    static_cast<void>(self.accept(awaited));
    frame.destroy();
  }
}

void resume_coroutine(Node& self, std::coroutine_handle<> frame, Node& settled) noexcept {
  self.enter();
  const bool goes_on = self.has(Node::looking) ? !self.core->closed : self.accept(settled);
  self.clear(Node::looking);
  if (goes_on) {
    frame.resume();
  } else {
    frame.destroy();
  }
}

void end_coroutine(Node& self) noexcept {
  self.leave();
  if (!self.has(Node::following) || !self.follow()) {
    self.settle();
  }
}

}  // namespace costack::detail
