#pragma once

#include <regex>
#include <string>

#include "provider/process.hpp"
#include "tofu/harness.hpp"

namespace costack::testing {

/// moto on loopback, and the settings that keep every client to it.
class Emulator {
 public:
  explicit Emulator(asio::io_context& io) : io_(io) {
    const auto keep = [this](std::string_view bytes) { log_ += bytes; };
    const Command command{
        .program = COSTACK_PEERS_DIR "/moto/bin/moto_server",
        .arguments = {"--host", "127.0.0.1", "--port", "0"},
        .environment = {{"AWS_EC2_METADATA_DISABLED", "true"}, {"MOTO_EC2_LOAD_DEFAULT_AMIS", "false"}},
        .pipes = {{1, keep}, {2, keep}}};
    server_ = Process::spawn(io.get_executor(), command, [this](Exit /*exit*/) { ended_ = true; }).value();
    const std::regex announcement(R"((http://127\.0\.0\.1:\d+)\D)");
    std::smatch found;
    while (!ended_ && !std::regex_search(log_, found, announcement)) {
      io.run_one();
    }
    INFO(log_);
    REQUIRE_FALSE(ended_);
    url_ = found[1];
  }

  [[nodiscard]] const std::string& url() const noexcept { return url_; }
  /// A line for each request, among others.
  [[nodiscard]] const std::string& log() const noexcept { return log_; }

  /// The emulator is every endpoint. It is the proxy too, because S3 Control puts the account's id in front of any
  /// endpoint's host: a request for a host other than loopback goes to the proxy, and its name is never looked up.
  [[nodiscard]] std::map<std::string, std::optional<std::string>> environment() const {
    std::map<std::string, std::optional<std::string>> changes{{"NO_PROXY", std::nullopt}, {"no_proxy", std::nullopt}};
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (const std::string_view text = *entry; text.starts_with("AWS_")) {
        changes[std::string(text.substr(0, text.find('=')))] = std::nullopt;
      }
    }
    for (const char* name : {"AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"}) {
      changes[name] = url_;
    }
    changes["AWS_CONFIG_FILE"] = changes["AWS_SHARED_CREDENTIALS_FILE"] = "/dev/null";
    changes["AWS_ACCESS_KEY_ID"] = changes["AWS_SECRET_ACCESS_KEY"] = "test";
    changes["AWS_DEFAULT_REGION"] = "us-east-1";
    changes["AWS_EC2_METADATA_DISABLED"] = "true";
    return changes;
  }

  /// Runs a command of cloud.py, which reaches the emulator with no part of costack, and gives what it prints.
  Map ask(std::vector<std::string> arguments) const {  // NOLINT(modernize-use-nodiscard)
    std::string output;
    std::string errors;
    std::optional<Exit> end;
    arguments.insert(arguments.begin(), CLOUD_SCRIPT);
    const Command command{.program = COSTACK_PEERS_DIR "/moto/bin/python",
                          .arguments = std::move(arguments),
                          .environment = environment(),
                          .pipes = {{1, [&output](std::string_view bytes) { output += bytes; }},
                                    {2, [&errors](std::string_view bytes) { errors += bytes; }}}};
    const Process script = Process::spawn(io_.get_executor(), command, [&end](Exit exit) { end = exit; }).value();
    while (!end) {
      io_.run_one();
    }
    INFO(errors);
    REQUIRE(end->ok());
    return object(output);
  }

 private:
  asio::io_context& io_;
  std::string log_;
  std::string url_;
  bool ended_ = false;
  std::optional<Process> server_;
};

}  // namespace costack::testing
