// Cancelling a run: first it drains, then it aborts.

#include "harness.hpp"

namespace costack::testing {
namespace {

void held_then_more(Context& ctx) { note(ctx, "next", {{"after", note(ctx, "first", {{"held", true}}).id()}}); }

void hanging(Context& ctx) {
  CustomResource(ctx, "probe:index:probe_thing", "thing", {{"mode", "hang"}, {"name", ctx.stack()}},
                 {.package = peer("probe")});
}

struct Cancelling : Stacks {
  Watched<Summary>& start_held(RunOptions how = {}) {
    Watched<Summary>& run = start_up(stack(), held_then_more, std::move(how));
    run_until(io, [this] { return !desk.held.empty(); });
    return run;
  }

  Watched<Summary>& start_hanging(const std::string& name) {
    Watched<Summary>& run = start_up(stack(name), hanging);
    REQUIRE(eventually(io, [&] { return fs::exists(work / name); }));
    return run;
  }

  void abort(Watched<Summary>& run) {
    run.cancel();
    run.cancel();
    wait(run);
    CHECK(run.told<StepEnded>().size() == run.told<StepStarted>().size());
    CHECK(run.error().code() == Errc::cancelled);
  }
};

TEST_CASE_METHOD(Cancelling, "a run that is cancelled at once makes nothing") {
  Watched<Summary>& run = start_up(stack(), one_note);
  run.cancel();
  CHECK(wait(run).error().code() == Errc::cancelled);
  CHECK(run.finished().steps.empty());
  CHECK_FALSE(fs::exists(folder.path() / "state"));
  run.cancel();
  run_out();
}

TEST_CASE_METHOD(Cancelling, "a signal of any type lets the step in flight be recorded, and starts no other") {
  using enum asio::cancellation_type;
  Watched<Summary>& run = start_held({.drain_limit = std::chrono::milliseconds::max()});
  run.signal.emit(GENERATE(terminal, partial, total));
  io.poll();
  CHECK_FALSE(run.result);
  desk.release();
  run_out();
  CHECK(run.error().code() == Errc::cancelled);
  CHECK(desk.stops == 0);
  REQUIRE(run.finished().steps.size() == 1);
  CHECK(run.finished().steps[0].id == "first");

  const Plan rest = preview(stack(), held_then_more).value();
  CHECK((rest.unchanged == 1 && rest.count(Action::create) == 1));
}

TEST_CASE_METHOD(Cancelling, "a second signal aborts the step in flight") {
  abort(start_held());
  CHECK(desk.stops == 1);
}

TEST_CASE_METHOD(Cancelling, "so does the drain limit") {
  Watched<Summary>& run = start_held({.drain_limit = std::chrono::milliseconds(1)});
  run.cancel();
  CHECK(wait(run).error().code() == Errc::cancelled);
  CHECK(desk.stops == 1);
}

TEST_CASE_METHOD(Cancelling, "an abort stops a real provider, and what that had made is recorded") {
  abort(start_hanging("alone"));
  CHECK(processes() == 0);
  CHECK(destroy(stack("alone")).value().steps.size() == 1);
}

TEST_CASE_METHOD(Cancelling, "an abort does not stop a provider that another stack uses") {
  Watched<Summary>& leaving = start_hanging("leaving");
  Watched<Summary>& staying = start_hanging("staying");
  REQUIRE(processes() == 1);
  abort(leaving);
  CHECK(leaving.finished().interrupted.size() == 1);
  CHECK(processes() == 1);
  CHECK(staying.told<StepEnded>().empty());

  abort(staying);
  CHECK_THAT(staying.told<StepEnded>().at(0).error.value().what(), Contains("Stopped"));
  CHECK(processes() == 0);
}

TEST_CASE_METHOD(Cancelling, "an abort does not wait for a provider that never starts") {
  const fs::path silent = folder.path() / "silent";
  std::ofstream(silent) << "#!/bin/sh\nexec sleep 600\n";
  fs::permissions(silent, fs::perms::owner_all);
  Watched<Summary>& run = start_up(stack(), [&silent](Context& ctx) {
    CustomResource(ctx, "silent:index:thing", "thing", {}, {.package = tofu_package("silent", "1.0.0", silent)});
  });
  REQUIRE(eventually(io, [this] { return processes() == 1; }));
  abort(run);
  for (const Error& error : run.finished().errors) {
    CHECK_THAT(error.what(), !Contains("did not answer"));
  }
  run_out();
  CHECK(processes() == 0);
}

}  // namespace
}  // namespace costack::testing
