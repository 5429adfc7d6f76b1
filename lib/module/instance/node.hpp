#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <costack/async/promise.hpp>
#include <costack/async/values.hpp>

#include "hcl/source/diagnostic.hpp"
#include "hcl/value/value.hpp"

namespace costack::hcl {
struct Function;
}

namespace costack::module::graph {

class Progress;
class Run;

/// Something that is evaluated once. One whose needs are met when it starts just stores its value; one that has to wait
/// becomes an output of the runtime, which wakes it and finds any cycle.
class Node {
 public:
  Node() = default;
  /// Only before it has started.
  Node(Node&&) noexcept = default;
  virtual ~Node() = default;

  /// Does nothing if it has started already.
  void start(Run& run) {
    if (state_ == State::idle) {
      begin(run);
    }
  }
  [[nodiscard]] bool is_done() const noexcept { return state_ == State::done; }
  /// Of one that has started and is not done: ends when it is. Fails only if the wait closes a cycle.
  [[nodiscard]] Output<void> ended(Run& run);

  /// What it is, for messages: "local value" and `module.a.local.b`.
  [[nodiscard]] virtual std::string_view noun() const = 0;
  [[nodiscard]] virtual std::string address() const = 0;
  [[nodiscard]] virtual hcl::Range range() const = 0;
  /// The part of `after` that is due to the instance with this key. All of it if there is no such instance.
  [[nodiscard]] virtual const Dependencies& after_instance(const hcl::Value& /*key*/) const { return after; }

  // These are final once it is done.
  hcl::Value value;
  /// The resource instances that whatever uses this comes after.
  Dependencies after;
  /// If set, it has no value, because of this error of its own or of something that it needed.
  const Error* failure = nullptr;

 private:
  enum class State : std::uint8_t { idle, busy, done };

  /// Sets `value` and `after`, or tells `progress` what is missing, and is then called again once that has ended.
  virtual void attempt(Progress& progress) = 0;
  /// The value in place of a failure, where the purpose is to infer.
  [[nodiscard]] virtual hcl::Value fallback() const { return hcl::Value::unknown(); }

  void begin(Run& run);
  void advance(Progress& progress);
  void finish(const Progress& progress);
  static Output<void> resume(std::shared_ptr<Run> run, Progress progress);

  State state_ = State::idle;
  std::optional<Output<void>> work_;
  std::optional<Promise<void>> promise_;
};

/// How an output from outside the evaluation ended.
template <class T>
struct Answer {
  bool asked = false;
  bool arrived = false;
  std::optional<T> value{};
  std::optional<Error> error{};
  Marks marks{};
};

/// Takes the runtime's marks off the running coroutine. Nodes keep them in `value` and `after`, where they are finer.
void shed_marks() noexcept;

/// Fills in `answer`, which `owner` keeps alive.
template <class T>
Output<void> receive([[maybe_unused]] std::shared_ptr<Run> owner, std::function<Output<T>()> ask,
                     std::reference_wrapper<Answer<T>> into) {
  Answer<T>& answer = into;
  Output<T> output;
  try {
    output = ask();
  } catch (...) {
    output = failed<T>(Error::from_current_exception());
  }
  const Resolution<T> end = co_await output.resolution();
  shed_marks();
  answer.arrived = true;
  answer.marks = {.secret = end.secret(), .dependencies = end.dependencies()};
  if (end.failed()) {
    answer.error = end.error();
  } else if (end.known()) {
    answer.value = end.value();
  }
}

/// What stands between a node and its value.
class Progress {
 public:
  /// What an impure function gave in an earlier attempt, so that a provider's function is asked the same again.
  struct Drawn {
    const hcl::Function* function = nullptr;
    std::vector<hcl::Value> arguments{};
    hcl::Value result{};
    bool used = true;
  };

  Progress(Run& run, Node& node) noexcept : run_(&run), node_(&node) {}

  [[nodiscard]] Run& run() const noexcept { return *run_; }
  /// Whether this attempt cannot give a value.
  [[nodiscard]] bool stopped() const noexcept { return failure_ != nullptr || again_ || !waits_.empty(); }
  [[nodiscard]] bool has_failed() const noexcept { return failure_ != nullptr; }

  /// Starts `other`. Stops this attempt unless that has its value at once, and fails in silence if that fails.
  void need(Node& other) {
    other.start(*run_);
    if (!other.is_done()) {
      waits_.push_back({other.ended(*run_), &other});
    } else if (other.failure != nullptr) {
      fail(*other.failure);
    }
  }

  /// Calls `ask` at once, the first time only. Stops this attempt until its output has ended.
  template <class T, class Ask>
  void need(Answer<T>& answer, Ask ask) {
    if (!std::exchange(answer.asked, true)) {
      Output<void> received = receive<T>(owner(), std::move(ask), answer);
      if (!answer.arrived) {
        wait(std::move(received));
      }
    }
  }

  /// Stops this attempt, and asks for another.
  void retry() noexcept { again_ = true; }

  /// Fails because of an error that the run holds.
  void fail(const Error& reported) noexcept { failure_ = failure_ != nullptr ? failure_ : &reported; }
  /// Reports these, and fails if one is an error.
  void report(const hcl::Diagnostics& diagnostics);
  /// Reports an error from outside as it is, and fails.
  void report(const Error& error);

  std::vector<Drawn> drawn;

 private:
  friend class Node;

  struct Wait {
    Output<void> output;
    const Node* node = nullptr;
  };

  [[nodiscard]] std::shared_ptr<Run> owner() const;
  void wait(Output<void> output);

  Run* run_;
  Node* node_;
  std::vector<Wait> waits_;
  const Error* failure_ = nullptr;
  bool again_ = false;
};

}  // namespace costack::module::graph
