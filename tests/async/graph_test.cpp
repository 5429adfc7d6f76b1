// Random graphs of every combinator, against a synchronous model.

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "harness.hpp"

namespace costack::testing {
namespace {

enum class Kind { value, unknown, error, apply, fail, flatten, await, look, pair, list, hide, reveal, recover, bind };
constexpr unsigned kinds = 14;

struct Step {
  [[nodiscard]] bool is_source() const { return kind <= Kind::error; }

  Kind kind;
  std::size_t left;
  std::size_t right;
  bool secret;
};

std::vector<Step> random_steps(std::mt19937& random, bool cyclic) {
  std::vector<Step> steps;
  const std::size_t size = 2 + random() % 40;
  for (std::size_t index = 0; index < size; ++index) {
    const Kind kind = index == 0 || random() % 6 == 0 ? Kind::value : static_cast<Kind>(random() % kinds);
    const std::size_t earlier = std::max<std::size_t>(index, 1);
    const bool joins = kind == Kind::pair || kind == Kind::list;
    steps.push_back({kind, random() % earlier, random() % (cyclic && !joins ? size : earlier), random() % 5 == 0});
  }
  return steps;
}

unsigned mix(unsigned left, unsigned right) { return left * 31 + right; }

Error error_of(std::size_t index) { return Error::disclosed(Errc::failed, std::to_string(index)); }

struct End {
  bool operator==(const End&) const = default;

  void mark(const End& other) {
    secret = secret || other.secret;
    dependencies.insert(other.dependencies.begin(), other.dependencies.end());
  }

  std::optional<unsigned> value;
  std::string error;
  bool secret = false;
  std::set<DependencyId> dependencies;
};

/// What the steps should give, computed in order.
class Model {
 public:
  explicit Model(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      ends.push_back(step.is_source() ? source(step) : derive(step.kind, ends[step.left], ends[step.right]));
    }
  }

  std::vector<End> ends;
  std::set<std::string> unhandled;

 private:
  End source(const Step& step) {
    End end{{}, {}, step.secret, {static_cast<DependencyId>(ends.size())}};
    if (step.kind == Kind::value) {
      end.value = ends.size();
    } else if (step.kind == Kind::error) {
      raise(end);
    }
    return end;
  }

  void raise(End& end) {
    end.value.reset();
    end.error = std::to_string(ends.size());
    unhandled.insert(end.error);
  }

  static End then(const End& first, End second) {
    second.mark(first);
    return second;
  }

  static End combine(const End& left, const End& right) {
    End end = then(left, right);
    end.error = left.error.empty() ? right.error : left.error;
    end.value = left.value && right.value ? std::optional(mix(*left.value, *right.value)) : std::nullopt;
    return end;
  }

  End derive(Kind kind, End left, const End& right) {
    switch (kind) {
      case Kind::apply:
        left.value = left.value ? std::optional(mix(*left.value, 1)) : std::nullopt;
        return left;
      case Kind::fail:
        if (left.value) {
          raise(left);
        }
        return left;
      case Kind::flatten:
        return left.value ? then(left, right) : left;
      case Kind::await:
        return left.value ? combine(left, right) : left;
      case Kind::look:
        unhandled.erase(right.error);
        return then(right, left);
      case Kind::pair:
      case Kind::list:
        return combine(left, right);
      case Kind::hide:
      case Kind::reveal:
        left.secret = kind == Kind::hide;
        return left;
      case Kind::recover:
        unhandled.erase(left.error);
        return left.error.empty() ? left : then({{}, {}, left.secret, {}}, right);
      default:
        return right;
    }
  }
};

/// The same steps as outputs. Each is made, and each promise ended, inside or outside the runtime at random.
class Graph : public Harness {
 public:
  Graph(const std::vector<Step>& steps, std::mt19937& random) : outputs_(steps.size()) {
    std::vector<std::function<void()>> endings;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      perform(random, [&] { outputs_[index] = make(steps[index], index, endings); }, true);
    }
    std::shuffle(endings.begin(), endings.end(), random);
    for (const auto& ending : endings) {
      perform(random, ending, false);
    }
    if (random() % 2 == 0) {
      drain();
    }
    start_.resolve();
  }

