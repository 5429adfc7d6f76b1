#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <costack/async/detail/state.hpp>

// The nodes behind `all`. Each copies a value as it comes, so it keeps no input alive.
namespace costack::detail {

/// One input of a join. A join's links lie in memory in the order of its inputs.
class JoinLink : public Waiter {
 public:
  void arrive() noexcept final {}
  [[nodiscard]] Node& owner() noexcept final { return *join; }
  void prefetch() const noexcept final;

  Node* join = nullptr;

 protected:
  ~JoinLink() = default;

  /// Gives the join the marks, and any failure, of an input. True if the join still wants its value.
  [[nodiscard]] bool gather(Node& settled) noexcept {
    if (join->accept(settled)) [[likely]] {
      return !join->has(Node::incomplete);
    }
    spoil(settled);
    return false;
  }

 private:
  void spoil(Node& settled) noexcept;
};

/// When its last input has ended, a join is woken with itself.
inline void count_down(Node& join) noexcept {
  if (--join.remaining == 0) {
    join.wake(join);
  }
}

template <class T>
struct Slot final : JoinLink {
  void wake(Node& settled) noexcept override {
    if (gather(settled)) {
      try {
        if constexpr (std::is_void_v<T>) {
          value.emplace();
        } else {
          value.emplace(State<T>::value_of(settled));
        }
      } catch (...) {
        join->fail_with_current_exception();
        join->set(Node::incomplete);
      }
    }
    count_down(*join);
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a join that is not incomplete has them all.
  [[nodiscard]] Stored<T>&& take() noexcept { return std::move(*value); }

  std::optional<Stored<T>> value;
};

inline void open_join(Node& join, std::size_t size) noexcept {
  join.count();
  join.first_failed = nullptr;
  join.remaining = size + 1;  // One more, so that it cannot end while its links are being attached.
}

void post_join(Node& join, std::size_t size) noexcept;

/// Gives true inside the runtime: the caller then attaches each of its `size` links, and counts down once more. From
/// outside, it posts all that. The caller keeps each link's `source` alive until it is done.
[[nodiscard]] inline bool begin_join(Node& join, std::size_t size) noexcept {
  join.inherit(Node::gated);
  const bool inside = join.core == thread_state.core;
  inside ? open_join(join, size) : post_join(join, size);
  return inside;
}

void arrive_join(Node& join) noexcept;

inline void attach(Node& join, JoinLink& link) noexcept {
  link.join = &join;
  join.watch(*link.source, link);
}

/// The runtime that a join's inputs belong to. Throws if they belong to several.
class JoinHome {
 public:
  void add(const Node& source, std::source_location where) {
    if (core_ == nullptr) {
      core_ = source.core;
    }
    check_reachable(core_, source, where);
  }
  [[nodiscard]] Core* core() const { return core_ != nullptr ? core_ : &require_core(); }

 private:
  Core* core_ = nullptr;
};

template <class T>
class JoinNode : public State<T> {
 public:
  void arrive() noexcept final { arrive_join(*this); }
  // Its secret inputs have given their text already, and the others' is no secret.
  void collect_text(TextSink& /*sink*/) const final {}

 protected:
  template <class Assemble>
  void assemble_if_complete(Assemble assemble) noexcept {
    if (!this->has(Node::incomplete)) {
      try {
        assemble();
      } catch (...) {
        this->fail_with_current_exception();
      }
    }
  }
};

template <std::size_t Index, class T>
struct NumberedSlot {
  Slot<T> slot;
};

template <class T, class Indices, class... Parts>
class TupleJoin;

template <class T, std::size_t... Index, class... Parts>
class TupleJoin<T, std::index_sequence<Index...>, Parts...> final : public JoinNode<T> {
 public:
  template <class... Sources>
  void start(Sources&... sources) noexcept {
    ((slot<Index, Parts>().source = &sources), ...);
    if (begin_join(*this, sizeof...(Parts))) {
      (attach(*this, slot<Index, Parts>()), ...);
      count_down(*this);
    }
  }

  [[nodiscard]] JoinLink* input([[maybe_unused]] std::size_t index) noexcept override {
    JoinLink* found = nullptr;
    ((found = index == Index ? &slot<Index, Parts>() : found), ...);
    return found;
  }

  void wake(Node& /*self*/) noexcept override {
    this->assemble_if_complete([this] {
      if constexpr (std::is_void_v<T>) {
        this->emplace();
      } else {
        this->emplace(slot<Index, Parts>().take()...);
      }
    });
    this->settle_join();
  }

 private:
  // Not a std::tuple, which may lay its elements out backwards.
  struct Slots : NumberedSlot<Index, Parts>... {};

  template <std::size_t At, class Part>
  [[nodiscard]] Slot<Part>& slot() noexcept {
    return static_cast<NumberedSlot<At, Part>&>(slots_).slot;
  }

  Slots slots_;
};

/// Page faults would cost a wide join more than its inputs do, so its arrays ask for huge pages.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  LargeAllocator(LargeAllocator<Other> /*other*/) noexcept {}

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  [[nodiscard]] T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { deallocate_large(static_cast<void*>(memory)); }
  friend bool operator==(LargeAllocator, LargeAllocator) = default;
};

using NodeList = std::vector<Node*, LargeAllocator<Node*>>;

/// `T` is void, a vector of `Element`, or a map from `Key` to it. With an `Element` of void it takes any outputs.
template <class T, class Element, class Key = std::monostate>
class RangeJoin final : public JoinNode<T> {
 public:
  RangeJoin(std::size_t size, std::vector<Key> keys) : keys_(std::move(keys)), slots_(size) {}

  void start(const NodeList& sources) noexcept {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      slots_[index].source = sources[index];
    }
    if (begin_join(*this, slots_.size())) {
      for (Slot<Element>& slot : slots_) {
        attach(*this, slot);
      }
      count_down(*this);
    }
  }

  [[nodiscard]] JoinLink* input(std::size_t index) noexcept override {
    return index < slots_.size() ? &slots_[index] : nullptr;
  }

  void wake(Node& /*self*/) noexcept override {
    this->assemble_if_complete([this] {
      Stored<T> whole;
      if constexpr (is_instance<T, std::vector>) {
        whole.reserve(slots_.size());
        for (Slot<Element>& slot : slots_) {
          whole.push_back(slot.take());
        }
      } else if constexpr (!std::is_void_v<T>) {
        for (std::size_t index = 0; index < slots_.size(); ++index) {
          whole.emplace_hint(whole.end(), std::move(keys_[index]), slots_[index].take());
        }
      }
      this->emplace(std::move(whole));
    });
    Slots().swap(slots_);
    this->settle_join();
  }

 private:
  using Slots = std::vector<Slot<Element>, LargeAllocator<Slot<Element>>>;

  std::vector<Key> keys_;
  Slots slots_;
};

}  // namespace costack::detail
