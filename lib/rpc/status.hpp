#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace costack::rpc {

/// The largest message that is sent or accepted, which is Pulumi's limit too.
inline constexpr std::size_t max_message_size = std::size_t{400} << 20U;

/// gRPC's status codes, with their numbers on the wire.
enum class Code {
  ok,
  cancelled,
  unknown,
  invalid_argument,
  deadline_exceeded,
  not_found,
  already_exists,
  permission_denied,
  resource_exhausted,
  failed_precondition,
  aborted,
  out_of_range,
  unimplemented,
  internal,
  unavailable,
  data_loss,
  unauthenticated,
};

/// How a call ended.
struct Status {
  Code code = Code::ok;
  std::string message{};
  std::string details{};  ///< As on the wire: a `google.rpc.Status` in base64, or nothing.

  [[nodiscard]] bool ok() const noexcept { return code == Code::ok; }
  friend bool operator==(const Status&, const Status&) = default;
};

/// The refusal of a message of `size` bytes, which is over the limit.
[[nodiscard]] Status too_large(std::size_t size);

/// The code that a `grpc-status` header names; `unknown` if it names none.
[[nodiscard]] Code parse_code(std::string_view text) noexcept;

/// Escapes every byte but printable ASCII, and the percent sign.
[[nodiscard]] std::string percent_encode(std::string_view text, std::string_view also_escape = {});
/// The inverse. A malformed escape stays as it is.
[[nodiscard]] std::string percent_decode(std::string_view text);

}  // namespace costack::rpc