  std::vector<End> ends() {
    std::vector<End> found;
    for (const Output<unsigned>& output : outputs_) {
      const Resolution<unsigned> end = get(output);
      const Ids ids = end.dependencies().ids();
      found.push_back({end.known() ? std::optional(end.value()) : std::nullopt,
                       end.failed() ? end.error().message() : "",
                       end.secret(),
                       {ids.begin(), ids.end()}});
    }
    return found;
  }

 private:
  void perform(std::mt19937& random, const std::function<void()>& action, bool at_once) {
    if (random() % 2 == 0) {
      return action();
    }
    rt->spawn(action);
    if (at_once || random() % 2 == 0) {
      drain();
    }
  }

  /// An output that exists, or a callback that follows one made later.
  Output<unsigned> refer(std::size_t target, std::size_t from_index) {
    if (target < from_index) {
      return outputs_[target];
    }
    return start_.output().apply([this, target] { return outputs_[target]; });
  }

  Output<unsigned> promised(const Step& step, std::size_t index, std::vector<std::function<void()>>& endings) {
    const Promise<unsigned> promise(*rt);
    endings.emplace_back([this, promise, step, index] {
      const Marks marks{step.secret, Dependencies(index)};
      switch (step.kind) {
        case Kind::value:
          return promise.resolve(index, marks);
        case Kind::unknown:
          return promise.resolve_unknown(marks);
        case Kind::error:
          return promise.reject(error_of(index), marks);
        default:
          return promise.resolve_from(outputs_[step.right]);
      }
    });
    return promise.output();
  }

  Output<unsigned> make(const Step& step, std::size_t index, std::vector<std::function<void()>>& endings) {
    if (step.is_source() || step.kind == Kind::bind) {
      return promised(step, index, endings);
    }
    const Output<unsigned> left = outputs_[step.left];
    Output<unsigned> right = refer(step.right, index);
    switch (step.kind) {
      case Kind::apply:
        return left.apply([](unsigned value) { return mix(value, 1); });
      case Kind::fail:
        return left.apply([index](unsigned) { return Result<unsigned>(error_of(index)); });
      case Kind::flatten:
        return left.apply([right](unsigned) { return right; });
      case Kind::await:
        return rt->spawn([left, right]() -> Output<unsigned> {
          const unsigned first = co_await left;
          co_return mix(first, co_await right);
        });
      case Kind::look:
        return rt->spawn([left, right]() -> Output<unsigned> {
          static_cast<void>(co_await right.resolution());
          co_return left;
        });
      case Kind::pair:
        return all(left, right).apply(mix);
      case Kind::list:
        return all(std::vector{left, right}).apply([](const auto& both) { return mix(both[0], both[1]); });
      case Kind::hide:
        return secret(left);
      case Kind::reveal:
        return unsecret(left);
      default:
        return left.recover([right](const Error&) { return right; });
    }
  }

  Promise<void> start_{*rt};
  std::vector<Output<unsigned>> outputs_;
};

TEST_CASE("random graphs agree with a synchronous model") {
  const unsigned seed = GENERATE(range(0U, 1000U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const std::vector<Step> steps = random_steps(random, false);
  const Model model(steps);
  Graph graph(steps, random);
  Strings errors = graph.unhandled();
  std::sort(errors.begin(), errors.end());
  REQUIRE(errors == Strings(model.unhandled.begin(), model.unhandled.end()));
  REQUIRE((graph.ends() == model.ends));
}

TEST_CASE("random graphs with cycles all end") {
  int cycles = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Graph graph(random_steps(random, true), random);
    bool idle = false;
    graph.rt->async_join([&](const std::vector<Error>& errors) {
      idle = true;
      cycles +=
          std::any_of(errors.begin(), errors.end(), [](const Error& error) { return error.code() == Errc::cycle; }) ? 1
                                                                                                                    : 0;
    });
    graph.drain();
    REQUIRE(idle);
    static_cast<void>(graph.ends());
  }
  CHECK(cycles > 100);
}

}  // namespace
}  // namespace costack::testing
