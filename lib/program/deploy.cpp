#include <chrono>
#include <set>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

#include <costack/program/deploy.hpp>

#include "program/declaration.hpp"
#include "program/session.hpp"
#include "program/verdict.hpp"

namespace costack::detail {
namespace {

namespace asio = boost::asio;

constexpr std::chrono::seconds long_wait(30);

auto uncancellable() { return asio::bind_cancellation_slot(asio::cancellation_slot(), asio::use_awaitable); }

/// Runs the library's own work in the runtime.
template <class Work>
auto perform(Runtime& runtime, Work work) {
  return runtime.spawn([work = std::move(work)] {
    const FreshScope internal(Node::internal);
    return work();
  });
}

/// Supervises a runtime for a session, and ends the session, however the deployment does.
class Supervision {
 public:
  Supervision(std::shared_ptr<Session> session, Node& of_runtime) : session_(std::move(session)), anchor_(of_runtime) {
    if (!supervise(*anchor_->core, session_.get())) {
      throw Error::disclosed(Errc::misuse, "a runtime serves one deployment at a time");
    }
  }
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;
  ~Supervision() {
    supervise(*anchor_->core, nullptr);
    session_->end();
  }

 private:
  std::shared_ptr<Session> session_;
  NodeRef anchor_;
};

/// A promise cannot be declared deadlocked, since any thread may yet resolve it. So a long wait is pointed out.
class Watchdog : public std::enable_shared_from_this<Watchdog> {
 public:
  Watchdog(Runtime& runtime, Monitor& monitor)
      : runtime_(&runtime), monitor_(&monitor), timer_(runtime.get_executor()) {}

  void watch() {
    timer_.expires_after(long_wait / 3);
    timer_.async_wait([weak = weak_from_this()](boost::system::error_code /*aborted*/) {
      if (const std::shared_ptr<Watchdog> self = weak.lock()) {
        self->warn();
        self->watch();
      }
    });
  }

 private:
  void warn() {
    for (const Wait& wait : runtime_->waits()) {
      if (std::chrono::steady_clock::now() - wait.since >= long_wait && warned_.insert(wait.id).second) {
        std::string text = fmt::format("the program has waited over {} s for the {}; held up: {}", long_wait.count(),
                                       wait.what, fmt::join(wait.waiters, ", "));
        perform(*runtime_, [monitor = monitor_, text] { return monitor->log(Severity::warning, text, {}); });
      }
    }
  }

  Runtime* runtime_;
  Monitor* monitor_;
  asio::steady_timer timer_;
  std::set<std::uint64_t> warned_;
};

asio::awaitable<std::vector<Error>> join(Session& session, Monitor& monitor) {
  Runtime& runtime = session.runtime();
  const auto watchdog = std::make_shared<Watchdog>(runtime, monitor);
  watchdog->watch();
  const asio::cancellation_state cancellation = co_await asio::this_coro::cancellation_state;
  std::vector<Error> errors;
  if (cancellation.cancelled() == asio::cancellation_type::none) {
    errors = co_await runtime.async_join(asio::use_awaitable);
  }
  if (cancellation.cancelled() != asio::cancellation_type::none) {
    session.stop();
    runtime.cancel_all();
    std::ranges::move(co_await runtime.async_join(uncancellable()), std::back_inserter(errors));
    errors.push_back(Error::disclosed(Errc::cancelled, "the deployment was cancelled", {}));
  }
  co_return errors;
}

Output<void> finish(std::shared_ptr<Session> session, std::reference_wrapper<RunReport> report) {
  Monitor& monitor = session->monitor();
  for (const std::source_location where : report.get().cut_short) {
    co_await monitor.log(Severity::warning, preview_warning(where), {});
  }
  for (const auto& [name, value] : session->stack_outputs) {
    report.get().outputs.set(name, co_await value);
  }
  co_await monitor.register_outputs(session->root()->reply.urn, report.get().outputs);
  co_await monitor.finish();
}

Output<void> log_errors(std::reference_wrapper<Monitor> monitor, std::vector<Error> errors) {
  for (const Error& error : errors) {
    co_await monitor.get().log(Severity::error, error.describe(), {});
  }
}

}  // namespace

asio::awaitable<RunReport> deploy(Runtime& runtime, Monitor& monitor, Program program) {
  co_await asio::this_coro::throw_if_cancelled(false);
  RunReport report;
  const Output<Deployment> starting = perform(runtime, [&monitor] { return monitor.start(); });
  const Resolution<Deployment> started = co_await starting.async_wait(uncancellable());
  if (started.known()) {
    const auto session = std::make_shared<Session>(runtime, monitor, started.value());
    const Supervision supervision(session, Access::node(starting));
    session->kept.push_back(std::make_shared<Program>(std::move(program)));
    runtime.spawn([session] {
      const Deployment& deployment = session->deployment();
      static_cast<void>(declare(*session,
                                {ResourceKind::component,
                                 std::string(root_stack_type),
                                 deployment.project + "-" + deployment.stack,
                                 {},
                                 {},
                                 {}},
                                {}));
      return (*static_cast<Program*>(session->kept.front().get()))(session->context());
    });

    report = judge(*session, co_await join(*session, monitor));
    if (report.errors.empty()) {
      const Resolution<void> finished =
          co_await perform(runtime, [&] { return finish(session, std::ref(report)); }).async_wait(uncancellable());
      report.clean = finished.known();
      if (finished.failed()) {
        report.errors.push_back(finished.error());
      }
    }
  } else {
    report.errors.push_back(started.error());
  }

  // If the engine cannot take these, the report still has them.
  co_await perform(runtime, [&] { return log_errors(std::ref(monitor), report.errors); }).async_wait(uncancellable());
  co_return report;
}

}  // namespace costack::detail
