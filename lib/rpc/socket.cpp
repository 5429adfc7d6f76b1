#include "rpc/socket.hpp"

#include <cerrno>
#include <charconv>
#include <cstdint>
#include <string>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace costack::rpc {

namespace asio = boost::asio;

Result<Address> parse_address(std::string_view address) {
  const auto refuse = [address](std::string_view reason) {
    return Error::disclosed(Errc::invalid_argument, fmt::format("the address '{}' {}", address, reason));
  };
  if (address.starts_with("unix:")) {
    const std::string_view path = address.substr(address.starts_with("unix://") ? 7 : 5);
    if (path.empty() || path.size() >= sizeof(sockaddr_un::sun_path)) {
      return refuse("has a path that is empty, or too long for a Unix socket");
    }
    return Address{asio::local::stream_protocol::endpoint(path)};
  }

  const std::size_t colon = address.rfind(':');
  const std::string_view digits = colon == std::string_view::npos ? "" : address.substr(colon + 1);
  const char* const last = std::to_address(digits.end());
  std::uint16_t port = 0;
  const auto [end, bad_port] = std::from_chars(std::to_address(digits.begin()), last, port);
  if (bad_port != std::errc() || end != last) {
    return refuse("is neither HOST:PORT nor unix:PATH");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  boost::system::error_code bad_host;
  const asio::ip::address ip = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, bad_host);
  if (bad_host || !ip.is_loopback()) {
    return refuse("is not a loopback address");
  }
  return Address{asio::ip::tcp::endpoint(ip, port)};
}

Result<Socket> open_socket(const asio::any_io_executor& executor, const Address& address) {
  const int descriptor = ::socket(address.endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0) {
    const std::error_code code(errno, std::system_category());
    return Error::disclosed(code, "cannot open a socket: " + code.message());
  }
  return Socket(executor, address.endpoint.protocol(), descriptor);
}

}  // namespace costack::rpc
