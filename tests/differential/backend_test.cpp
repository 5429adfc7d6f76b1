// `Stack` with a Pulumi backend, through the real CLI.

#include <fstream>
#include <list>
#include <thread>

#include <catch2/catch.hpp>

#include <costack/program/resources.hpp>

#include "differential/site.hpp"

namespace costack::differential {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;

struct Backend : Site {
  Backend() : Site(Engine::pulumi) {}

  Seen succeeds(Verb verb, const Program& program, RunOptions given = {}) const {  // NOLINT(modernize-use-nodiscard)
    Seen seen = run(verb, program, std::move(given));
    INFO(seen.complaints());
    REQUIRE_FALSE(seen.error);
    return seen;
  }
};

std::error_code code_of(const Seen& seen) { return seen.error ? seen.error->code() : std::error_code(); }

CustomResource thing(Context& ctx, const std::string& name, Map inputs = {}, ResourceOptions options = {}) {
  inputs.set("label", name);
  options.package = {.version = "1.0.0"};
  return {ctx, "things:index:Thing", name, inputs, options};
}

Program things(Strings names, int shape = 0) {
  return [names = std::move(names), shape](Context& ctx) {
    for (const std::string& name : names) {
      thing(ctx, name, {{"shape", shape}});
    }
  };
}

const Program nothing = things({});

/// Every text and value in the events, with its secrets revealed.
std::string told(const Seen& seen) {
  std::string text = seen.complaints();
  for (const Event& event : seen.events) {
    if (const auto* message = std::get_if<Message>(&event)) {
      text += message->text + '\n';
    }
  }
  for (const Step& step : seen.summary.steps) {
    for (const Difference& difference : step.differences) {
      text += difference.before.value_or(Value()).unwrapped().to_string() +
              difference.after.value_or(Value()).unwrapped().to_string();
    }
  }
  return text;
}

template <class Kind>
std::ptrdiff_t count(const Seen& seen) {
  return std::ranges::count_if(seen.events, [](const Event& event) { return std::holds_alternative<Kind>(event); });
}

RunOptions confirming(std::function<bool(const Plan&)> answer) {
  return {.confirm = [answer = std::move(answer)](const Plan& plan) { return ready(answer(plan)); }};
}

TEST_CASE_METHOD(Backend, "a stack lives its life in a Pulumi backend, and keeps its secrets", "[backend]") {
  options.pulumi->url = "file://../backend";
  options.config = {{"password", Value::secret("canary-one")}, {"things:token", Value::secret("canary-two\n")}};
  const Program program = [](Context& ctx) {
    ctx.log().warn("mind the gap");
    const CustomResource a = thing(ctx, "a", {{"value", ctx.config().require_secret("password")}});
    thing(ctx, "b", {{"link", a.id()}, {"shape", ctx.config().get("shape").value_or("round")}});
    ctx.output("id", a.id());
    ctx.output("password", a.output("value"));
  };
  const Seen made = succeeds(Verb::up, program);
  CHECK(made.steps() == Strings{"create a", "create b"});
  CHECK(made.summary.steps.front().id == "a-1");
  CHECK(made.summary.outputs == Map{{"id", "a-1"}, {"password", Value::secret("canary-one")}});
  CHECK((count<StepStarted>(made) == 2 && count<StepEnded>(made) == 2));
  CHECK_THAT(told(made), Contains("mind the gap") && Contains("made the stack"));
  CHECK(read_file(folder() / "world/token") == "canary-two\n");

  options.config = {{"password", Value::secret("canary-three")}, {"shape", "square"}};
  const Seen planned = succeeds(Verb::preview, program);
  REQUIRE(planned.steps() == Strings{"delete-replaced b", "replace b", "update a"});
  CHECK(planned.summary.steps.at(0).differences ==
        std::vector<Difference>{{PropertyPath({"value"}), Value::secret(nullptr), Value::secret(nullptr)}});
  CHECK(planned.summary.steps.at(1).differences ==
        std::vector<Difference>{{PropertyPath({"shape"}), "round", "square", true}});
  CHECK(planned.summary.prior_outputs == made.summary.outputs);
  CHECK(planned.calls.empty());

  set_faults({"update-a"});
  const Seen failed = run(Verb::up, program);
  CHECK(code_of(failed) == Errc::resource_failed);
  CHECK(failed.summary.errors.size() == 1);
  CHECK_THAT(failed.complaints(), Contains("cannot update a-1 with [secret]"));
  CHECK(outputs().value() == made.summary.outputs);
  CHECK_FALSE(remove());

  CHECK(succeeds(Verb::destroy, nothing).calls == Strings{"delete b-1 @", "delete a-1 @"});
  CHECK_THAT(told(made) + told(planned) + told(failed) + stored_bytes(), !Contains("canary-"));
  CHECK(remove());
  CHECK(code_of(run(Verb::refresh, nothing)) == Errc::not_found);
  CHECK(processes() == 0);
  CHECK(fs::is_empty(options.directory));
}

TEST_CASE_METHOD(Backend, "a program that is not clean has Pulumi delete nothing", "[backend]") {
  succeeds(Verb::up, things({"a", "b"}));
  const Seen thrown = run(Verb::up, [](Context& ctx) {
    thing(ctx, "a", {{"shape", 0}});
    throw Error(Errc::limit_exceeded, "too many");
  });
  CHECK(code_of(thrown) == Errc::limit_exceeded);
  CHECK(count<Message>(thrown) == 1);
  CHECK(objects().size() == 2);
}

TEST_CASE_METHOD(Backend, "an option that Pulumi cannot honour is an error that names it", "[backend]") {
  const auto refusal = [this](RunOptions given) { return run(Verb::up, nothing, std::move(given)).complaints(); };
  CHECK_THAT(refusal({.plan = Plan{{}, "p", "s"}}), Contains("plan cannot"));
  CHECK_THAT(refusal({.settle = {{"a", "1"}}}), Contains("settle cannot"));
  CHECK_THAT(refusal({.show_secrets = true}), Contains("show_secrets cannot"));
  options.pulumi->cli = folder() / "missing";
  CHECK_THAT(refusal({}), Contains("cannot run") && Contains("missing"));
  options.key_file = "key";
  CHECK_THAT(refusal({}), Contains("key_file cannot"));
  CHECK(fs::is_empty(folder() / "backend"));
}

TEST_CASE_METHOD(Backend, "a preview makes no stack, and says if it is incomplete", "[.][more]") {
  const Seen seen = succeeds(Verb::preview, [](Context& ctx) -> Output<void> {
    const std::string id = co_await thing(ctx, "a").id();
    thing(ctx, id);
  });
  CHECK(seen.steps() == Strings{"create a"});
  CHECK_FALSE(seen.complete);
  CHECK(outputs().error().code() == Errc::not_found);
}

TEST_CASE_METHOD(Backend, "the stack's settings file is read and left alone, and a wrong passphrase changes nothing",
                 "[.][more]") {
  const std::string settings = "config:\r\n  p:name: a\r\n  things:region: north\r\n";
  std::ofstream(options.directory / "Pulumi.s.yaml") << settings;
  const Program program = [](Context& ctx) { thing(ctx, ctx.config().require("name")); };
  CHECK(succeeds(Verb::up, program).calls == Strings{"create a-1 @north"});
  CHECK(read_file(options.directory / "Pulumi.s.yaml") == settings);
  options.config = {{"name", "b"}};
  options.passphrase = "another";
  const Seen refused = run(Verb::up, program);
  CHECK(code_of(refused) == std::errc::permission_denied);
  CHECK(refused.calls.empty());
}

TEST_CASE_METHOD(Backend, "selectors are names or patterns, and must match", "[.][more]") {
  CHECK(succeeds(Verb::up, things({"a", "x::a", "b1", "b2"}), {.targets = {"a", "b*"}}).steps() ==
        Strings{"create a", "create b1", "create b2"});
  const Seen missed = run(Verb::up, nothing, {.targets = {"a", "c"}});
  CHECK(code_of(missed) == Errc::not_found);
  CHECK(missed.calls.empty());
}

TEST_CASE_METHOD(Backend, "a confirmed plan binds", "[.][more]") {
  const Seen declined =
      run(Verb::up, things({"a"}), confirming([](const Plan& plan) { return plan.count(Action::create) != 1; }));
  CHECK(code_of(declined) == StackErrc::declined);
  CHECK(declined.calls.empty());
  succeeds(Verb::up, things({"a", "b"}), confirming([](const Plan& /*plan*/) { return true; }));

  SECTION("an update that would delete more stops") {
    const Seen seen = run(
        Verb::up, [](Context& ctx) { return things(ctx.is_preview() ? Strings{"a", "b"} : Strings{"a"})(ctx); },
        confirming([](const Plan& plan) { return !plan.any(); }));
    CHECK(code_of(seen) == StackErrc::unplanned);
    CHECK(seen.calls.empty());
  }
  SECTION("one that has less to do succeeds") {
    const Seen seen = succeeds(
        Verb::up, [](Context& ctx) { thing(ctx, "a", {{"shape", ctx.is_preview() ? Value::computed() : Value(0)}}); },
        confirming([](const Plan& plan) { return plan.count(Action::replace) == 1; }));
    CHECK(seen.steps() == Strings{"delete b"});
  }
  SECTION("a destroy spares what was made while it asked") {
    const Seen seen = run(Verb::destroy, nothing, confirming([this](const Plan& plan) {
                            std::thread([this] { static_cast<void>(run(Verb::up, things({"a", "b", "c"}))); }).join();
                            return plan.count(Action::remove) == 2;
                          }));
    CHECK(seen.error);
    CHECK(objects().size() == 3);
    succeeds(Verb::destroy, nothing, confirming([](const Plan& plan) { return plan.count(Action::remove) == 3; }));
    CHECK(records().empty());
  }
}

TEST_CASE_METHOD(Backend, "a cancelled run records what is in flight, and an aborted one names it", "[.][more]") {
  const Program program = [](Context& ctx) { thing(ctx, "b", {{"link", thing(ctx, "a").id()}}); };
  const int signals = GENERATE(1, 2);
  set_faults({"hold-a"});
  int sent = 0;
  const Seen seen = run(Verb::up, program, {}, [&](const std::function<void()>& cancel) {
    if (sent == 0 && !objects().empty()) {
      CHECK(code_of(run(Verb::refresh, nothing)) == std::errc::device_or_resource_busy);
      for (; sent < signals; ++sent) {
        cancel();
      }
    } else if (sent == 1) {
      set_faults({});
    }
  });
  INFO(seen.complaints());
  CHECK(code_of(seen) == Errc::cancelled);
  CHECK(count<StepStarted>(seen) == count<StepEnded>(seen));
  CHECK(objects().size() == 1);
  CHECK(processes() == 0);
  if (signals == 1) {
    CHECK(seen.steps() == Strings{"create a"});
    CHECK(succeeds(Verb::up, program).steps() == Strings{"create b"});
  } else {
    REQUIRE(seen.summary.interrupted.size() == 1);
    CHECK(seen.summary.interrupted.front().urn.name() == "a");
    CHECK(code_of(run(Verb::up, program)) == StackErrc::unsettled);
  }
}

TEST_CASE("hooks run on a Pulumi backend, and their names move with the state") {
  Strings calls;
  const Program hooked = [&calls](Context& ctx) {
    ctx.require_pulumi_version(">=3.0.0");
    const Hook noting(ctx, "noting", [&calls](const HookEvent& event) { calls.push_back(event.id); });
    thing(ctx, "a", {}, {.hooks = {.after_create = {noting}, .before_delete = {noting}}});
  };
  Backend backend;
  backend.succeeds(Verb::up, hooked);
  Site embedded(Engine::embedded);
  embedded.import_state(backend.export_state());
  embedded.copy_world(backend);
  for (Site* site : {static_cast<Site*>(&backend), &embedded}) {
    CHECK(site->run(Verb::destroy, hooked).error);
    CHECK(site->objects().size() == 1);
    site->destroys_with_program = true;
    CHECK(site->run(Verb::destroy, hooked).complaints().empty());
    CHECK(site->objects().empty());
  }
  CHECK(calls == Strings(3, "a-1"));
}

TEST_CASE("stacks run side by side on several threads", "[.][more]") {
  std::list<std::pair<Backend, Seen>> stacks(4);
  boost::asio::io_context io;
  int number = 0;
  for (auto& [site, seen] : stacks) {
    site.options.config = {{"number", ++number}};
    site.start(
        io, Verb::up, [](Context& ctx) { ctx.output("id", thing(ctx, "n" + ctx.config().require("number")).id()); }, {},
        seen, [] {});
  }
  std::thread other([&io] { io.run(); });
  io.run();
  other.join();
  number = 0;
  for (const auto& [site, seen] : stacks) {
    CHECK(seen.summary.outputs == Map{{"id", "n" + std::to_string(++number) + "-1"}});
  }
}

}  // namespace
}  // namespace costack::differential
