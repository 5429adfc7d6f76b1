// Hooks, transforms and Pulumi's built-in resources on the embedded engine.

#include <boost/asio/steady_timer.hpp>

#include "engine/cloud.hpp"

namespace costack::testing {
namespace {

using Catch::Contains;

struct Hooked : CloudStack {
  /// Each notes itself among the provider's calls, and fails if that is among the faults.
  Hooks hooks(Context& ctx) {
    const auto hook = [&](const std::string& name) {
      return std::vector{Hook(ctx, name, [this, name](const HookEvent& event) {
        last = Map{{"id", event.id},
                   {"new_inputs", Map(event.new_inputs)},
                   {"new_outputs", Map(event.new_outputs)},
                   {"old_outputs", Map(event.old_outputs)}};
        if (cloud.faults.contains(cloud.calls.emplace_back(name + " " + std::string(event.urn.name())))) {
          throw std::runtime_error("not now");
        }
      })};
    };
    return {hook("after_create"),  hook("after_delete"),  hook("after_update"),
            hook("before_create"), hook("before_delete"), hook("before_update")};
  }

  /// Declares the hooks, and the thing `a` if it has inputs.
  Program with(std::optional<Map> inputs, ResourceOptions options = {}) {
    return [=, this](Context& ctx) {
      ResourceOptions all = options;
      all.hooks = hooks(ctx);
      if (inputs) {
        thing(ctx, "a", *inputs, all);
      }
    };
  }

  const Watched<Summary>& destroy_with(std::optional<Program> program) {
    Watched<Summary>& run = runs.emplace_back();
    RunOptions how = run.watching({.confirm = [](const Plan& /*plan*/) { return ready(true); }});
    how.program = std::move(program);
    on().async_destroy(how, run.token());
    return wait(run);
  }

