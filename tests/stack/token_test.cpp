// A stack's operations as Asio operations.

#include <atomic>
#include <future>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <costack/async.hpp>

#include "harness.hpp"

namespace costack::testing {
namespace {

asio::awaitable<void> whole_life(Stack stack) {
  const auto token = asio::use_awaitable;
  CHECK((co_await stack.async_outputs(token)).error().code() == Errc::not_found);
  const Plan plan = (co_await stack.async_preview(one_note, token)).value();
  CHECK(plan.count(Action::create) == 1);
  CHECK((plan.project == "shop" && plan.stack == "dev" && plan.complete));

  const Summary made = (co_await stack.async_up(one_note, {.plan = plan}, token)).value();
  CHECK(made.outputs == Map{{"id", "one"}});
  CHECK((co_await stack.async_outputs(token)).value() == made.outputs);
  CHECK((co_await stack.async_refresh(token)).value().drift.empty());
  CHECK((co_await stack.async_remove(token)).error().code() == std::errc::directory_not_empty);
  CHECK((co_await stack.async_destroy(token)).value().count(Action::remove) == 1);

  const RunOptions adopt{.imports = {{"one", "found"}}};
  CHECK((co_await stack.async_import(one_note, adopt, token)).value().count(Action::import) == 1);
  CHECK((co_await stack.async_destroy(token)).value().steps.at(0).id == "found");
  CHECK((co_await stack.async_remove(token)).has_value());
  CHECK((co_await stack.async_destroy(token)).error().code() == Errc::not_found);
}

TEST_CASE_METHOD(Stacks, "a stack goes through its whole life in an Asio coroutine") {
  std::future<void> done = asio::co_spawn(io, whole_life(stack()), asio::use_future);
  io.run();
  done.get();
}

TEST_CASE_METHOD(Stacks, "an operation gives a future, from a thread pool") {
  asio::thread_pool pool(3);
  std::vector<std::future<Result<Summary>>> futures;
  for (const char* const name : {"a", "b", "c", "d"}) {
    futures.push_back(Stack(pool.get_executor(), options(name)).async_up(one_note, asio::use_future));
  }
  for (std::future<Result<Summary>>& future : futures) {
    CHECK(future.get().value().count(Action::create) == 1);
  }
  pool.join();
}

TEST_CASE_METHOD(Stacks, "a deferred operation does nothing until it is started, and outlives its stack") {
  auto operation = stack().async_up(one_note, asio::deferred);
  CHECK(io.run() == 0);
  CHECK_FALSE(fs::exists(folder.path() / "state"));
  Watched<Summary> run;
  std::move(operation)(run.token());
  run_out();
  CHECK(run.value().count(Action::create) == 1);
}

Output<std::size_t> count_made(Stack stack) {
  const Result<Summary> done = co_await stack.async_up(one_note, asio::deferred);
  co_return done.value().count(Action::create);
}

TEST_CASE_METHOD(Stacks, "an output coroutine of another runtime can await an operation") {
  Runtime outer(io);
  Resolution<std::size_t> made;
  outer.spawn([this] { return count_made(stack()); }).async_wait([&](Resolution<std::size_t> end) { made = end; });
  io.run();
  CHECK(made.value() == 1);
}

TEST_CASE_METHOD(Stacks, "a handler runs on its own executor, which has work until then") {
  asio::io_context other;
  const auto strand = asio::make_strand(other);
  std::atomic<bool> on_strand = false;
  stack().async_up(one_note, asio::bind_executor(strand, [&](const Result<Summary>& result) {
                     on_strand = result.has_value() && strand.running_in_this_thread();
                   }));
  other.poll();
  CHECK_FALSE(other.stopped());
  io.run();
  CHECK_FALSE(on_strand);
  other.run();
  CHECK(on_strand);
}

TEST_CASE_METHOD(Stacks, "not even a refusal comes inside the call") {
  Watched<Summary>* run = nullptr;
  asio::post(io, [&] {
    run = &start_up(stack("no such name"), one_note);
    CHECK((!run->result && run->events.empty()));
  });
  io.run();
  CHECK(run->error().code() == Errc::invalid_argument);
}

TEST_CASE_METHOD(Stacks, "a context that is destroyed in mid-run takes the lock and the providers with it") {
  bool completed = false;
  {
    asio::io_context brief;
    const auto program = [](Context& ctx) {
      CustomResource(ctx, "probe:index:probe_thing", "thing", {{"mode", "hang"}, {"name", "hanging"}},
                     {.package = peer("probe")});
    };
    Stack(brief.get_executor(), options()).async_up(program, [&](const Result<Summary>& /*end*/) { completed = true; });
    REQUIRE(eventually(brief, [this] { return fs::exists(work / "hanging"); }));
  }
  CHECK_FALSE(completed);
  CHECK(processes() == 0);
  CHECK(up(stack(), one_note).error().code() == StackErrc::unsettled);
}

}  // namespace
}  // namespace costack::testing
