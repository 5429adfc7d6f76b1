#include <chrono>
#include <functional>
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
constexpr std::chrono::seconds time_to_clean_up(1);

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
    warn();
    later(long_wait / 3, &Watchdog::watch);
  }

  /// Again and again, since the program may answer a cancellation with a new wait.
  void cancel_all() {
    runtime_->cancel_all();
    later(time_to_clean_up, &Watchdog::cancel_all);
  }

 private:
  void later(std::chrono::seconds delay, void (Watchdog::*step)()) {
    timer_.expires_after(delay);
    timer_.async_wait([weak = weak_from_this(), step, round = ++round_](boost::system::error_code /*aborted*/) {
      if (const std::shared_ptr<Watchdog> self = weak.lock(); self != nullptr && self->round_ == round) {
        std::invoke(step, *self);
      }
    });
  }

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
  std::uint64_t round_ = 0;
  std::set<std::uint64_t> warned_;
};

bool is_cancelled(const asio::cancellation_state& state) { return state.cancelled() != asio::cancellation_type::none; }

asio::awaitable<std::vector<Error>> join(Session& session, Monitor& monitor) {
  Runtime& runtime = session.runtime();
  const auto watchdog = std::make_shared<Watchdog>(runtime, monitor);
  watchdog->watch();
  const asio::cancellation_state cancellation = co_await asio::this_coro::cancellation_state;
  std::vector<Error> errors;
  if (!is_cancelled(cancellation)) {
    errors = co_await runtime.async_join(asio::use_awaitable);
  }
  if (is_cancelled(cancellation)) {
    std::erase_if(errors, [](const Error& error) { return error.code() == Errc::cancelled; });
    session.stop();
    watchdog->cancel_all();
    std::ranges::move(co_await runtime.async_join(uncancellable()), std::back_inserter(errors));
    errors.push_back(Error::disclosed(Errc::cancelled, "the deployment was cancelled", {}));
  }
  co_return errors;
}

Output<Map> register_stack_outputs(std::shared_ptr<Session> session, std::vector<std::source_location> cut_short) {
  for (const std::source_location where : cut_short) {
    // One with no place is a module's, which has said where in its own files.
    co_await (where.line() == 0 ? ready() : session->monitor().log(Severity::warning, preview_warning(where), {}));
  }
  Map outputs;
  for (const auto& [name, value] : session->stack_outputs) {
    outputs.set(name, co_await value);
  }
  co_await session->monitor().register_outputs(session->root()->reply.urn, outputs);
  co_return outputs;
}

/// Ends a run that has no error so far. It joins again after each step, since a cancellation, or work from outside the
/// runtime, may come meanwhile.
asio::awaitable<void> finish(std::shared_ptr<Session> session, Monitor& monitor, RunReport& report) {
  Runtime& runtime = session->runtime();
  const Output<Map> registering =
      perform(runtime, [session, cut_short = report.cut_short] { return register_stack_outputs(session, cut_short); });
  // A look would count a failure as handled, and so the join comes first.
  report.errors = with_condemnations(*session, co_await join(*session, monitor));
  if (!report.errors.empty()) {
    co_return;
  }
  const Map outputs = (co_await registering.async_wait(uncancellable())).value();
  const Output<void> finishing = perform(runtime, [&monitor, complete = report.cut_short.empty()] {
    if (!complete) {
      monitor.note_incomplete();
    }
    return monitor.finish();
  });
  report.errors = with_condemnations(*session, co_await join(*session, monitor));
  if (report.errors.empty()) {
    (co_await finishing.async_wait(uncancellable())).value();
    report.outputs = outputs;
    report.clean = true;
  }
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
    session->seal();
    if (report.errors.empty()) {
      co_await finish(session, monitor, report);
    }
    report.asked_if_preview = session->asked_if_preview;
  } else {
    report.errors.push_back(started.error());
  }

  // If the engine cannot take these, the report still has them.
  co_await perform(runtime, [&] { return log_errors(std::ref(monitor), report.errors); }).async_wait(uncancellable());
  co_return report;
}

}  // namespace costack::detail
