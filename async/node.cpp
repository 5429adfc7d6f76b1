// A node's life, from its memory to its end. The coroutine's steps are here too, so that all of a link inlines.

#include <new>
#include <utility>

#include <costack/async/detail/callback.hpp>
#include <costack/async/detail/coroutine.hpp>
#include <costack/async/values.hpp>

#include "core.hpp"

namespace costack::detail {
namespace {

constexpr unsigned deepest_dying = 32;

// Frames need an alignment of 16.
std::uint8_t frame_class(std::size_t size) noexcept { return Pool::class_of((size + 15) & ~std::size_t{15}); }

End end_held(const Node& node) noexcept {
  if (node.has(Node::holds_failure)) {
    return End::failed;
  }
  return node.has(Node::holds_value) ? End::value : End::unknown;
}

void wait_for(Node& self, Node& pending, Waiter& waiter) noexcept {
  self.core->link(pending, waiter);
  // Only a node that is waited for can close a cycle, and only by a wait for one that waits.
  if (self.waiters != nullptr && !pending.has(Node::unbound)) [[unlikely]] {
    break_any_cycle(self, pending);
  }
}

void free_node(Node& node) noexcept {
  Core* const core = node.core;
  const Block block{&node, node.size_class};
  node.~Node();
  deallocate(core, block);
}

}  // namespace

Core* running_core() noexcept { return thread_state.core; }

Core& require_core() {
  if (thread_state.core == nullptr) [[unlikely]] {
    throw Error::disclosed(Errc::misuse,
                           "this needs a runtime, and none is running here: call output coroutines from Runtime::spawn "
                           "or from another output coroutine, not from main or a bare asio::awaitable",
                           {});
  }
  return *thread_state.core;
}

Block allocate(Core* core, std::size_t size) {
  const std::uint8_t size_class = Pool::class_of(size);
  if (core == nullptr) [[unlikely]] {
    return {::operator new(size), 0};
  }
  if (core == thread_state.core && size_class != 0) [[likely]] {
    void* memory = core->pool.take(size_class);
    ++core->pooled_this_turn;
    return {memory, size_class};
  }
  void* memory = ::operator new(size);
  core->retain();
  return {memory, 0};
}

void deallocate(Core* core, Block block) noexcept {
  if (block.size_class == 0) [[unlikely]] {
    ::operator delete(block.memory);
  } else if (core == thread_state.core) [[likely]] {
    core->pool.give_back(block.memory, block.size_class);
    --core->pooled_this_turn;
    return;
  } else {
    core->pool.give_back_from_afar(block.memory, block.size_class);
  }
  if (core != nullptr) {
    core->release();
  }
}

Node::~Node() {
  if (has(holds_failure)) {
    failure->release();
  }
}

void Node::destroy() noexcept {
  ThreadState& thread = thread_state;
  if (thread.dying_depth >= deepest_dying) [[unlikely]] {
    caller = std::exchange(thread.dying, this);
    return;
  }
  ++thread.dying_depth;
  free_node(*this);
  while (thread.dying != nullptr && thread.dying_depth == 1) [[unlikely]] {
    free_node(*std::exchange(thread.dying, thread.dying->caller));
  }
  --thread.dying_depth;
}

const Error& Node::error() const noexcept { return failure->error; }

void Node::mark_handled() const noexcept {
  if (has(holds_failure)) {
    failure->handled = true;
  }
}

void Node::inherit(unsigned own_flags) noexcept {
  set(own_flags);
  const Node* starter = thread_state.current;
  if (starter == nullptr) {
    return;
  }
  set(starter->flags & (secret | internal));
  if (is_barred(*starter) || starter->core != core) {
    set(barred);
  } else if (!is_barred(*this) && !(starter->inherited.empty() && starter->dependencies.empty())) {
    inherited = starter->inherited | starter->dependencies;
  }
}

void Node::start(Node& first, unsigned own_flags) noexcept {
  inherit(own_flags);
  if (core == thread_state.core) [[likely]] {
    core->count(*this);
    watch(first, *this);
  } else {
    first.retain();
    source = &first;
    core->submit(*this);
  }
}

void Node::arrive() noexcept {
  const NodeRef first = NodeRef::adopt(*source);
  core->count(*this);
  watch(*first, *this);
}

void Node::wake(Node& /*settled*/) noexcept { settle(); }

std::span<JoinLink> Node::inputs() noexcept { return {}; }

void Node::start_ended() noexcept {
  references_.store(1, std::memory_order_relaxed);
  end_.store(end_held(*this), std::memory_order_release);
}

void Node::watch(Node& other, Waiter& waiter) noexcept {
  if (other.end() == End::pending) {
    wait_for(*this, other, waiter);
  } else {
    waiter.wake(other);
  }
}

void Node::absorb_marks(Node& settled) noexcept {
  dependencies |= settled.dependencies;
  if (settled.has(secret)) {
    set(secret);
    if (core->supervisor != nullptr && !has(internal) && settled.end() == End::value) {
      settled.collect_text(core->supervisor->secrets());
    }
  }
}

bool Node::accept(Node& settled) noexcept {
  absorb(settled);
  if (settled.end() == End::failed) [[unlikely]] {
    hold(*settled.failure);
  }
  return settled.end() == End::value && !core->closed;
}

void Node::hold(Failure& shared) noexcept {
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

void Node::enter() noexcept { caller = std::exchange(thread_state.current, this); }

void Node::leave() noexcept { thread_state.current = caller; }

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
  Core& home = *core;
  if (home.closed) [[unlikely]] {
    hold(home.closing_failure());
  } else if (has(takes_context) && !has(barred) && home.supervisor != nullptr) [[unlikely]] {
    home.supervisor->cut_short(where, has(holds_failure));
  }
  if (!inherited.empty()) {
    inherited = {};
  }
  home.pending -= has(counted) ? 1 : 0;
  end_.store(end_held(*this), std::memory_order_release);
  if (waiters != nullptr) {
    home.enqueue(*this);
  } else {
    release();
  }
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

void* allocate_frame(std::size_t size) {
  Core& core = require_core();
  const std::uint8_t size_class = frame_class(size);
  return size_class != 0 ? core.pool.take(size_class) : ::operator new(size);
}

// A frame dies only in a turn of its runtime, which its node keeps alive until then.
void deallocate_frame(void* frame, std::size_t size) noexcept {
  if (const std::uint8_t size_class = frame_class(size); size_class != 0) {
    thread_state.core->pool.give_back(frame, size_class);
  } else {
    ::operator delete(frame);
  }
}

void begin_coroutine(Node& self, unsigned flags) noexcept {
  self.inherit(flags | Node::coroutine);
  self.core->count(self);
  self.enter();
}

void suspend_coroutine(Node& self, std::coroutine_handle<> frame, Node& awaited) noexcept {
  if (awaited.end() == End::pending) {
    self.leave();
    wait_for(self, awaited, self);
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
  if (!self.follow()) {
    self.settle();
  }
}

}  // namespace costack::detail