  const Map small{{"size", 1}};
  const Map large{{"size", 2}};
  Map last;
};

TEST_CASE_METHOD(Hooked, "hooks run around each operation, and are told of it") {
  CHECK(deploy(with(small)) == Lines{"before_create a", "create a", "after_create a"});
  CHECK(last == Map{{"id", "a-1"}, {"new_inputs", small}, {"new_outputs", small}, {"old_outputs", Map()}});
  CHECK(deploy(with(small)).empty());
  CHECK(deploy(with(large)) == Lines{"before_update a", "update a", "after_update a"});
  CHECK(last == Map{{"id", "a-1"}, {"new_inputs", large}, {"new_outputs", large}, {"old_outputs", small}});
  CHECK(deploy(with(Map{{"fixed", 1}})) ==
        Lines{"before_create a", "create a", "after_create a", "before_delete a", "delete a", "after_delete a"});
  CHECK(last.at("id") == "a-1");
  CHECK(deploy(with(Map{{"fixed", 2}}, {.delete_before_replace = true})) ==
        Lines{"before_delete a", "delete a", "after_delete a", "before_create a", "create a", "after_create a"});
  CHECK(deploy(with(std::nullopt)) == Lines{"before_delete a", "delete a", "after_delete a"});
}

TEST_CASE_METHOD(Hooked,
                 "a hook that fails before an operation stops it, and one that fails after leaves it recorded") {
  cloud.faults = {"before_create a"};
  CHECK_THAT(refusal(with(small)).what(), Contains("the before_create hook \"before_create\" failed: not now"));
  CHECK(cloud.objects.empty());
  cloud.faults = {"after_create a", "before_delete a"};
  refusal(with(small));
  refusal(with(std::nullopt));
  CHECK(recorded() == Lines{"a"});
  CHECK(cloud.objects.size() == 1);
  cloud.faults = {"after_delete a"};
  refusal(with(std::nullopt));
  CHECK(recorded().empty());
}

TEST_CASE_METHOD(Hooked, "nothing is deleted while a delete hook could not be run") {
  deploy([this](Context& ctx) {
    thing(ctx, "a", {}, {.hooks = hooks(ctx)});
    thing(ctx, "plain");
  });
  const auto complaint = Contains("the before_delete hook \"before_delete\", which no running program declares");
  CHECK_THAT(refusal(nothing).what(), complaint);
  CHECK_THAT(destroy_with(std::nullopt).error().what(), complaint);
  CHECK_THAT(destroy_with(nothing).error().what(), complaint);
  CHECK_THAT(refusal([](Context& ctx) { thing(ctx, "a", {{"fixed", 1}}, {.delete_before_replace = true}); }).what(),
             complaint);
  CHECK(cloud.objects.size() == 2);

  // The program changes nothing, and can read what is there.
  const auto& destroyed = destroy_with([this](Context& ctx) -> Output<void> {
    thing(ctx, "new");
    const std::string id = co_await thing(ctx, "plain", large).id();
    CHECK(co_await ctx.invoke("cloud:index:echo", {{"id", id}}).field<std::string>("id") == id);
    hooks(ctx);
  });
  CHECK(destroyed.result->has_value());
  CHECK(sorted(cloud.calls) == Lines{"after_delete a", "before_delete a", "delete a", "delete plain"});
  CHECK(state().entries.empty());
}

TEST_CASE_METHOD(Hooked, "a destroy runs no program for a stack without hooks") {
  deploy([](Context& ctx) { thing(ctx, "a"); });
  CHECK(destroy_with([](Context& /*ctx*/) { throw std::runtime_error("broken"); }).result->has_value());
}

TEST_CASE_METHOD(Hooked, "error hooks have an operation tried again, and may invoke while it holds the only slot") {
  const auto program = [this](int size) {
    return [this, size](Context& ctx) {
      const ErrorHook retry(ctx, "retry", [this, &ctx](HookEvent event) -> Output<bool> {
        co_await ctx.invoke("cloud:index:echo");
        cloud.calls.push_back(fmt::format("{} failed {}", event.failed_operation, event.errors.size()));
        if (event.errors.size() == 2) {
          cloud.faults.clear();
        }
        co_return true;
      });
      if (size != 0) {
        thing(ctx, "a", {{"size", size}}, {.hooks = {.on_error = {retry}}});
      }
    };
  };
  for (const auto& [size, verb] : {std::pair<int, std::string>(1, "create"), {2, "update"}, {0, "delete"}}) {
    const std::string call = verb + " a";
    cloud.faults = {call};
    CHECK(deploy(program(size), {.parallel = 1}) == Lines{call, verb + " failed 1", call, verb + " failed 2", call});
  }
  // A second create would make a second object.
  cloud.faults = {"create a!"};
  refusal(program(1));
  CHECK(cloud.calls == Lines{"create a", "create failed 1"});
}

TEST_CASE_METHOD(Hooked, "a component's later hooks wait for its outputs, and transforms apply") {
  const Lines calls = deploy([this](Context& ctx) {
    const auto grow = [](ResourceDraft& draft) { draft.inputs.set("size", 9); };
    const ComponentResource group(ctx, "test:index:Group", "group", {}, {.hooks = hooks(ctx), .transforms = {grow}});
    group.register_outputs({{"id", thing(ctx, "a", small, {.parent = group}).id()}});
  });
  CHECK(calls == Lines{"before_create group", "create a", "after_create group"});
  CHECK(cloud.objects.at("a-1") == Map{{"size", 9}});
}

TEST_CASE_METHOD(Hooked, "a replaced component runs its delete hooks, and an object that is gone gives a warning") {
  const auto program = [this](int trigger) {
    return [this, trigger](Context& ctx) {
      const Hooks all = hooks(ctx);
      const ComponentResource group(ctx, "test:index:Group", "group", {},
                                    {.hooks = all, .replacement_trigger = trigger});
      thing(ctx, "a", {}, {.hooks = all, .parent = group});
    };
  };
  deploy(program(1));
  CHECK(deploy(program(2)) == Lines{"before_create group", "before_delete group", "after_delete group"});
  cloud.objects.clear();
  const Watched<Summary>& run = GENERATE(false, true) ? refresh() : up(on(), with(std::nullopt), {});
  CHECK(run.messages(Severity::warning) == Lines{"its delete hooks are not run, as its object is gone already"});
}

TEST_CASE_METHOD(Hooked, "a cancellation ends a delete hook's wait, and the object stays") {
  const auto program = [this](bool wanted) {
    return [this, wanted](Context& ctx) {
      const Hook waiting(ctx, "waiting", [this, &ctx](HookEvent /*event*/) -> Output<void> {
        asio::steady_timer never(ctx.runtime().get_executor(), std::chrono::hours(1));
        asio::post(io, [this] { runs.back().cancel(); });
        co_await never.async_wait(asio::deferred);
      });
      if (wanted) {
        thing(ctx, "a", {}, {.hooks = {.before_delete = {waiting}}});
      }
    };
  };
  deploy(program(true));
  CHECK(refusal(program(false)).code() == Errc::cancelled);
  CHECK(recorded() == Lines{"a"});
}

TEST_CASE_METHOD(Hooked, "a hook that waits for its own resource can be listed and cancelled") {
  std::string waits;
  const Error error = refusal([&](Context& ctx) {
    const Promise<std::string> id;
    const Hook stuck(ctx, "stuck", [&, own = id.output()](HookEvent /*event*/) -> Output<void> {
      asio::post(ctx.runtime().get_executor(), [&] {
        for (const Wait& wait : ctx.runtime().waits()) {
          waits += wait.what;
        }
        runs.back().cancel();
      });
      co_await own;
    });
    id.resolve_from(thing(ctx, "a", {}, {.hooks = {.before_create = {stuck}}}).id());
  });
  CHECK(error.code() == Errc::cancelled);
  CHECK_THAT(waits, Contains("the hook \"stuck\""));
  CHECK(cloud.objects.empty());
}

TEST_CASE_METHOD(Hooked, "a stash keeps its first value, and a provider says what exists") {
  const auto outputs = [this](Value input) {
    const auto program = [&](Context& ctx) {
      const Stash stash(ctx, "stash", input);
      ctx.output("stash", array_of(stash.input(), stash.kept()));
      ctx.output("exists", array_of(ctx.exists("cloud:index:Thing", thing(ctx, "a").id()),
                                    ctx.exists("cloud:index:Thing", "none")));
    };
    return up(on(), program, {}).value().outputs;
  };
  CHECK(outputs(Value::secret(1)).at("exists") == array_of(true, false));
  CHECK(outputs(2).at("stash") == array_of(2, Value::secret(1)));
  deploy(nothing);
}

}  // namespace
}  // namespace costack::testing
