#include "rpc/connection.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

namespace costack::rpc {
namespace {

namespace asio = boost::asio;

constexpr std::size_t input_size = std::size_t{64} << 10U;
constexpr std::size_t output_size = std::size_t{256} << 10U;
constexpr std::size_t frame_header_size = 9;
// A message is held whole in any case, so a small window would only add round trips.
constexpr std::int32_t window_size = 1 << 30;
constexpr std::uint32_t max_frame_size = 1U << 20U;

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) noexcept {
  return {reinterpret_cast<const char*>(bytes), size};
}

Status protocol_error(std::ptrdiff_t code) {
  return {Code::unavailable, std::string("the peer does not speak gRPC: ") + nghttp2_strerror(static_cast<int>(code))};
}

Status reset_reason(std::uint32_t code) {
  switch (code) {
    case NGHTTP2_CANCEL:
      return {Code::cancelled, "the peer cancelled the call"};
    case NGHTTP2_REFUSED_STREAM:
      return {Code::unavailable, "the server takes no more calls"};
    default:
      return {Code::internal, std::string("the stream was reset: ") + nghttp2_http2_strerror(code)};
  }
}

bool ends_stream(const nghttp2_frame& frame) noexcept {
  return (frame.hd.type == NGHTTP2_HEADERS || frame.hd.type == NGHTTP2_DATA) &&
         (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
}

}  // namespace

struct Connection::Callbacks {
  // No exception may cross nghttp2's C frames.
  template <class Action>
  static int guarded(void* user, Action action) noexcept {
    try {
      action(*static_cast<Connection*>(user));
      return 0;
    } catch (...) {
      return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
  }

  template <class Action>
  static int with_stream(void* user, std::int32_t id, Action action) noexcept {
    return guarded(user, [&](Connection& self) {
      if (Stream* stream = self.find(id)) {
        action(self, *stream);
      }
    });
  }

  static int begin_headers(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* user) {
    return frame->headers.cat == NGHTTP2_HCAT_REQUEST
               ? guarded(user, [&](Connection& self) { self.on_open(frame->hd.stream_id); })
               : 0;
  }

  static int header(nghttp2_session* /*session*/, const nghttp2_frame* frame, const std::uint8_t* name,
                    std::size_t name_size, const std::uint8_t* value, std::size_t value_size, std::uint8_t /*flags*/,
                    void* user) {
    return with_stream(user, frame->hd.stream_id, [&](Connection& self, Stream& stream) {
      self.on_header(stream, as_text(name, name_size), self.large_headers_.restore(as_text(value, value_size)));
    });
  }

  static int data(nghttp2_session* /*session*/, std::uint8_t /*flags*/, std::int32_t id, const std::uint8_t* bytes,
                  std::size_t size, void* user) {
    return with_stream(user, id, [&](Connection& self, Stream& stream) {
      for (std::string_view rest = as_text(bytes, size); !rest.empty();) {
        if (std::optional<std::string> message = stream.inbox.read(rest)) {
          self.on_message(stream, std::move(*message));
        }
      }
      if (!stream.inbox.status().ok()) {
        self.on_inbox_end(stream, stream.inbox.status());
      }
    });
  }

  static int frame_received(nghttp2_session* /*session*/, const nghttp2_frame* frame, void* user) {
    if (!ends_stream(*frame)) {
      return 0;
    }
    return with_stream(user, frame->hd.stream_id, [](Connection& self, Stream& stream) {
      self.on_inbox_end(stream,
                        stream.inbox.inside_message() ? Status{Code::internal, "a message was cut short"} : Status{});
    });
  }

  // A server that has answered early tells the client to stop sending.
  static int frame_sent(nghttp2_session* session, const nghttp2_frame* frame, void* user) {
    if (static_cast<Connection*>(user)->role_ == Role::server && ends_stream(*frame) &&
        nghttp2_session_get_stream_remote_close(session, frame->hd.stream_id) == 0) {
      return nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, frame->hd.stream_id, NGHTTP2_NO_ERROR);
    }
    return 0;
  }

  static int stream_closed(nghttp2_session* /*session*/, std::int32_t id, std::uint32_t code, void* user) {
    static const Status no_status{Code::internal, "the stream ended without a status"};
    return with_stream(user, id, [&](Connection& self, Stream& stream) {
      if (code == NGHTTP2_NO_ERROR) {
        self.on_close(stream, no_status);
      } else {
        self.on_close(stream, reset_reason(code));
      }
      self.streams_.erase(id);
    });
  }

  // Only sizes the next frame; `send_body` then copies it straight from the message to the output buffer.
  static ssize_t size_body(nghttp2_session* /*session*/, std::int32_t id, std::uint8_t* /*buffer*/, std::size_t room,
                           std::uint32_t* flags, nghttp2_data_source* /*source*/, void* user) {
    ssize_t result = NGHTTP2_ERR_DEFERRED;
    const int failure = with_stream(user, id, [&](Connection& self, Stream& stream) {
      const std::size_t remaining = stream.outbox.front_remaining();
      if (remaining == 0 && !stream.outbox_complete) {
        return;
      }
      result = static_cast<ssize_t>(std::min(room, remaining));
      *flags |= NGHTTP2_DATA_FLAG_NO_COPY;
      if (stream.outbox_complete && stream.outbox.size() <= 1 && remaining <= room) {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        if (self.on_outbox_end(stream)) {
          *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        }
      }
    });
    return failure != 0 ? failure : result;
  }

