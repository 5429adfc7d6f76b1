#pragma once

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>

#include "rpc/channel.hpp"

namespace costack::testing {

/// Runs handlers until `done()`. Throws, so that the test fails and does not hang, if that does not come.
template <class Done>
void run_until(boost::asio::io_context& io, Done done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  for (io.restart(); !done();) {
    if (io.run_one_until(deadline) == 0) {
      throw std::runtime_error("what the test waits for did not happen");
    }
  }
}

/// All that a call has received.
struct Received {
  std::vector<std::string> messages{};
  std::optional<rpc::Status> status{};

  rpc::Channel::CallId call(rpc::Channel& channel, std::string_view method, std::string request) {
    return channel.call(method, std::move(request), [this](rpc::Status end, std::string reply) {
      messages.push_back(std::move(reply));
      status = std::move(end);
    });
  }

  rpc::Channel::CallId stream(rpc::Channel& channel, std::string_view method, std::string request) {
    return channel.stream(
        method, std::move(request), [this](std::string message) { messages.push_back(std::move(message)); },
        [this](rpc::Status end) { status = std::move(end); });
  }

  const rpc::Status& wait(boost::asio::io_context& io) {
    run_until(io, [this] { return status.has_value(); });
    return *status;
  }
};

inline Received call_and_wait(boost::asio::io_context& io, rpc::Channel& channel, std::string_view method,
                              std::string request = "") {
  Received received;
  received.call(channel, method, std::move(request));
  received.wait(io);
  return received;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "costack-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("cannot make a temporary folder");
    }
    path_ = std::filesystem::canonical(name);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace costack::testing
