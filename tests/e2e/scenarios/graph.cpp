// Scenarios about how resources relate to one another, and their options.

#include "scenario.hpp"

namespace costack::e2e {
namespace {

Output<void> after_awaiting(Context& ctx, CustomResource first) {
  const std::string id = co_await first.id();
  const CustomResource second = thing(ctx, "ordered", {{"value", "unrelated"}});
  thing(ctx, "given-awaited-id", {{"value", id}, {"other", "unrelated"}});
  co_await second.id();
  thing(ctx, "ordered-twice");
}

void relations(Context& ctx) {
  const ProviderResource chosen(ctx, "probe", "chosen", {{"region", "north"}}, {.package = probe});
  const ProviderResource lent(ctx, "probe", "lent", {{"region", "south"}}, {.package = probe});
  const ComponentResource outer(ctx, "test:index:Outer", "outer", {{"size", 2}}, {.providers = {lent}});
  const ComponentResource inner(ctx, "test:index:Inner", "inner", {}, {.parent = outer});
  const CustomResource inherits = thing(ctx, "inherits", {}, {.parent = inner});
  thing(ctx, "grandchild", {}, {.parent = inherits});
  thing(ctx, "overrides", {}, {.parent = inner, .provider = chosen});
  outer.register_outputs({{"child", inherits.id()}});

  const CustomResource a = thing(ctx, "a", {{"value", "A"}});
  const CustomResource b = thing(ctx, "b", {{"value", "B"}});
  thing(ctx, "uses",
        {{"one", a.output("value")},
         {"both", Map{{"nested", array_of(format("{}+{}", a.id(), b.id()))}}},
         {"flattened", a.id().apply([b](const std::string& /*id*/) { return b.id(); })},
         {"neither", 1}});
  thing(ctx, "after-a", {{"value", 1}}, {.depends_on = {a}});
  thing(ctx, "after-outer", {}, {.depends_on = {outer}});
  const ComponentResource empty(ctx, "test:index:Empty", "empty", {}, {.depends_on = {b}});
  thing(ctx, "after-empty", {}, {.depends_on = {empty}});
  after_awaiting(ctx, a);
}

void options(Context& ctx) {
  const bool edited = is_edited(ctx);
  const std::string value = edited ? "new" : "old";
  const Properties changing{{"value", value}};

  thing(ctx, "updated", changing);
  thing(ctx, "ignoring", changing, {.ignore_changes = {"value"}});
  thing(ctx, "hiding", {{"value", "hidden-" + value}}, {.hide_diffs = {"value"}});
  const CustomResource replaced = thing(ctx, "replaced", changing, {.replace_on_changes = {"value"}});
  thing(ctx, "follower", {}, {.replace_with = {replaced}});
  thing(ctx, "triggered", {}, {.replacement_trigger = ready(value)});
  thing(ctx, "deleted-first", changing, {.delete_before_replace = true, .replace_on_changes = {"value"}});
  thing(ctx, "timed", {}, {.timeouts = {.create = "1m30s", .update = "2m", .remove = "1h", .read = "5s"}});
  thing(ctx, "concealing", {{"value", "v"}, {"open", "o"}}, {.additional_secret_outputs = {"value"}});
  thing(ctx, "imported", {{"value", "found old-id"}}, {.import_id = "old-id"});

  const ComponentResource vault(ctx, "test:index:Vault", "vault", {}, {.protect = true});
  thing(ctx, "protected", {}, {.parent = vault});
  thing(ctx, "unprotected", {}, {.parent = vault, .protect = false});

  if (!edited) {
    thing(ctx, "retained", {}, {.retain_on_delete = true});
    thing(ctx, "contained", {}, {.deleted_with = thing(ctx, "container")});
  }

  const ProviderResource mapped(ctx, "probe", "mapped", {},
                                {.env_var_mappings = {{"OTHER_SETTING", "PROBE_SETTING"}}, .package = probe});
  ctx.output("setting", ctx.invoke("probe:index:setting", {}, {.package = probe, .provider = mapped}).field("value"));
}

void aliases(Context& ctx) {
  if (!is_edited(ctx)) {
    const ComponentResource group(ctx, "test:index:Old", "old-group");
    thing(ctx, "old-child", {}, {.parent = group});
    thing(ctx, "same-child", {}, {.parent = group});
    thing(ctx, "adopted");
    thing(ctx, "orphaned", {}, {.parent = ComponentResource(ctx, "test:index:Home", "home")});
    thing(ctx, "by-urn");
    return;
  }
  const ComponentResource group(ctx, "test:index:New", "new-group", {},
                                {.aliases = {{.name = "old-group", .type = "test:index:Old"}}});
  const ComponentResource home(ctx, "test:index:Home", "home");
  thing(ctx, "new-child", {}, {.aliases = {{.name = "old-child"}}, .parent = group});
  thing(ctx, "same-child", {}, {.parent = group});
  thing(ctx, "adopted", {}, {.aliases = {{.no_parent = true}}, .parent = home});
  thing(ctx, "orphaned", {}, {.aliases = {{.parent = home}}});
  const Urn old = Urn::make(ctx.stack(), ctx.project(), {}, "probe:index:Thing", "by-urn");
  thing(ctx, "renamed", {}, {.aliases = {{.urn = std::string(old.str())}}});
}

Output<void> unknowns(Context& ctx) {
  const CustomResource source = thing(ctx, "source", {{"value", "known"}});
  const auto invoke = [&ctx](const std::string& name, const Value& value, std::vector<Dependency> after = {}) {
    const InvokeOptions options{.depends_on = std::move(after), .package = probe};
    return ctx.invoke("probe:index:" + name, {{"value", value}}, options).field("value");
  };
  const auto read = [&ctx](std::string name, const Input<std::string>& id) {
    return CustomResource::read(ctx, "probe:index:Thing", std::move(name), id, {}, {.package = probe}).output("value");
  };
  ctx.output("onPlain", invoke("onPlain", "plain"));
  ctx.output("onUnknown", invoke("onUnknown", source.id()));
  ctx.output("onUncreated", invoke("onUncreated", source.output("value")));
  ctx.output("afterUncreated", invoke("afterUncreated", "plain", {source}));
  ctx.output("readKnown", read("read-known", "some-id"));
  ctx.output("readUnknown", read("read-unknown", source.id()));
  ctx.output("secretUnknown", secret(source.id()));
  thing(ctx, "invoke-user", {{"value", invoke("forInput", source.id())}});

  const std::string id = co_await source.id();  // Stops a preview.
  thing(ctx, "late-" + id);
}

// The edit adds a resource, and code that goes on only when that has an id.
Output<void> targeted(Context& ctx) {
  thing(ctx, "target", {{"edited", is_edited(ctx)}});
  if (is_edited(ctx)) {
    const CustomResource skipped = thing(ctx, "skipped");
    ctx.output("length", skipped.id().apply([](const std::string& id) { return id.size(); }));
    if (ctx.config().get<bool>("awaits").value_or(false)) {
      co_await skipped.id();  // Stops a targeted update.
    }
  }
  thing(ctx, "last");
}

void failed_create(Context& ctx) {
  const CustomResource refused = thing(ctx, "refused", {{"refuse", true}});
  thing(ctx, "dependent", {{"value", refused.id()}});
  const CustomResource unrelated = thing(ctx, "unrelated");
  for (const CustomResource& resource : {refused, unrelated}) {
    const Output<std::string> outcome = resource.done().apply([] { return std::string("made"); });
    ctx.output(resource.name(), outcome.recover([](const Error& /*error*/) { return std::string("failed"); }));
  }
  ctx.output("urn", refused.urn());
  if (is_edited(ctx)) {
    refused.id().apply(ctx, [&ctx](const std::string& /*id*/) { thing(ctx, "last"); });  // Never called.
  }
}

void many(Context& ctx) {
  for (int index = 0; index < 300; ++index) {
    static_cast<void>(ComponentResource(ctx, "test:index:Item", "item-" + std::to_string(index)));
  }
}

}  // namespace

Scenarios graph_scenarios() {
  return {{"relations", relations},        {"options", options},   {"aliases", aliases},
          {"unknowns", unknowns},          {"targeted", targeted}, {"many", many},
          {"failed-create", failed_create}};
}

}  // namespace costack::e2e
