#include "pulumi/plugin/plugin_process.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>
#include <vector>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include <costack/async/promise.hpp>
#include <costack/value/rewrite.hpp>

#include "provider/process.hpp"
#include "pulumi/methods.hpp"
#include "pulumi/plugin/methods.hpp"
#include "pulumi/proto/monitor.pb.h"
#include "rpc/channel.hpp"
#include "rpc/server.hpp"
#include "value/secret_filter.hpp"
#include "value/text.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

constexpr std::chrono::seconds time_to_leave(2);
constexpr std::chrono::seconds time_to_notice_exit(1);
constexpr std::size_t longest_port_line = 64;
// Much more is kept than shown, so that a secret is masked before it can be cut in two.
constexpr std::size_t output_kept = std::size_t{256} << 10U;
constexpr std::size_t output_shown = std::size_t{8} << 10U;
constexpr std::string_view health_serving = "\x08\x01";

std::optional<std::uint16_t> parse_port(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \r") + 1);
  std::uint16_t port = 0;
  const char* const last = std::to_address(line.end());
  const auto [end, error] = std::from_chars(std::to_address(line.begin()), last, port);
  return error == std::errc() && end == last && port != 0 ? std::optional(port) : std::nullopt;
}

std::string printable_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines += lines.empty() ? "" : "\n";
    detail::append_printable(lines, line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace

/// Everything but `post` runs on the strand. The handlers of its own members cannot outlive it, so they borrow it.
class PluginProcess::State : public std::enable_shared_from_this<State> {
 public:
  State(const asio::any_io_executor& executor, PluginOptions options)
      : strand_(asio::make_strand(executor)), options_(std::move(options)), timer_(strand_) {}

  void post(std::function<void(State&)> action) {
    asio::post(strand_, [self = shared_from_this(), action = std::move(action)] { action(*self); });
  }

  void start(const Promise<std::string>& started) {
    started_ = started;
    if (const Result<void> spawned = spawn(); !spawned) {
      started.reject(spawned.error());
      end("did not start");
      return;
    }
    after(options_.start_limit, [](State& self) {
      if (!self.channel_) {
        self.end("did not name its port in time");
      }
    });
  }

  void call(std::string_view method, std::string request, const Promise<Answer>& answer) {
    if (ending_ || !channel_) {
      answer.resolve({{rpc::Code::unavailable, ending_.value_or("the plugin has not started")}});
      return;
    }
    channel_->call(method, std::move(request),
                   [weak = weak_from_this(), answer](rpc::Status status, std::string reply) {
                     const auto self = weak.lock();
                     if (self && (status.code == rpc::Code::unavailable || (self->ending_ && !status.ok()))) {
                       self->explain_loss(answer, std::move(status));
                     } else {
                       answer.resolve({std::move(status), std::move(reply)});
                     }
                   });
  }

  void conceal(const Value& values) {
    walk(values, [this](const Value& part) {
      if (part.is_concealed()) {
        remember(part);
      }
      return !part.is_concealed() && part.contains_secrets();
    });
  }

  void close(const Promise<void>& closed) {
    closed_.push_back(closed);
    if (!process_) {
      end("was closed");
      return;
    }
    channel_.reset();
    process_->stop(time_to_leave);
  }

  /// Kills what is left of the plugin, and settles all that waits for it.
  void end(std::string_view how) {
    if (!ending_) {
      ending_ = fmt::format("the plugin {} {}", printable_lines(options_.program.filename().string()),
                            closed_.empty() ? fmt::format("{}{}", how, last_output()) : "was closed");
    }
    channel_.reset();
    process_.reset();
    engine_.reset();
    timer_.cancel();
    if (started_) {
      std::exchange(started_, std::nullopt)->reject(Error::disclosed(Errc::unavailable, *ending_, {}));
    }
    settle_lost();
    for (const Promise<void>& closed : std::exchange(closed_, {})) {
      closed.resolve();
    }
  }

 private:
  Result<void> spawn() {
    BOOST_OUTCOME_TRY(engine_, rpc::Server::listen(strand_));
    engine_->handle(std::string(method::log), [this](const std::string& request, const rpc::ServerCall& call) {
      log(request);
      call.reply("");
    });
    engine_->handle(
        std::string(provider_method::check_health),
        [](const std::string& /*request*/, const rpc::ServerCall& call) { call.reply(std::string(health_serving)); });
    Command command{.program = options_.program,
                    .arguments = {engine_->address()},
                    .environment = options_.environment,
                    .directory = options_.directory,
                    .pipes = {{STDOUT_FILENO, [this](std::string_view bytes) { read_port(bytes); }},
                              {STDERR_FILENO, [this](std::string_view bytes) { keep(bytes); }}}};
    BOOST_OUTCOME_TRY(process_, Process::spawn(strand_, std::move(command), [this](Exit exit) {
                        post([exit](State& self) { self.end(exit.describe()); });
                      }));
    return success();
  }

  void read_port(std::string_view bytes) {
    if (!first_line_) {
      keep(bytes);
      return;
    }
    *first_line_ += bytes;
    const std::size_t line_end = first_line_->find('\n');
    if (line_end == std::string::npos && first_line_->size() <= longest_port_line) {
      return;
    }
    const std::string printed = *std::exchange(first_line_, std::nullopt);
    const std::optional<std::uint16_t> port = parse_port(std::string_view(printed).substr(0, line_end));
    keep(port && line_end != std::string::npos ? printed.substr(line_end + 1) : printed);
    post([port](State& self) { self.connect(port); });
  }

  void connect(std::optional<std::uint16_t> port) {
    if (!port || ending_) {
      end("did not print a port as its first line");
      return;
    }
    Result<rpc::Channel> channel = rpc::Channel::connect(strand_, fmt::format("127.0.0.1:{}", *port));
    if (!channel) {
      end(fmt::format("cannot be reached: {}", channel.error().what()));
      return;
    }
    channel_ = std::move(channel).value();
    timer_.cancel();
    std::exchange(started_, std::nullopt)->resolve(engine_->address());
  }

  // A connection breaks a moment before its process is seen to end, and how that ended is the better explanation.
  void explain_loss(const Promise<Answer>& answer, rpc::Status status) {
    lost_.emplace_back(answer, std::move(status));
    if (ending_) {
      settle_lost();
    } else if (lost_.size() == 1) {
      after(time_to_notice_exit, [](State& self) { self.settle_lost(); });
    }
  }

  void settle_lost() {
    for (const auto& [answer, status] : std::exchange(lost_, {})) {
      answer.resolve({{rpc::Code::unavailable, ending_.value_or(status.message), status.details}});
    }
  }

  void after(std::chrono::milliseconds delay, void (*action)(State&)) {
    timer_.expires_after(delay);
    timer_.async_wait([self = shared_from_this(), action](boost::system::error_code cancelled) {
      if (!cancelled) {
        action(*self);
      }
    });
  }

  void log(const std::string& bytes) {
    static constexpr std::array severities{Severity::debug, Severity::info, Severity::warning, Severity::error};
    proto::LogRequest entry;
    if (options_.on_log && entry.ParseFromString(bytes) && entry.severity() > proto::LogRequest::DEBUG &&
        entry.severity() <= proto::LogRequest::ERROR) {
      options_.on_log(severities.at(static_cast<std::size_t>(entry.severity())), masked(entry.message()),
                      Urn(entry.urn()));
    }
  }

  void keep(std::string_view bytes) {
    output_ += bytes;
    if (output_.size() > 2 * output_kept) {
      output_.erase(0, output_.size() - output_kept);
    }
  }

  [[nodiscard]] std::string last_output() const {
    const std::string text = masked(output_);
    return text.empty() ? ""
                        : ", after printing:\n" +
                              printable_lines(text.substr(text.size() - std::min(text.size(), output_shown)));
  }

  void remember(const Value& secret) {
    walk(secret, [this](const Value& part) {
      if (part.is_string()) {
        secrets_.emplace(part.as_string());
      } else if (part.is_number()) {
        secrets_.insert(part.as_number().to_string());
      } else if (part.is_asset()) {
        secrets_.emplace(part.as_asset().source());
      }
      return true;
    });
  }

  [[nodiscard]] std::string masked(const std::string& text) const {
    return SecretFilter(Map{{"", Value::secret(Array(secrets_.begin(), secrets_.end()))}})(text);
  }

  asio::any_io_executor strand_;
  PluginOptions options_;
  asio::steady_timer timer_;
  std::optional<rpc::Server> engine_;
  std::optional<Process> process_;
  std::optional<rpc::Channel> channel_;
  std::optional<std::string> first_line_{std::in_place};  ///< Empty once it is whole.
  std::string output_;
  std::set<std::string> secrets_;
  std::optional<std::string> ending_;  ///< Why the plugin is gone.
  std::optional<Promise<std::string>> started_;
  std::vector<std::pair<Promise<Answer>, rpc::Status>> lost_;
  std::vector<Promise<void>> closed_;
};

PluginProcess::PluginProcess(const asio::any_io_executor& executor, PluginOptions options)
    : state_(std::make_shared<State>(executor, std::move(options))) {}

PluginProcess::~PluginProcess() {
  state_->post([](State& state) { state.end("was closed"); });
}

Output<std::string> PluginProcess::start() {
  const Promise<std::string> started;
  state_->post([started](State& state) { state.start(started); });
  return started.output();
}

Output<Answer> PluginProcess::call(std::string_view method, std::string request) {
  const Promise<Answer> answer;
  state_->post([method, request = std::move(request), answer](State& state) mutable {
    state.call(method, std::move(request), answer);
  });
  return answer.output();
}

void PluginProcess::conceal(const Map& values) {
  if (values.contains_secrets()) {
    state_->post([all = Value(values)](State& state) { state.conceal(all); });
  }
}

Output<void> PluginProcess::close() {
  const Promise<void> closed;
  state_->post([closed](State& state) { state.close(closed); });
  return closed.output();
}

}  // namespace costack::pulumi
