// The outputs suite in plain Asio: a spawned coroutine for each node, and a channel to wake those that wait for it.
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/channel.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "harness.hpp"

namespace bench {
namespace {

namespace asio = boost::asio;

struct Cell {
  explicit Cell(asio::io_context& io) : event(io) {}

  void resolve(int result) {
    value = result;
    event.close();
  }

  auto ready() { return event.async_receive(asio::as_tuple(asio::use_awaitable)); }

  std::optional<int> value;
  asio::experimental::channel<void(boost::system::error_code)> event;
};

using Node = std::shared_ptr<Cell>;
using Graph = std::function<Node(asio::io_context&, Node source)>;

asio::awaitable<void> add(Node result, Node input, int amount) {
  if (!input->value) {
    co_await input->ready();
  }
  result->resolve(*input->value + amount);
}

asio::awaitable<void> sum(Node result, std::vector<Node> inputs) {
  int total = 0;
  for (const Node& input : inputs) {
    if (!input->value) {
      co_await input->ready();
    }
    total = (total + *input->value) % modulus;
  }
  result->resolve(total);
}

template <class Coroutine, class... Arguments>
Node spawn(asio::io_context& io, Coroutine coroutine, Arguments... arguments) {
  Node result = std::make_shared<Cell>(io);
  asio::co_spawn(io, coroutine(result, std::move(arguments)...), asio::detached);
  return result;
}

Graph chain(int size) {
  return [size](asio::io_context& io, Node last) {
    for (int i = 0; i < size; ++i) {
      last = spawn(io, add, std::move(last), 1);
    }
    return last;
  };
}

Graph fan_out(int size) {
  return [size](asio::io_context& io, const Node& source) {
    std::vector<Node> leaves;
    leaves.reserve(size);
    for (int i = 0; i < size; ++i) {
      leaves.push_back(spawn(io, add, source, i));
    }
    return spawn(io, sum, std::move(leaves));
  };
}

Graph random_dag(int size) {
  return [size, inputs = dag_inputs(size)](asio::io_context& io, const Node& source) {
    std::vector<Node> nodes{source};
    nodes.reserve(size + 1);
    for (int i = 0; i < size; ++i) {
      nodes.push_back(spawn(io, sum, std::vector{nodes[inputs[2 * i]], nodes[inputs[2 * i + 1]]}));
    }
    return spawn(io, sum, std::move(nodes));
  };
}

/// Runs each spawned coroutine up to its wait, so that its input is pending when it gets there.
void start_spawned(asio::io_context& io) {
  io.restart();
  io.poll();
}

int resolved(asio::io_context& io, const Graph& build) {
  const Node source = std::make_shared<Cell>(io);
  const Node last = build(io, source);
  start_spawned(io);
  source->resolve(1);
  io.run();
  return last->value.value();
}

template <Graph (*Make)(int)>
Measurement time_graph(int size) {
  asio::io_context io(1);
  const Graph build = Make(size);
  return measure_time(size, [&] { return resolved(io, build); });
}

Measurement cross_thread(int size) {
  asio::io_context io(1);
  Resolvers resolvers;
  return measure_time(size, [&] {
    std::vector<Node> inputs(size);
    std::vector<Node> leaves(size);
    for (int i = 0; i < size; ++i) {
      inputs[i] = std::make_shared<Cell>(io);
      leaves[i] = spawn(io, add, inputs[i], 1);
    }
    const Node total = spawn(io, sum, std::move(leaves));
    start_spawned(io);
    resolvers.start(size, [&](int i) { asio::post(io, [&inputs, i] { inputs[i]->resolve(i); }); });
    io.run();
    resolvers.wait();
    return total->value.value();
  });
}

Measurement pending_bytes(int size) {
  asio::io_context io(1);
  std::vector<Node> held(graphs_to_hold(size));
  double growth = 0;
  const int result = resolved(io, [&](asio::io_context& /*io*/, const Node& source) {
    const double before = resident_bytes();
    std::ranges::generate(held, [&] { return chain(size)(io, source); });
    start_spawned(io);
    growth = resident_bytes() - before;
    return held.front();
  });
  return {growth / (graphs_to_hold(size) * size), result};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  // Asio has one way to write a link, so it stands for both of the others'.
  return run_case(argc, argv,
                  {
                      {"apply-chain", time_graph<chain>},
                      {"coroutine-chain", time_graph<chain>},
                      {"fan-out", time_graph<fan_out>},
                      {"random-dag", time_graph<random_dag>},
                      {"cross-thread", cross_thread},
                      {"pending-apply", pending_bytes},
                      {"pending-coroutine", pending_bytes},
                  });
}
