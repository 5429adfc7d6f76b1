#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace costack::rpc {

/// nghttp2 drops a connection over a header of more than 64 KiB, yet a status can hold the whole state of an object
/// that a failed create has left. This stands between a server's bytes and nghttp2, and carries such values round it.
class LargeHeaders {
 public:
  /// Hands `bytes` on to `sink`, with a stand-in for each large value. False if the sink gave false, or a header block
  /// is malformed or over the limit of a message.
  [[nodiscard]] bool filter(std::string_view bytes, const std::function<bool(std::string_view)>& sink);

  /// What a header's value stands for. Call it from inside the sink.
  [[nodiscard]] std::string_view restore(std::string_view value) const noexcept;

 private:
  [[nodiscard]] bool begin_frame();
  [[nodiscard]] std::optional<std::string> shortened_block();

  std::string head_;           ///< Of the frame that is being read.
  std::size_t remaining_ = 0;  ///< Of its payload.
  std::string block_head_;     ///< Of the first frame of the block that is being held back, if one is.
  std::string block_;
  std::vector<std::string> lifted_;
};

}  // namespace costack::rpc
