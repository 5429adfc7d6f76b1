#include <type_traits>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>

#include <costack/stack.hpp>

#include "stack/operations.hpp"

namespace costack {
namespace {

namespace asio = boost::asio;
using Kind = engine::Job::Kind;
using stack::Run;

/// A caller's handler, with work on its executor.
template <class T>
struct Completion {
  Completion(asio::any_completion_handler<void(Result<T>)> given, const asio::any_io_executor& fallback)
      : work(asio::prefer(asio::get_associated_executor(given, fallback), asio::execution::outstanding_work.tracked)),
        handler(std::move(given)) {}

  void operator()() {
    work.execute([done = std::move(handler), end = std::move(*result)]() mutable { done(std::move(end)); });
  }

  asio::any_completion_executor work;
  asio::any_completion_handler<void(Result<T>)> handler;
  std::optional<Result<T>> result;
};

template <class T>
asio::awaitable<void> drive(std::shared_ptr<Run> run, asio::awaitable<T> operation, Completion<T> completion) {
  try {
    if constexpr (std::is_void_v<T>) {
      co_await std::move(operation);
      completion.result.emplace(success());
    } else {
      completion.result.emplace(co_await std::move(operation));
    }
  } catch (...) {
    completion.result.emplace(Error::from_current_exception());
  }
  run->close();
  asio::post(run->executor(), std::move(completion));
}

template <class T>
void start(const std::shared_ptr<Run>& run, asio::awaitable<T> operation,
           asio::any_completion_handler<void(Result<T>)> handler) {
  if (asio::cancellation_slot slot = handler.get_cancellation_slot(); slot.is_connected()) {
    // The signal may outlive the run, and its context.
    slot.assign([weak = std::weak_ptr(run)](asio::cancellation_type_t /*type*/) {
      if (const std::shared_ptr<Run> running = weak.lock()) {
        running->cancel();
      }
    });
  }
  asio::awaitable<void> whole = drive(run, std::move(operation), Completion<T>(std::move(handler), run->executor()));
  // Posted, since co_spawn may start inline, inside the caller's own runtime.
  asio::post(run->strand(), [strand = run->strand(), whole = std::move(whole)]() mutable {
    asio::co_spawn(strand, std::move(whole), asio::detached);
  });
}

template <class T>
asio::awaitable<T> changes_of(Run& run, StackOptions options, engine::Job job) {
  engine::Outcome outcome = co_await stack::run_job(run, options, std::move(job));
  if constexpr (std::is_same_v<T, Plan>) {
    co_return Plan{std::move(outcome.summary), options.project, options.name, outcome.complete};
  } else {
    co_return std::move(outcome.summary);
  }
}

template <class T>
void start_job(const Stack& stack, engine::Job job, asio::any_completion_handler<void(Result<T>)> handler) {
  const auto run = std::make_shared<Run>(stack.get_executor(), job.options.drain_limit);
  start(run, changes_of<T>(*run, stack.options(), std::move(job)), std::move(handler));
}

}  // namespace

Stack::Stack(executor_type executor, StackOptions options)
    : executor_(std::move(executor)), options_(std::make_shared<const StackOptions>(std::move(options))) {}

void Stack::start_preview(Program program, RunOptions options, Handler<Plan> handler) const {
  start_job(*this, {Kind::preview, std::move(program), std::move(options)}, std::move(handler));
}

void Stack::start_up(Program program, RunOptions options, Handler<Summary> handler) const {
  start_job(*this, {Kind::up, std::move(program), std::move(options)}, std::move(handler));
}

void Stack::start_import(Program program, RunOptions options, Handler<Summary> handler) const {
  start_job(*this, {Kind::import, std::move(program), std::move(options)}, std::move(handler));
}

void Stack::start_refresh(RunOptions options, Handler<Summary> handler) const {
  start_job(*this, {Kind::refresh, std::nullopt, std::move(options)}, std::move(handler));
}

void Stack::start_destroy(RunOptions options, Handler<Summary> handler) const {
  std::optional<Program> program = options.program;
  start_job(*this, {Kind::destroy, std::move(program), std::move(options)}, std::move(handler));
}

void Stack::start_outputs(Handler<Map> handler) const {
  const auto run = std::make_shared<Run>(executor_);
  start(run, stack::read_outputs(*run, *options_), std::move(handler));
}

void Stack::start_remove(Handler<void> handler) const {
  const auto run = std::make_shared<Run>(executor_);
  start(run, stack::remove_stack(*run, *options_), std::move(handler));
}

}  // namespace costack
