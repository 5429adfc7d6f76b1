#pragma once

#include <csignal>
#include <functional>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace costack::cli {

/// Hears the first two requests to stop, and leaves a third to end the process.
///
/// It has a thread of its own, so that the third works even while the program blocks the run's thread.
class Interrupts {
 public:
  /// `handler` is called on that thread.
  explicit Interrupts(std::function<void()> handler) : handler_(std::move(handler)) {
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // As it is under nohup.
      signals_.add(SIGHUP);
    }
    listen(2);
    thread_ = std::thread([this] { io_.run(); });
  }
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts() {
    io_.stop();
    thread_.join();
  }

 private:
  void listen(int times) {
    signals_.async_wait([this, times](boost::system::error_code /*error*/, int /*signal*/) {
      times > 1 ? listen(times - 1) : signals_.clear();
      handler_();
    });
  }

  std::function<void()> handler_;
  boost::asio::io_context io_{1};
  boost::asio::signal_set signals_{io_, SIGINT, SIGTERM};
  std::thread thread_;
};

}  // namespace costack::cli
