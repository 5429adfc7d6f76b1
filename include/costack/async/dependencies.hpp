#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace costack {

/// Names something that a value came from. The runtime gives the numbers no meaning; a `Context` numbers its resources.
using DependencyId = std::uint32_t;

/// An immutable set of dependencies, shared between its copies. A union costs O(1); the members are found when asked.
class Dependencies {
 public:
  Dependencies() noexcept = default;
  explicit Dependencies(DependencyId id) noexcept : bits_((std::uintptr_t{id} << 1U) | 1U) {}
  Dependencies(const Dependencies& other) noexcept : bits_(other.bits_) {
    if (is_shared()) {
      retain();
    }
  }
  Dependencies(Dependencies&& other) noexcept : bits_(std::exchange(other.bits_, 0)) {}
  Dependencies& operator=(Dependencies other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~Dependencies() {
    if (is_shared()) {
      release();
    }
  }

  Dependencies& operator|=(const Dependencies& other);
  [[nodiscard]] friend Dependencies operator|(Dependencies left, const Dependencies& right) {
    left |= right;
    return left;
  }

  [[nodiscard]] bool empty() const noexcept { return bits_ == 0; }

  /// The members, in ascending order.
  [[nodiscard]] std::vector<DependencyId> ids() const;

  /// The members, in ascending order, less those that `implied_by` gives for another member. It spends bounded work on
  /// each member that it keeps, so it may keep one that is implied only from afar. `implied_by` must have no cycle.
  [[nodiscard]] std::vector<DependencyId> reduced(const std::function<Dependencies(DependencyId)>& implied_by) const;

  /// `shortcut` is a set known to hold `id`: the search ends on meeting it, which makes a growing set cheap to re-ask.
  [[nodiscard]] bool contains(DependencyId id, const Dependencies& shortcut) const;

 private:
  struct Set;

  [[nodiscard]] bool is_shared() const noexcept { return bits_ != 0 && (bits_ & 1U) == 0; }
  void retain() const noexcept;
  void release() noexcept;

  // Zero when empty; odd for a single id, shifted left; otherwise the address of a Set.
  std::uintptr_t bits_ = 0;
};

/// What an output carries beside its end.
struct Marks {
  bool secret = false;
  Dependencies dependencies{};
};

}  // namespace costack
