#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <source_location>
#include <string_view>
#include <utility>

#include <costack/async/dependencies.hpp>
#include <costack/async/detail/pool.hpp>
#include <costack/async/error.hpp>

// The untyped half of an output. Unless a function says otherwise it must run inside the node's runtime.
namespace costack::detail {

class Core;
class External;
class Node;
struct Failure;
class JoinLink;

enum class End : std::uint8_t { pending, value, unknown, failed };

struct ThreadState {
  Core* core = nullptr;
  Node* current = nullptr;
  Pool* pool = nullptr;  // This and the next two are the core's, kept here for inline code.
  std::size_t* pending = nullptr;
  bool closed = false;
  bool handing_over = false;  // A join is waking its waiter.
  // Nodes hold values, which may hold outputs: past a depth, they die from a list and not by recursion.
  unsigned dying_depth = 0;
  Node* dying = nullptr;
};

extern constinit thread_local ThreadState thread_state __attribute__((tls_model("initial-exec")));

/// Receives the strings and integers inside a value.
class TextSink {
 public:
  virtual void add(std::string_view text) = 0;
  virtual void add(long long number) = 0;

 protected:
  ~TextSink() = default;
};

/// A place in a node's list of waiters, or in a runtime's inbox.
class Waiter {
 public:
  Waiter() noexcept = default;
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  /// `settled` has ended, and stays alive for the call.
  virtual void wake(Node& settled) noexcept = 0;
  /// The runtime took this from its inbox.
  virtual void arrive() noexcept = 0;
  [[nodiscard]] virtual Node& owner() noexcept = 0;
  /// Asks the processor for the memory that `wake` will need.
  virtual void prefetch() const noexcept = 0;

  // A node that runs or has ended waits for nothing, so its links hold what it needs then. A million-link chain is
  // bound by memory, and each word counts.
  union {
    Waiter* next = nullptr;
    Node* caller;            // While running.
    JoinLink* first_failed;  // Of a join that has begun.
  };
  union {
    Waiter* previous = nullptr;
    Failure* failure;  // If `holds_failure`.
  };
  union {
    Node* source = nullptr;  // Unowned while linked: a pending node keeps itself alive.
    std::size_t remaining;   // Of a join.
  };

 protected:
  ~Waiter() = default;
};

class Node : public Waiter {
 public:
  enum Flag : std::uint16_t {
    secret = 1U << 0U,
    holds_value = 1U << 1U,
    holds_failure = 1U << 2U,
    counted = 1U << 3U,        // Work that a join waits for.
    gated = 1U << 4U,          // Has awaited an output, or is a callback.
    takes_context = 1U << 5U,  // Cleared when its code has run to its end.
    barred = 1U << 6U,         // Started by gated code that takes no Context.
    following = 1U << 7U,      // Its code has run, and it ends as `source` does.
    looking = 1U << 8U,        // Suspended in a wait that resumes on any end.
    declassified = 1U << 9U,   // The result of `unsecret`.
    unbound = 1U << 10U,       // A promise or Asio operation that nothing has completed.
    internal = 1U << 11U,      // The library's own: left out of reports, and not a reader of secrets.
    coroutine = 1U << 12U,
    upstream = 1U << 13U,  // This and the next are marks of the search for a cycle.
    downstream = 1U << 14U,
    incomplete = 1U << 15U,  // A join with an input that has no value.
  };

  /// Whether code with these flags could be skipped without a trace, and so may not register resources.
  [[nodiscard]] static constexpr bool is_barred(unsigned flags) noexcept {
    return (flags & barred) != 0 || (flags & (gated | takes_context)) == gated;
  }

  Node() noexcept = default;
  virtual ~Node() {
    if (has(holds_failure)) [[unlikely]] {
      drop_failure();
    }
  }

  // These are safe on any thread; a node's flags and marks are fixed once it has ended.
  [[nodiscard]] End end() const noexcept { return end_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has(unsigned flag) const noexcept { return (flags & flag) != 0; }
  [[nodiscard]] const Error& error() const noexcept;
  void mark_handled() const noexcept;
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    const std::uint32_t count = references_.load(std::memory_order_acquire);
    if (count == 2 && core == thread_state.core && end() == End::pending) {
      // The other reference is the node's own, which only this turn could touch: a chain needs no atomic step.
      references_.store(1, std::memory_order_relaxed);
    } else if (count == 1 || references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      destroy();
    }
  }

