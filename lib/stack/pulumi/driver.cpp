#include "stack/pulumi/driver.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include <costack/stack/errors.hpp>

#include "stack/pulumi/configuration.hpp"
#include "stack/pulumi/event_log.hpp"
#include "stack/pulumi/inline_program.hpp"
#include "stack/pulumi/selection.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;
using Kind = engine::Job::Kind;
using Stage = engine::Cancellation::Stage;

void refuse(bool given, const char* option, const char* why) {
  if (given) {
    throw Error::disclosed(Errc::unsupported, fmt::format("{} cannot be used with a Pulumi backend: {}", option, why));
  }
}

void check(const StackOptions& options) {
  refuse(!options.state_dir.empty(), "state_dir", "the state is in the backend");
  refuse(!options.key_file.empty(), "key_file", "give a passphrase");
  refuse(!options.providers.empty(), "providers", "serve each as a plugin, in one of plugin_dirs");
  refuse(!options.policies.empty(), "policies", "Pulumi starts its packs itself");
}

void check(const engine::Job& job) {
  const RunOptions& options = job.options;
  refuse(job.kind == Kind::import, "imports", "give the resource an import_id");
  refuse(options.plan.has_value(), "plan", "Pulumi follows only its own plans, so use confirm");
  refuse(static_cast<bool>(options.allow_unplanned), "allow_unplanned", "Pulumi cannot stop to ask");
  refuse(!options.settle.empty(), "settle", "use `pulumi refresh --clear-pending-creates`, and import_id");
  refuse(options.target_dependencies, "target_dependencies", "name each target");
  refuse(options.show_secrets, "show_secrets", "Pulumi's events never hold them");
  refuse(options.continue_on_error && job.kind != Kind::up && job.kind != Kind::destroy, "continue_on_error",
         "Pulumi has it only for up and destroy");
}

// The messages of the standard library, and of this one, hold paths at most.
Error caught() { return Error::from_current_exception({}).vouched(); }

