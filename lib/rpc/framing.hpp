#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "rpc/status.hpp"

namespace costack::rpc {

/// Each message follows a compression flag and a 32-bit length.
inline constexpr std::size_t prefix_size = 5;

/// Cuts the bytes of a stream into messages, each copied once into a string of its final size.
class MessageReader {
 public:
  /// Consumes `bytes` up to the end of the next message, and gives that message if it is now whole.
  [[nodiscard]] std::optional<std::string> read(std::string_view& bytes);
  /// Why reading stopped for good, if it did.
  [[nodiscard]] const Status& status() const noexcept { return status_; }
  [[nodiscard]] bool inside_message() const noexcept { return prefix_read_ != 0; }

 private:
  std::array<unsigned char, prefix_size> prefix_{};
  std::size_t prefix_read_ = 0;
  std::size_t size_ = 0;
  std::string message_;
  Status status_;
};

/// The messages that a stream has yet to send. Each is freed as soon as it has gone.
class MessageQueue {
 public:
  void push(std::string message) { messages_.push_back(std::move(message)); }
  [[nodiscard]] std::size_t size() const noexcept { return messages_.size(); }
  /// The bytes of the first message that are still to go, its prefix included.
  [[nodiscard]] std::size_t front_remaining() const noexcept;
  /// Moves `count` of those bytes to the end of `out`.
  void pop_into(std::string& out, std::size_t count);

 private:
  std::list<std::string> messages_;
  std::size_t sent_ = 0;
};

}  // namespace costack::rpc