  void set(unsigned flag) noexcept { flags = static_cast<std::uint16_t>(flags | flag); }
  void clear(unsigned flag) noexcept { flags = static_cast<std::uint16_t>(flags & ~flag); }

  /// Makes this work that a join of the runtime waits for.
  void count() noexcept {
    set(counted);
    ++*thread_state.pending;
  }

  /// Takes secrecy, and the right to register, from the running coroutine or callback. Safe on any thread.
  void inherit(unsigned own_flags) noexcept {
    const Node* starter = thread_state.current;
    if (starter == nullptr) {
      return set(own_flags);
    }
    const bool bars = is_barred(starter->flags) || starter->core != core;
    set(own_flags | (starter->flags & (secret | internal)) | (bars ? unsigned{barred} : 0U));
    if (!bars && !is_barred(own_flags) && !(starter->inherited.empty() && starter->dependencies.empty())) {
      inherit_dependencies(*starter);
    }
  }
  /// Inherits, then wakes when `first` has ended: at once if it has. From outside the runtime, this posts.
  void start(Node& first, unsigned own_flags) noexcept {
    inherit(own_flags);
    if (core != thread_state.core) [[unlikely]] {
      return start_from_afar(first);
    }
    count();
    watch(first, *this);
  }
  /// Ends a node that nothing else has seen yet. Safe on any thread.
  void start_ended() noexcept;
  /// Has `waiter` woken when `other` has ended: at once if it has. A wait that closes a cycle fails.
  void watch(Node& other, Waiter& waiter) noexcept {
    if (other.end() != End::pending || other.has(unbound) || waiters != nullptr || &other == this) {
      return watch_with_care(other, waiter);
    }
    other.append(waiter);
  }
  /// Adds a waiter. It reads no other, which in a large graph would miss the cache.
  void append(Waiter& waiter) noexcept {
    waiter.source = this;
    waiter.next = nullptr;
    Waiter* const last = std::exchange(last_waiter, &waiter);
    __builtin_prefetch(last, 1);  // A store waits its turn to miss the cache; this does not.
    waiter.previous = waiters == nullptr ? &waiter : last;
    *(waiters == nullptr ? &waiters : &last->next) = &waiter;
  }

  /// Adds the marks of a node that has ended.
  void absorb(Node& settled) noexcept {
    if (settled.has(secret) || !settled.dependencies.empty()) {
      absorb_marks(settled);
    }
  }
  /// Absorbs, and takes over a failure. True if there is a value and the runtime lives to use it.
  [[nodiscard]] bool accept(Node& settled) noexcept {
    absorb(settled);
    const End ended = settled.end();
    if (ended == End::failed) [[unlikely]] {
      hold(*settled.failure);
    }
    return ended == End::value && !thread_state.closed;
  }
  /// Holds a new error, redacted if this node is secret.
  void fail(const Error& cause) noexcept;
  void fail_with_current_exception() noexcept;
  /// Holds a failure, unless it has one already, and makes sure that it is reported if nothing handles it.
  void hold(Failure& shared) noexcept;

  /// Makes this the running node, until `leave`.
  void enter() noexcept { caller = std::exchange(thread_state.current, this); }
  void leave() noexcept { thread_state.current = caller; }
  /// Notes that this node ends as `result` does.
  void follow_later(Node& result);
  /// After its code has run: starts to follow, and gives true, or gives false.
  [[nodiscard]] bool follow() noexcept;
  /// Ends with the failure or the value held, or else unknown. This may free the node.
  void settle() noexcept;
  /// The same for a join, which wakes a lone callback at once, while both are in the cache.
  void settle_join() noexcept;

  void wake(Node& settled) noexcept override;
  void arrive() noexcept override;
  [[nodiscard]] Node& owner() noexcept final { return *this; }
  void prefetch() const noexcept final;
  [[nodiscard]] virtual External* external() noexcept { return nullptr; }
  /// A join's link, or null past the last.
  [[nodiscard]] virtual JoinLink* input(std::size_t /*index*/) noexcept { return nullptr; }
  virtual void collect_text(TextSink& /*sink*/) const {}

