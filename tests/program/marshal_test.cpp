// Values on their way to an engine and back, references, and configuration.

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <variant>

#include <costack/value/rewrite.hpp>

#include "program/harness.hpp"
#include "support/random_value.hpp"

namespace costack::testing {
namespace {

struct RuleArgs {
  Input<int> port{};
  Input<std::optional<std::string>> source{};
};
BOOST_DESCRIBE_STRUCT(RuleArgs, (), (port, source))

struct WallArgs {
  static constexpr auto wire_names = WireNames::camel_case;
  std::vector<RuleArgs> inbound_rules{};
  std::optional<bool> strict{};
  Input<std::map<std::string, Input<std::string>>> tags{};
};
BOOST_DESCRIBE_STRUCT(WallArgs, (), (inbound_rules, strict, tags))

struct Rule {
  int port = 0;
  std::optional<std::string> source{};
};
BOOST_DESCRIBE_STRUCT(Rule, (), (port, source))

BOOST_DEFINE_ENUM_CLASS(Tier, small, large)

template <int Release>
struct Versioned : CustomResource {
  static constexpr std::string_view type_token = thing_type;
  explicit Versioned(Rehydrated existing) : CustomResource(std::move(existing)) {}
};

/// A value with outputs in it, and what an engine should be told of it.
struct Planted {
  Value live;
  Value expected;
  std::set<std::string> sources;
};

class Planter {
 public:
  Planter(std::mt19937_64& random, std::vector<CustomResource> sources)
      : random_(&random), sources_(std::move(sources)) {}

  Planted plant(const Value& value) {
    Planted whole;
    std::vector<Value> expected;
    whole.live = map_children(value, [&](const Value& child) {
      Planted part = plant(child);
      expected.push_back(part.expected);
      whole.sources.merge(part.sources);
      return part.live;
    });
    auto next = expected.begin();
    whole.expected = map_children(value, [&](const Value& /*child*/) { return *next++; });
    while (one_in(4)) {
      wrap(whole);
    }
    return whole;
  }

 private:
  bool one_in(unsigned count) { return (*random_)() % count == 0; }

  void wrap(Planted& part) {
    const CustomResource& source = sources_[(*random_)() % sources_.size()];
    const bool known = !one_in(6);
    Output<Value> output =
        source.urn().apply([known, live = part.live](const Urn&) { return known ? ready(live) : unknown<Value>(); });
    if (!known) {
      part = {.live = {}, .expected = Value::computed(), .sources = {}};
    }
    if (one_in(4)) {
      output = secret(output);
      part.expected = Value::secret(part.expected);
    }
    part.live = output;
    part.sources.insert(source.name());
  }

