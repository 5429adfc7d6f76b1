#include "cli/operations.hpp"

#include <cstdlib>
#include <deque>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include <costack/stack.hpp>

#include "cli/display.hpp"
#include "cli/interrupts.hpp"
#include "cli/plan_file.hpp"

namespace costack::cli {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

constexpr std::chrono::milliseconds tick_period(100);

StackOptions stack_options(const Session& session, const Application& application) {
  const engine::StackLocation& location = session.workspace.location();
  engine::KeySource key = session.workspace.key();
  StackOptions options{.project = location.project(),
                       .name = location.stack(),
                       .state_dir = location.state_folder(),
                       .passphrase = std::move(key.passphrase),
                       .key_file = std::move(key.key_file),
                       .directory = session.workspace.folder(),
                       .providers = application.providers,
                       .policies = application.policies};
  options.environment = without_key_variables();
  for (const std::string& folder : session.invocation.plugin_dirs) {
    options.plugin_dirs.push_back(fs::absolute(folder));
  }
  return options;
}

RunOptions run_options(const Session& session, const Application& application) {
  const Invocation& given = session.invocation;
  RunOptions options{.target_dependents = given.dependents,
                     .replace = given.replace,
                     .refresh = !given.no_refresh,
                     .continue_on_error = given.continue_on_error,
                     .show_secrets = given.show_secrets};
  options.parallel = given.parallel.value_or(options.parallel);
  if (given.verb == Verb::import) {
    options.imports.emplace(given.selectors.front(), *given.value);
  } else {
    options.targets = given.selectors;
  }
  if (given.verb == Verb::state_settle) {
    options.settle.emplace(given.selectors.front(), given.value);
  }
  if (!given.input_file.empty()) {
    load_plan(given.input_file, session.workspace.location(), options);
  }
  const bool runs_program = given.verb == Verb::preview || given.verb == Verb::up || given.verb == Verb::import;
  if (!runs_program) {
    options.program = application.program;
  }
  // As OpenTofu's -target does.
  if (given.subject == Subject::folder && !options.targets.empty()) {
    options.target_dependencies = runs_program;
    options.target_dependents = options.target_dependents || given.verb == Verb::destroy;
  }
  return options;
}

/// While it lives, a call of `exit` from the program is a failure, whatever status it gives.
class ExitGuard {
 public:
  explicit ExitGuard(Console& console) {
    guarded = &console;
    std::atexit([] {
      if (guarded != nullptr) {
        guarded->tell(Severity::error, "the program called exit() before the run had finished");
        std::_Exit(static_cast<int>(Status::failed));
      }
    });
  }
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard() { guarded = nullptr; }

 private:
  static inline Console* guarded = nullptr;
};

/// One run of the engine, with its display, questions and signals. All but `Interrupts` is on the calling thread.
class Operation {
 public:
  Operation(const Session& session, const Application& application)
      : session_(session),
        given_(&session.invocation),
        program_(application.program),
        stack_(io_.get_executor(), stack_options(session, application)),
        options_(run_options(session, application)),
        plan_file_(given_->output_file.empty() ? fs::path() : fs::absolute(given_->output_file)),
        display_(given_->json ? make_json_display(session.console)
                              : make_text_display(session.console, session.workspace.title())) {}

  Status run() {
    const Workspace& workspace = session_.workspace;
    if (given_->output_file == "-") {
      throw Stop{Status::usage, "--out takes a file, since standard output shows the preview"};
    }
    const bool existed = workspace.exists();
    if (given_->verb != Verb::preview && given_->verb != Verb::up && given_->verb != Verb::import) {
      workspace.require_stack();
    } else if (!existed || engine::summarize_stack(workspace.location()).value().revisions.empty()) {
      say(Severity::info, workspace.announce_new_stack());
    }
    // As under Pulumi, so that the program's relative paths mean the same from any folder.
    fs::current_path(workspace.folder());

    const Interrupts interrupts([this] { asio::post(io_, [this] { interrupt(); }); });
    {
      const ExitGuard guard(session_.console);
      start();
      keep_ticking();
      io_.run();
    }
    if (!ended_) {
      throw Error::disclosed(Errc::unclean, "the program stopped its executor before it had finished");
    }

    // Another command may have made the stack meanwhile.
    if (!existed && failure_ && given_->verb != Verb::preview &&
        engine::remove_stack(workspace.location(), engine::Removal::if_unused)) {
      say(Severity::info, "The new stack was not kept.");
    }
    const Status status = conclude();
    display_->show_end(changes_, status);
    return status;
  }

