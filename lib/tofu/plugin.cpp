#include "tofu/plugin.hpp"

#include <csignal>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <fmt/core.h>

#include <costack/async/promise.hpp>

#include "rpc/channel.hpp"
#include "tofu/handshake.hpp"
#include "tofu/redact.hpp"

namespace costack::tofu {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

constexpr std::chrono::seconds time_to_start{60};
constexpr std::chrono::seconds time_to_exit{2};
constexpr std::size_t kept_output = std::size_t{64} << 10U;
constexpr std::size_t shown_output = std::size_t{4} << 10U;

/// The end of a provider's standard error or, once Go has begun to report a crash, the start of that report.
class ErrorOutput {
 public:
  void add(std::string_view bytes) {
    text_ += bytes;
    if (!crashed_) {
      const std::size_t report = std::min(text_.find("\npanic: "), text_.find("\nfatal error: "));
      crashed_ = report != std::string::npos;
      text_.erase(0, crashed_ ? report : text_.size() - std::min(text_.size(), shown_output));
    }
    text_.resize(std::min(text_.size(), kept_output));
  }

  [[nodiscard]] bool crashed() const noexcept { return crashed_; }

  /// Text to end a message with. It is cut only after the secrets are out, so that no half of one stays.
  [[nodiscard]] std::string shown(const Value& secrets) const {
    const std::string safe = redact(text_, secrets);
    return safe.empty()
               ? ""
               : ":\n" + safe.substr(0, safe.size() > shown_output ? safe.rfind('\n', shown_output) : safe.size());
  }

 private:
  std::string text_ = "\n";
  bool crashed_ = false;
};

}  // namespace

