#include "rpc/server.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "rpc/connection.hpp"

namespace costack::rpc {
namespace {

namespace asio = boost::asio;

using Endpoint = Socket::endpoint_type;
using Methods = std::map<std::string, std::shared_ptr<const Server::Handler>, std::less<>>;

// Escaped, this still fits the 8 KiB of trailers that gRPC's own clients accept.
constexpr std::size_t max_explanation_size = 2500;

struct ServerStream final : Stream {
  std::weak_ptr<const Server::Handler> handler;
  std::optional<std::string> request;
  bool responding = false;
  Status status;
  std::function<void()> on_cancel;
  std::weak_ptr<ServerCall::State> state;
};

ServerStream& call_of(Stream& stream) { return static_cast<ServerStream&>(stream); }

class ServerConnection final : public Connection {
 public:
  ServerConnection(Socket socket, std::shared_ptr<const Methods> methods)
      : Connection(std::move(socket), Role::server), methods_(std::move(methods)) {}

  /// The call, unless it has ended.
  [[nodiscard]] ServerStream* open_call(std::int32_t id) const {
    Stream* stream = find(id);
    return stream != nullptr && !stream->outbox_complete ? &call_of(*stream) : nullptr;
  }

  void write(ServerStream& call, std::string message) {
    if (message.size() > max_message_size) {
      finish(call, too_large(message.size()));
      return;
    }
    call.outbox.push(std::move(message));
    if (std::exchange(call.responding, true)) {
      nghttp2_session_resume_data(session(), call.id);
    } else {
      const std::array headers{header(":status", "200"), header("content-type", "application/grpc")};
      nghttp2_submit_response(session(), call.id, headers.data(), headers.size(), outbox_body());
    }
    flush_soon();
  }

  void finish(ServerStream& call, Status status) {
    if (std::exchange(call.outbox_complete, true)) {
      return;
    }
    call.status = std::move(status);
    if (call.responding) {
      nghttp2_session_resume_data(session(), call.id);
    } else {
      submit_status(call);
    }
    flush_soon();
  }

  void shut_down() {
    nghttp2_submit_goaway(session(), NGHTTP2_FLAG_NONE, nghttp2_session_get_last_proc_stream_id(session()),
                          NGHTTP2_NO_ERROR, nullptr, 0);
    flush_soon();
  }

 private:
  void on_open(std::int32_t id) override { add(id, std::make_unique<ServerStream>()); }

  void on_header(Stream& stream, std::string_view name, std::string_view value) override {
    if (name != ":path") {
      return;
    }
    if (const auto method = methods_->find(value); method != methods_->end()) {
      call_of(stream).handler = method->second;
    } else {
      finish(call_of(stream), {Code::unimplemented, fmt::format("unknown method '{}'", value)});
    }
  }

  void on_message(Stream& stream, std::string message) override {
    if (std::exchange(call_of(stream).request, std::move(message))) {
      finish(call_of(stream), {Code::unimplemented, "a method takes one request, and the client sent more"});
    }
  }

  void on_inbox_end(Stream& stream, const Status& status) override;

  bool on_outbox_end(Stream& stream) override {
    submit_status(call_of(stream));
    return true;
  }

  void on_close(Stream& stream, const Status& reason) override;

  // A call with no reply puts its status in the only headers that it sends.
  void submit_status(const ServerStream& call) {
    const std::string code = std::to_string(static_cast<int>(call.status.code));
    const std::string text = percent_encode(std::string_view(call.status.message).substr(0, max_explanation_size));
    const std::array headers{header(":status", "200"), header("content-type", "application/grpc"),
                             header("grpc-status", code), header("grpc-message", text),
                             header("grpc-status-details-bin", call.status.details)};
    const std::size_t count = headers.size() - (call.status.details.empty() ? (text.empty() ? 2 : 1) : 0);
    if (call.responding) {
      nghttp2_submit_trailer(session(), call.id, &headers[2], count - 2);
    } else {
      nghttp2_submit_response(session(), call.id, headers.data(), count, nullptr);
    }
  }

  std::shared_ptr<const Methods> methods_;
};

}  // namespace

struct ServerCall::State {
  State(std::weak_ptr<Connection> owner, std::int32_t stream, asio::any_io_executor home)
      : connection(std::move(owner)), id(stream), executor(std::move(home)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if_open([](ServerConnection& server, ServerStream& call) {
      server.finish(call, {Code::internal, "the server dropped the call without an answer"});
    });
  }

  template <class Action>
  void if_open(Action action) const {
    if (const std::shared_ptr<Connection> owner = connection.lock()) {
      auto& server = static_cast<ServerConnection&>(*owner);
      if (ServerStream* call = server.open_call(id)) {
        action(server, *call);
      }
    }
  }

