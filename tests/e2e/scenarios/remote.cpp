// Scenarios that use Pulumi's conformance providers: remote components, methods and resource references.

#include <string_view>

#include "scenario.hpp"

namespace costack::e2e {
namespace {

const Package component{.version = "13.3.7"};

struct Custom : CustomResource {
  static constexpr std::string_view type_token = "component:index:Custom";
  using CustomResource::CustomResource;

  [[nodiscard]] Output<std::string> value() const { return output<std::string>("value"); }
};

void remote_components(Context& ctx) {
  const CustomResource a = thing(ctx, "a", {{"value", "A"}});
  const CustomResource b = thing(ctx, "b", {{"value", "B"}});

  // Gives x and y to a child, as foo and bar.
  const RemoteComponent splitter(ctx, "output-value-input-deps:index:Component", "splitter",
                                 {{"refs", Map{{"x", a.output("value")}, {"y", b.output("value")}}}},
                                 {.package = {.version = "61.0.0"}});
  thing(ctx, "after-splitter", {}, {.depends_on = {splitter}});

  // Tells what it was told of its inputs' dependencies.
  const RemoteComponent teller(ctx, "component-property-deps:index:Component", "teller",
                               {{"data", array_of(a.id())}, {"reference", b}}, {.package = {.version = "1.33.7"}});
  ctx.output("told", teller.output("propertyDeps"));
  thing(ctx, "uses-teller", {{"value", teller.output("propertyDeps")}});

  const ProviderResource provider(ctx, "component", "chosen", {}, {.package = component});
  const RemoteComponent callable(ctx, "component:index:ComponentCallable", "callable", {{"value", "world"}},
                                 {.package = component, .providers = {provider}});
  ctx.output("prefixed", callable.call("component:index:ComponentCallable/prefixed", {{"prefix", "hello "}}));
}

void leaf_marks(Context& ctx) {
  const Output<Value> a = thing(ctx, "a", {{"value", "A"}}).output("value");
  const Output<Value> b = secret(thing(ctx, "b", {{"value", "B"}}).output("value"));

  const CustomResource picker(ctx, "pick-call:index:Picker", "picker", {}, {.package = {.version = "57.0.0"}});
  const Returned<Value> both = picker.call("pick-call:index:Picker/getBoth", {{"a", a}, {"b", b}}).field("wrapper");
  thing(ctx, "call-a", {{"value", both.field("a")}});
  thing(ctx, "call-b", {{"value", both.field("b")}});
  thing(ctx, "call-whole", {{"value", both.apply([](const Value& whole) { return whole.as_object().size(); })}});

  const InvokeOptions pick{.package = {.version = "55.0.0"}};
  thing(ctx, "invoke-a", {{"value", ctx.invoke("pick:index:pickSecond", {{"first", b}, {"second", a}}, pick)}});
}

void references(Context& ctx) {
  ctx.types().add_module("component:index", "13.0.0", TypeRegistry::factory<Custom>());
  const RemoteComponent maker(ctx, "component:index:ComponentCustomRefOutput", "maker", {{"value", "made"}},
                              {.package = component});
  const Output<Custom> made = maker.output<Custom>("ref");
  thing(ctx, "uses-reference", {{"value", made.apply([](const Custom& custom) { return custom.value(); })}});
  ctx.output("id", made.apply([](const Custom& custom) { return custom.id(); }));

  const CustomResource own(ctx, "component:index:Custom", "own", {{"value", "mine"}}, {.package = component});
  const RemoteComponent copier(ctx, "component:index:ComponentCustomRefInputOutput", "copier", {{"inputRef", own}},
                               {.package = component});
  ctx.output("copied", copier.output<Custom>("outputRef").apply([](const Custom& custom) { return custom.value(); }));

  // Neither of these has a registered type.
  const CustomResource holder = thing(ctx, "holder", {{"component", maker}, {"custom", thing(ctx, "held")}});
  ctx.output("component", holder.output<Resource>("component").apply([](const Resource& resource) {
    return resource.as<CustomResource>() ? ready(Value("has an id")) : resource.output("value");
  }));
  ctx.output("custom",
             holder.output<CustomResource>("custom").apply([](const CustomResource& held) { return held.id(); }));
}

}  // namespace

Scenarios remote_scenarios() {
  return {{"remote-components", remote_components}, {"leaf-marks", leaf_marks}, {"references", references}};
}

}  // namespace costack::e2e
