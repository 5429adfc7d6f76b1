#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string>
#include <utility>

#include <costack/async/detail/state.hpp>

namespace costack::detail {

/// The part of a node that is ended from outside the graph: by a promise, or by an Asio operation.
class External {
 public:
  explicit External(Node& node) noexcept : node_(&node) { node.set(Node::unbound); }
  External(const External&) = delete;
  External& operator=(const External&) = delete;

  // Safe on any thread. Whoever wins the claim must then deliver, once.
  [[nodiscard]] Node& node() const noexcept { return *node_; }
  [[nodiscard]] bool claim() noexcept { return !claimed_.exchange(true, std::memory_order_acq_rel); }
  [[nodiscard]] bool claimed() const noexcept { return claimed_.load(std::memory_order_acquire); }
  void deliver_value(Marks marks) noexcept;
  void deliver_unknown(Marks marks) noexcept;
  void deliver_error(const Error& error, Marks marks) noexcept;
  [[nodiscard]] bool bind(Node& source, std::source_location where);
  void set_label(std::string label);
  [[nodiscard]] std::string describe() const;

  /// Applies what was delivered.
  void complete() noexcept;
  /// Ends the wait early.
  virtual void cancel() noexcept;
  [[nodiscard]] virtual const char* kind() const noexcept { return "promise"; }

  // Its place among the runtime's waits, from its first waiter on.
  External* earlier = nullptr;
  External* later = nullptr;
  std::uint64_t wait_id = 0;
  std::chrono::steady_clock::time_point since;

 protected:
  ~External();

 private:
  friend class Producer;
  enum class Delivery : std::uint8_t { value, unknown, error, broken, bound };
  struct Extra;

  [[nodiscard]] Extra& extra();
  void deliver(Delivery delivery, Marks marks) noexcept;
  void abandon() noexcept;

  Node* node_;
  // The runtime reads the node while another thread delivers, so what is delivered waits here.
  Dependencies dependencies_;
  Extra* extra_ = nullptr;
  const std::string* label_ = nullptr;
  std::atomic<std::uint32_t> producers_{1};
  std::atomic<bool> claimed_{false};
  Delivery delivery_ = Delivery::unknown;
  bool secret_ = false;
};

template <class T>
class PromiseNode : public State<T>, public External {
 public:
  PromiseNode() noexcept : External(static_cast<Node&>(*this)) {}

  void arrive() noexcept final { complete(); }
  void wake(Node& settled) noexcept final {
    this->adopt(settled);
    this->settle();
  }
  [[nodiscard]] External* external() noexcept final { return this; }
};

/// A share in the duty to end an external node. The last one to go fails the node, if nothing ended it.
class Producer {
 public:
  /// Takes over a new node's first reference.
  explicit Producer(External& fresh) noexcept : external_(&fresh) {}
  Producer(const Producer& other) noexcept;
  Producer(Producer&& other) noexcept : external_(std::exchange(other.external_, nullptr)) {}
  Producer& operator=(Producer other) noexcept {
    std::swap(external_, other.external_);
    return *this;
  }
  ~Producer() {
    if (external_ != nullptr) {
      drop();
    }
  }

  /// Throws if moved from.
  [[nodiscard]] External* operator->() const {
    if (external_ == nullptr) {
      throw_moved_from();
    }
    return external_;
  }

 private:
  [[noreturn]] static void throw_moved_from();
  void drop() noexcept;

  External* external_;
};

}  // namespace costack::detail