  std::mt19937_64* random_;
  std::vector<CustomResource> sources_;
};

Mocks configured(std::map<std::string, std::string, std::less<>> config,
                 std::set<std::string, std::less<>> secrets = {}) {
  return {.deployment = {.config = std::move(config), .secret_config_keys = std::move(secrets)}};
}

TEST_CASE("A struct of inputs is sent with its outputs resolved, and is read back typed") {
  std::vector<Rule> echoed;
  const MockRun run = clean_run([&](Context& ctx) -> Output<void> {
    const auto a = thing(ctx, "a", {{"port", 443}});
    const auto b = thing(ctx, "b");
    const auto wall = thing(ctx, "wall",
                            WallArgs{.inbound_rules = {{.port = 80}, {.port = a.output<int>("port"), .source = "lan"}},
                                     .tags = {{"owner", b.id()}, {"key", secret("k")}}});
    echoed = co_await wall.output<std::vector<Rule>>("inboundRules");
  });
  CHECK(run.resource("wall").inputs ==
        Map{{"inboundRules", Array{Map{{"port", 80}}, Map{{"port", 443}, {"source", "lan"}}}},
            {"tags", Map{{"key", Value::secret("k")}, {"owner", "b-id"}}}});
  CHECK(edges(run, "wall", "inboundRules") == Names{"a"});
  CHECK(edges(run, "wall", "tags") == Names{"b"});
  REQUIRE(echoed.size() == 2);
  CHECK(echoed[0].source == std::nullopt);
  CHECK(echoed[1].port == 443);
}

TEST_CASE("Nulls, odd keys and wide integers make the round trip as they are") {
  const Map inputs{{"__meta", Map{{"__x", nullptr}, {"", 1}}},
                   {"big", std::int64_t{9007199254740993}},
                   {"list", Array{nullptr, 2}},
                   {"nothing", nullptr}};
  const MockRun run = clean_run([&](Context& ctx) {
    const auto a = thing(ctx, "a", inputs);
    ctx.output("big", a.output<std::int64_t>("big"));
    ctx.output("list", a.output<std::vector<std::optional<int>>>("list"));
    ctx.output("__meta", a.output("__meta"));
    ctx.output("nothing", a.output<std::optional<std::string>>("absent"));
  });
  CHECK(run.resource("a").inputs == inputs);
  CHECK(run.outputs == inputs);
}

TEST_CASE("Random values with outputs, secrets and unknowns anywhere make the round trip") {
  const bool is_preview = GENERATE(false, true);
  std::mt19937_64 random(20240601);
  std::vector<Planted> cases;
  const MockRun run = clean_run(
      [&](Context& ctx) {
        Planter planter(random, {thing(ctx, "a"), thing(ctx, "b"), thing(ctx, "c"), thing(ctx, "d")});
        for (int index = 0; index < 300; ++index) {
          Planted& made =
              cases.emplace_back(planter.plant(random_value(random, {.outputs = false, .resources = false})));
          const std::string name = std::to_string(index);
          ctx.output(name, thing(ctx, name, {{"value", std::exchange(made.live, {})}}).output("value"));
        }
      },
      {.deployment = {.preview = is_preview}});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const std::string name = std::to_string(index);
    const Value& expected = cases[index].expected;
    REQUIRE(run.resource(name).inputs.at("value") == expected);
    REQUIRE(edges(run, name, "value") == Names(cases[index].sources.begin(), cases[index].sources.end()));
    const Value whole = expected.contains_unknowns() ? Value::computed() : strip_wrappers(expected);
    REQUIRE(run.outputs.at(name) == (expected.contains_secrets() ? Value::secret(whole) : whole));
  }
}

TEST_CASE("Depth counts along each branch, and is limited") {
  const auto nested = [](Value value, int depth) {
    for (; depth > 0; --depth) {
      value = Map{{"in", value}};
    }
    return value;
  };
  const MockRun run =
      clean_run([&](Context& ctx) { thing(ctx, "a", {{"v", Array{nested(1, 600), ready(nested(ready(2), 600))}}}); });
  CHECK(run.resource("a").inputs.at("v") == Value(Array{nested(1, 600), nested(2, 600)}));
  CHECK_THAT(errors_of([&](Context& ctx) { thing(ctx, "a", {{"v", nested(ready(nested(ready(1), 600)), 600)}}); }),
             Contains("nests more than 1024 deep"));
}

TEST_CASE("A mismatch names the resource, the path and both types, and never the value") {
  const std::string errors = errors_of([](Context& ctx) {
    ctx.output("rules",
               thing(ctx, "a", {{"rules", array_of(Map{{"port", canary}})}}).output<std::vector<Rule>>("rules"));
  });
  CHECK_THAT(errors, Contains("test:index:Thing \"a\": rules[0].port: expected") && Contains("got string") &&
                         !Contains(canary));
  CHECK_THAT(errors_of([](Context& ctx) { ctx.output("n", thing(ctx, "a", {{"n", 1.5}}).output<int>("n")); }),
             Contains("\"a\": n:"));
}

TEST_CASE("A preview lacks ids and computed properties, and keeps a secret unknown both secret and unknown") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto a = thing(ctx, "a", {{"given", 1}}, {.additional_secret_outputs = {"key"}});
        thing(ctx, "b", {{"deep", Map{{"id", a.id()}, {"given", a.output("given")}}}});
        ctx.output("key", a.output("key"));
        ctx.output("marked", secret(a.id()));
      },
      preview());
  CHECK(run.resource("b").inputs == Map{{"deep", Map{{"given", 1}, {"id", Value::computed()}}}});
  CHECK(run.outputs == Map{{"key", Value::secret(Value::computed())}, {"marked", Value::secret(Value::computed())}});
}

