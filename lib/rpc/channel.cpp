#include "rpc/channel.hpp"

#include <array>
#include <optional>
#include <utility>

#include <boost/asio/post.hpp>

#include "rpc/connection.hpp"

namespace costack::rpc {
namespace {

namespace asio = boost::asio;

struct ClientStream final : Stream {
  Channel::ReplyHandler on_end;                         ///< Empty once the call has ended.
  std::shared_ptr<Channel::MessageHandler> on_message;  ///< Null for a unary call.
  std::optional<std::string> reply;
  std::optional<Code> code;
  std::string explanation;
  std::string details;
};

ClientStream& call_of(Stream& stream) { return static_cast<ClientStream&>(stream); }

}  // namespace

class ClientConnection final : public Connection {
 public:
  explicit ClientConnection(Socket socket) : Connection(std::move(socket), Role::client) {}

  void connect(const Socket::endpoint_type& endpoint, std::string address) {
    socket().async_connect(
        endpoint, [self = shared_from_this(), address = std::move(address)](boost::system::error_code error) {
          if (error) {
            self->close({Code::unavailable, "cannot connect to " + address + ": " + error.message()});
          } else {
            self->start();
          }
        });
  }

  Channel::CallId begin(std::string_view method, std::string request, Channel::ReplyHandler on_end,
                        std::shared_ptr<Channel::MessageHandler> on_message) {
    auto call = std::make_unique<ClientStream>();
    call->on_end = std::move(on_end);
    call->on_message = std::move(on_message);
    if (!close_reason().ok() || request.size() > max_message_size) {
      end(*call, close_reason().ok() ? too_large(request.size()) : close_reason());
      return {};
    }
    const std::array headers{header(":method", "POST"),
                             header(":scheme", "http"),
                             header(":path", method),
                             header(":authority", "localhost"),
                             header("content-type", "application/grpc"),
                             header("te", "trailers")};
    const std::int32_t id =
        nghttp2_submit_request(session(), nullptr, headers.data(), headers.size(), outbox_body(), nullptr);
    if (id < 0) {
      end(*call, {Code::unavailable, nghttp2_strerror(id)});
      return {};
    }
    call->outbox.push(std::move(request));
    call->outbox_complete = true;
    add(id, std::move(call));
    flush_soon();
    return Channel::CallId{id};
  }

  void cancel(Channel::CallId id) {
    if (Stream* stream = find(static_cast<std::int32_t>(id))) {
      abandon(call_of(*stream), {Code::cancelled, "the call was cancelled"});
    }
  }

 private:
  void on_header(Stream& stream, std::string_view name, std::string_view value) override {
    ClientStream& call = call_of(stream);
    if (name == "grpc-status") {
      call.code = parse_code(value);
    } else if (name == "grpc-message") {
      call.explanation = percent_decode(value);
    } else if (name == "grpc-status-details-bin") {
      call.details = value;
    } else if (name == ":status" && value != "200") {
      call.explanation = "the server answered with HTTP status " + std::string(value);
    }
  }

  void on_message(Stream& stream, std::string message) override {
    ClientStream& call = call_of(stream);
    if (!call.on_end) {
      return;
    }
    if (call.on_message) {
      asio::post(executor(), [handler = call.on_message, message = std::move(message)]() mutable {
        (*handler)(std::move(message));
      });
    } else if (call.reply) {
      abandon(call, {Code::internal, "the server sent more than one reply"});
    } else {
      call.reply = std::move(message);
    }
  }

  void on_inbox_end(Stream& stream, const Status& status) override {
    ClientStream& call = call_of(stream);
    Status result = outcome(call, status);
    if (status.ok() && nghttp2_session_get_stream_local_close(session(), call.id) == 1) {
      end(call, std::move(result));
    } else {
      abandon(call, std::move(result));
    }
  }

  bool on_outbox_end(Stream& /*stream*/) override { return false; }

  void on_close(Stream& stream, const Status& reason) override {
    if (call_of(stream).on_end) {
      end(call_of(stream), reason);
    }
  }

  static Status outcome(const ClientStream& call, const Status& reading) {
    if (call.code ? *call.code != Code::ok : !call.explanation.empty()) {
      return {call.code.value_or(Code::unknown), call.explanation, call.details};
    }
    if (!reading.ok()) {
      return reading;
    }
    if (!call.code || (!call.on_message && !call.reply)) {
      return {Code::internal, call.code ? "the server sent no reply" : "the server sent no status"};
    }
    return {};
  }

  void abandon(ClientStream& call, Status status) {
    if (call.on_end) {
      end(call, std::move(status));
      nghttp2_submit_rst_stream(session(), NGHTTP2_FLAG_NONE, call.id, NGHTTP2_CANCEL);
      flush_soon();
    }
  }

  void end(ClientStream& call, Status status) {
    if (!call.on_end) {
      return;
    }
    std::string reply = status.ok() ? std::move(call.reply).value_or("") : "";
    // The message handler goes along, so that nothing of the user's is destroyed inside nghttp2.
    asio::post(executor(), [handler = std::exchange(call.on_end, nullptr), messages = std::move(call.on_message),
                            status = std::move(status),
                            reply = std::move(reply)]() mutable { handler(std::move(status), std::move(reply)); });
  }
};

Result<Channel> Channel::connect(const asio::any_io_executor& executor, std::string_view address) {
  BOOST_OUTCOME_TRY(const Address parsed, parse_address(address));
  BOOST_OUTCOME_TRY(Socket socket, open_socket(executor, parsed));
  auto connection = std::make_shared<ClientConnection>(std::move(socket));
  connection->connect(parsed.endpoint, std::string(address));
  return Channel(std::move(connection));
}

Channel::Channel(std::shared_ptr<ClientConnection> connection) noexcept : connection_(std::move(connection)) {}

Channel& Channel::operator=(Channel&& other) noexcept {
  connection_.swap(other.connection_);
  return *this;
}

Channel::~Channel() { close(); }

Channel::CallId Channel::call(std::string_view method, std::string request, ReplyHandler on_reply) {
  return connection_->begin(method, std::move(request), std::move(on_reply), nullptr);
}

Channel::CallId Channel::stream(std::string_view method, std::string request, MessageHandler on_message,
                                EndHandler on_end) {
  return connection_->begin(
      method, std::move(request),
      [on_end = std::move(on_end)](Status status, const std::string& /*reply*/) { on_end(std::move(status)); },
      std::make_shared<MessageHandler>(std::move(on_message)));
}

void Channel::cancel(CallId call) { connection_->cancel(call); }

void Channel::close() {
  if (connection_) {
    connection_->close({Code::cancelled, "the channel was closed"});
  }
}

}  // namespace costack::rpc