 private:
  struct Question {
    std::string subject;
    std::string text;
    Promise<bool> answer;
    bool about_plan;
  };

  void say(Severity severity, std::string text) { display_->show(Message{severity, std::move(text)}); }

  void start() {
    RunOptions options = options_;
    options.on_event = [this](const Event& event) { observe(event); };
    const bool changes_objects = given_->verb == Verb::up || given_->verb == Verb::destroy;
    if (changes_objects && !given_->skip_preview && !options.plan) {
      options.confirm = [this](Plan plan) { return confirm(plan); };
      options.allow_unplanned = [this](Step step) { return allow(step); };
    }
    auto token = asio::bind_cancellation_slot(cancellation_.slot(), [this](auto result) { end(result); });
    switch (given_->verb) {
      case Verb::preview:
        return stack_.async_preview(*program_, std::move(options), token);
      case Verb::up:
        return stack_.async_up(*program_, std::move(options), token);
      case Verb::import:
        return stack_.async_import(*program_, std::move(options), token);
      case Verb::destroy:
        return stack_.async_destroy(std::move(options), token);
      default:
        return stack_.async_refresh(std::move(options), token);
    }
  }

  void observe(const Event& event) {
    const auto* const message = std::get_if<Message>(&event);
    const auto* const ended = std::get_if<StepEnded>(&event);
    const auto* const finished = std::get_if<Finished>(&event);
    const bool is_error = (message != nullptr && message->severity == Severity::error) || (ended && ended->error);
    told_error_ = told_error_ || is_error;
    if (finished != nullptr && !finished->summary.errors.empty()) {
      changes_ = finished->summary;
    }
    // The user's own no is not news.
    if (!is_error || !declined_) {
      display_->show(event);
    }
  }

  template <class Done>
  void end(Result<Done>& result) {
    ended_ = true;
    io_.stop();
    abandon_questions();
    if (result.has_error()) {
      failure_ = result.error();
      return;
    }
    if constexpr (std::is_same_v<Done, Plan>) {
      display_->show_plan(result.value());
      save(result.value());
    }
    changes_ = std::move(result).value();
  }

  void save(const Plan& plan) {
    try {
      if (!plan_file_.empty()) {
        save_plan(plan_file_, plan, options_);
        say(Severity::info,
            "To carry out this plan: " + session_.workspace.command("up --plan " + shell_word(given_->output_file)));
      }
    } catch (const Error& error) {
      failure_ = error;
      told_error_ = false;
    }
  }

  Status conclude() {
    if (failure_ && !told_error_) {
      say(Severity::error, failure_->what());
    }
    if (const std::string hint = failure_ ? key_hint(*failure_) : ""; !hint.empty()) {
      say(Severity::info, hint);
    }
    if (!changes_.interrupted.empty()) {
      say(Severity::warning, session_.workspace.how_to_settle(changes_.interrupted));
    }
    const bool differs = given_->verb == Verb::refresh ? !changes_.drift.empty() : changes_.any();
    if (given_->expect_no_changes && interrupts_ == 0 && (failure_ ? declined_ : differs)) {
      say(Severity::error, "there are changes, and --expect-no-changes was given");
      return Status::changes;
    }
    if (declined_) {
      say(Severity::info, "Nothing was changed.");
    }
    return !failure_ ? Status::ok : interrupts_ != 0 ? Status::interrupted : status_of(failure_->code());
  }

  Output<bool> confirm(const Plan& plan) {
    display_->show_plan(plan);
    const bool changes = plan.any() || !plan.complete;
    if (!changes || given_->yes || given_->expect_no_changes) {
      declined_ = changes && given_->expect_no_changes;
      return answered(!declined_);
    }
    const char* const verb = given_->verb == Verb::up ? "Apply this plan to" : "Destroy these resources of";
    return ask("\n", fmt::format("{} {}?", verb, session_.workspace.title()), true);
  }

