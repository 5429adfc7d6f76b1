// Policy packs on the embedded engine.

#include <costack/pkg/zoo/pen.hpp>
#include <costack/policy.hpp>

#include "engine/cloud.hpp"

namespace costack::testing {
namespace {

struct Thing : Resource {
  static constexpr std::string_view type_token = "cloud:index:Thing";
  using Resource::Resource;
};

struct Policed : CloudStack {
  /// Gives the run's error, or nothing, and leaves its messages in `heard`.
  std::string enforce(const PolicyPack& pack, Program program, bool previewing = false) {
    StackOptions all = cloud_options();
    all.policies = {pack};
    const Stack stack(io.get_executor(), std::move(all));
    const auto ending = [this](const auto& run) {
      heard.clear();
      for (const Message& message : run.template told<Message>()) {
        heard += message.text + "\n";
      }
      return run.result->has_error() ? run.error().what() : "";
    };
    return previewing ? ending(preview(stack, std::move(program))) : ending(up(stack, std::move(program)));
  }

  std::string heard;
};

Output<void> small(Thing thing, Review review) {
  const int size = co_await thing.output<int>("size");
  if (size > review.setting<int>("most")) {
    review.violation("its size is " + std::to_string(size));
    review.fix("size", review.setting<int>("most"));
  }
}

PolicyPack sizes(Map configuration = {}) {
  return PolicyPack("sizes", "1.0.0")
      .check<Thing>({.name = "small", .settings = {Setting::of<int>("most", 10)}}, small)
      .configure(std::move(configuration));
}

Program sized(Value size) {
  return [size](Context& ctx) { thing(ctx, "a", {{"size", size}}); };
}

TEST_CASE_METHOD(Policed, "a mandatory violation stops its step before the provider hears of it, and all deletes") {
  deploy([](Context& ctx) { thing(ctx, "old"); });
  cloud.plans = 0;
  CHECK_THAT(enforce(sizes(), sized(11)), Contains(R"(the policy "small" of sizes: its size is 11)"));
  CHECK(runs.back().error().code() == StackErrc::policy_violation);
  CHECK(cloud.calls.empty());
  CHECK(cloud.plans == 0);
  CHECK(recorded() == Lines{"old"});
  CHECK(enforce(sizes(), sized(10)).empty());
  CHECK(cloud.calls == Lines{"create a", "delete old"});
}

TEST_CASE_METHOD(Policed, "configuration sets levels and settings") {
  CHECK(enforce(sizes({{"small", "advisory"}}), sized(11)).empty());
  CHECK_THAT(heard, Contains("its size is 11"));
  CHECK(enforce(sizes({{"all", "disabled"}}), sized(12)).empty());
  CHECK(heard.empty());
  CHECK(enforce(sizes({{"small", Map{{"most", 20}}}}), sized(13)).empty());
  CHECK(enforce(sizes({{"all", "disabled"}, {"small", Map{{"enforcementLevel", "remediate"}}}}), sized(14)).empty());
  CHECK(cloud.objects.begin()->second.at("size") == 10);
  CHECK_THAT(heard, Contains("changed its inputs"));
}

TEST_CASE_METHOD(Policed, "a bad pack or configuration is refused before anything is done") {
  const auto nothing_to_say = [](const Resource& /*resource*/, const Review& /*review*/) {};
  const auto needing = [&](Map configuration) {
    return PolicyPack("p", "1.0.0")
        .check({.name = "n", .settings = {Setting::of<std::vector<int>>("list").at_least(2)}}, nothing_to_say)
        .configure(std::move(configuration));
  };
  for (const auto& [pack, complaint] : std::vector<std::pair<PolicyPack, std::string>>{
           {sizes({{"smal", "advisory"}}), R"(has no policy "smal")"},
           {sizes({{"small", "Advisory"}}), "a level is advisory"},
           {sizes({{"small", Map{{"mots", 1}}}}), R"(no setting "mots")"},
           {sizes({{"small", Map{{"most", "1"}}}}), "most: expected"},
           {needing({}), R"("list" is required)"},
           {needing({{"n", Map{{"list", array_of(1)}}}}), "at least 2"},
           {PolicyPack("a b", "1.0.0"), "name is 1 to 100"},
           {PolicyPack("p", "one"), "the policy pack p"},
           {sizes().check({"small"}, nothing_to_say), "reserved or taken"}}) {
    CHECK_THAT(enforce(pack, sized(1)), Contains(complaint));
    CHECK(cloud.calls.empty());
  }
}

TEST_CASE_METHOD(Policed, "a check that cannot tell is put off in a preview, and otherwise counts as a violation") {
  const Program chained = [](Context& ctx) {
    thing(ctx, "b", {{"size", thing(ctx, "a", {{"size", 1}}).id().apply([](const std::string&) { return 11; })}});
  };
  CHECK(enforce(sizes(), chained, true).empty());
  CHECK_THAT(heard, Contains("can't be known during preview"));
  CHECK_THAT(enforce(sizes(), chained), Contains("its size is 11"));
  CHECK(recorded() == Lines{"a"});

  CHECK_THAT(enforce(sizes(), sized("large")), Contains("can't run policy") && Contains("expected"));
  const auto with = [](auto check) { return PolicyPack("p", "1.0.0").check<Thing>({"c"}, check); };
  CHECK_THAT(enforce(with([](const Thing&, const Review&) { return unknown<void>(); }), sized(2)),
             Contains("is not known"));
  CHECK_THAT(enforce(with([](const Thing&, const Review&) { throw std::runtime_error("oops"); }), sized(2)),
             Contains("oops"));
  const auto detached = [](const Thing& one, const Review& review) {
    one.output<int>("size").apply([review](int /*size*/) { review.violation("late"); });
  };
  CHECK_THAT(enforce(with(detached), sized(2)), Contains("late"));
  CHECK(cloud.calls.empty());
}

TEST_CASE_METHOD(Policed, "a secret shows in no finding, and stays one when it is fixed") {
  const auto quoting = [](Thing one, Review review) -> Output<void> {
    review.violation("facts: " + std::string(review.facts(one).properties.at("size").unwrapped().as_string()));
    const std::string size = co_await one.output<std::string>("size");
    review.violation("read: " + size.substr(1));
    throw std::runtime_error(size.substr(1));
  };
  const std::string error =
      enforce(PolicyPack("p", "1.0.0").check<Thing>({"c"}, quoting), sized(Value::secret("the-canary")));
  CHECK_THAT(error + heard, Contains("facts: [secret]") && Contains("withheld") && !Contains("canary"));

  CHECK(enforce(sizes({{"small", "remediate"}}), sized(Value::secret(11))).empty());
  CHECK(state().entries.back().resource.inputs.at("size") == Value::secret(10));
}

TEST_CASE_METHOD(Policed, "a check of the stack sees what the program registered, and a violation stops the deletes") {
  deploy([](Context& ctx) { thing(ctx, "old"); });
  Lines seen;
  const auto whole = [&seen](std::vector<Resource> stack, Review review) -> Output<void> {
    for (const Resource& resource : stack) {
      if (const std::optional<Thing> one = resource.as<Thing>()) {
        seen.push_back(one->name());
        if (co_await one->output<int>("size") > 1 && review.facts(*one).dependencies.size() == 1) {
          review.violation("too large", *one);
        }
      }
    }
  };
  const Program two = [](Context& ctx) {
    thing(ctx, "b", {{"size", 2}}, {.depends_on = {thing(ctx, "a", {{"size", 1}})}});
  };
  CHECK_THAT(enforce(PolicyPack("p", "1.0.0").check_stack({"c"}, whole), two), Contains(R"(on "b": too large)"));
  CHECK(seen == Lines{"a", "b"});
  CHECK(recorded() == Lines{"a", "b", "old"});

  cloud.faults = {"create c"};
  StackOptions all = cloud_options();
  all.policies = {PolicyPack("p", "1.0.0").check_stack({"c"}, whole)};
  const Program failing = [&two](Context& ctx) { return thing(ctx, "c"), two(ctx); };
  CHECK(up(Stack(io.get_executor(), all), failing, {.continue_on_error = true}).finished().errors.size() == 2);
  CHECK(recorded() == Lines{"a", "b", "old"});
}

TEST_CASE_METHOD(Policed, "a check reads a generated type through its accessors") {
  const auto named = [](pkg::zoo::Pen pen, Review review) -> Output<void> { review.violation(co_await pen.name()); };
  StackOptions all = cloud_options();
  all.providers["zoo"] = all.providers["cloud"];
  all.policies = {PolicyPack("p", "1.0.0").check<pkg::zoo::Pen>({"c"}, named)};
  const Program program = [](Context& ctx) {
    CustomResource(ctx, std::string(pkg::zoo::Pen::type_token), "a", {{"name", "lions"}});
  };
  CHECK_THAT(up(Stack(io.get_executor(), all), program).error().what(), Contains("lions"));
}

}  // namespace
}  // namespace costack::testing
