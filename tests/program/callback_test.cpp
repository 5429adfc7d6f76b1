// Transforms and hooks, on mocks.

#include "program/harness.hpp"

namespace costack::testing {
namespace {

ResourceTransform tracing(std::string mark) {
  return [mark = std::move(mark)](ResourceDraft& draft) {
    const Value* trail = draft.inputs.find("trail");
    draft.inputs.set("trail", std::string(trail != nullptr ? trail->as_string() : "") + mark);
  };
}

TEST_CASE("transforms apply from the resource's own to the stack's, to what is made after them") {
  const MockRun run = clean_run([](Context& ctx) {
    thing(ctx, "early");
    ctx.transform_resources(tracing("s"));
    ctx.transform_resources(tracing("t"));
    const ComponentResource outer = group(ctx, "outer", {.transforms = {tracing("o")}});
    const ComponentResource inner = group(ctx, "inner", {.parent = outer, .transforms = {tracing("i")}});
    thing(ctx, "leaf", {}, {.parent = inner, .transforms = {tracing("1"), tracing("2")}});
    thing(ctx, "aside");
    static_cast<void>(CustomResource::read(ctx, thing_type, "read", "id"));
  });
  CHECK(run.resource("leaf").inputs.at("trail") == "12iost");
  CHECK(run.resource("outer").inputs.at("trail") == "ost");
  CHECK(run.resource("aside").inputs.at("trail") == "st");
  CHECK(run.resource("early").inputs.empty());
  CHECK(run.resource("read").inputs.empty());
}

TEST_CASE("what a transform moves or adds keeps its marks") {
  const MockRun run = clean_run([](Context& ctx) {
    const CustomResource a = thing(ctx, "a");
    const ProviderResource provider(ctx, "test", "chosen");
    const auto change = [=](ResourceDraft& draft) {
      CHECK_THROWS(draft.inputs.at("password").unwrapped().as_string());
      draft.inputs.set("url", format("db://{}", draft.inputs.get<std::string>("password")));
      draft.inputs.set("owner", a.id());
      draft.options.protect = true;
      draft.options.provider = provider;
    };
    thing(ctx, "b", {{"password", Value::secret(canary)}, {"size", 1}}, {.transforms = {change}});
  });
  const MockResource& b = run.resource("b");
  CHECK(b.inputs == Map{{"password", Value::secret(canary)},
                        {"size", 1},
                        {"url", Value::secret(std::string("db://") + canary)},
                        {"owner", "a-id"}});
  CHECK(edges(run, "b", "owner") == Names{"a"});
  CHECK(b.options.protect == true);
  CHECK_THAT(b.routing.provider, Contains("chosen"));
}

TEST_CASE("a transform that knows a secret makes its changes secret, and cannot put that in plain text") {
  const auto program = [](bool as_alias) {
    return [as_alias](Context& ctx) {
      secret(canary).apply(ctx, [&ctx, as_alias](const std::string& password) {
        ctx.transform_resources([=](ResourceDraft& draft) {
          draft.inputs.set("password", password);
          draft.options.replacement_trigger = password;
          draft.options.aliases.push_back({.name = as_alias ? password : "old"});
        });
      });
      thing(ctx, "a", {{"size", 1}});
    };
  };
  CHECK(clean_run(program(false)).resource("a").inputs == Map{{"password", Value::secret(canary)}, {"size", 1}});
  CHECK(clean_run(program(false)).resource("a").options.replacement_trigger == Value::secret(canary));
  CHECK_THAT(errors_of(program(true)), Contains("an alias contains a secret") && !Contains(canary));
}

TEST_CASE("a transform that fails or oversteps makes the run unclean, even if that is caught") {
  const auto errors = [](std::function<void(Context&, ResourceDraft&)> change) {
    return errors_of([&](Context& ctx) {
      const ComponentResource parent = group(ctx, "parent");
      CHECK_THROWS(thing(ctx, "a", {}, {.parent = parent, .transforms = {std::bind_front(change, std::ref(ctx))}}));
    });
  };
  CHECK_THAT(errors([](Context&, ResourceDraft&) { throw std::runtime_error("no tags"); }),
             Contains("\"a\": a transform failed: no tags"));
  CHECK_THAT(errors([](Context&, ResourceDraft& draft) { draft.options.parent.reset(); }), Contains("the parent"));
  CHECK_THAT(errors([](Context& ctx, ResourceDraft&) { thing(ctx, "b"); }), Contains("cannot make a resource here"));
  CHECK_THAT(errors([](Context&, ResourceDraft& draft) { draft.options.ignore_changes = {"["}; }),
             Contains("ignore_changes"));
}

TEST_CASE("so does a transform of an invoke that fails") {
  CHECK_THAT(errors_of([](Context& ctx) {
               ctx.transform_invokes([](InvokeDraft& /*draft*/) { throw std::runtime_error("no region"); });
               CHECK_THROWS(ctx.invoke("test:index:look"));
             }),
             Contains("no region"));
}

TEST_CASE("a cycle through a transform is reported") {
  CHECK_THAT(errors_of([](Context& ctx) {
               const Promise<std::string> id;
               ctx.transform_resources([id = id.output()](ResourceDraft& draft) { draft.inputs.set("peer", id); });
               id.resolve_from(thing(ctx, "a").id());
             }),
             Contains("cycle"));
}

TEST_CASE("a transform of invokes may itself invoke") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        ctx.transform_invokes([&ctx](InvokeDraft& draft) {
          draft.arguments.set("region", ctx.invoke("test:index:region", {{"name", "north"}}).field("name"));
        });
        ctx.output("result", ctx.invoke("test:index:find", {{"size", 1}}));
      },
      {.on_invoke = [](const InvokeRequest& request) { return request.arguments; }});
  CHECK(run.outputs.at("result") == Map{{"region", "north"}, {"size", 1}});
}

