// The outputs suite on costack, through its public interface.
#include <future>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <costack/async.hpp>
#include <costack/mocks.hpp>
#include <costack/program/resources.hpp>

#include "harness.hpp"

namespace bench {
namespace {

using costack::all;
using costack::Output;
using costack::Promise;
using costack::Resolution;

class Loop {
 public:
  /// Calls `start` inside the runtime, and runs until the output that it returns has ended.
  template <class Start>
  Resolution<int> run(Start start) {
    Resolution<int> end;
    runtime_.spawn(std::move(start)).async_wait([&end](Resolution<int> resolution) { end = std::move(resolution); });
    io_.restart();
    io_.run();
    return end;
  }

  /// Builds a graph on a pending source, and then resolves that.
  template <class Graph>
  Resolution<int> resolved(const Graph& build) {
    return run([&build] {
      const Promise<int> source;
      Output<int> last = build(source.output());
      source.resolve(1);
      return last;
    });
  }

 private:
  boost::asio::io_context io_{1};
  costack::Runtime runtime_{io_};
};

Output<int> sum(const std::vector<Output<int>>& outputs) {
  return all(outputs).apply([](const std::vector<int>& values) {
    int total = 0;
    for (const int value : values) {
      total = (total + value) % modulus;
    }
    return total;
  });
}

Output<int> sum(const Output<int>& left, const Output<int>& right) {
  return all(left, right).apply([](int a, int b) { return (a + b) % modulus; });
}

auto apply_chain(int size) {
  return [size](Output<int> last) {
    for (int i = 0; i < size; ++i) {
      last = last.apply([](int x) { return x + 1; });
    }
    return last;
  };
}

Output<int> increment(Output<int> input) { co_return co_await input + 1; }

auto coroutine_chain(int size) {
  return [size](Output<int> last) {
    for (int i = 0; i < size; ++i) {
      last = increment(std::move(last));
    }
    return last;
  };
}

auto fan_out(int size) {
  return [size](const Output<int>& source) {
    std::vector<Output<int>> leaves;
    leaves.reserve(size);
    for (int i = 0; i < size; ++i) {
      leaves.push_back(source.apply([i](int x) { return x + i; }));
    }
    return sum(leaves);
  };
}

auto random_dag(int size) {
  return [size, inputs = dag_inputs(size)](const Output<int>& source) {
    std::vector<Output<int>> nodes{source};
    nodes.reserve(size + 1);
    for (int i = 0; i < size; ++i) {
      nodes.push_back(sum(nodes[inputs[2 * i]], nodes[inputs[2 * i + 1]]));
    }
    return sum(nodes);
  };
}

template <auto Make>
Measurement time_graph(int size) {
  Loop loop;
  const auto build = Make(size);
  return measure_time(size, [&] { return loop.resolved(build).value(); });
}

Output<int> chain_over(const std::vector<Output<int>>& weights) {
  const Promise<int> source;
  Output<int> last = source.output();
  for (const Output<int>& weight : weights) {
    last = sum(last, weight);
  }
  source.resolve(1);
  return last;
}

Measurement dependency_chain(int size) {
  std::optional<Measurement> measured;
  const auto program = [&](costack::Context& context) -> Output<void> {
    std::vector<Output<int>> weights;
    weights.reserve(size);
    for (int i = 0; i < size; ++i) {
      const costack::CustomResource item(context, "bench:index:Item", fmt::format("item-{}", i), {{"weight", 1}});
      weights.push_back(item.output<int>("weight"));
    }
    // Awaiting an output itself would keep its dependencies alive, and so leave their freeing out of the time.
    co_await all(weights).async_wait(boost::asio::use_awaitable);
    for (Stopwatch stopwatch(size); !measured;) {
      int result = 0;
      {
        const Resolution<int> end = co_await chain_over(weights).async_wait(boost::asio::use_awaitable);
        if (end.dependencies().ids().size() != weights.size()) {
          throw std::runtime_error("the chain does not depend on every resource");
        }
        result = end.value();
      }
      measured = stopwatch.lap(result);
    }
  };
  const costack::MockRun run = costack::run_with_mocks(program, {.patience = std::chrono::hours(1)});
  if (!run.errors.empty()) {
    throw std::runtime_error(run.error_text());
  }
  return measured.value();
}

Measurement cross_thread(int size) {
  Loop loop;
  Resolvers resolvers;
  return measure_time(size, [&] {
    std::vector<Promise<int>> inputs;
    const Resolution<int> end = loop.run([&] {
      std::vector<Output<int>> leaves;
      inputs.reserve(size);
      leaves.reserve(size);
      for (int i = 0; i < size; ++i) {
        leaves.push_back(inputs.emplace_back().output().apply([](int x) { return x + 1; }));
      }
      Output<int> total = sum(leaves);
      resolvers.start(size, [&inputs](int i) { inputs[i].resolve(i); });
      return total;
    });
    resolvers.wait();
    return end.value();
  });
}

template <auto Make>
Measurement pending_bytes(int size) {
  Loop loop;
  std::vector<Output<int>> held(graphs_to_hold(size));
  double growth = 0;
  const Resolution<int> end = loop.resolved([&](const Output<int>& source) {
    const double before = resident_bytes();
    std::ranges::generate(held, [&] { return Make(size)(source); });
    growth = resident_bytes() - before;
    return held.front();
  });
  return {growth / (graphs_to_hold(size) * size), end.value()};
}

/// The coroutine chain on `Count` threads at once, a runtime each: the time a node of all their work together.
template <int Count>
Measurement runtimes(int size) {
  std::vector<std::future<Measurement>> threads(Count);
  std::ranges::generate(threads, [size] { return std::async(std::launch::async, time_graph<coroutine_chain>, size); });
  double nodes_per_nanosecond = 0;
  std::optional<int> result;
  for (auto& thread : threads) {
    const Measurement measured = thread.get();
    if (result.value_or(measured.result) != measured.result) {
      throw std::runtime_error("two runtimes disagree");
    }
    result = measured.result;
    nodes_per_nanosecond += 1 / measured.per_node;
  }
  return {1 / nodes_per_nanosecond, result.value()};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  return run_case(argc, argv,
                  {
                      {"apply-chain", time_graph<apply_chain>},
                      {"coroutine-chain", time_graph<coroutine_chain>},
                      {"fan-out", time_graph<fan_out>},
                      {"random-dag", time_graph<random_dag>},
                      {"dependency-chain", dependency_chain},
                      {"cross-thread", cross_thread},
                      {"pending-apply", pending_bytes<apply_chain>},
                      {"pending-coroutine", pending_bytes<coroutine_chain>},
                      {"runtimes-1", runtimes<1>},
                      {"runtimes-2", runtimes<2>},
                  });
}
