#include "rpc/framing.hpp"

#include <utility>

#include <boost/endian/conversion.hpp>

namespace costack::rpc {

std::optional<std::string> MessageReader::read(std::string_view& bytes) {
  if (!status_.ok()) {
    bytes = {};
    return std::nullopt;
  }
  if (prefix_read_ < prefix_size) {
    for (; prefix_read_ < prefix_size && !bytes.empty(); bytes.remove_prefix(1)) {
      prefix_[prefix_read_++] = static_cast<unsigned char>(bytes.front());
    }
    if (prefix_read_ < prefix_size) {
      return std::nullopt;
    }
    size_ = boost::endian::load_big_u32(&prefix_[1]);
    if (prefix_[0] != 0 || size_ > max_message_size) {
      status_ =
          prefix_[0] != 0 ? Status{Code::unimplemented, "compressed messages are not supported"} : too_large(size_);
      return std::nullopt;
    }
    message_.reserve(size_);
  }
  const std::string_view part = bytes.substr(0, size_ - message_.size());
  message_ += part;
  bytes.remove_prefix(part.size());
  if (message_.size() < size_) {
    return std::nullopt;
  }
  prefix_read_ = 0;
  return std::exchange(message_, {});
}

std::size_t MessageQueue::front_remaining() const noexcept {
  return messages_.empty() ? 0 : prefix_size + messages_.front().size() - sent_;
}

void MessageQueue::pop_into(std::string& out, std::size_t count) {
  if (count == 0) {
    return;
  }
  const std::string& message = messages_.front();
  const std::size_t end = sent_ + count;
  std::array<unsigned char, prefix_size> prefix{};
  boost::endian::store_big_u32(&prefix[1], static_cast<std::uint32_t>(message.size()));
  for (; sent_ < prefix_size && sent_ < end; ++sent_) {
    out += static_cast<char>(prefix[sent_]);
  }
  if (sent_ < end) {
    out.append(message, sent_ - prefix_size, end - sent_);
    sent_ = end;
  }
  if (front_remaining() == 0) {
    messages_.pop_front();
    sent_ = 0;
  }
}

}  // namespace costack::rpc