TEST_CASE("mocks run the hooks of a create, and error hooks") {
  Names calls;
  const auto program = [&calls](Context& ctx) {
    const auto noting = [&](const std::string& name, HookOptions options = {}) {
      return Hook(
          ctx, name, [&calls, name](const HookEvent& event) { calls.push_back(name + " " + event.id); }, options);
    };
    const ErrorHook retry(ctx, "retry", [&calls](const HookEvent& event) {
      calls.push_back(event.failed_operation + " failed");
      return true;
    });
    thing(ctx, "a", {},
          {.hooks = {.after_create = {noting("after")},
                     .before_create = {noting("before", {.in_preview = true})},
                     .on_error = {retry}}});
  };
  int attempts = 0;
  clean_run(program, {.on_resource = [&attempts](MockResource& resource) { resource.failed = ++attempts == 1; }});
  CHECK(std::exchange(calls, {}) == Names{"before ", "create failed", "after a-id"});
  clean_run(program, preview());
  CHECK(calls == Names{"before "});
}

TEST_CASE("a hook needs a name of its own, and may not make resources") {
  const auto idle = [](const HookEvent& /*event*/) {};
  CHECK_THAT(errors_of([&](Context& ctx) { std::vector{Hook(ctx, "h", idle), Hook(ctx, "h", idle)}.clear(); }),
             Contains("another has that name"));
  CHECK_THAT(errors_of([](Context& ctx) {
               const Hook making(ctx, "h", [&ctx](const HookEvent& /*event*/) { thing(ctx, "b"); });
               thing(ctx, "a", {}, {.hooks = {.after_create = {making}}});
             }),
             Contains("cannot make a resource here"));
  CHECK_THAT(
      errors_of([&](Context& ctx) { const Hook hook(ctx, "h", idle); }, {.deployment = {.features = {.hooks = false}}}),
      Contains("too old"));
}

TEST_CASE("existence is unknown until the object could exist, and a value resolves with all its marks") {
  const auto program = [](Context& ctx) {
    const CustomResource a = thing(ctx, "a");
    ctx.output("found", array_of(ctx.exists(thing_type, a.id()), ctx.exists(thing_type, secret("other"))));
    thing(ctx, "b", {{"ids", ctx.resolve<Names>(array_of(a.id(), secret("x")))}});
  };
  const Mocks mocks{.on_exists = [](const ReadRequest& request) { return request.id == "a-id"; }};
  const MockRun run = clean_run(program, mocks);
  CHECK(run.outputs.at("found") == array_of(true, Value::secret(false)));
  CHECK(run.resource("b").inputs.at("ids") == Value::secret(array_of("a-id", "x")));
  CHECK(edges(run, "b", "ids") == Names{"a"});
  CHECK(clean_run(program, preview(mocks)).outputs.at("found") == array_of(Value::computed(), Value::secret(false)));
}

}  // namespace
}  // namespace costack::testing
