#include "engine/engine.hpp"

#include <chrono>
#include <utility>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <costack/program/deploy.hpp>
#include <costack/stack/errors.hpp>

#include "engine/config_text.hpp"
#include "engine/context_runtime.hpp"
#include "engine/run/engine_monitor.hpp"
#include "engine/run/settlement.hpp"
#include "engine/run/sweep.hpp"
#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"

namespace costack::engine {
namespace {

namespace asio = boost::asio;

/// How long a provider has to answer once it has been asked to stop.
constexpr std::chrono::seconds time_to_stop(5);

std::string purpose_of(Job::Kind kind) {
  static constexpr std::array names{"preview", "up", "import", "refresh", "destroy"};
  return names.at(static_cast<std::size_t>(kind));
}

Deployment deployment_of(const Site& site, const Map& stored) {
  Deployment deployment{
      .project = site.location.project(), .stack = site.location.stack(), .root_directory = site.root_directory};
  deployment.plugin_dirs = site.plugin_dirs;
  Map config = stored;
  for (const auto& [key, value] : site.config) {
    config.set(key, value);
  }
  for (const auto& [key, value] : config) {
    const Result<std::string> text = config_text(value);
    if (!text) {
      throw text.error().disclosed_context("the configuration " + shown(key), {});
    }
    deployment.config.emplace(key, text.value());
    if (value.contains_secrets()) {
      deployment.secret_config_keys.insert(key);
    }
  }
  return deployment;
}

Output<bool> ask_to_confirm(std::function<Output<bool>(Plan)> confirm, Plan plan) {
  co_return co_await confirm(std::move(plan));
}

/// The course of one job. Its `awaitable` members run on the runtime's strand, outside the runtime.
class Execution : public OutlivesItsCoroutines {
 public:
  Execution(Runtime& runtime, Cancellation& cancellation, Site site, Job job)
      : runtime_(&runtime),
        run_(runtime, cancellation, std::move(site), std::move(job)),
        patience_(runtime.get_executor()) {}

  asio::awaitable<Outcome> execute() {
    run_.cancellation->listen([this] { on_cancellation(); });
    Outcome outcome;
    try {
      outcome = co_await work();
    } catch (...) {
      fail(outcome, Error::from_current_exception({}));
    }
    if (run_.cancelled()) {
      fail(outcome, Error::disclosed(Errc::cancelled, "the run was cancelled", {}));
      std::ranges::rotate(outcome.summary.errors, outcome.summary.errors.end() - 1);
    }
    if (const Resolution<void> closed = co_await inside([this] { return close(); }); closed.failed()) {
      fail(outcome, closed.error());
    }
    run_.cancellation->listen({});
    co_return outcome;
  }

 private:
  template <class Function>
  asio::awaitable<Resolution<typename std::invoke_result_t<Function>::value_type>> inside(Function function) {
    co_return co_await runtime_->spawn(std::move(function)).async_wait(asio::use_awaitable);
  }

  /// Runs a stage of a pass, whose failure is the pass's.
  template <class Function>
  asio::awaitable<void> stage(Pass& pass, Function function) {
    if (const auto end = co_await inside(std::move(function)); end.failed()) {
      pass.fail(end.error());
    }
  }

  void fail(Outcome& outcome, const Error& error) const {
    outcome.summary.errors.push_back(error);
    run_.tell(Message{Severity::error, error.what()});
  }

  void on_cancellation() {
    run_.questions.abandon();
    if (run_.cancellation->stage() == Cancellation::Stage::draining) {
      program_signal_.emit(asio::cancellation_type::terminal);
      return;
    }
    runtime_->spawn([this, alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) {
        run_.connections.stop();
      }
    });
    lose_patience();
  }

  /// Again and again, since closing a provider is a call too.
  void lose_patience() {
    patience_.expires_after(time_to_stop);
    patience_.async_wait([this, alive = std::weak_ptr(alive_)](boost::system::error_code /*aborted*/) {
      if (!alive.expired()) {
        run_.calls.abandon();
        lose_patience();
      }
    });
  }

  Output<Snapshot> open() {
    const Job::Kind kind = run_.job.kind;
    const Site& site = run_.site;
    run_.seed = random_bytes(32);
    if (kind == Job::Kind::preview && !std::filesystem::exists(site.location.database_file())) {
      co_return Snapshot();
    }
    Store& store = run_.store.emplace(*runtime_, site.location);
    const Opened opened = co_await store.open(
        {.key = site.key, .create = kind == Job::Kind::up || kind == Job::Kind::import, .purpose = purpose_of(kind)});
    for (const std::string& notice : opened.notices) {
      run_.tell(Message{Severity::info, notice});
    }
    co_return store.load();
  }