  Output<bool> allow(const Step& step) {
    if (given_->yes || given_->expect_no_changes) {
      return answered(!given_->expect_no_changes);
    }
    return ask("\nThe preview did not show this:\n" + render_step(step, session_.console.look()), "Allow it?", false);
  }

  static Output<bool> answered(bool answer) {
    const Promise<bool> promise;
    promise.resolve(answer);
    return promise.output();
  }

  Output<bool> ask(std::string subject, std::string text, bool about_plan) {
    if (interrupts_ != 0 || refused_step_) {
      return answered(false);
    }
    questions_.push_back({std::move(subject), std::move(text), Promise<bool>(), about_plan});
    if (questions_.size() == 1) {
      put_question();
    }
    return questions_.back().answer.output();
  }

  void put_question() { session_.console.open_question(questions_.front().subject, questions_.front().text); }

  void close_question(bool answer) {
    const Question question = std::move(questions_.front());
    questions_.pop_front();
    if (!answer) {
      (question.about_plan ? declined_ : refused_step_) = true;
    }
    question.answer.resolve(answer);
  }

  void refuse_questions() {
    while (!questions_.empty()) {
      close_question(false);
    }
  }

  void abandon_questions() {
    if (!questions_.empty()) {
      session_.console.abandon_question();
      refuse_questions();
    }
  }

  // The terminal is polled: Asio would make it non-blocking, for the shell and for standard output too.
  void look_for_answer() {
    if (const std::optional<bool> answer = session_.console.take_answer(false); answer == false) {
      refuse_questions();
    } else if (answer) {
      close_question(true);
      if (!questions_.empty()) {
        put_question();
      }
    }
  }

  void keep_ticking() {
    timer_.expires_after(tick_period);
    timer_.async_wait([this](boost::system::error_code /*error*/) {
      if (!questions_.empty()) {
        look_for_answer();
      }
      display_->tick();
      session_.console.flush();
      keep_ticking();
    });
  }

  void interrupt() {
    ++interrupts_;
    cancellation_.emit(asio::cancellation_type::terminal);
    abandon_questions();
    if (!declined_) {
      say(Severity::warning, interrupts_ == 1
                                 ? "stopping once the steps in flight have ended. Interrupt again to abort them."
                                 : "aborting the steps in flight. What they leave may need to be settled.");
    }
    session_.console.flush();
  }

  asio::cancellation_signal cancellation_;
  asio::io_context io_{1};
  asio::steady_timer timer_{io_};
  Session session_;
  const Invocation* given_;
  std::optional<Program> program_;
  Stack stack_;
  RunOptions options_;
  fs::path plan_file_;
  std::unique_ptr<Display> display_;
  std::deque<Question> questions_;
  Changes changes_;
  std::optional<Error> failure_;
  int interrupts_ = 0;
  bool declined_ = false;
  bool refused_step_ = false;
  bool told_error_ = false;
  bool ended_ = false;
};

}  // namespace

Status run_operation(const Session& session, const Application& application) {
  const Invocation& given = session.invocation;
  if ((given.verb == Verb::up || given.verb == Verb::destroy) && given.input_file.empty()) {
    if (given.skip_preview && !given.yes) {
      throw Stop{Status::usage, "--skip-preview leaves nothing to ask about, so it needs --yes"};
    }
    session.require_answerer();
  }
  return Operation(session, application).run();
}

std::map<std::string, std::optional<std::string>> without_key_variables() {
  return {{"COSTACK_KEY_FILE", {}}, {"COSTACK_PASSPHRASE", {}}, {"COSTACK_PASSPHRASE_FILE", {}}};
}

Status status_of(std::error_code failure) noexcept {
  if (failure == StackErrc::declined || failure == StackErrc::unplanned) {
    return Status::refused;
  }
  if (failure == StackErrc::unsettled) {
    return Status::unsettled;
  }
  return failure == std::errc::device_or_resource_busy ? Status::locked : Status::failed;
}

}  // namespace costack::cli
