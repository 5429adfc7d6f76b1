// Ends, marks, secrecy and errors.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include <unistd.h>

#include <costack/async/offload.hpp>

#include "harness.hpp"

namespace costack::testing {
namespace {

using Catch::Contains;

Output<int> never_suspends() { co_return 1; }

Output<int> traced(Output<int> input, std::reference_wrapper<Strings> trace, Census /*parameter*/) {
  trace.get().emplace_back("start");
  const std::shared_ptr<void> local(
      nullptr, [trace](void*) { trace.get().emplace_back(std::uncaught_exceptions() == 0 ? "destroyed" : "unwound"); });
  try {
    const int value = co_await input;
    trace.get().emplace_back("resumed");
    co_return value;
  } catch (...) {
    trace.get().emplace_back("caught");
  }
  co_return 0;
}

struct Fragile {
  Fragile() = default;
  Fragile(Fragile&&) noexcept = default;
  Fragile(const Fragile& /*other*/) { throw std::runtime_error("no copy"); }
};

TEST_CASE_METHOD(Harness, "a coroutine runs when called, up to its first real wait, and needs no handle") {
  Strings trace;
  const Promise<int> input(*rt);
  run([&] {
    static_cast<void>(traced(ready(1), trace, {}));
    CHECK(trace == Strings{"start", "resumed", "destroyed"});
    trace.clear();
    static_cast<void>(traced(input.output(), trace, {}));
  }).value();
  CHECK(trace == Strings{"start"});
  input.resolve(1);
  drain();
  CHECK(trace == Strings{"start", "resumed", "destroyed"});
}

TEST_CASE_METHOD(Harness, "waiters share one value and wake in arrival order") {
  const Promise<Fragile> input(*rt);
  Ids order;
  Ids expected;
  std::vector<const Fragile*> seen;
  for (DependencyId index = 0; index < 3000; ++index) {
    expected.push_back(index);
    input.output().apply([&, index](const Fragile& value) {
      order.push_back(index);
      seen.push_back(&value);
    });
  }
  drain();
  input.resolve({});
  drain();
  CHECK(order == expected);
  CHECK(seen == std::vector(3000, &get(input.output()).value()));
}

TEST_CASE_METHOD(Harness, "each output keeps its waiters' order when thousands end at once") {
  constexpr std::size_t width = 5000;
  std::vector<Ids> orders(width);
  rt->spawn([&] {
    std::vector<Promise<int>> inputs(width);
    for (DependencyId turn = 0; turn < 4; ++turn) {
      for (std::size_t index = 0; index < width; ++index) {
        const Output<int> input = inputs[index].output();
        const auto note = [&orders, index, turn](int /*value*/) { orders[index].push_back(turn); };
        turn % 2 == 0 ? input.apply(note) : all(input).apply(note);
      }
    }
    for (const Promise<int>& input : inputs) {
      input.resolve(1);
    }
  });
  drain();
  CHECK(std::ranges::count(orders, Ids{0, 1, 2, 3}) == width);
}

TEST_CASE_METHOD(Harness, "without a value a coroutine ends at its wait, and nothing is thrown") {
  const bool fails = GENERATE(false, true);
  const bool ended_first = GENERATE(false, true);
  Strings trace;
  const Census census;
  const Promise<int> input(*rt);
  const auto end = [&] {
    fails ? input.reject(Error::disclosed(Errc::not_found, "no"), secret_from(4))
          : input.resolve_unknown(secret_from(4));
  };
  if (ended_first) {
    end();
  }
  const Output<int> result = rt->spawn([&] { return traced(input.output(), trace, census); });
  drain();
  end();
  const Resolution<int> ended = get(result);
  CHECK(trace == Strings{"start", "destroyed"});
  CHECK(census.living() == 0);
  CHECK_FALSE(ended.known());
  CHECK(ended.failed() == fails);
  CHECK(ended.secret());
  CHECK(ended.dependencies().ids() == Ids{4});
  CHECK_THROWS_WITH(ended.value(), Contains(fails ? "no" : "unknown output"));
}

TEST_CASE_METHOD(Harness, "a callback on a known output that returns an unknown one depends on both") {
  bool called = false;
  const auto ended = run([&] {
    return ready(1, from(1)).apply([](int) { return unknown<int>(from(2)); }).apply([&](int) { called = true; });
  });
  CHECK_FALSE(called);
  CHECK_FALSE(ended.known());
  CHECK_FALSE(ended.failed());
  CHECK(ended.dependencies().ids() == Ids{1, 2});
}

TEST_CASE_METHOD(Harness, "a closure lives until its coroutine has ended, and no longer") {
  const Census census;
  const Promise<int> late(*rt);
  auto body = [census, input = late.output()](auto... /*value*/) -> Output<int> {
    const int value = co_await input;
    co_return value + *census.token;
  };
  const Output<int> applied = rt->spawn([] { return 0; }).apply(body);
  const Output<int> spawned = rt->spawn(std::move(body));
  drain();
  const long pending = census.living();
  late.resolve(1);
  CHECK(get(applied).value() == 8);
  CHECK(get(spawned).value() == 8);
  CHECK(pending - census.living() == 2);
}

TEST_CASE_METHOD(Harness, "callbacks and coroutines return values, results and outputs") {
  CHECK(run([] { return Result<int>(3); }).value() == 3);
  CHECK(run([] { return Result<void>(success()); }).known());
  CHECK(run([] { return Result<int>(Error(Errc::not_found, "x")); }).error().code() == Errc::not_found);
  CHECK(run([]() -> Output<int> { co_return Error(Errc::unsupported, "x"); }).error().code() == Errc::unsupported);
  CHECK(run([]() -> Output<int> { co_return ready(5, from(9)); }).dependencies().ids() == Ids{9});
  CHECK(run([] { return ready(std::make_unique<int>(4)).apply([](const auto& box) { return *box; }); }).value() == 4);
}

TEST_CASE_METHOD(Harness, "an exception that leaves user code becomes an error with its code, cause and place") {
  const Output<int> one = rt->spawn([] { return 1; });
  const auto nest = [](int) {
    try {
      throw std::runtime_error("inner");
    } catch (...) {
      std::throw_with_nested(std::system_error(std::make_error_code(std::errc::timed_out), "outer"));
    }
  };
  const unsigned line = __LINE__ + 1;
  const Error error = get(one.apply(nest)).error();
  CHECK(error.code() == std::errc::timed_out);
  CHECK(error.cause()->message() == "inner");
  CHECK_THAT(error.describe(), Contains("output_test.cpp:" + std::to_string(line)));
  CHECK_THAT(get(one.apply([](int value) -> int { throw value; })).error().what(), Contains("no std::exception"));
}

TEST_CASE_METHOD(Harness, "a copy that throws fails the output that made it") {
  const Promise<Fragile> source(*rt);
  Output<Fragile> value = source.output();
  const Promise<Fragile> bound(*rt);
  bound.resolve_from(value);
  const auto joined = all(value, 1);
  source.resolve({});
  CHECK(get(bound.output()).error().message() == "no copy");
  CHECK(get(joined).error().message() == "no copy");
  CHECK(get(secret(value)).error().message() == "no copy");
  CHECK(run([&] { return value; }).error().message() == "no copy");
  CHECK(run([&]() -> Output<void> { co_await value; }).error().message() == "no copy");
  CHECK(get(value).known());
}

TEST_CASE_METHOD(Harness, "secrecy follows all that leaves code once it has read a secret") {
  const bool looks = GENERATE(false, true);
  const Promise<int> resolved(*rt);
  const Promise<int> bound(*rt);
  const Promise<int> cleared(*rt);
  std::vector<Output<int>> secrets{resolved.output(), bound.output()};
  std::vector<Output<int>> plain{cleared.output()};
  const auto ended = run([&]() -> Output<void> {
    const Output<int> before = never_suspends();
    const Output<int> password = secret(1);
    if (looks) {
      static_cast<void>(co_await password.resolution());
    } else {
      co_await password;
    }
    resolved.resolve(1);
    bound.resolve_from(before);
    cleared.resolve_from(unsecret(password));
    secrets.insert(secrets.end(), {never_suspends(), ready(1), unknown<int>(), rt->spawn(never_suspends),
                                   before.apply([](int) { return 1; }), offload(io, [] { return 1; })});
    plain.insert(plain.end(), {before, unsecret(1), unsecret(never_suspends())});
  });
  CHECK(ended.secret());
  for (std::size_t index = 0; index < secrets.size(); ++index) {
    CAPTURE(index);
    CHECK(get(secrets[index]).secret());
  }
  for (const Output<int>& output : plain) {
    CHECK_FALSE(get(output).secret());
  }
  CHECK_FALSE(run(never_suspends).secret());
}

TEST_CASE_METHOD(Harness, "a child's secret does not mark a parent that never reads it") {
  CHECK_FALSE(run([] { static_cast<void>(plus_one(secret(1))); }).secret());
}

TEST_CASE_METHOD(Harness, "unsecret keeps dependencies, and does not clear the callback that returns it") {
  const auto cleared = run([] { return unsecret(ready(1, secret_from(3))); });
  CHECK_FALSE(cleared.secret());
  CHECK(cleared.dependencies().ids() == Ids{3});
  CHECK(run([] { return secret(1).apply([](int value) { return unsecret(value); }); }).secret());
}

TEST_CASE_METHOD(Harness, "the errors of code that has read a secret are withheld, unless disclosed") {
  const Promise<int> rejected(*rt);
  rt->spawn([&]() -> Output<void> {
    const std::string password = co_await secret("canary");
    rejected.reject(Error(password));
    static_cast<void>(failed<int>(Error(password).disclosed_context("logging in")));
    static_cast<void>(offload(io, [password]() -> int { throw std::runtime_error(password); }));
    ready().apply([password] { return Result<int>(Error("reading").context(password)); });
    static_cast<void>(unsecret(ready().apply([password] { throw Error(password); })));
    throw std::runtime_error(password);
  });
  const Strings errors = unhandled();
  REQUIRE(errors.size() == 6);
  for (const std::string& error : errors) {
    CHECK_THAT(error, Contains("redacted") && !Contains("canary"));
  }
  CHECK_THAT(errors[1], Catch::StartsWith("logging in: "));
}

TEST_CASE_METHOD(Harness, "recover drops the dependencies of a failure and keeps its secrecy") {
  const auto fallback = [](const Error& /*error*/) { return ready(2, from(2)); };
  const auto recovered = run([&] { return failed<int>(Error("x"), secret_from(1)).recover(fallback); });
  CHECK(recovered.value() == 2);
  CHECK(recovered.secret());
  CHECK(recovered.dependencies().ids() == Ids{2});
  CHECK(run([&] { return ready(1, from(1)).recover(fallback); }).dependencies().ids() == Ids{1});
  CHECK_FALSE(run([&] { return unknown<int>().recover(fallback); }).known());
  CHECK(unhandled().empty());
}

TEST_CASE_METHOD(Harness, "an error is reported once, however far it spreads or is raised again") {
  rt->spawn([] {
    const Output<int> source = failed<int>(Error("first"));
    static_cast<void>(all(plus_one(plus_one(source)), source.apply([](int) { return 1; })));
    const Error second("second");
    for (int index = 0; index < 2; ++index) {
      static_cast<void>(failed<int>(second).recover([](const Error& error) -> int { throw Error(error); }));
    }
  });
  CHECK(unhandled() == Strings{"first", "second"});
  CHECK(unhandled().empty());
}

TEST_CASE_METHOD(Harness, "an unhandled error outlasts any number of handled ones") {
  rt->spawn([]() -> Output<void> {
    static_cast<void>(failed<int>(Error("kept")));
    for (int index = 0; index < 1000; ++index) {
      static_cast<void>(co_await failed<int>(Error("seen")).resolution());
    }
  });
  CHECK(unhandled() == Strings{"kept"});
}

TEST_CASE_METHOD(Harness, "an error that was never taken is printed when its runtime is destroyed") {
  rt->spawn([] { throw Error("forgotten"); });
  drain();
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const int original = ::dup(STDERR_FILENO);
  ::dup2(ends[1], STDERR_FILENO);
  rt.reset();
  ::dup2(original, STDERR_FILENO);
  ::close(original);
  ::close(ends[1]);
  std::string printed(1024, ' ');
  CHECK(::read(ends[0], printed.data(), printed.size()) > 0);
  ::close(ends[0]);
  CHECK_THAT(printed, Contains("unhandled error: forgotten") && Contains("output_test.cpp:"));
}

TEST_CASE_METHOD(Harness, "a join waits for a slow callback that nobody consumes, and reports its failure") {
  const Promise<int> slow(*rt);
  int ran_downstream = 0;
  slow.output()
      .apply([](int) -> int { throw Error("late"); })
      .apply([&](int) { return ++ran_downstream; })
      .apply([](int value) -> Output<int> { co_return value; });
  std::optional<std::vector<Error>> errors;
  rt->async_join([&](std::vector<Error> found) { errors = std::move(found); });
  drain();
  CHECK_FALSE(errors.has_value());
  slow.resolve(1);
  drain();
  REQUIRE(errors.value().size() == 1);
  CHECK(errors->front().message() == "late");
  CHECK(ran_downstream == 0);
}

TEST_CASE_METHOD(Harness, "copies of a promise share one output, and the first end wins") {
  const Promise<int> promise(*rt);
  CHECK(Promise<int>(promise).resolve(1));
  CHECK_FALSE(promise.resolve(2));
  CHECK_FALSE(promise.resolve_unknown());
  CHECK_FALSE(promise.reject(Error("x")));
  CHECK_FALSE(promise.resolve_from(ready(3)));
  CHECK(get(promise.output()).value() == 1);
  CHECK(unhandled().empty());
}

TEST_CASE_METHOD(Harness, "a dropped promise is an error once something waits for it") {
  const Output<int> orphan = Promise<int>(*rt, "reply").output();
  CHECK(unhandled().empty());
  orphan.apply([](int) {});
  const Strings errors = unhandled();
  REQUIRE(errors.size() == 1);
  CHECK_THAT(errors[0], Contains("the reply at ") && Contains("output_test.cpp:") && Contains("dropped unresolved"));

  std::optional<Promise<int>> promise(std::in_place, *rt);
  const Output<int> waiter = rt->spawn([&] { return plus_one(promise->output()); });
  drain();
  promise.reset();
  CHECK(get(waiter).error().code() == Errc::broken_promise);
}

TEST_CASE_METHOD(Harness, "outside a runtime a coroutine throws, and spawn, apply and all post") {
  CHECK_THROWS_WITH(never_suspends(), Contains("Runtime::spawn"));
  CHECK_THROWS_WITH(plus_one(ready(1)), Contains("Runtime::spawn"));
  CHECK_THROWS_WITH(Promise<int>(), Contains("Runtime::spawn"));
  CHECK_THROWS_WITH(Output<int>().apply([](int) {}), Contains("empty output"));

  int calls = 0;
  const Output<int> first = rt->spawn([&] { return ++calls; });
  CHECK(calls == 0);
  drain();
  const auto second = all(first, 10).apply([&](int one, int ten) { return ++calls, one + ten; });
  first.apply([&](int) { ++calls; });
  CHECK(calls == 1);
  CHECK(get(second).value() == 11);
  CHECK(calls == 3);
}

TEST_CASE_METHOD(Harness, "an output of another runtime is refused") {
  Runtime other(io);
  Output<int> foreign = other.spawn(never_suspends);
  CHECK(run([&] { return plus_one(foreign); }).error().code() == Errc::misuse);
  CHECK(run([&] { return foreign; }).error().code() == Errc::misuse);
  CHECK(run([&] { return all(foreign, ready(1)); }).error().code() == Errc::misuse);
  CHECK_THROWS_WITH(Promise<int>(*rt).resolve_from(foreign), Contains("another runtime"));
}

TEST_CASE_METHOD(Harness, "a cycle is an error that lists each link with its file and line") {
  const Promise<int> loop(*rt);
  const unsigned line = __LINE__;
  const Output<int> callback = loop.output().apply([](int value) { return value; });
  const Output<int> coroutine = rt->spawn([&]() -> Output<int> {
    co_return std::get<0>(co_await all(callback, 1));  // Three lines down.
  });
  loop.resolve_from(coroutine);
  const auto at = [](unsigned offset) { return fmt::format("{}:{}", __FILE__, line + offset); };
  const Strings errors = unhandled();
  REQUIRE(errors.size() == 1);
  CHECK_THAT(errors[0], Contains("the promise at " + at(5) + "\n  waits for the callback at ") &&
                            Contains("coroutine at " + at(3) + "\n  waits for the callback at " + at(1)));
  CHECK(get(coroutine).error().code() == Errc::cycle);
}

TEST_CASE_METHOD(Harness, "an output that waits for itself is a cycle") {
  const Promise<int> promise(*rt);
  promise.resolve_from(promise.output());
  CHECK(get(promise.output()).error().code() == Errc::cycle);

  Output<int> self;
  self = rt->spawn([&] { return self; });
  CHECK(get(self).error().code() == Errc::cycle);
  self = rt->spawn([&] { return plus_one(self); });
  CHECK(get(self).error().code() == Errc::cycle);
  self = rt->spawn([&]() -> Output<int> { co_return (co_await self.resolution()).error().code().value(); });
  CHECK(get(self).value() == static_cast<int>(Errc::cycle));
}

}  // namespace
}  // namespace costack::testing
