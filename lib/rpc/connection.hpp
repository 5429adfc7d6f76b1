#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nghttp2/nghttp2.h>

#include "rpc/framing.hpp"
#include "rpc/large_headers.hpp"
#include "rpc/socket.hpp"
#include "rpc/status.hpp"

namespace costack::rpc {

/// What both ends keep for one call. Each end derives its own.
struct Stream {
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  std::int32_t id = 0;
  MessageReader inbox;
  MessageQueue outbox;
  bool outbox_complete = false;  ///< Nothing will be added to the outbox.
};

/// One HTTP/2 connection that carries gRPC messages: all that a client and a server have in common.
///
/// The hooks run inside nghttp2, which is not reentrant, so they post users' handlers and never call them.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection();

  /// Starts to read and write, once the socket is connected.
  void start();
  /// Drops the connection and ends every stream with `reason`. Only the first reason counts.
  void close(Status reason);

 protected:
  enum class Role { client, server };
  Connection(Socket socket, Role role);

  virtual void on_open(std::int32_t /*id*/) {}
  virtual void on_header(Stream& stream, std::string_view name, std::string_view value) = 0;
  virtual void on_message(Stream& stream, std::string message) = 0;
  /// The peer has sent all that it will, or, if `status` is not ok, something unreadable.
  virtual void on_inbox_end(Stream& stream, const Status& status) = 0;
  /// The last of the outbox is about to go. Returns whether trailers follow it.
  virtual bool on_outbox_end(Stream& stream) = 0;
  /// The stream is about to be destroyed; `reason` says why, in case its call has not ended.
  virtual void on_close(Stream& stream, const Status& reason) = 0;

  void add(std::int32_t id, std::unique_ptr<Stream> stream);
  [[nodiscard]] Stream* find(std::int32_t id) const;
  /// Sends all that has been submitted to the session, in one write, after the handlers that are already queued.
  void flush_soon();

  /// A header whose name and value nghttp2 copies.
  [[nodiscard]] static nghttp2_nv header(std::string_view name, std::string_view value) noexcept;
  /// The body of a request or response: its stream's outbox.
  [[nodiscard]] static const nghttp2_data_provider* outbox_body() noexcept;

  [[nodiscard]] nghttp2_session* session() const noexcept { return session_; }
  [[nodiscard]] Socket& socket() noexcept { return socket_; }
  [[nodiscard]] const boost::asio::any_io_executor& executor() const noexcept { return executor_; }
  /// Ok while the connection is open.
  [[nodiscard]] const Status& close_reason() const noexcept { return close_reason_; }

 private:
  struct Callbacks;

  void read();
  [[nodiscard]] ssize_t receive(std::string_view bytes);
  void flush();

  Socket socket_;
  boost::asio::any_io_executor executor_;
  Role role_;
  nghttp2_session* session_ = nullptr;
  std::map<std::int32_t, std::unique_ptr<Stream>> streams_;
  std::vector<std::uint8_t> input_;
  LargeHeaders large_headers_;
  std::string output_;
  Status close_reason_;
  bool flush_pending_ = true;  ///< The connect, a posted flush or a write is under way, and will flush when it ends.
};

}  // namespace costack::rpc
