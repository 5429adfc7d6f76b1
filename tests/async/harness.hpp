#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <costack/async/format.hpp>
#include <costack/async/runtime.hpp>

namespace costack::testing {

namespace asio = boost::asio;
using Ids = std::vector<DependencyId>;
using Strings = std::vector<std::string>;

/// A runtime on a context that the test turns by hand.
struct Harness {
  void drain() {
    io.restart();
    io.poll();
  }

  /// How `output` ends. That counts as handling its error.
  template <class T>
  Resolution<T> get(const Output<T>& output) {
    return Resolution<T>(await_node(detail::Access::node(output)));
  }

  template <class Function>
  auto run(Function function) {
    return get(rt->spawn(std::move(function)));
  }

  /// The text of each error that nothing has handled.
  Strings unhandled() {
    drain();
    Strings texts;
    for (const Error& error : rt->take_errors()) {
      texts.emplace_back(error.what());
    }
    return texts;
  }

  asio::io_context io;
  std::optional<Runtime> rt{std::in_place, io};

 private:
  // Untyped, so that Asio's templates are compiled once for all value types.
  detail::NodeRef await_node(detail::Node& node) {
    bool ended = false;
    detail::Access::output<void>(detail::NodeRef(node))
        .async_wait(asio::bind_executor(io, [&ended](const Resolution<void>& /*end*/) { ended = true; }));
    io.restart();
    while (!ended) {
      io.run_one();
    }
    REQUIRE(node.end() != detail::End::pending);
    return detail::NodeRef(node);
  }
};

inline Marks from(DependencyId id) { return {.dependencies = Dependencies(id)}; }
inline Marks secret_from(DependencyId id) { return {.secret = true, .dependencies = Dependencies(id)}; }

/// Counts its living copies.
struct Census {
  [[nodiscard]] long living() const { return token.use_count() - 1; }

  std::shared_ptr<int> token = std::make_shared<int>(7);
};

inline Output<int> plus_one(Output<int> number) { co_return co_await number + 1; }

}  // namespace costack::testing