TEST_CASE("A remote component receives output values, and a resource in them is no dependency") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto a = thing(ctx, "a", {{"size", 1}});
        const auto b = thing(ctx, "b");
        const auto r = remote(
            ctx, "r",
            {{"spec", Map{{"id", secret(a.id())}, {"size", a.output("size")}, {"plain", ready(2)}}}, {"peer", b}});
        thing(ctx, "c", {{"peer", r.output("peer")}, {"spec", r.output("spec")}});
      },
      preview());
  const std::vector<Urn> a{urn_of("a")};
  CHECK(run.resource("r").inputs.at("spec") == Value(Map{{"id", Value::output({.secret = true, .dependencies = a})},
                                                         {"plain", 2},
                                                         {"size", Value::output({.value = 1, .dependencies = a})}}));
  CHECK(edges(run, "r") == Names{"a"});
  CHECK(edges(run, "r", "peer").empty());
  CHECK(edges(run, "c", "peer") == Names{"r"});
  CHECK(edges(run, "c", "spec") == Names{"a", "r"});
}

TEST_CASE("An output value given to a custom resource collapses, and keeps its dependencies") {
  const MockRun run = clean_run([](Context& ctx) {
    thing(ctx, "a", {{"v", array_of(Value::output({.value = 1, .secret = true, .dependencies = {urn_of("far")}}))}});
  });
  CHECK(run.resource("a").inputs.at("v") == Value(array_of(Value::secret(1))));
  CHECK(edges(run, "a", "v") == Names{"far"});
}

TEST_CASE("References keep no id and an unknown id apart, and an unregistered type gives a plain handle") {
  const MockRun run = clean_run(
      [](Context& ctx) -> Output<void> {
        const auto custom = thing(ctx, "custom");
        const auto holder = thing(ctx, "holder", {{"custom", custom}, {"component", group(ctx, "g")}});
        CHECK(co_await holder.output<CustomResource>("custom") == custom);
        const Resource component = co_await holder.output<Resource>("component");
        CHECK(component.name() == "g");
        CHECK_FALSE(component.as<CustomResource>());
        CHECK(component.as<RemoteComponent>());
        ctx.output("component", component);
      },
      preview());
  CHECK(run.resource("holder").inputs.at("custom").as_resource().id == Value::computed());
  CHECK(edges(run, "holder", "custom") == Names{"custom"});
  CHECK(run.outputs.at("component") == Value(ResourceReference{.urn = urn_of("g", "test:index:Group")}));
}

TEST_CASE("A reference takes the exact version, else the newest of its major, else stays plain") {
  const auto [version, release] =
      GENERATE(table<std::string, int>({{"1.0.0", 10}, {"1.2.0", 15}, {"2.9.0", 20}, {"", 20}, {"3.0.0", 0}}));
  int found = -1;
  clean_run(
      [&](Context& ctx) -> Output<void> {
        ctx.types().add_module("test:index", "1.0.0", TypeRegistry::factory<Versioned<10>>());
        ctx.types().add_module("test:index", "1.5.0", TypeRegistry::factory<Versioned<15>>());
        ctx.types().add_module("test:index", "2.0.0", TypeRegistry::factory<Versioned<20>>());
        CHECK_THROWS_WITH(ctx.types().add_module("test:index", "2.0.0", {}), Contains("registered already"));
        const Resource far = co_await thing(ctx, "a").output<Resource>("ref");
        // With no entry, any handle of the right token will do.
        const bool old = far.as<Versioned<10>>().has_value();
        const int newer = far.as<Versioned<15>>() ? 15 : 20;
        const int older = far.as<Versioned<20>>() ? 0 : 10;
        found = old ? older : newer;
      },
      giving({{"ref", ResourceReference{.urn = urn_of("far"), .id = "far-id", .package_version = version}}}));
  CHECK(found == release);
}

