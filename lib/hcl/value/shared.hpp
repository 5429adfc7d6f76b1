#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace costack::hcl::detail {

/// The base of what types, values and numbers share between their copies.
class Counted {
 public:
  Counted() noexcept = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void retain() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
  void release() const noexcept {
    if (owners_.load(std::memory_order_acquire) == 1 || owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

 private:
  mutable std::atomic<std::uint32_t> owners_{1};
};

/// One pointer wide, unlike `std::shared_ptr`.
class Shared {
 public:
  constexpr Shared() noexcept = default;
  /// Takes over the one count that a new node has.
  explicit Shared(const Counted* node) noexcept : node_(node) {}
  Shared(const Shared& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) {
      node_->retain();
    }
  }
  Shared(Shared&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Shared() {
    if (node_ != nullptr) {
      node_->release();
    }
  }

  explicit operator bool() const noexcept { return node_ != nullptr; }
  template <class Node>
  [[nodiscard]] const Node& as() const noexcept {
    return *static_cast<const Node*>(node_);
  }
  friend bool operator==(const Shared&, const Shared&) noexcept = default;

 private:
  const Counted* node_ = nullptr;
};

}  // namespace costack::hcl::detail
