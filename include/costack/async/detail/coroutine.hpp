#pragma once

#include <coroutine>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <costack/async/detail/parameters.hpp>
#include <costack/async/detail/state.hpp>
#include <costack/async/resolution.hpp>

// What makes `Output<T>` a coroutine's return type.
namespace costack::detail {

// Frames need an alignment of 16.
[[nodiscard]] constexpr std::uint8_t frame_class(std::size_t size) noexcept {
  return Pool::class_of((size + 15) & ~std::size_t{15});
}

[[nodiscard]] inline void* allocate_frame(std::size_t size) {
  static_cast<void>(require_core());
  return frame_class(size) != 0 ? thread_state.pool->take(frame_class(size)) : ::operator new(size);
}

// A frame dies only in a turn of its runtime.
inline void deallocate_frame(void* frame, std::size_t size) noexcept {
  frame_class(size) != 0 ? thread_state.pool->give_back(frame, frame_class(size)) : ::operator delete(frame);
}

/// Waits for `awaited`. If it has ended without a value already, this ends the coroutine, unless it is looking.
void suspend_coroutine(Node& self, std::coroutine_handle<> frame, Node& awaited) noexcept;
void resume_coroutine(Node& self, std::coroutine_handle<> frame, Node& settled) noexcept;
void end_coroutine(Node& self) noexcept;

template <class T>
class CoroutineNode final : public State<T> {
 public:
  void wake(Node& settled) noexcept override {
    if (this->has(Node::following)) {
      this->adopt(settled);
      this->settle();
    } else {
      resume_coroutine(*this, std::coroutine_handle<>::from_address(this->frame), settled);
    }
  }

  /// Notes where to resume.
  CoroutineNode& suspended_at(std::coroutine_handle<> handle) noexcept {
    this->frame = handle.address();
    return *this;
  }
};

template <class T>
struct ValueAwaiter {
  [[nodiscard]] bool await_ready() const noexcept { return awaited->end() == End::value; }

  template <class Frame>
  void await_suspend(std::coroutine_handle<Frame> frame) const noexcept {
    suspend_coroutine(frame.promise().node().suspended_at(frame), frame, *awaited);
  }

  T await_resume() const {  // NOLINT(modernize-use-nodiscard): a wait may be all that is wanted.
    if constexpr (!std::is_void_v<T>) {
      return State<T>::value_of(*awaited);
    }
  }

  Node* awaited;
};

/// What `Output::resolution()` gives.
template <class T>
struct [[nodiscard]] Look {
  NodeRef awaited;
};

template <class T>
struct LookAwaiter {
  [[nodiscard]] bool await_ready() const noexcept { return self->source->end() != End::pending; }

  template <class Frame>
  void await_suspend(std::coroutine_handle<Frame> frame) const noexcept {
    self->set(Node::looking);
    suspend_coroutine(frame.promise().node().suspended_at(frame), frame, *self->source);
  }

  // A cycle puts another node in the place of the one awaited.
  [[nodiscard]] Resolution<T> await_resume() const noexcept {
    Node& settled = *std::exchange(self->source, nullptr);
    self->absorb(settled);
    settled.mark_handled();
    return Resolution<T>(NodeRef(settled));
  }

  Node* self;
};

/// Lets other headers make types awaitable, by overloading `make_awaiter(AwaitTag, frame, awaited)`.
struct AwaitTag {};

template <class T>
class FrameBase {
 public:
  FrameBase(const FrameBase&) = delete;
  FrameBase& operator=(const FrameBase&) = delete;

  // NOLINTNEXTLINE(misc-new-delete-overloads): the sized delete below is its partner.
  [[nodiscard]] static void* operator new(std::size_t size) { return allocate_frame(size); }
  static void operator delete(void* frame, std::size_t size) noexcept { deallocate_frame(frame, size); }

  [[nodiscard]] Output<T> get_return_object(std::source_location where = std::source_location::current()) noexcept {
    node_.where = where;
    return Access::output<T>(NodeRef::adopt(node_));
  }
  [[nodiscard]] std::suspend_never initial_suspend() const noexcept { return {}; }
  [[nodiscard]] std::suspend_never final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { node_.fail_with_current_exception(); }

  template <class U>
  [[nodiscard]] ValueAwaiter<U> await_transform(const Output<U>& output,
                                                std::source_location where = std::source_location::current()) {
    Node& awaited = gate(Access::node(output), where);
    if (awaited.end() == End::value) {
      node_.absorb(awaited);
    }
    return {&awaited};
  }

  template <class U>
  [[nodiscard]] LookAwaiter<U> await_transform(const Look<U>& look,
                                               std::source_location where = std::source_location::current()) {
    node_.source = &gate(*look.awaited, where);
    return {&node_};
  }

  template <class Other>
    requires(!is_output<Other> && !is_instance<std::remove_cvref_t<Other>, Look>)
  [[nodiscard]] auto await_transform(Other&& other, std::source_location where = std::source_location::current()) {
    node_.where = where;
    if constexpr (requires { make_awaiter(AwaitTag{}, *this, std::forward<Other>(other)); }) {
      return make_awaiter(AwaitTag{}, *this, std::forward<Other>(other));
    } else {
      static_assert(sizeof(Other) == 0,
                    "costack: an output coroutine awaits outputs, inputs and, with <costack/async.hpp>, an "
                    "asio::awaitable or an Asio operation started with asio::deferred");
      return std::suspend_never{};
    }
  }

  [[nodiscard]] CoroutineNode<T>& node() const noexcept { return node_; }

 protected:
  // A coroutine that never suspends may skip `operator new`, so the runtime is required here too.
  explicit FrameBase(unsigned flags) : node_(make_node<CoroutineNode<T>>(&require_core(), {})) {
    node_.inherit(flags | Node::coroutine);
    node_.count();
    node_.enter();
  }
  ~FrameBase() { end_coroutine(node_); }

 private:
  Node& gate(Node& awaited, std::source_location where) {
    node_.where = where;
    node_.set(Node::gated);
    check_reachable(node_.core, awaited, where);
    return awaited;
  }

  CoroutineNode<T>& node_;
};

template <class T, unsigned Flags>
class Frame final : public FrameBase<T> {
 public:
  Frame() : FrameBase<T>(Flags) {}

  template <class Returned = T>
  void return_value(Returned&& returned) {
    this->node().take(std::forward<Returned>(returned));
  }
};

template <unsigned Flags>
class Frame<void, Flags> final : public FrameBase<void> {
 public:
  Frame() : FrameBase<void>(Flags) {}

  void return_void() { this->node().take(std::monostate{}); }
};

}  // namespace costack::detail

template <class T, class... Parameters>
struct std::coroutine_traits<costack::Output<T>, Parameters...> {
  static_assert(costack::detail::are_safe_parameters<Parameters...>,
                "costack: an output coroutine can outlive its caller, so take each parameter by value: no reference "
                "(but Context&), pointer or view. std::ref vouches for one; a class with member coroutines derives "
                "from costack::OutlivesItsCoroutines");

  using promise_type = costack::detail::Frame<
      T, (costack::detail::is_context<Parameters> || ...) ? unsigned{costack::detail::Node::takes_context} : 0U>;
};
