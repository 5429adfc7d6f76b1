#include "stack/operations.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include <costack/async/offload.hpp>

#include "engine/engine.hpp"
#include "engine/masking.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/state/stacks.hpp"
#include "stack/providers.hpp"
#include "stack/pulumi/driver.hpp"
#include "stack/validation.hpp"
#include "value/text.hpp"

namespace costack::stack {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

/// Calls `function` inside the run's runtime, and throws its error.
template <class T, class Function>
asio::awaitable<T> inside(Run& run, Function function) {
  const Resolution<T> end = co_await run.runtime().spawn(std::move(function)).async_wait(asio::use_awaitable);
  co_return end.value();
}

template <class T, class Function>
asio::awaitable<T> blocking(Run& run, Function function) {
  return inside<T>(run, [workers = run.workers(), function] { return offload(workers, function); });
}

Result<engine::Site> locate(const StackOptions& options) {
  std::error_code fault;
  const fs::path directory = fs::canonical(options.directory.empty() ? "." : options.directory, fault);
  if (fault || !fs::is_directory(directory)) {
    std::string message = "the option directory names no folder: ";
    detail::append_quoted(message, options.directory.native());
    return Error::disclosed(Errc::invalid_argument, message);
  }
  fs::path state_dir = options.state_dir;
  if (state_dir.empty()) {
    BOOST_OUTCOME_TRY(state_dir, engine::default_state_folder(directory));
  }
  engine::KeySource key{options.passphrase, options.key_file};
  if (!key.passphrase && key.key_file.empty()) {
    BOOST_OUTCOME_TRY(key.key_file, engine::default_key_file());
  }
  BOOST_OUTCOME_TRY(engine::StackLocation location,
                    engine::StackLocation::make(state_dir, options.project, options.name));
  return engine::Site{std::move(location), std::move(key), options.config, directory, nullptr, options.policies};
}

asio::awaitable<engine::Site> find_site(Run& run, const StackOptions& options) {
  engine::Site site = co_await blocking<engine::Site>(run, [options] { return locate(options); });
  if (run.cancellation().stage() != engine::Cancellation::Stage::none) {
    throw Error::disclosed(Errc::cancelled, "the operation was cancelled before it began");
  }
  co_return site;
}

asio::awaitable<engine::Outcome> run_on_engine(Run& run, StackOptions options, engine::Job job) {
  options = validated(std::move(options)).value();
  validate(job, options).value();
  if (options.pulumi) {
    co_return co_await pulumi::run_with_cli(run.runtime(), run.cancellation(), std::move(options), std::move(job));
  }
  engine::Site site = co_await find_site(run, options);
  options.directory = site.root_directory;
  site.plugin_dirs.assign(options.plugin_dirs.begin(), options.plugin_dirs.end());
  site.environment = options.environment;
  site.providers = make_provider_source(run, std::move(options));
  co_return co_await engine::run(run.runtime(), run.cancellation(), std::move(site), std::move(job));
}

/// Stands between a run and the caller's `on_event`, so that an exception from that cuts no step short.
class Audience {
 public:
  explicit Audience(std::function<void(const Event&)> on_event) : on_event_(std::move(on_event)) {}

  void tell(const Event& event) {
    try {
      if (on_event_) {
        on_event_(event);
      }
    } catch (...) {
      if (!std::exchange(has_thrown_, true)) {
        fault_ = Error::from_current_exception().disclosed_context("on_event threw");
      }
    }
  }

  /// Tells the errors that the engine has not, adding them to `summary`, and then that the run has finished.
  void finish(Summary& summary, const std::vector<Error>& untold, bool show_secrets) {
    for (const Error& error : untold) {
      add(error, summary);
    }
    if (fault_) {
      add(*std::exchange(fault_, std::nullopt), summary);
    }
    if (on_event_) {
      Finished finished{summary};
      if (!show_secrets) {
        finished.summary.outputs = engine::masked(summary.outputs);
        finished.summary.prior_outputs = engine::masked(summary.prior_outputs);
      }
      tell(std::move(finished));
    }
    if (fault_) {
      summary.errors.push_back(*fault_);
    }
  }

 private:
  void add(const Error& error, Summary& summary) {
    if (std::ranges::count(summary.errors, error.identity(), &Error::identity) == 0) {
      summary.errors.push_back(error);
      tell(Message{.severity = Severity::error, .text = error.what()});
    }
  }

  std::function<void(const Event&)> on_event_;
  bool has_thrown_ = false;
  std::optional<Error> fault_;  ///< The first exception, until it is told.
};

Error first_of(const std::vector<Error>& errors) {
  return errors.size() == 1
             ? errors.front()
             : errors.front().disclosed_context(fmt::format("failed with this error and {} more", errors.size() - 1));
}

}  // namespace

asio::awaitable<engine::Outcome> run_job(Run& run, StackOptions options, engine::Job job) {
  const auto audience = std::make_shared<Audience>(job.options.on_event);
  if (job.options.on_event) {
    job.options.on_event = [audience](const Event& event) { audience->tell(event); };
  }
  const bool show_secrets = job.options.show_secrets;
  engine::Outcome outcome;
  std::vector<Error> untold;
  try {
    outcome = co_await run_on_engine(run, std::move(options), std::move(job));
  } catch (...) {
    untold.push_back(Error::from_current_exception());
  }
  std::ranges::move(run.runtime().take_errors(), std::back_inserter(untold));
  co_await inside<void>(run, [&] { audience->finish(outcome.summary, untold, show_secrets); });
  if (!outcome.summary.errors.empty()) {
    throw first_of(outcome.summary.errors);
  }
  co_return outcome;
}

asio::awaitable<Map> read_outputs(Run& run, StackOptions options) {
  options = validated(std::move(options)).value();
  if (options.pulumi) {
    co_return (co_await pulumi::outputs_with_cli(run.runtime(), std::move(options))).value();
  }
  const engine::Site site = co_await find_site(run, options);
  co_return co_await blocking<Map>(
      run, [site] { return engine::stack_outputs(engine::read_state(site.location, site.key).value()); });
}

asio::awaitable<void> remove_stack(Run& run, StackOptions options) {
  options = validated(std::move(options)).value();
  if (options.pulumi) {
    co_return (co_await pulumi::remove_with_cli(run.runtime(), std::move(options))).value();
  }
  const engine::Site site = co_await find_site(run, options);
  co_await blocking<void>(run, [site] { return engine::remove_stack(site.location); });
}

}  // namespace costack::stack