  Output<void> close_leases() {
    const Resolution<Warnings> end = co_await run_.calls.watch(run_.leases.close()).resolution();
    for (const std::string& fault : end.failed() ? Warnings{end.error().what()} : end.value()) {
      run_.tell(Message{Severity::warning, fault});
    }
  }

  Output<void> close() {
    co_await close_leases();
    co_await run_.connections.close();
    if (run_.store) {
      co_await run_.store->close();
    }
  }

  asio::awaitable<Outcome> work() {
    const Job::Kind kind = run_.job.kind;
    const RunOptions& options = run_.job.options;
    if (run_.cancelled()) {
      co_return Outcome();
    }
    Snapshot snapshot = (co_await inside([this] { return open(); })).value();
    run_.deployment = deployment_of(run_.site, snapshot.config);
    run_.modules.present = has_modules(snapshot);
    run_.modules.facts.environment = run_.site.environment;
    if (options.target_dependencies || (run_.modules.present && (options.program || !options.settle.empty()))) {
      if (Outcome surveyed = co_await survey(snapshot); !surveyed.summary.errors.empty()) {
        co_return surveyed;
      }
    }
    if (!snapshot.in_flight.empty() || !options.settle.empty()) {
      Pass pass(run_, snapshot, kind == Job::Kind::preview);
      const auto end = co_await inside([&] { return settle_interruptions(std::ref(pass), snapshot); });
      if (!end.known()) {
        end.failed() ? pass.fail(end.error()) : void();
        co_return pass.finish();
      }
      settled_ = end.value();
      snapshot = (co_await inside([this] { return run_.store->load(); })).value();
    }

    if (options.plan) {
      if (options.plan->project != run_.deployment.project || options.plan->stack != run_.deployment.stack) {
        throw Error::disclosed(Errc::invalid_argument, "the plan is for another stack", {});
      }
      run_.binding.emplace(*options.plan);
    }
    run_.previews_first = options.confirm || (run_.modules.present && kind == Job::Kind::up);
    if (run_.previews_first) {
      Outcome preview = co_await walk(snapshot, true);
      if (!options.program) {
        co_await inside([this] { return close_leases(); });
      }
      if (!preview.summary.errors.empty() || run_.cancelled() || (options.confirm && !co_await confirm(preview))) {
        // The summary tells what was done, which is nothing.
        preview.summary.steps.clear();
        preview.summary.outputs = preview.summary.prior_outputs;
        co_return preview;
      }
      if (preview.idle) {
        options.confirm ? announce(false) : void();
        co_return preview;
      }
      run_.has_previewed = true;
    }
    co_return co_await walk(std::move(snapshot), kind == Job::Kind::preview);
  }

  asio::awaitable<bool> confirm(Outcome& preview) {
    Plan plan{preview.summary, run_.deployment.project, run_.deployment.stack, preview.complete};
    if (!run_.binding) {
      run_.binding.emplace(plan);
    }
    const Resolution<bool> answer = co_await inside(
        [&] { return run_.questions.watch(ask_to_confirm(run_.job.options.confirm, std::move(plan))); });
    const bool confirmed = answer.known() && answer.value();
    if (!confirmed && !run_.cancelled()) {
      fail(preview, answer.failed() ? answer.error().disclosed_context("confirm failed", {})
                                    : Error::disclosed(StackErrc::declined, "declined; nothing was changed", {}));
    }
    co_return confirmed;
  }

  void announce(bool dry) const {
    const Job::Kind kind = run_.job.kind;
    const Phase phase =
        kind == Job::Kind::refresh ? Phase::refresh : (kind == Job::Kind::destroy ? Phase::destroy : Phase::update);
    run_.tell(PhaseStarted{dry ? Phase::preview : phase});
  }

