#include "rpc/large_headers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include <nghttp2/nghttp2.h>

#include "rpc/status.hpp"

namespace costack::rpc {
namespace {

constexpr std::size_t head_size = 9;
constexpr std::size_t type_at = 3;
constexpr std::size_t flags_at = 4;
constexpr std::size_t large = std::size_t{16} << 10U;
// Like what it stands for, it does not fit the table of recent headers, so that table stays as the peer has it.
constexpr std::size_t stand_in_size = NGHTTP2_DEFAULT_HEADER_TABLE_SIZE + 1;

unsigned byte(std::string_view bytes, std::size_t at) { return static_cast<unsigned char>(bytes[at]); }

/// Takes an integer that starts in the low `bits` of a byte (RFC 7541, section 5.1).
std::optional<std::size_t> take_integer(std::string_view& bytes, unsigned bits) {
  const unsigned full = (1U << bits) - 1;
  std::size_t value = 0;
  for (std::size_t at = 0; at < std::min<std::size_t>(bytes.size(), 6); ++at) {
    const unsigned part = byte(bytes, at) & (at == 0 ? full : 0x7fU);
    value += std::size_t{part} << (at == 0 ? 0 : 7 * (at - 1));
    if (at == 0 ? part != full : part == byte(bytes, at)) {
      bytes.remove_prefix(at + 1);
      return value;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> take_string(std::string_view& bytes) {
  const std::optional<std::size_t> size = take_integer(bytes, 7);
  if (!size || *size > bytes.size()) {
    return std::nullopt;
  }
  return std::exchange(bytes, bytes.substr(*size)).substr(0, *size);
}

/// HPACK's Huffman code is canonical, so it follows from the characters of each length. gRPC's headers are printable.
std::optional<std::string> decode_huffman(std::string_view bytes) {
  using namespace std::string_view_literals;
  static constexpr std::array<std::string_view, 20> by_length{"",
                                                              "",
                                                              "",
                                                              "",
                                                              "",
                                                              "012aceiost",
                                                              " %-./3456789=A_bdfghlmnpru",
                                                              ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz",
                                                              "&*,;XZ",
                                                              "",
                                                              "!\"()?",
                                                              "'+|",
                                                              "#>",
                                                              "\0$@[]~"sv,
                                                              "^}",
                                                              "<`{",
                                                              "",
                                                              "",
                                                              "",
                                                              "\\"};
  std::string text;
  std::size_t length = 0;
  std::size_t rank = 0;  // Among the codes of this length and the beginnings of longer ones.
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    rank = 2 * rank + ((byte(bytes, bit / 8) >> (7 - bit % 8)) & 1U);
    if (++length == by_length.size()) {
      return std::nullopt;
    }
    if (const std::string_view characters = by_length.at(length); rank < characters.size()) {
      text += characters[rank];
      length = rank = 0;
    } else {
      rank -= characters.size();
    }
  }
  return text;
}

/// With its length before it. No real header starts with a NUL.
std::string stand_in(std::size_t index) {
  constexpr std::size_t beyond = stand_in_size - 0x7f;
  std::string text{'\x7f', static_cast<char>(0x80U | (beyond & 0x7fU)), static_cast<char>(beyond >> 7U)};
  text.append(stand_in_size - 1, '\0');
  return text + static_cast<char>(index);
}

}  // namespace

bool LargeHeaders::filter(std::string_view bytes, const std::function<bool(std::string_view)>& sink) {
  const auto take = [&bytes](std::size_t count) {
    return std::exchange(bytes, bytes.substr(std::min(count, bytes.size()))).substr(0, count);
  };
  while (!bytes.empty()) {
    if (head_.size() < head_size) {
      head_ += take(head_size - head_.size());
      if (head_.size() < head_size) {
        break;
      }
      if (!begin_frame() || (block_head_.empty() && !sink(head_))) {
        return false;
      }
    }
    const std::string_view payload = take(remaining_);
    remaining_ -= payload.size();
    if (!block_head_.empty()) {
      block_ += payload;
    } else if (!payload.empty() && !sink(payload)) {
      return false;
    }
    if (remaining_ != 0) {
      break;
    }
    if ((byte(std::exchange(head_, {}), flags_at) & NGHTTP2_FLAG_END_HEADERS) != 0 && !block_head_.empty()) {
      const std::optional<std::string> frame = shortened_block();
      if (!frame || !sink(*frame)) {
        return false;
      }
      lifted_.clear();
    }
  }
  return true;
}

bool LargeHeaders::begin_frame() {
  remaining_ = byte(head_, 0) << 16U | byte(head_, 1) << 8U | byte(head_, 2);
  if (!block_head_.empty()) {
    return byte(head_, type_at) == NGHTTP2_CONTINUATION && head_.ends_with(block_head_.substr(flags_at + 1)) &&
           block_.size() + remaining_ <= max_message_size;
  }
  const unsigned flags = byte(head_, flags_at);
  if (byte(head_, type_at) == NGHTTP2_HEADERS && (flags & (NGHTTP2_FLAG_PADDED | NGHTTP2_FLAG_PRIORITY)) == 0 &&
      ((flags & NGHTTP2_FLAG_END_HEADERS) == 0 || remaining_ > large)) {
    block_head_ = head_;
  }
  return true;
}

/// The block that was held back, as one frame.
std::optional<std::string> LargeHeaders::shortened_block() {
  std::string frame = std::exchange(block_head_, {});
  const std::string block = std::exchange(block_, {});
  for (std::string_view rest = block; !rest.empty();) {
    // A field is an index or a change of the table's size, or else a literal, whose name may be an index.
    const std::string_view field = rest;
    const unsigned first = byte(field, 0);
    const bool is_literal = first < 0x20 || (first >= 0x40 && first < 0x80);
    const auto index = take_integer(rest, first >= 0x80 ? 7 : first >= 0x40 ? 6 : first >= 0x20 ? 5 : 4);
    if (!index || (is_literal && index == 0U && !take_string(rest))) {
      return std::nullopt;
    }
    frame += field.substr(0, field.size() - rest.size());
    if (!is_literal) {
      continue;
    }
    const std::string_view coded = rest;
    const std::optional<std::string_view> value = take_string(rest);
    if (!value) {
      return std::nullopt;
    }
    if (value->size() <= large) {
      frame += coded.substr(0, coded.size() - rest.size());
      continue;
    }
    std::optional<std::string> text = byte(coded, 0) >= 0x80 ? decode_huffman(*value) : std::string(*value);
    if (!text || lifted_.size() > UINT8_MAX) {
      return std::nullopt;
    }
    frame += stand_in(lifted_.size());
    lifted_.push_back(std::move(*text));
  }
  const std::size_t size = frame.size() - head_size;
  for (std::size_t at = 0; at < type_at; ++at) {
    frame[at] = static_cast<char>(size >> (16 - 8 * at));
  }
  frame[flags_at] = static_cast<char>(byte(frame, flags_at) | NGHTTP2_FLAG_END_HEADERS);
  return size >> 24U == 0 ? std::optional(std::move(frame)) : std::nullopt;
}

std::string_view LargeHeaders::restore(std::string_view value) const noexcept {
  const bool stands_in =
      value.size() == stand_in_size && value.front() == '\0' && byte(value, stand_in_size - 1) < lifted_.size();
  return stands_in ? std::string_view(lifted_[byte(value, stand_in_size - 1)]) : value;
}

}  // namespace costack::rpc