 private:
  friend class Core;
  void destroy() noexcept;
  void drop_failure() noexcept;
  void start_from_afar(Node& first) noexcept;
  void watch_with_care(Node& other, Waiter& waiter) noexcept;
  void settle_with_care() noexcept;
  void publish() noexcept;
  void inherit_dependencies(const Node& starter) noexcept;
  void absorb_marks(Node& settled) noexcept;

  std::atomic<std::uint32_t> references_{2};  // Its first handle's, and its own until its waiters have woken.
  std::atomic<End> end_{End::pending};

 public:
  std::uint8_t size_class = 0;
  std::uint16_t flags = 0;
  Core* core = nullptr;       // Null for a value made outside any runtime.
  Waiter* waiters = nullptr;  // In arrival order.
  Waiter* last_waiter = nullptr;
  Dependencies dependencies;
  Dependencies inherited;  // What its starter had awaited: these order resources, and do not mark the result.
  std::source_location where;
};

/// Owns one reference to a node.
class NodeRef {
 public:
  NodeRef() noexcept = default;
  explicit NodeRef(Node& node) noexcept : node_(&node) { node.retain(); }
  NodeRef(const NodeRef& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) {
      node_->retain();
    }
  }
  NodeRef(NodeRef&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  NodeRef& operator=(NodeRef other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~NodeRef() {
    if (node_ != nullptr) {
      node_->release();
    }
  }

  /// Takes over the reference that a new node has for its first handle.
  [[nodiscard]] static NodeRef adopt(Node& node) noexcept {
    NodeRef reference;
    reference.node_ = &node;
    return reference;
  }

  [[nodiscard]] explicit operator bool() const noexcept { return node_ != nullptr; }
  [[nodiscard]] Node* operator->() const { return &**this; }
  /// Throws if empty.
  [[nodiscard]] Node& operator*() const {
    if (node_ == nullptr) {
      throw_empty();
    }
    return *node_;
  }

 private:
  [[noreturn]] static void throw_empty();

  Node* node_ = nullptr;
};

/// The runtime that this thread is inside, or null.
[[nodiscard]] inline Core* running_core() noexcept { return thread_state.core; }
[[noreturn]] void throw_no_runtime();
/// The same, but throws if there is none.
[[nodiscard]] inline Core& require_core() {
  if (thread_state.core == nullptr) [[unlikely]] {
    throw_no_runtime();
  }
  return *thread_state.core;
}
[[noreturn]] void throw_foreign_output(std::source_location where);

/// Throws unless a node of `core` may wait for `other`.
inline void check_reachable(const Core* core, const Node& other, std::source_location where) {
  if (other.core != core && other.core != nullptr) {
    throw_foreign_output(where);
  }
}

/// The runtime for a node that is derived from `source`.
[[nodiscard]] inline Core* home_of(const Node& source) {
  return source.core != nullptr ? source.core : &require_core();
}

struct Block {
  void* memory;
  std::uint8_t size_class;  // Zero if from the heap.
};

[[nodiscard]] Block allocate_on_heap(Core* core, std::size_t size);

/// Memory that keeps `core` alive: from its pool if this thread is inside it. Both are safe on any thread.
[[nodiscard]] inline Block allocate(Core* core, std::size_t size) {
  const std::uint8_t size_class = Pool::class_of(size);
  if (size_class == 0 || core == nullptr || core != thread_state.core) [[unlikely]] {
    return allocate_on_heap(core, size);
  }
  void* memory = thread_state.pool->take(size_class);
  ++thread_state.pool->new_nodes;
  return {memory, size_class};
}
void deallocate(Core* core, Block block) noexcept;

template <class N, class... Arguments>
[[nodiscard]] N& make_node(Core* core, std::source_location where, Arguments&&... arguments) {
  static_assert(alignof(N) <= alignof(std::max_align_t), "costack: an output cannot hold an over-aligned type");
  const Block block = allocate(core, sizeof(N));
  N* node = nullptr;
  try {
    if constexpr (sizeof...(Arguments) == 0) {
      node = ::new (block.memory) N;  // With parentheses it would be zeroed first.
    } else {
      node = ::new (block.memory) N(std::forward<Arguments>(arguments)...);
    }
  } catch (...) {
    deallocate(core, block);
    throw;
  }
  node->size_class = block.size_class;
  node->core = core;
  node->where = where;
  return *node;
}

}  // namespace costack::detail
