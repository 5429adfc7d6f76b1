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

/// The server's side of one call: a copyable handle, to be used on the server's executor.
/// Once the call has ended, its members do nothing. If the last copy is dropped before then, it ends as `internal`.
class ServerCall {
 public:
  struct State;
  explicit ServerCall(std::shared_ptr<State> state) noexcept : state_(std::move(state)) {}

  /// Sends the one reply of a unary call, and ends it.
  void reply(std::string message) const;
  /// Queues one reply of a stream.
  void write(std::string message) const;
  /// Ends the call, after the replies that are queued.
  void finish(Status status = {}) const;
  /// `handler` is posted if the client cancels or goes away before the call is finished, or has done so already.
  void on_cancel(std::function<void()> handler) const;

 private:
  std::shared_ptr<State> state_;
};

/// A gRPC server for methods that take one request. Any other method, the empty one too, is `unimplemented`.
///
/// Use it only on its executor, which must run one handler at a time.
class Server {
 public:
  using Handler = std::function<void(std::string request, ServerCall call)>;

  /// Listens on a loopback `HOST:PORT`, where port 0 picks a free one, or on `unix:PATH`.
  [[nodiscard]] static Result<Server> listen(const boost::asio::any_io_executor& executor,
                                             std::string_view address = "127.0.0.1:0");

  Server(Server&&) noexcept = default;
  Server& operator=(Server&& other) noexcept;
  ~Server();

  /// Serves `method`, which is written `/package.Service/Method`.
  void handle(std::string method, Handler handler);

  /// What a channel connects to.
  [[nodiscard]] const std::string& address() const noexcept;
  /// Zero for a Unix socket.
  [[nodiscard]] std::uint16_t port() const noexcept;

  /// Takes no more calls, and closes each connection when its calls have ended.
  void shut_down();
  /// Drops every connection and leaves no work on the executor. No method's handler runs after it.
  /// The destructor does the same.
  void close();

 private:
  class Listener;
  explicit Server(std::shared_ptr<Listener> listener) noexcept;

  std::shared_ptr<Listener> listener_;
};

}  // namespace costack::rpc
