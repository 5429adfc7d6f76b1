// Asio in both directions, external waits, and the end of a runtime.

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <thread>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>

#include <costack/async.hpp>

#include "harness.hpp"

namespace costack::testing {
namespace {

using Catch::Contains;
using namespace std::chrono_literals;

template <class T>
struct CountingAllocator {
  using value_type = T;

  explicit CountingAllocator(int& count) : living(&count) {}
  template <class U>
  CountingAllocator(const CountingAllocator<U>& other) : living(other.living) {}

  T* allocate(std::size_t size) { return ++*living, std::allocator<T>().allocate(size); }
  void deallocate(T* memory, std::size_t size) { --*living, std::allocator<T>().deallocate(memory, size); }
  bool operator==(const CountingAllocator&) const = default;

  int* living;
};

asio::awaitable<std::unique_ptr<int>> boxed_after(std::chrono::hours delay, Census /*held*/) {
  asio::steady_timer timer(co_await asio::this_coro::executor, delay);
  co_await timer.async_wait(asio::use_awaitable);
  co_return std::make_unique<int>(5);
}

Output<void> sleep_for(asio::any_io_executor executor, std::chrono::hours delay, bool in_awaitable, Census held) {
  if (in_awaitable) {
    co_await boxed_after(delay, held);
  } else {
    asio::steady_timer timer(executor, delay);
    co_await timer.async_wait(asio::deferred);
  }
}

TEST_CASE_METHOD(Harness, "a coroutine awaits Asio operations and awaitables, and keeps its marks") {
  const auto ended = run([&]() -> Output<int> {
    co_await ready(0, secret_from(1));
    co_await asio::post(io, asio::deferred);
    asio::steady_timer timer(io, 0h);
    co_await timer.async_wait(asio::use_awaitable);
    const auto [code] = co_await timer.async_wait(asio::as_tuple(asio::deferred));
    const auto first = co_await boxed_after(0h, {});
    const auto [second, third] =
        co_await asio::deferred.values(boost::system::error_code(), std::make_unique<int>(20), 100);
    co_return code.value() + *first + *second + third;
  });
  CHECK(ended.value() == 125);
  CHECK(ended.secret());
  CHECK(ended.dependencies().ids() == Ids{1});
}

TEST_CASE_METHOD(Harness, "an Asio error is thrown in the coroutine") {
  const boost::system::error_code refused = asio::error::connection_refused;
  const auto ended = run([&]() -> Output<void> {
    const auto throws = []() -> asio::awaitable<void> {
      throw std::runtime_error("thrown");
      co_return;
    };
    try {
      co_await throws();
      co_return;
    } catch (const std::runtime_error&) {  // As expected.
    }
    co_await asio::deferred.values(refused);
  });
  CHECK(ended.error().code() == std::errc::connection_refused);
}

TEST_CASE_METHOD(Harness, "a bare awaitable is outside the runtime, even when a coroutine awaits it") {
  const auto bare = []() -> asio::awaitable<void> {
    static_cast<void>(plus_one(ready(1)));
    co_return;
  };
  CHECK(run([&]() -> Output<void> { co_await bare(); }).error().code() == Errc::misuse);
}

TEST_CASE_METHOD(Harness, "external waits are listed, oldest first, and cancelled") {
  const bool in_awaitable = GENERATE(false, true);
  const Promise<int> unwatched(*rt);
  const Promise<int> reply(*rt, "reply");
  const unsigned line = __LINE__ + 1;
  const auto callback = all(reply.output(), 1).apply([](int, int) {});
  const Output<void> sleeper = rt->spawn([&] { return sleep_for(rt->get_executor(), 24h, in_awaitable, {}); });
  drain();
  const std::vector<Wait> waits = rt->waits();
  REQUIRE(waits.size() == 2);
  CHECK_THAT(waits[0].what, Contains("reply at ") && Contains("asio_test.cpp:"));
  CHECK(waits[0].waiters == Strings{fmt::format("callback at {}:{}", __FILE__, line)});
  CHECK_THAT(waits[1].what, Contains("Asio operation at "));
  CHECK_THAT(waits[1].waiters.at(0), Contains("coroutine at "));
  CHECK(waits[0].since <= waits[1].since);

  rt->cancel(waits[0]);
  CHECK(get(callback).error().code() == Errc::cancelled);
  CHECK_FALSE(reply.resolve(1));
  CHECK(rt->waits().size() == 1);
  rt->cancel_all();
  CHECK(get(sleeper).error().code() == std::errc::operation_canceled);
  CHECK(rt->waits().empty());
  CHECK(unwatched.resolve(1));
}

TEST_CASE_METHOD(Harness, "async_wait never completes inside the call") {
  int calls = 0;
  const auto count = [&](const Resolution<int>& end) { calls += end.value(); };
  run([&] {
    ready(1).async_wait(count);
    const Promise<int> promise;
    promise.output().async_wait(count);
    promise.resolve(1);
    CHECK(calls == 0);
  }).value();
  drain();
  CHECK(calls == 2);
}

TEST_CASE_METHOD(Harness, "async_wait uses the handler's executor and allocator, and keeps that executor busy") {
  asio::io_context other;
  int blocks = 0;
  int value = 0;
  const Promise<int> promise(*rt);
  const auto handler = [&](const Resolution<int>& end) {
    CHECK(blocks == 0);
    value = end.value();
  };
  promise.output().async_wait(
      asio::bind_allocator(CountingAllocator<void>(blocks), asio::bind_executor(other, handler)));
  CHECK(blocks == 1);
  other.poll();
  CHECK_FALSE(other.stopped());
  promise.resolve(3);
  drain();
  CHECK(value == 0);
  other.run();
  CHECK(value == 3);
}

TEST_CASE_METHOD(Harness, "cancelling async_wait ends that wait alone, and handles no error") {
  const bool arrived = GENERATE(false, true);
  const Promise<int> promise(*rt);
  asio::cancellation_signal signal;
  Resolution<int> ended;
  promise.output().async_wait(
      asio::bind_cancellation_slot(signal.slot(), [&](Resolution<int> end) { ended = std::move(end); }));
  if (arrived) {
    drain();
  }
  signal.emit(asio::cancellation_type::total);
  io.run();
  CHECK(ended.error().code() == Errc::cancelled);
  CHECK_FALSE(signal.slot().has_handler());
  CHECK(rt->waits().empty());
  CHECK(promise.reject(Error("later")));
  CHECK(unhandled() == Strings{"later"});
}

TEST_CASE_METHOD(Harness, "async_wait takes use_future, use_awaitable and deferred") {
  const Output<int> output = rt->spawn([] { return secret(2); });
  auto future = output.async_wait(asio::use_future);
  auto later = output.async_wait(asio::deferred);
  const auto read = [&]() -> asio::awaitable<int> {
    co_return (co_await output.async_wait(asio::use_awaitable)).value();
  };
  auto awaited = asio::co_spawn(io, read(), asio::use_future);
  io.run();
  CHECK(future.get().secret());
  CHECK(awaited.get() == 2);
  auto launched = std::move(later)(asio::use_future);
  CHECK(launched.get().value() == 2);
}

TEST_CASE_METHOD(Harness, "async_wait crosses between runtimes, without marks") {
  Runtime other(io);
  const Output<int> foreign = other.spawn([] { return secret(2); });
  const auto ended = run([&]() -> Output<int> { co_return (co_await foreign.async_wait(asio::deferred)).value(); });
  CHECK(ended.value() == 2);
  CHECK_FALSE(ended.secret());
}

TEST_CASE_METHOD(Harness, "a long chain yields to other handlers") {
  constexpr int links = 20'000;
  const Promise<void> head(*rt);
  int done = 0;
  Output<void> tail = head.output();
  for (int index = 0; index < links; ++index) {
    tail = tail.apply([&] { ++done; });
  }
  drain();
  int done_at_handler = 0;
  head.resolve();
  asio::post(io, [&] { done_at_handler = done; });
  drain();
  CHECK(done == links);
  CHECK(done_at_handler > 0);
  CHECK(done_at_handler < links / 4);
}

TEST_CASE_METHOD(Harness, "offload runs on the other executor, and a join waits for it") {
  asio::thread_pool pool(1);
  const auto elsewhere = [here = std::this_thread::get_id()] { return std::this_thread::get_id() != here; };
  CHECK(run([&] { return offload(pool, elsewhere); }).value());
  rt->spawn([&] { static_cast<void>(offload(pool.get_executor(), [] { return Result<void>(Error("far")); })); });
  auto joined = rt->async_join(asio::use_future);
  io.restart();
  io.run();
  CHECK(joined.get().at(0).message() == "far");
}

TEST_CASE_METHOD(Harness, "destroying a runtime cancels its waiters and runs no more of its code") {
  const bool started = GENERATE(false, true);
  const bool from_inside = GENERATE(false, true);
  const Census census;
  int calls = 0;
  const Promise<int> promise(*rt);
  const Promise<int> unwatched(*rt);
  const Output<int> done = rt->spawn([] { return 1; });
  drain();
  const std::vector<Output<int>> outputs{
      promise.output().apply([&calls, census](int) { return ++calls; }),
      promise.output().recover([&calls, census](const Error&) { return ++calls; }),
      rt->spawn([&calls, census, input = promise.output()]() -> Output<int> {
        static_cast<void>(co_await input.resolution());
        co_return ++calls;
      }),
  };
  auto waited = all(outputs).async_wait(asio::use_future);
  auto joined = rt->async_join(asio::use_future);
  if (started) {
    drain();
  }
  if (from_inside) {
    rt->spawn([&] { rt.reset(); });
    drain();
  }
  rt.reset();
  CHECK(census.living() == 0);
  CHECK(waited.get().error().code() == Errc::cancelled);
  CHECK(joined.get().at(0).code() == Errc::cancelled);
  CHECK_FALSE(promise.resolve(1));
  for (const Output<int>& output :
       {outputs[0], outputs[1], outputs[2], unwatched.output(), done.apply([&](int) { return ++calls; })}) {
    CHECK(output.async_wait(asio::use_future).get().error().code() == Errc::cancelled);
  }
  CHECK(get(done).value() == 1);
  CHECK(calls == 0);
}

TEST_CASE_METHOD(Harness, "a wait can be cancelled between the end of its runtime and its own arrival") {
  const Promise<int> promise(*rt);
  asio::cancellation_signal signal;
  std::future<Resolution<int>> waited;
  rt->spawn([&] {
    std::thread([&] {
      waited = promise.output().async_wait(asio::bind_cancellation_slot(signal.slot(), asio::use_future));
    }).join();
    rt.reset();
    signal.emit(asio::cancellation_type::terminal);
  });
  drain();
  CHECK(waited.get().error().code() == Errc::cancelled);
}

TEST_CASE("a coroutine outlives its runtime until its Asio operation has stopped") {
  const bool in_awaitable = GENERATE(false, true);
  const bool runs_on = GENERATE(false, true);
  const bool launched = GENERATE(false, true);
  const Census census;
  {
    Harness harness;
    harness.rt->spawn([&] { return sleep_for(harness.rt->get_executor(), 24h, in_awaitable, census); });
    launched ? harness.io.poll() : harness.io.poll_one();
    harness.rt.reset();
    CHECK(census.living() > 0);
    if (runs_on) {
      harness.io.run();
      CHECK(census.living() == 0);
    }
  }
  CHECK(census.living() == 0);
}

TEST_CASE_METHOD(Harness, "waiters die with their runtime, even while another thread is resolving their promise") {
  struct Slow {
    explicit Slow(std::atomic<int>& shared) : stage(&shared) {}
    Slow(const Slow& other) : stage(other.stage) {
      *stage = 1;
      stage->notify_all();
      stage->wait(1);
    }
    std::atomic<int>* stage;
  };
  std::atomic<int> stage = 0;
  const Census census;
  const Promise<Slow> promise(*rt);
  promise.output().apply([census](const Slow&) {});
  if (GENERATE(false, true)) {
    drain();
  }
  std::thread resolver([&] { promise.resolve(Slow(stage)); });
  stage.wait(0);
  rt.reset();
  CHECK(census.living() == 0);
  stage = 2;
  stage.notify_all();
  resolver.join();
}

/// Calls `work` with each index below four, each on its own thread.
void in_parallel(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back(work, index);
  }
}

TEST_CASE("threads copy, drop, wait and resolve, and the runtime's code runs serially") {
  constexpr int count = 500;
  asio::thread_pool pool(3);
  Runtime runtime(pool);
  std::vector<Promise<int>> promises;
  std::vector<Output<int>> outputs;
  for (int index = 0; index < count; ++index) {
    const Output<int> input = promises.emplace_back(runtime).output();
    outputs.push_back(runtime.spawn([input] { return plus_one(input); }));
  }
  int unguarded = 0;
  std::atomic<int> winners = 0;
  std::atomic<int> wrong = 0;
  in_parallel([&](int thread) {
    const std::vector<Promise<int>> copies(promises.begin(), promises.end());
    for (int index = 0; index < count; ++index) {
      const Output<int> output = outputs[index].apply([&](int value) { return ++unguarded, value; });
      winners += copies[index].resolve(index, secret_from(index)) ? 1 : 0;
      if (index % 50 == thread) {
        const auto ended = all(output, outputs[0]).async_wait(asio::use_future).get();
        wrong +=
            std::get<0>(ended.value()) != index + 1 || ended.dependencies().ids().back() != DependencyId(index) ? 1 : 0;
        static_cast<void>(runtime.waits());
      }
    }
  });
  CHECK(runtime.async_join(asio::use_future).get().empty());
  CHECK(winners == count);
  CHECK(wrong == 0);
  CHECK(unguarded == 4 * count);
}

TEST_CASE("a runtime can be destroyed while other threads use its outputs") {
  constexpr int count = 60;
  asio::thread_pool pool(2);
  for (int round = 0; round < count; ++round) {
    const Census census;
    std::optional<Runtime> runtime(std::in_place, pool);
    std::vector<Promise<int>> promises;
    std::vector<Output<int>> outputs;
    outputs.reserve(std::size_t{4} * count);
    for (int index = 0; index < 4 * count; ++index) {
      outputs.push_back(
          promises.emplace_back(*runtime).output().apply([census](int value) { return plus_one(ready(value)); }));
    }
    std::atomic<int> wrong = 0;
    in_parallel([&](int thread) {
      std::vector<std::future<Resolution<int>>> waits;
      waits.reserve(count);
      for (int index = 0; index < count; ++index) {
        if (thread == 0 && index == round) {
          runtime.reset();
        }
        const Promise<int> promise = std::move(promises[4 * index + thread]);
        const Output<int> output = std::move(outputs[4 * index + thread]);
        waits.push_back(output.apply([census](int value) { return value; }).async_wait(asio::use_future));
        promise.resolve(1);
      }
      for (auto& wait : waits) {
        const Resolution<int> ended = wait.get();
        wrong += (ended.known() ? ended.value() == 2 : ended.error().code() == Errc::cancelled) ? 0 : 1;
      }
    });
    CHECK(wrong == 0);
    CHECK(census.living() == 0);
  }
}

}  // namespace
}  // namespace costack::testing