  asio::awaitable<Outcome> walk(Snapshot snapshot, bool dry) {
    const Job::Kind kind = run_.job.kind;
    Pass pass(run_, std::move(snapshot), dry);
    Reader reader(pass);
    Actor actor(pass);
    Sweep sweep(pass, reader, actor);
    pass.quiet = dry && run_.previews_first && !pass.options().confirm;
    // A quiet preview is part of the phase that follows it.
    if (dry || !run_.previews_first || pass.options().confirm) {
      announce(dry && !pass.quiet);
    }

    co_await stage(pass, [&] { return pass.write_corrections(); });
    const auto has_hooks = [](const Row& row) { return !row.record.hooks.empty(); };
    if (run_.job.program && (kind != Job::Kind::destroy || std::ranges::any_of(pass.ledger.rows(), has_hooks))) {
      Registrar registrar(pass, reader, actor);
      EngineMonitor monitor(*runtime_, pass, registrar);
      bool concluded = false;
      const auto conclude = [&](bool clean) {
        return std::exchange(concluded, true) ? ready() : follow_program(pass, registrar, sweep, clean);
      };
      monitor.while_hooks_live = [&]() -> Output<void> {
        if (const Resolution<void> end = co_await conclude(true).resolution(); end.failed()) {
          pass.fail(end.error());
        }
      };
      const RunReport report = co_await run_program(monitor, *run_.job.program);
      co_await stage(pass, [&] {
        monitor.conclude(report);
        return conclude(report.clean);
      });
    } else if (kind == Job::Kind::refresh) {
      co_await stage(pass, [&] { return sweep.refresh_all(settled_); });
    } else if (!pass.halted()) {
      co_await stage(pass, [&] { return sweep.delete_unwanted(); });
    }
    co_await stage(pass, [&] { return reader.finish(); });
    co_await stage(pass, [&] { return pass.write_corrections(); });
    co_return pass.finish();
  }

  /// The checks and the deletions that wait for the program's end.
  Output<void> follow_program(std::reference_wrapper<Pass> pass, std::reference_wrapper<Registrar> registrar,
                              std::reference_wrapper<Sweep> sweep, bool clean) {
    const Job::Kind kind = run_.job.kind;
    if (!pass.get().failed() && !pass.get().halted() && (pass.get().complete || kind == Job::Kind::import)) {
      registrar.get().check_selectors();
    }
    if (clean && !pass.get().halted() && kind != Job::Kind::destroy && registrar.get().policies.any()) {
      if (const Resolution<void> end = co_await registrar.get().policies.review_stack().resolution(); end.failed()) {
        pass.get().fail(end.error());
      }
    }
    if (clean && kind != Job::Kind::import && !pass.get().halted()) {
      co_await sweep.get().delete_unwanted();
    }
  }

  /// Runs the program on the recorded outputs, for its providers, its modules' rules, and what depends on what.
  asio::awaitable<Outcome> survey(Snapshot snapshot) {
    RunOptions& options = run_.job.options;
    const std::optional<Program>& program = options.program ? options.program : run_.job.program;
    if (!program) {
      co_return Outcome();
    }
    Pass pass(run_, std::move(snapshot), true);
    pass.quiet = pass.surveying = true;
    Reader reader(pass);
    Actor actor(pass);
    Registrar registrar(pass, reader, actor);
    EngineMonitor monitor(*runtime_, pass, registrar);
    const RunReport report = co_await run_program(monitor, *program);
    co_await stage(pass, [&] { return monitor.conclude(report), ready(); });
    if (options.target_dependencies) {
      std::ranges::move(dependencies_of(run_.modules, pass.targets), std::back_inserter(options.targets));
      co_await inside([this] { return close_leases(); });
      run_.modules.providers.clear();
    }
    run_.modules.goes_first.clear();
    const Summary surveyed = pass.finish().summary;
    Outcome outcome;
    outcome.summary.outputs = outcome.summary.prior_outputs = surveyed.prior_outputs;
    // A condition that fails must not keep a stack from being destroyed. An update's own preview will tell of it.
    for (const Error& error : options.program ? surveyed.errors : std::vector<Error>()) {
      lacks_rules(pass) ? fail(outcome, error) : run_.tell(Message{Severity::warning, error.what()});
    }
    co_return outcome;
  }

  asio::awaitable<RunReport> run_program(Monitor& monitor, Program program) {
    if (run_.cancelled()) {
      co_return RunReport();
    }
    ContextRuntime own(runtime_->get_executor());
    RunReport report = co_await async_deploy(own.get(), monitor, std::move(program),
                                             asio::bind_cancellation_slot(program_signal_.slot(), asio::use_awaitable));
    program_signal_.slot().clear();
    co_return report;
  }

  Runtime* runtime_;
  Run run_;
  std::vector<Urn> settled_;
  asio::cancellation_signal program_signal_;
  asio::steady_timer patience_;
  std::shared_ptr<int> alive_ = std::make_shared<int>();  // For handlers that may run after the job has ended.
};

}  // namespace

asio::awaitable<Outcome> run(Runtime& runtime, Cancellation& cancellation, Site site, Job job) {
  Execution execution(runtime, cancellation, std::move(site), std::move(job));
  co_return co_await execution.execute();
}

}  // namespace costack::engine
