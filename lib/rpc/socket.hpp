#pragma once

#include <string_view>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>

#include <costack/async/result.hpp>

namespace costack::rpc {

using Socket = boost::asio::generic::stream_protocol::socket;

/// A struct, because Asio's generic endpoint converts from anything, which `Result` refuses.
struct Address {
  Socket::endpoint_type endpoint;
};

/// Reads `IP:PORT`, `[IP]:PORT`, `localhost:PORT`, `unix:PATH` or `unix://PATH`.
/// Calls carry secrets in clear text, so an address that is not on this machine's loopback is refused.
[[nodiscard]] Result<Address> parse_address(std::string_view address);

/// Opens a socket for `address` that child processes do not inherit, which Asio itself cannot do.
[[nodiscard]] Result<Socket> open_socket(const boost::asio::any_io_executor& executor, const Address& address);

}  // namespace costack::rpc
