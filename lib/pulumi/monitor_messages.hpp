#pragma once

#include <string>

#include <costack/program/monitor.hpp>

#include "pulumi/wire_value.hpp"

// The monitor's requests as the bytes of Pulumi's messages, and its replies from theirs. Each throws an `Error` for
// what cannot be sent or read.

namespace costack::pulumi {

namespace proto {
class Callback;
}

[[nodiscard]] std::string package_request(const Package& package);
[[nodiscard]] std::string register_request(const RegisterRequest& request, WireOptions wire,
                                           const proto::Callback* transform = nullptr);
[[nodiscard]] std::string read_request(const ReadRequest& request, WireOptions wire);
[[nodiscard]] std::string exists_request(const ReadRequest& request, WireOptions wire);
[[nodiscard]] std::string version_request(std::string_view range);
[[nodiscard]] std::string outputs_request(const Urn& urn, const Map& outputs, WireOptions wire);
[[nodiscard]] std::string invoke_request(const InvokeRequest& request, WireOptions wire);
[[nodiscard]] std::string call_request(const InvokeRequest& request, WireOptions wire);
[[nodiscard]] std::string log_request(Severity severity, std::string_view message, const Urn& urn);

[[nodiscard]] std::string package_reply(const std::string& bytes);
[[nodiscard]] ResourceReply register_reply(const std::string& bytes);
[[nodiscard]] ResourceReply read_reply(const std::string& bytes);
[[nodiscard]] std::optional<bool> exists_reply(const std::string& bytes);
/// For these two, arguments that the provider refused are an error, and one that is not disclosed.
[[nodiscard]] InvokeReply invoke_reply(const std::string& bytes);
[[nodiscard]] InvokeReply call_reply(const std::string& bytes);

template <class Message>
[[nodiscard]] Message parse_reply(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) {
    throw Error::disclosed(Errc::invalid_argument, "the engine's reply is malformed");
  }
  return message;
}

}  // namespace costack::pulumi
