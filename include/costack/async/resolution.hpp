#pragma once

#include <type_traits>
#include <utility>

#include <costack/async/detail/state.hpp>

namespace costack {

namespace detail {
/// Throws the node's error, or says that it is unknown.
[[noreturn]] void throw_no_value(const Node& settled);
[[noreturn]] void throw_no_error();
}  // namespace detail

/// How an output ended: with a value, unknown, or failed. Cheap to copy, and safe on any thread.
template <class T>
class Resolution {
 public:
  /// An empty resolution, for Asio's tokens that need one. Asking it anything throws.
  Resolution() noexcept = default;
  explicit Resolution(detail::NodeRef settled) noexcept : node_(std::move(settled)) {}

  /// There is a value.
  [[nodiscard]] bool known() const { return node_->end() == detail::End::value; }
  [[nodiscard]] bool failed() const { return node_->end() == detail::End::failed; }
  [[nodiscard]] bool secret() const { return node_->has(detail::Node::secret); }
  [[nodiscard]] const Dependencies& dependencies() const { return node_->dependencies; }

  /// Valid while this resolution or its output lives. Throws the error if failed, and throws if unknown.
  [[nodiscard]] std::conditional_t<std::is_void_v<T>, void, const detail::Stored<T>&> value() const {
    if (!known()) {
      detail::throw_no_value(*node_);
    }
    if constexpr (!std::is_void_v<T>) {
      return detail::State<T>::value_of(*node_);
    }
  }

  /// Throws unless failed.
  [[nodiscard]] const Error& error() const {
    if (!failed()) {
      detail::throw_no_error();
    }
    return node_->error();
  }

 private:
  detail::NodeRef node_;
};

}  // namespace costack