/// One job, as a series of the CLI's commands.
class Driver {
 public:
  Driver(Runtime& runtime, engine::Cancellation& cancellation, StackOptions options, engine::Job job)
      : runtime_(&runtime),
        cancellation_(&cancellation),
        options_(std::move(options)),
        job_(std::move(job)),
        reporter_(runtime, job_.options.on_event) {
    cancellation.listen([this] { pass_on_cancellation(); });
    reporter_.learn(options_.config);
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() { cancellation_->listen(nullptr); }

  asio::awaitable<engine::Outcome> run() {
    std::optional<Error> failure;
    try {
      check(options_);
      check(job_);
      workspace_.emplace(runtime_->get_executor(), options_);
      co_await open();
      co_await work();
    } catch (...) {
      failure = caught();
    }
    if (cancellation_->stage() != Stage::none) {
      failure = Error::disclosed(Errc::cancelled, "the run was cancelled", {});
      // The first error is the operation's.
      reporter_.fail(*failure);
      std::ranges::rotate(reporter_.summary.errors, reporter_.summary.errors.end() - 1);
    } else if (failure) {
      reporter_.fail(*failure);
    }
    co_await reporter_.heard().async_wait(asio::use_awaitable);
    co_return engine::Outcome{std::move(reporter_.summary), complete_};
  }

 private:
  asio::awaitable<void> open() {
    go_on();
    co_await workspace_->find_backend();
    try {
      before_ = co_await read_stack(*runtime_, *workspace_);
      co_return;
    } catch (const Error& error) {
      if (error.code() != Errc::not_found || !job_.program || job_.kind == Kind::destroy) {
        throw;
      }
    }
    go_on();
    if (job_.kind == Kind::preview) {
      workspace_->use_scratch_backend();
    }
    co_await workspace_->ask({"stack", "init", "--no-select"});
    if (job_.kind != Kind::preview) {
      reporter_.tell(
          Message{.text = fmt::format("made the stack {}/{} in the Pulumi backend", options_.project, options_.name)});
    }
  }

  asio::awaitable<void> work() {
    const RunOptions& options = job_.options;
    start_summary();
    check_settled();
    co_await configure(*workspace_, options_.project, options_.config);
    Arguments flags = selection_flags(job_, before_, co_await discover());
    flags.push_back(fmt::format("--parallel={}",
                                std::min<std::size_t>(options.parallel, std::numeric_limits<std::int32_t>::max())));
    if (job_.kind != Kind::refresh) {
      flags.push_back(fmt::format("--refresh={}", options.refresh));
    }
    if (job_.kind == Kind::destroy && job_.program) {
      flags.emplace_back("--run-program");
    }
    if (job_.kind == Kind::preview) {
      co_await operate(Phase::preview, {"preview"}, flags);
      co_return;
    }
    if (options.confirm && !co_await confirm(flags)) {
      co_return;
    }

    if (options.continue_on_error) {
      flags.emplace_back("--continue-on-error");
    }
    const char* const verb = job_.kind == Kind::up ? "up" : job_.kind == Kind::refresh ? "refresh" : "destroy";
    const Phase phase = job_.kind == Kind::up        ? Phase::update
                        : job_.kind == Kind::refresh ? Phase::refresh
                                                     : Phase::destroy;
    co_await operate(phase, {verb, "--yes", "--skip-preview"}, flags);
    // After any other run, only the backend knows the outputs.
    if (reporter_.summary.errors.empty() && job_.kind == Kind::up && options.targets.empty() &&
        before_.interrupted.empty()) {
      co_return;
    }
    StoredStack after = co_await read_stack(*runtime_, *workspace_);
    reporter_.summary.outputs = std::move(after.outputs);
    reporter_.summary.interrupted = std::move(after.interrupted);
  }

  void start_summary() {
    reporter_.summary = {};
    reporter_.summary.prior_outputs = before_.outputs;
    reporter_.summary.outputs = before_.outputs;
    reporter_.summary.interrupted = before_.interrupted;
    for (const engine::Entry& entry : before_.entries) {
      reporter_.learn(entry.resource.inputs);
      reporter_.learn(entry.resource.outputs);
    }
  }

  /// Pulumi would only warn, and make a second object.
  void check_settled() const {
    const auto create = std::ranges::find(before_.interrupted, "creating", &Interrupted::operation);
    if (create != before_.interrupted.end() && (job_.kind == Kind::up || job_.kind == Kind::destroy)) {
      throw Error::disclosed(StackErrc::unsettled,
                             fmt::format("an earlier run was interrupted while creating {}; if the object exists, give "
                                         "the resource its import_id, and run `pulumi refresh --clear-pending-creates`",
                                         Value(create->urn).to_string()));
    }
  }

  /// The program's resources, if a selector may mean one that the state lacks.
  asio::awaitable<std::set<Urn>> discover() {
    if (!job_.program || job_.kind == Kind::destroy || (job_.options.targets.empty() && job_.options.replace.empty())) {
      co_return std::set<Urn>();
    }
    Reporter unheard(*runtime_, nullptr);
    unheard.learn(options_.config);
    const Ran ran = co_await command(unheard, Phase::preview, {"preview", "--refresh=false"}, &before_);
    go_on();
    // A pattern must not quietly miss the resources that a failure kept back.
    if (!ran.report || !ran.report->clean) {
      throw unheard.summary.errors.empty() ? Error::disclosed(Errc::failed, "Pulumi did not run the program")
                                           : Error(unheard.summary.errors.front());
    }
    co_return ran.registered;
  }

  /// Previews, and asks. If the answer is yes, adds to `flags` what makes it bind.
  asio::awaitable<bool> confirm(Arguments& flags) {
    const std::string plan_file = workspace_->folder() / "plan.json";
    Arguments preview = job_.kind == Kind::up ? Arguments{"preview", "--save-plan=" + plan_file}
                                              : Arguments{"destroy", "--preview-only"};
    co_await operate(Phase::preview, std::move(preview), flags);
    Plan plan{reporter_.summary, options_.project, options_.name, complete_};
    if (job_.kind == Kind::destroy && job_.options.targets.empty()) {
      plan.outputs = {};
    }
    std::vector<Error> errors = std::move(reporter_.summary.errors);
    start_summary();
    reporter_.summary.errors = std::move(errors);
    if (!reporter_.summary.errors.empty()) {
      co_return false;
    }

    go_on();
    asking_ = true;
    const Output<bool> asked = runtime_->spawn([ask = job_.options.confirm, plan] { return ask(plan); });
    const Resolution<bool> answer = co_await asked.async_wait(asio::use_awaitable);
    asking_ = false;
    if (answer.failed()) {
      reporter_.fail(answer.error());
      co_return false;
    }
    if (!answer.known() || !answer.value()) {
      throw Error::disclosed(StackErrc::declined, "the plan was declined, and nothing was changed", {});
    }
    if (job_.kind == Kind::up) {
      flags.push_back("--plan=" + plan_file);
    }
    co_return true;
  }

  asio::awaitable<void> operate(Phase phase, Arguments arguments, Arguments flags) {
    go_on();
    reporter_.tell(PhaseStarted{phase});
    std::ranges::move(flags, std::back_inserter(arguments));
    const Ran ran = co_await command(reporter_, phase, std::move(arguments));
    complete_ = !ran.report || ran.report->cut_short.empty();
    if (ran.report && ran.report->clean) {
      reporter_.summary.outputs = ran.report->outputs;
    }
    for (Step& step : reporter_.summary.steps) {
      step.undecided =
          phase == Phase::preview && !complete_ && (step.action == Action::remove || step.action == Action::forget);
    }
  }

  struct Ran {
    std::optional<RunReport> report{};
    std::set<Urn> registered{};
  };

  /// Runs a command of Pulumi's engine, and tells all that went wrong.
  asio::awaitable<Ran> command(Reporter& reporter, Phase phase, Arguments arguments,
                               const StoredStack* survey = nullptr) {
    go_on();
    program_.emplace(*runtime_, reporter,
                     InlineProgram::Options{workspace_->folder() / "socket", workspace_->directory(), options_.config,
                                            job_.program, survey, options_.plugin_dirs});
    log_.emplace(reporter, phase, before_);
    arguments.push_back("--client=" + program_->address());
    const std::optional<Error> failure =
        co_await workspace_->operate(std::move(arguments), [this](std::string_view line) {
          log_->read(line);
          interrupt_if_asked();
        });
    log_->close();
    Ran ran{co_await program_->finish(), program_->registered()};

    // When Pulumi stops, the program's requests fail for that reason alone.
    const bool stopped = !reporter.summary.errors.empty() || cancellation_->stage() != Stage::none;
    for (const Error& error : ran.report ? ran.report->errors : std::vector<Error>()) {
      if (!stopped || (error.code() != Errc::unavailable && error.code() != Errc::cancelled)) {
        reporter.fail(error);
      }
    }
    if (failure && reporter.summary.errors.empty() && !stopped && !log_->fell_short_of_plan()) {
      reporter.fail(Error::disclosed(failure->code(), reporter.masked(failure->message()), {}));
    }
    log_.reset();
    program_.reset();
    co_return ran;
  }

  void go_on() const {
    if (cancellation_->stage() != Stage::none) {
      throw Error::disclosed(Errc::cancelled, "cancelled");
    }
  }

  void pass_on_cancellation() {
    if (asking_) {
      runtime_->cancel_all();
    }
    if (program_) {
      program_->cancel();
    }
    interrupt_if_asked();
    if (workspace_ && cancellation_->stage() == Stage::aborting) {
      workspace_->limit_time();
    }
  }

  /// Pulumi drains at one signal and aborts at two, but takes two that come together for one.
  void interrupt_if_asked() {
    if (!log_ || !log_->engine_running()) {
      return;
    }
    const Stage least = log_->stuck() && job_.options.continue_on_error ? Stage::draining : Stage::none;
    if (signals_sent_ == log_->signals_heard() &&
        signals_sent_ < static_cast<int>(std::max(least, cancellation_->stage()))) {
      ++signals_sent_;
      workspace_->interrupt();
    }
  }

  Runtime* runtime_;
  engine::Cancellation* cancellation_;
  StackOptions options_;
  engine::Job job_;
  Reporter reporter_;
  StoredStack before_;
  std::optional<Workspace> workspace_;
  std::optional<InlineProgram> program_;
  std::optional<EventLog> log_;
  bool complete_ = true;
  bool asking_ = false;
  int signals_sent_ = 0;
};

}  // namespace

asio::awaitable<engine::Outcome> run_with_cli(Runtime& runtime, engine::Cancellation& cancellation,
                                              StackOptions options, engine::Job job) {
  Driver driver(runtime, cancellation, std::move(options), std::move(job));
  co_return co_await driver.run();
}

asio::awaitable<Result<Map>> outputs_with_cli(Runtime& runtime, StackOptions options) {
  try {
    check(options);
    Workspace workspace(runtime.get_executor(), options);
    co_await workspace.find_backend();
    co_return (co_await read_stack(runtime, workspace)).outputs;
  } catch (...) {
    co_return caught();
  }
}

asio::awaitable<Result<void>> remove_with_cli(Runtime& runtime, StackOptions options) {
  try {
    check(options);
    Workspace workspace(runtime.get_executor(), options);
    co_await workspace.find_backend();
    co_await workspace.ask({"stack", "rm", "--yes"});
    co_return success();
  } catch (...) {
    co_return caught();
  }
}

}  // namespace costack::pulumi