class Plugin::State : public std::enable_shared_from_this<State> {
 public:
  explicit State(const asio::any_io_executor& executor) : strand(asio::make_strand(executor)), deadline_(strand) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    process_.reset();
    remove_socket();
    for (const auto& [id, call] : calls_) {
      fail(call, Errc::unavailable, "the provider was destroyed");
    }
  }

  void start(const TofuOptions& options, const Promise<Protocol>& started) {
    binary_ = options.binary;
    started_ = started;
    if (const Result<void> spawned = spawn(options); !spawned) {
      fail_to_start(spawned.error());
    }
  }

  void call(Call call, Promise<std::string> reply) {
    Pending pending{std::move(reply), std::move(call.action), std::move(call.secrets)};
    if (exit_ || closing_ || !channel_) {
      fail(pending, Errc::unavailable, ending());
      return;
    }
    const std::uint64_t id = next_call_++;
    calls_.emplace(id, std::move(pending));
    channel_->call(call.method, std::move(call.request),
                   while_alive([id](State& self, const rpc::Status& status, std::string bytes) {
                     self.on_reply(id, status, std::move(bytes));
                   }));
  }

  void close(const Promise<void>& closed) {
    if (exit_ || !channel_) {
      closed.resolve();
      return;
    }
    closed_.push_back(closed);
    if (!std::exchange(closing_, true)) {
      channel_->call(method::shutdown, "", [](const rpc::Status& /*status*/, const std::string& /*reply*/) {});
      kill_soon();
    }
  }

  const asio::any_io_executor strand;

 private:
  struct Pending {
    Promise<std::string> reply;
    std::string action;
    Value secrets;
    bool lost = false;
  };

  template <class Handler>
  struct WhileAlive {
    template <class... Arguments>
    void operator()(Arguments&&... arguments) const {
      if (const std::shared_ptr<State> self = state.lock()) {
        handler(*self, std::forward<Arguments>(arguments)...);
      }
    }

    std::weak_ptr<State> state;
    Handler handler;
  };

  template <class Handler>
  WhileAlive<Handler> while_alive(Handler handler) {
    return {weak_from_this(), std::move(handler)};
  }

  Result<void> spawn(const TofuOptions& options) {
    BOOST_OUTCOME_TRY(folder_, make_socket_folder());
    Command command = provider_command(options, folder_);
    command.pipes[1] = while_alive([](State& self, std::string_view bytes) { self.on_output(bytes); });
    command.pipes[2] = while_alive([](State& self, std::string_view bytes) { self.errors_.add(bytes); });
    BOOST_OUTCOME_TRY(process_, Process::spawn(strand, std::move(command),
                                               while_alive([](State& self, Exit exit) { self.on_exit(exit); })));
    deadline_.expires_after(time_to_start);
    deadline_.async_wait(while_alive([](State& self, boost::system::error_code cancelled) {
      if (!cancelled) {
        self.fail_to_start(Error::disclosed(Errc::unavailable, "it did not answer within a minute"));
      }
    }));
    return success();
  }

  void on_output(std::string_view bytes) {
    if (!started_ || channel_) {
      return;
    }
    first_line_ += bytes;
    if (const std::size_t end = first_line_.find('\n'); end != std::string::npos || first_line_.size() > kept_output) {
      if (const Result<void> connected = connect(std::string_view(first_line_).substr(0, end)); !connected) {
        fail_to_start(connected.error());
      }
    }
  }

  Result<void> connect(std::string_view line) {
    BOOST_OUTCOME_TRY(const Handshake handshake, parse_handshake(line));
    BOOST_OUTCOME_TRY(channel_, rpc::Channel::connect(strand, "unix:" + handshake.socket.string()));
    // What the provider prints from now on comes this way, and it would block if nobody read it.
    channel_->stream(method::stdio, "", [](const std::string& /*output*/) {}, [](const rpc::Status& /*status*/) {});
    channel_->call(method::health, "",
                   while_alive([handshake](State& self, const rpc::Status& status, const std::string& /*reply*/) {
                     self.on_connected(handshake, status);
                   }));
    return success();
  }

  void on_connected(const Handshake& handshake, const rpc::Status& status) {
    if (status.code == rpc::Code::unavailable) {
      kill_soon();
    } else if (started_) {
      // The one connection is made. Without a name, the socket can be neither reached by others nor left behind.
      socket_ = handshake.socket;
      remove_socket();
      deadline_.cancel();
      std::exchange(started_, std::nullopt)->resolve(handshake.protocol);
    }
  }

  void fail_to_start(const Error& cause) {
    if (started_) {
      deadline_.cancel();
      if (process_) {
        process_->signal(SIGKILL);
      }
      remove_socket();
      std::exchange(started_, std::nullopt)->reject(cause.disclosed_context("cannot start " + binary_.string()));
    }
  }

  void remove_socket() noexcept {
    std::error_code ignored;
    // Old providers choose the place themselves.
    if (const fs::path socket = std::exchange(socket_, {}); fs::is_socket(socket, ignored)) {
      fs::remove(socket, ignored);
    }
    fs::remove_all(std::exchange(folder_, {}), ignored);
  }

  void kill_soon() {
    if (exit_ || std::exchange(killing_, true)) {
      return;
    }
    deadline_.expires_after(time_to_exit);
    deadline_.async_wait(while_alive([](State& self, boost::system::error_code cancelled) {
      if (!cancelled) {
        self.process_->signal(SIGKILL);
      }
    }));
  }

  void on_reply(std::uint64_t id, const rpc::Status& status, std::string bytes) {
    Pending& call = calls_.at(id);
    if (status.ok()) {
      call.reply.resolve(std::move(bytes));
    } else if (status.code != rpc::Code::unavailable) {
      fail(call, status.code == rpc::Code::unimplemented ? Errc::unsupported : Errc::unavailable,
           redact(status.message, call.secrets));
    } else if (exit_) {
      fail(call, Errc::unavailable, ending() + crash_report_);
    } else {
      // The reason is known only once the process has ended.
      call.lost = true;
      kill_soon();
      return;
    }
    calls_.erase(id);
    close_if_over();
  }

  // A call that is not yet lost stays: its reply may have been sent before the end.
  void on_exit(Exit exit) {
    exit_ = exit;
    deadline_.cancel();
    if (started_) {
      fail_to_start(Error::disclosed(Errc::unavailable, "it " + exit.describe() + errors_.shown({})));
    }
    // Any other output may be a log of calls whose secrets are no longer at hand.
    if (errors_.crashed()) {
      Array secrets;
      for (const auto& [id, call] : calls_) {
        secrets.push_back(call.secrets);
      }
      crash_report_ = errors_.shown(secrets);
    }
    for (const auto& [id, call] : calls_) {
      if (call.lost) {
        fail(call, Errc::unavailable, ending() + crash_report_);
      }
    }
    std::erase_if(calls_, [](const auto& entry) { return entry.second.lost; });
    close_if_over();
    for (const Promise<void>& closed : std::exchange(closed_, {})) {
      closed.resolve();
    }
  }

  void close_if_over() {
    if (exit_ && calls_.empty()) {
      channel_.reset();
    }
  }

  [[nodiscard]] std::string ending() const {
    return fmt::format("{} {}", binary_.filename().string(), exit_ && !closing_ ? exit_->describe() : "was closed");
  }

  static void fail(const Pending& call, Errc code, const std::string& reason) {
    call.reply.reject(Error::disclosed(code, fmt::format("cannot {}: {}", call.action, reason)));
  }

  fs::path binary_;
  fs::path folder_;
  fs::path socket_;
  asio::steady_timer deadline_;
  std::optional<Process> process_;
  std::optional<rpc::Channel> channel_;
  std::optional<Promise<Protocol>> started_;  ///< Until it has ended.
  std::vector<Promise<void>> closed_;
  std::map<std::uint64_t, Pending> calls_;
  std::uint64_t next_call_ = 0;
  std::string first_line_;
  ErrorOutput errors_;
  std::string crash_report_;
  std::optional<Exit> exit_;
  bool closing_ = false;
  bool killing_ = false;
};

Plugin::Plugin(const asio::any_io_executor& executor) : state_(std::make_shared<State>(executor)) {}

// The state must die on its strand.
Plugin::~Plugin() {
  const asio::any_io_executor strand = state_->strand;
  asio::post(strand, [state = std::move(state_)] {});
}

Output<Protocol> Plugin::start(TofuOptions options) {
  const Promise<Protocol> started;
  asio::post(state_->strand,
             [state = state_, options = std::move(options), started] { state->start(options, started); });
  return started.output();
}

Output<std::string> Plugin::call(Call call) {
  Promise<std::string> reply;
  Output<std::string> output = reply.output();
  asio::post(state_->strand, [state = state_, call = std::move(call), reply = std::move(reply)]() mutable {
    state->call(std::move(call), std::move(reply));
  });
  return output;
}

Output<void> Plugin::close() {
  const Promise<void> closed;
  asio::post(state_->strand, [state = state_, closed] { state->close(closed); });
  return closed.output();
}

}  // namespace costack::tofu
