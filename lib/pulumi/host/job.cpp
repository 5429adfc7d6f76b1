#include "pulumi/host/job.hpp"

#include <exception>
#include <thread>
#include <utility>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

// Pulumi kills the host five seconds after it interrupts it.
constexpr std::chrono::seconds grace{3};

}  // namespace

void Job::start(Command command) {
  check_not_cancelled();
  exit_.reset();
  process_ = Process::spawn(timer_.get_executor(), std::move(command), [this](Exit exit) {
               exit_ = exit;
               wake();
             }).value();
}

asio::awaitable<Exit> Job::wait() {
  while (!exit_) {
    timer_.expires_at(asio::steady_timer::time_point::max());
    co_await timer_.async_wait(asio::as_tuple(asio::use_awaitable));
  }
  process_.reset();
  co_return *exit_;
}

asio::awaitable<Exit> Job::run(Command command) {
  start(std::move(command));
  const Exit exit = co_await wait();
  check_not_cancelled();
  co_return exit;
}

asio::awaitable<void> Job::offload(std::function<void()> work) {
  std::exception_ptr thrown;
  bool done = false;
  const std::jthread thread([&, executor = timer_.get_executor()] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
    asio::post(executor, [&] {
      done = true;
      wake();
    });
  });
  while (!done) {
    timer_.expires_at(asio::steady_timer::time_point::max());
    co_await timer_.async_wait(asio::as_tuple(asio::use_awaitable));
  }
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

asio::awaitable<void> Job::pause(std::chrono::milliseconds duration) {
  check_not_cancelled();
  timer_.expires_after(duration);
  co_await timer_.async_wait(asio::as_tuple(asio::use_awaitable));
}

void Job::cancel() {
  cancelled_ = true;
  if (process_) {
    process_->stop(grace);
  }
  wake();
}

void Job::check_not_cancelled() const {
  if (cancelled_) {
    throw Error::disclosed(Errc::cancelled, "cancelled before the program started");
  }
}

}  // namespace costack::pulumi
