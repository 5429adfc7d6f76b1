// The programs that the tests of components, hooks and transforms run under Pulumi.

#include "probe.hpp"

namespace costack::e2e {
namespace {

const Package shop{.version = "1.2.0"};

int setting(const Context& ctx, const char* key) { return ctx.config().get<int>(key).value_or(0); }

RemoteComponent store(Context& ctx, std::string name, Value title, ResourceOptions options = {}) {
  options.package = shop;
  return {ctx,
          "shop:index:Store",
          std::move(name),
          {{"title", std::move(title)}, {"safeCode", secret("canary-7f3a")}, {"shelves", Array()}},
          std::move(options)};
}

Output<void> note(std::string moment, HookEvent event) {
  const auto before = co_await event.old_outputs.get<std::optional<int>>("size");
  const auto after = co_await event.new_inputs.get<std::optional<int>>("size");
  record(moment + " " + std::string(event.urn.name()) + " " + std::to_string(before.value_or(0)) + ">" +
         std::to_string(after.value_or(0)));
}

void hooks(Context& ctx) {
  const auto hook = [&ctx](const std::string& moment) {
    return std::vector{Hook(ctx, moment, [moment](HookEvent event) { return note(moment, std::move(event)); })};
  };
  // It asks the engine for something while that waits for it.
  const Hook asking(ctx, "asking", [&ctx](HookEvent /*event*/) -> Output<void> {
    co_await ctx.invoke("probe:index:fromHook", {}, {.package = probe});
  });
  Hooks all{hook("after_create"),  hook("after_delete"),  hook("after_update"),
            hook("before_create"), hook("before_delete"), hook("before_update")};
  all.after_delete.push_back(asking);
  if (setting(ctx, "alone") == 0) {
    thing(ctx, "other");
  }
  if (const int size = setting(ctx, "size"); size != 0) {
    thing(ctx, "a", {{"size", size}}, {.hooks = all});
  }
}

void failing_hooks(Context& ctx) {
  const ErrorHook twice(ctx, "twice", [](const HookEvent& event) {
    record("failed to " + event.failed_operation + " " + std::to_string(event.errors.size()));
    return event.errors.size() < 2;
  });
  const Hook leaking(ctx, "leaking", [](HookEvent event) -> Output<void> {
    throw std::runtime_error("bad password " + co_await event.new_inputs.get<std::string>("password"));
  });
  thing(ctx, "refused", {{"refuse", true}}, {.hooks = {.on_error = {twice}}});
  thing(ctx, "guarded", {{"password", secret("canary-7f3a")}}, {.hooks = {.before_create = {leaking}}});
}

ResourceTransform tracing(std::string mark) {
  return [mark = std::move(mark)](ResourceDraft& draft) {
    if (draft.custom) {
      draft.inputs.set("trail", draft.inputs.get<std::optional<std::string>>("trail").apply(
                                    [mark](const auto& trail) { return trail.value_or("") + mark; }));
    }
  };
}

void transforms(Context& ctx) {
  const CustomResource first = thing(ctx, "first", {{"value", "F"}});
  ctx.transform_resources(tracing("s"));
  ctx.transform_invokes([](InvokeDraft& draft) {
    draft.arguments.set("value", format("{}!", draft.arguments.get<std::string>("value")));
  });
  const ComponentResource group(ctx, "test:index:Group", "group", {}, {.transforms = {tracing("g")}});
  const auto adding = [first](ResourceDraft& draft) {
    if (draft.custom) {
      draft.inputs.set("added", first.output("value"));
      draft.options.retain_on_delete = true;
    }
  };
  const RemoteComponent outer = store(ctx, "outer", "Outer", {.parent = group, .transforms = {tracing("o"), adding}});
  store(ctx, "inner", "Inner", {.parent = outer, .transforms = {tracing("i")}});
  thing(ctx, "own", {}, {.parent = outer});
  ctx.output("asked", ctx.invoke("probe:index:echo", {{"value", "mine"}}, {.package = probe}).field("value"));
}

void builtins(Context& ctx) {
  ctx.require_pulumi_version(ctx.config().require("range"));
  const Stash stash(ctx, "stash", setting(ctx, "size"));
  ctx.output("stash", array_of(stash.input(), stash.kept()));
  ctx.output("exists", ctx.exists("probe:index:Thing", thing(ctx, "a").id(), {}, {.package = probe}));
}

void faulty(Context& ctx) {
  const RemoteComponent component(
      ctx, "shop:index:Faulty", "faulty",
      {{"fault", setting(ctx, "size") == 0 ? Value(ctx.config().require("fault")) : Value(1)}}, {.package = shop});
}

}  // namespace
}  // namespace costack::e2e

int main(int argc, char** argv) {
  using namespace costack::e2e;
  const std::map<std::string, costack::Program> scenarios{{"hooks", hooks},
                                                          {"failing-hooks", failing_hooks},
                                                          {"transforms", transforms},
                                                          {"builtins", builtins},
                                                          {"faulty", faulty}};
  return costack::run(argc, argv,
                      [&](costack::Context& ctx) { return scenarios.at(ctx.config().require("scenario"))(ctx); });
}
