// Long chains resolve and die without recursion.

#include <array>
#include <functional>

#include <pthread.h>

#include "harness.hpp"

namespace costack::testing {
namespace {

constexpr int links = COSTACK_CHAIN_LINKS;

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{256} << 10U) == 0);
  pthread_t thread{};
  const auto call = [](void* function) -> void* { return (*static_cast<std::function<void()>*>(function))(), nullptr; };
  // Catch2 is not thread-safe, so this thread asserts nothing while the other runs.
  const bool ran = pthread_create(&thread, &attributes, call, &work) == 0 && pthread_join(thread, nullptr) == 0;
  REQUIRE(ran);
  pthread_attr_destroy(&attributes);
}

using Link = Output<int> (*)(const Output<int>&, int);

/// Builds a chain on a pending head, and gives how it ends once `finish` has had its way.
Resolution<int> end_of_chain(Link link, const std::function<void(Harness&, const Promise<int>&)>& finish) {
  Resolution<int> ended;
  on_small_stack([&] {
    Harness harness;
    const Promise<int> head(*harness.rt);
    const Output<int> end = harness.rt->spawn([&] {
      Output<int> tail = head.output();
      for (int index = 0; index < links; ++index) {
        tail = link(tail, index);
      }
      return tail;
    });
    harness.drain();
    finish(harness, head);
    ended = harness.get(end);
  });
  return ended;
}

void resolve_head(Harness& /*harness*/, const Promise<int>& head) { head.resolve(0); }

Output<int> applied(const Output<int>& previous, int /*index*/) {
  return previous.apply([](int value) { return value + 1; });
}

Output<int> awaited(const Output<int>& previous, int /*index*/) { return plus_one(previous); }

Output<int> forwarded(const Output<int>& previous, int index) {
  if (index % 2 == 0) {
    return ready().apply([&previous] { return previous; });
  }
  const Promise<int> promise;
  promise.resolve_from(previous);
  return promise.output();
}

Output<int> mixed(const Output<int>& previous, int index) {
  constexpr std::array<Link, 3> kinds{applied, awaited, forwarded};
  return kinds[index % kinds.size()](previous, index);
}

TEST_CASE("a long chain of callbacks") { CHECK(end_of_chain(applied, resolve_head).value() == links); }

TEST_CASE("a long chain of coroutines") { CHECK(end_of_chain(awaited, resolve_head).value() == links); }

TEST_CASE("a long chain of flattened outputs and bound promises") {
  CHECK(end_of_chain(forwarded, resolve_head).value() == 0);
}

TEST_CASE("a long chain abandoned unresolved") {
  const auto abandon = [](Harness& harness, const Promise<int>& /*head*/) { harness.rt.reset(); };
  CHECK(end_of_chain(mixed, abandon).error().code() == Errc::cancelled);
}

TEST_CASE("a long chain of values that hold outputs") {
  struct Cell {
    Output<Cell> next;
    Census census;
  };
  const Census census;
  on_small_stack([&] {
    Output<Cell> list;
    for (int index = 0; index < links / 10; ++index) {
      list = ready(Cell{std::move(list), census});
    }
  });
  CHECK(census.living() == 0);
}

}  // namespace
}  // namespace costack::testing
