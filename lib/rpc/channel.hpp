#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <boost/asio/any_io_executor.hpp>

#include <costack/async/result.hpp>

#include "rpc/status.hpp"

namespace costack::rpc {

class ClientConnection;

/// A gRPC client: one connection, on which any number of calls overlap.
///
/// Use it only on its executor, which must run one handler at a time. Handlers are posted there, never called from
/// inside a member, and the last handler of each call runs exactly once, even after the channel is gone. Calls beyond
/// the server's limit wait their turn. A connection that is lost or shut down is not made again: its calls, and all
/// later ones, end as `unavailable`.
class Channel {
 public:
  enum class CallId : std::int32_t {};
  /// `reply` is empty unless `status` is ok.
  using ReplyHandler = std::function<void(Status status, std::string reply)>;
  using MessageHandler = std::function<void(std::string message)>;
  using EndHandler = std::function<void(Status status)>;

  /// Starts to connect to a loopback `HOST:PORT` or to `unix:PATH`. Calls can be made at once.
  [[nodiscard]] static Result<Channel> connect(const boost::asio::any_io_executor& executor, std::string_view address);

  Channel(Channel&&) noexcept = default;
  Channel& operator=(Channel&& other) noexcept;
  ~Channel();

  /// Calls `method`, which is written `/package.Service/Method`, for one reply.
  CallId call(std::string_view method, std::string request, ReplyHandler on_reply);
  /// Calls a method that streams its replies.
  CallId stream(std::string_view method, std::string request, MessageHandler on_message, EndHandler on_end);
  /// Ends a call as `cancelled` and tells the server. Does nothing if it has ended.
  void cancel(CallId call);
  /// Ends every call as `cancelled` and leaves no work on the executor. The destructor does the same.
  void close();

 private:
  explicit Channel(std::shared_ptr<ClientConnection> connection) noexcept;

  std::shared_ptr<ClientConnection> connection_;
};

}  // namespace costack::rpc
