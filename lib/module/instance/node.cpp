#include "module/instance/node.hpp"

#include <fmt/core.h>

#include "module/instance/run.hpp"

namespace costack::module::graph {
namespace {

// A node starts what it needs by a plain call. Past this depth it starts from the runtime's loop, on an empty stack.
constexpr unsigned deepest_start = 24;

}  // namespace

void shed_marks() noexcept {
  costack::detail::Node& running = *costack::detail::thread_state.current;
  running.dependencies = {};
  running.clear(costack::detail::Node::secret);
}

void Node::begin(Run& run) {
  state_ = State::busy;
  Progress progress(run, *this);
  std::optional<Promise<void>> turn;
  if (run.depth < deepest_start) {
    ++run.depth;
    advance(progress);
    --run.depth;
  } else {
    progress.waits_.push_back({turn.emplace().output()});
  }
  if (progress.has_failed() || progress.waits_.empty()) {
    return finish(progress);
  }

  const Output<void> work = resume(run.shared_from_this(), std::move(progress));
  if (!is_done()) {
    run.track(work);
    work_ = work;
    if (promise_) {
      promise_->resolve_from(work);
    }
  }
  if (turn) {
    turn->resolve();
  }
}

void Node::advance(Progress& progress) {
  progress.waits_.clear();
  do {
    progress.again_ = false;
    for (Progress::Drawn& drawn : progress.drawn) {
      drawn.used = false;
    }
    try {
      attempt(progress);
    } catch (...) {
      progress.report(hcl::error(range(), Error::from_current_exception().redacted().what()));
    }
  } while (progress.again_ && !progress.has_failed() && progress.waits_.empty());
}

Output<void> Node::resume(std::shared_ptr<Run> run, Progress progress) {
  Node& node = *progress.node_;
  while (!progress.has_failed() && !progress.waits_.empty()) {
    for (std::size_t index = 0; index < progress.waits_.size() && !progress.has_failed(); ++index) {
      const Progress::Wait& wait = progress.waits_[index];
      const Resolution<void> end = co_await wait.output.resolution();
      if (end.failed()) {
        progress.fail(run->reporter.add_broken_wait(end.error(), (wait.node != nullptr ? *wait.node : node).range()));
      }
    }
    if (!progress.has_failed()) {
      node.advance(progress);
    }
  }
  node.finish(progress);
}

void Node::finish(const Progress& progress) {
  if (progress.has_failed() && progress.run().is(Purpose::infer)) {
    value = fallback();
  } else {
    failure = progress.failure_;
  }
  state_ = State::done;
  if (promise_) {
    promise_->resolve();
  }
  promise_.reset();
  work_.reset();
}

Output<void> Node::ended(Run& run) {
  if (!promise_) {
    // The label stands for this node in the report of a cycle, where a line of C++ would only be in the way.
    const hcl::Range place = range();
    promise_.emplace(run.runtime, fmt::format("{} {}{}{}", noun(), address(), place ? " at " : "", to_string(place)),
                     std::source_location());
    if (work_) {
      promise_->resolve_from(*work_);
    }
  }
  return promise_->output();
}

std::shared_ptr<Run> Progress::owner() const { return run_->shared_from_this(); }

void Progress::wait(Output<void> output) {
  run_->track(output);
  waits_.push_back({std::move(output)});
}

void Progress::report(const hcl::Diagnostics& diagnostics) {
  // The place alone does not say which instance it is.
  const std::string address = node_->address();
  const bool is_ambiguous = address.starts_with("module.") || address.ends_with(']');
  if (const Error* error = run_->reporter.add(
          diagnostics.located(node_->range()),
          is_ambiguous ? fmt::format("This is in the {} {}.", node_->noun(), address) : std::string())) {
    fail(*error);
  }
}

void Progress::report(const Error& error) { fail(run_->reporter.add(error)); }

}  // namespace costack::module::graph