TEST_CASE("A rehydrated resource asks for its outputs once, and counts as itself") {
  int fetches = 0;
  Mocks mocks = giving({{"ref", ResourceReference{.urn = urn_of("far"), .id = "far-id"}}});
  mocks.on_invoke = [&](const InvokeRequest& request) {
    ++fetches;
    CHECK(request.token == "pulumi:pulumi:getResource");
    return Map{{"state", Map{{"size", 3}, {"key", Value::secret("k")}}}};
  };
  const MockRun run = clean_run(
      [](Context& ctx) -> Output<void> {
        const auto far = co_await thing(ctx, "a").output<CustomResource>("ref");
        thing(ctx, "b", {{"id", far.id()}, {"key", far.output("key")}, {"size", far.output("size")}});
      },
      mocks);
  CHECK(fetches == 1);
  CHECK(run.resource("b").inputs == Map{{"id", "far-id"}, {"key", Value::secret("k")}, {"size", 3}});
  CHECK(edges(run, "b", "size") == Names{"far"});
  CHECK_THAT(errors_of([](Context& ctx) { ctx.output("p", thing(ctx, "a").output<ProviderResource>("ref")); }, mocks),
             Contains("not the type of resource asked for"));
}

TEST_CASE("Configuration is typed") {
  clean_run(
      [](Context& ctx) {
        const Config config = ctx.config();
        CHECK(config.require("count") == "3");
        CHECK(config.require<int>("count") == 3);
        CHECK(config.require<bool>("flag"));
        CHECK(config.require<Tier>("tier") == Tier::large);
        CHECK(config.require<std::vector<Rule>>("rules").at(0).port == 22);
        CHECK(config.require("aws:region") == ctx.config("aws").require("region"));
        CHECK(config.get("absent") == std::nullopt);
        CHECK_FALSE(config.get_secret("absent").has_value());
        CHECK_THROWS_WITH(config.require("absent"), Contains("config set project:absent"));
        CHECK_THROWS_WITH(config.require<int>("tier"), Contains("project:tier does not fit") && !Contains("large"));
      },
      configured({{"project:count", "3"},
                  {"project:flag", "True"},
                  {"project:tier", "large"},
                  {"project:rules", "[{\"port\": 22}]\r\n"},
                  {"aws:region", "north"}}));
}

TEST_CASE("A secret key is read only as a secret") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const Config config = ctx.config();
        CHECK_THROWS_WITH(config.get("key"), Contains("is secret") && !Contains(canary));
        CHECK_THROWS_WITH(config.require_secret<int>("key"), Contains("does not fit") && !Contains("canary"));
        CHECK_THROWS_WITH((config.require_secret<std::map<std::string, int>>("map")), !Contains(canary));
        ctx.output("key", config.require_secret("key"));
        ctx.output("plain", config.require_secret<int>("plain"));
      },
      configured(
          {{"project:key", canary}, {"project:map", std::string("{\"") + canary + "\": true}"}, {"project:plain", "1"}},
          {"project:key", "project:map"}));
  CHECK(run.outputs == Map{{"key", Value::secret(canary)}, {"plain", Value::secret(1)}});
}

TEST_CASE("A stack reference gives each output with its own secrecy") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const StackReference network(ctx, "org/network/prod");
        thing(
            ctx, "a",
            {{"absent", network.get("absent")}, {"key", network.get("key")}, {"vpc", network.get<std::string>("vpc")}});
      },
      giving({{"outputs", Map{{"key", Value::secret("k")}, {"vpc", "v"}}}}));
  CHECK(run.resource("org/network/prod").inputs == Map{{"name", "org/network/prod"}});
  CHECK(run.resource("org/network/prod").id == "org/network/prod");
  CHECK(run.resource("a").inputs == Map{{"absent", nullptr}, {"key", Value::secret("k")}, {"vpc", "v"}});
}

}  // namespace
}  // namespace costack::testing
