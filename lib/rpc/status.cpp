#include "rpc/status.hpp"

#include <charconv>
#include <optional>

#include <fmt/core.h>

namespace costack::rpc {
namespace {

std::optional<unsigned> parse_digits(std::string_view text, int base) noexcept {
  unsigned number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace

Status too_large(std::size_t size) {
  return {Code::resource_exhausted,
          fmt::format("a message of {} bytes is over the limit of {} MiB", size, max_message_size >> 20U)};
}

Code parse_code(std::string_view text) noexcept {
  const std::optional<unsigned> number = parse_digits(text, 10);
  return number && *number <= static_cast<unsigned>(Code::unauthenticated) ? static_cast<Code>(*number) : Code::unknown;
}

std::string percent_encode(std::string_view text, std::string_view also_escape) {
  std::string encoded;
  encoded.reserve(text.size());
  for (const char byte : text) {
    if (byte >= ' ' && byte <= '~' && byte != '%' && also_escape.find(byte) == std::string_view::npos) {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  while (!text.empty()) {
    const std::optional<unsigned> byte =
        text.size() >= 3 && text.front() == '%' ? parse_digits(text.substr(1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text.front();
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace costack::rpc