  std::weak_ptr<Connection> connection;
  std::int32_t id;
  asio::any_io_executor executor;
  bool cancelled = false;
};

void ServerConnection::on_inbox_end(Stream& stream, const Status& status) {
  ServerStream& call = call_of(stream);
  if (!status.ok() || !call.request || call.handler.expired()) {
    finish(call, status.ok() ? Status{Code::unimplemented, "the client sent no method or no request"} : status);
  } else if (!call.outbox_complete) {
    auto state = std::make_shared<ServerCall::State>(weak_from_this(), call.id, executor());
    call.state = state;
    asio::post(executor(), [method = call.handler, request = std::move(*call.request), state]() mutable {
      if (const auto handler = method.lock()) {
        (*handler)(std::move(request), ServerCall(std::move(state)));
      }
    });
  }
}

void ServerConnection::on_close(Stream& stream, const Status& /*reason*/) {
  ServerStream& call = call_of(stream);
  const bool cancelled = !std::exchange(call.outbox_complete, true);
  if (const auto state = call.state.lock()) {
    state->cancelled = cancelled;
  }
  if (call.on_cancel) {
    // Posted in either case, so that nothing of the user's is destroyed inside nghttp2.
    asio::post(executor(), [cancelled, handler = std::exchange(call.on_cancel, nullptr)] {
      if (cancelled) {
        handler();
      }
    });
  }
}

void ServerCall::reply(std::string message) const {
  write(std::move(message));
  finish();
}

void ServerCall::write(std::string message) const {
  state_->if_open([&](ServerConnection& server, ServerStream& call) { server.write(call, std::move(message)); });
}

void ServerCall::finish(Status status) const {
  state_->if_open([&](ServerConnection& server, ServerStream& call) { server.finish(call, std::move(status)); });
}

void ServerCall::on_cancel(std::function<void()> handler) const {
  if (state_->cancelled) {
    asio::post(state_->executor, std::move(handler));
  } else {
    state_->if_open([&](ServerConnection& /*server*/, ServerStream& call) { call.on_cancel = std::move(handler); });
  }
}

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Socket socket, const Endpoint& endpoint, std::string_view requested)
      : socket_(std::move(socket)), retry_(socket_.get_executor()), endpoint_(endpoint), address_(requested) {
    if (!is_unix()) {
      const Endpoint bound = socket_.local_endpoint();
      asio::ip::tcp::endpoint tcp;
      std::memcpy(tcp.data(), bound.data(), bound.size());
      port_ = tcp.port();
      address_ = address_.substr(0, address_.rfind(':') + 1) + std::to_string(port_);
    }
  }

  void accept() {
    const auto again = [self = shared_from_this()](boost::system::error_code /*error*/) { self->accept(); };
    while (socket_.is_open()) {
      const int descriptor = ::accept4(socket_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
      if (descriptor >= 0) {
        auto connection = std::make_shared<ServerConnection>(
            Socket(socket_.get_executor(), endpoint_.protocol(), descriptor), methods_);
        std::erase_if(connections_, [](const auto& known) { return known.expired(); });
        connections_.push_back(connection);
        connection->start();
      } else if (errno == EAGAIN) {
        socket_.async_wait(Socket::wait_read, again);
        return;
      } else {
        // Out of descriptors, most likely. The socket stays readable, so waiting on it would spin.
        retry_.expires_after(std::chrono::milliseconds(20));
        retry_.async_wait(again);
        return;
      }
    }
  }

  template <class Action>
  void stop(Action end_connection) {
    if (socket_.is_open()) {
      boost::system::error_code ignored;
      std::ignore = socket_.close(ignored);
      retry_.cancel();
      if (is_unix()) {
        ::unlink(reinterpret_cast<const sockaddr_un*>(endpoint_.data())->sun_path);
      }
    }
    for (const std::weak_ptr<ServerConnection>& known : connections_) {
      if (const auto connection = known.lock()) {
        end_connection(*connection);
      }
    }
  }

 private:
  friend class Server;

  [[nodiscard]] bool is_unix() const { return endpoint_.protocol().family() == AF_UNIX; }

  Socket socket_;
  asio::steady_timer retry_;
  Endpoint endpoint_;
  std::vector<std::weak_ptr<ServerConnection>> connections_;
  std::shared_ptr<Methods> methods_ = std::make_shared<Methods>();
  std::string address_;
  std::uint16_t port_ = 0;
};

Result<Server> Server::listen(const asio::any_io_executor& executor, std::string_view address) {
  BOOST_OUTCOME_TRY(const Address parsed, parse_address(address));
  BOOST_OUTCOME_TRY(Socket socket, open_socket(executor, parsed));
  if (::bind(socket.native_handle(), parsed.endpoint.data(), static_cast<socklen_t>(parsed.endpoint.size())) != 0 ||
      ::listen(socket.native_handle(), SOMAXCONN) != 0) {
    const std::error_code code(errno, std::system_category());
    return Error::disclosed(code, fmt::format("cannot listen on {}: {}", address, code.message()));
  }
  auto listener = std::make_shared<Listener>(std::move(socket), parsed.endpoint, address);
  // Posted, so that the caller can add its methods first.
  asio::post(executor, [listener] { listener->accept(); });
  return Server(std::move(listener));
}

Server::Server(std::shared_ptr<Listener> listener) noexcept : listener_(std::move(listener)) {}

Server& Server::operator=(Server&& other) noexcept {
  listener_.swap(other.listener_);
  return *this;
}

Server::~Server() { close(); }

void Server::handle(std::string method, Handler handler) {
  listener_->methods_->insert_or_assign(std::move(method), std::make_shared<const Handler>(std::move(handler)));
}

const std::string& Server::address() const noexcept { return listener_->address_; }

std::uint16_t Server::port() const noexcept { return listener_->port_; }

void Server::shut_down() {
  listener_->stop([](ServerConnection& connection) { connection.shut_down(); });
}

void Server::close() {
  if (listener_) {
    listener_->stop([](ServerConnection& connection) { connection.close({Code::cancelled, "the server was closed"}); });
    listener_->methods_->clear();
  }
}

}  // namespace costack::rpc