  static int send_body(nghttp2_session* /*session*/, nghttp2_frame* frame, const std::uint8_t* frame_header,
                       std::size_t size, nghttp2_data_source* /*source*/, void* user) {
    bool full = false;
    const int failure = with_stream(user, frame->hd.stream_id, [&](Connection& self, Stream& stream) {
      self.output_ += as_text(frame_header, frame_header_size);
      stream.outbox.pop_into(self.output_, size);
      full = self.output_.size() >= output_size;
    });
    return full ? NGHTTP2_ERR_PAUSE : failure;
  }

  static nghttp2_session* new_session(Connection& self) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_option* options = nullptr;
    nghttp2_session* session = nullptr;
    int failure = NGHTTP2_ERR_NOMEM;
    if (nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&options) == 0) {
      nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, begin_headers);
      nghttp2_session_callbacks_set_on_header_callback(callbacks, header);
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, data);
      nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, frame_received);
      nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, frame_sent);
      nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, stream_closed);
      nghttp2_session_callbacks_set_send_data_callback(callbacks, send_body);
      // Pulumi probes a plugin with an empty path, which HTTP forbids.
      nghttp2_option_set_no_http_messaging(options, 1);
      nghttp2_option_set_no_closed_streams(options, 1);
      // The details of a status can hold the whole state of a resource.
      nghttp2_option_set_max_send_header_block_length(options, max_message_size);
      // Until the server has stated its limit, more than one call could be refused.
      nghttp2_option_set_peer_max_concurrent_streams(options, 1);
      failure = (self.role_ == Role::client ? nghttp2_session_client_new2 : nghttp2_session_server_new2)(
          &session, callbacks, &self, options);
    }
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    if (failure != 0) {
      throw std::bad_alloc();
    }
    return session;
  }
};

Connection::Connection(Socket socket, Role role)
    : socket_(std::move(socket)), executor_(socket_.get_executor()), role_(role), input_(input_size) {
  session_ = Callbacks::new_session(*this);  // NOLINT(cppcoreguidelines-prefer-member-initializer)
  const std::array<nghttp2_settings_entry, 3> settings{{{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
                                                        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window_size},
                                                        {NGHTTP2_SETTINGS_MAX_FRAME_SIZE, max_frame_size}}};
  nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, window_size);
}

Connection::~Connection() { nghttp2_session_del(session_); }

void Connection::start() {
  boost::system::error_code not_tcp;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), not_tcp);
  read();
  flush();
}

void Connection::close(Status reason) {
  if (!close_reason_.ok()) {
    return;
  }
  close_reason_ = std::move(reason);
  boost::system::error_code ignored;
  std::ignore = socket_.close(ignored);
  for (const auto& [id, stream] : std::exchange(streams_, {})) {
    on_close(*stream, close_reason_);
  }
}

void Connection::add(std::int32_t id, std::unique_ptr<Stream> stream) {
  stream->id = id;
  streams_.emplace_hint(streams_.end(), id, std::move(stream));
}

Stream* Connection::find(std::int32_t id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : found->second.get();
}

nghttp2_nv Connection::header(std::string_view name, std::string_view value) noexcept {
  const auto bytes = [](std::string_view text) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): nghttp2 only reads them.
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

const nghttp2_data_provider* Connection::outbox_body() noexcept {
  static constexpr nghttp2_data_provider body{{}, Callbacks::size_body};
  return &body;
}

void Connection::read() {
  socket_.async_read_some(asio::buffer(input_),
                          [this, self = shared_from_this()](boost::system::error_code error, std::size_t size) {
                            if (!close_reason_.ok()) {
                              return;
                            }
                            if (error) {
                              close({Code::unavailable, "the connection was lost: " + error.message()});
                            } else if (const ssize_t result = receive(as_text(input_.data(), size)); result < 0) {
                              close(protocol_error(result));
                            } else {
                              flush_soon();
                              read();
                            }
                          });
}

ssize_t Connection::receive(std::string_view bytes) {
  ssize_t result = 0;
  const auto pass_on = [this, &result](std::string_view part) {
    result = nghttp2_session_mem_recv(session_, reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
    return result >= 0;
  };
  const bool passed = role_ == Role::client ? large_headers_.filter(bytes, pass_on) : pass_on(bytes);
  return passed || result < 0 ? result : ssize_t{NGHTTP2_ERR_HEADER_COMP};
}

void Connection::flush_soon() {
  if (!std::exchange(flush_pending_, true)) {
    asio::post(executor_, [self = shared_from_this()] { self->flush(); });
  }
}

void Connection::flush() {
  if (!close_reason_.ok()) {
    return;
  }
  output_.clear();
  for (ssize_t size = 1; size != 0 && output_.size() < output_size;) {
    const std::uint8_t* bytes = nullptr;
    size = nghttp2_session_mem_send(session_, &bytes);
    if (size < 0) {
      close(protocol_error(size));
      return;
    }
    output_ += as_text(bytes, static_cast<std::size_t>(size));
  }
  flush_pending_ = !output_.empty();
  if (flush_pending_) {
    // After a failed write the peer's last replies may still be unread, so the reader is left to find the end.
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this()](boost::system::error_code error, std::size_t /*size*/) {
                        if (error) {
                          std::ignore = self->socket_.shutdown(Socket::shutdown_both, error);
                        } else {
                          self->flush();
                        }
                      });
  } else if (nghttp2_session_want_read(session_) == 0 && nghttp2_session_want_write(session_) == 0) {
    close({Code::unavailable, "the connection was shut down"});
  }
}

}  // namespace costack::rpc
