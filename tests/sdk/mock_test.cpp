// Generated code against mocks.

#include <cstdlib>

#include <costack/pkg/shelter/hut.hpp>
#include <costack/pkg/zoo/any_lock.hpp>
#include <costack/pkg/zoo/config.hpp>
#include <costack/pkg/zoo/count_animals.hpp>
#include <costack/pkg/zoo/get_gate.hpp>
#include <costack/pkg/zoo/pen.hpp>
#include <costack/pkg/zoo/provider.hpp>
#include <costack/pkg/zoo/staff/v1/keeper.hpp>
#include <costack/pkg/zoo/tour.hpp>
#include <costack/value/json.hpp>

#include "program/harness.hpp"

namespace costack::testing {
namespace {

namespace zoo = pkg::zoo;
using zoo::Pen;
using zoo::staff::v1::Keeper;

Map json(std::string_view text) { return parse_json(text).value().as_object(); }

Value at(const Map& map, std::string_view path) { return PropertyPath::parse(path).value().get(map).value(); }

Map inputs_of(const zoo::PenArgs& args) {
  return clean_run([&args](Context& ctx) { const Pen pen(ctx, "pen", args); }).resource("pen").inputs;
}

TEST_CASE("literals and braced lists fit at any depth, and what is unset is left out") {
  CHECK(inputs_of({.name = "a"}) == Map{{"name", "a"}});
  CHECK(inputs_of({.animal = zoo::CatArgs{.legs = 4},
                   .class_ = std::string("A"),
                   .diet = zoo::Diet::meat,
                   .extra = Map{{"any", 1}},
                   .family = {.children = {{.name = "cub"}, {}}, .mate = zoo::FamilyArgs{.name = "mate"}},
                   .gate = {.lock = {}, .name = "front", .width_cm = 90},
                   .gates = {},
                   .level = zoo::Level::minus_1,
                   .linux_ = false,
                   .name = "a",
                   .shelter = {.pitch = 0.5},
                   .size = std::nullopt,
                   .tags = {{"team", "cats"}},
                   .wings = {{"east", {{.lock = {.tries = 1}, .name = "side"}}}}}) == json(R"({
    "animal": {"kind": "cat", "legs": 4}, "class": "A", "diet": "raw meat", "extra": {"any": 1},
    "family": {"children": [{"name": "cub"}, {}], "mate": {"name": "mate"}},
    "gate": {"lock": {"tries": 3}, "name": "front", "widthCm": 90}, "gates": [], "level": -1, "linux": false,
    "name": "a", "shelter": {"pitch": 0.5}, "tags": {"team": "cats"},
    "wings": {"east": [{"lock": {"tries": 1}, "name": "side"}]}})"));
  CHECK(inputs_of({.name = "a", .sign = Asset::from_text("Lions")}).at("sign") == Asset::from_text("Lions"));
}

TEST_CASE("arguments can be built in steps, from containers") {
  zoo::PenArgs args{.name = "a"};
  args.family.name = "pride";
  args.gates = std::vector<zoo::GateArgs>{{.name = "one"}};
  args.tags = std::map<std::string, Input<std::string>>{{"team", "cats"}};
  args.size = std::optional(4);
  CHECK(
      inputs_of(args) ==
      json(
          R"({"family": {"name": "pride"}, "gates": [{"name": "one"}], "name": "a", "size": 4, "tags": {"team": "cats"}})"));
}

TEST_CASE("outputs fit at any depth, and keep their marks there") {
  const auto program = [](Context& ctx) {
    const Pen first(ctx, "first", {.gate = {.name = "front"}, .name = "a"});
    const Pen second(ctx, "second",
                     {.family = secret(zoo::FamilyArgs{.name = "hidden"}),
                      .gate = first.gate(),
                      .gates = {{.lock = {.code = secret(canary)}, .name = first.id()}, first.gate()},
                      .name = first.name(),
                      .password = "plain",
                      .tags = {{"later", unknown<std::string>()}, {"now", "x"}}});
  };
  const MockRun run = clean_run(program);
  const Map& inputs = run.resource("second").inputs;
  CHECK(inputs.at("family") == Value::secret(Map{{"name", "hidden"}}));
  CHECK(inputs.at("gate") == Map{{"name", "front"}});
  CHECK(at(inputs, "gates[0].lock.code") == Value::secret(canary));
  CHECK(at(inputs, "gates[0].name") == "first-id");
  CHECK(at(inputs, "gates[1].name") == "front");
  CHECK(inputs.at("name") == "a");
  CHECK(inputs.at("password") == Value::secret("plain"));
  CHECK(inputs.at("tags") == Map{{"later", Value::computed()}, {"now", "x"}});
  CHECK(edges(run, "second", "gate") == Names{"first"});
  CHECK(edges(run, "second", "tags").empty());
}

TEST_CASE("the schema's options go with a resource, beside the program's") {
  const MockRun run = clean_run([](Context& ctx) {
    const zoo::Provider provider(ctx, "north", {.city = "Bergen"});
    const Pen pen(ctx, "pen", {.name = "a"}, {.provider = provider, .replace_on_changes = {"name"}});
    const Pen pinned(ctx, "pinned", {.name = "a"}, {.package = {.version = "2.0.0"}});
    ctx.output("found", Pen::read(ctx, "found", "pen-7", {.name = "b"}).name());
  });
  const MockResource& pen = run.resource("pen");
  CHECK(run.resource("north").type == "pulumi:providers:zoo");
  CHECK_THAT(pen.routing.provider, Contains("north"));
  CHECK(pen.routing.version == "2.1.0");
  CHECK(run.resource("pinned").routing.version == "2.0.0");
  CHECK(pen.options.additional_secret_outputs == Names{"password"});
  CHECK(pen.options.aliases.at(0).type == "zoo:index:Cage");
  CHECK(pen.options.replace_on_changes ==
        Names{"name", "gate.lock.maker", "gates[*].lock.maker", "wings[*][*].lock.maker"});
  CHECK(run.resource("found").is_read);
  CHECK(run.resource("found").id == "pen-7");
  CHECK(run.outputs.at("found") == "b");
}

TEST_CASE("a parameterized package keeps its bytes") {
  CHECK(pkg::shelter::package().name == "builder");
  CHECK(pkg::shelter::package().parameterization == Parameterization{"shelter", "1.0.0", {"\0\xff\"", 3}});
  const MockRun run = clean_run([](Context& ctx) { const pkg::shelter::Hut hut(ctx, "hut"); });
  CHECK_FALSE(run.resource("hut").routing.package_ref.empty());
}

TEST_CASE("a default may come from the environment, and a bad one makes the run unclean even if caught") {
  ::setenv("ZOO_PEN_SIZE", "12", 1);
  CHECK(inputs_of({.name = "a"}).at("size") == 12);
  CHECK(inputs_of({.name = "a", .size = 1}).at("size") == 1);
  ::setenv("ZOO_PEN_SIZE", canary, 1);
  const std::string errors = errors_of([](Context& ctx) { CHECK_THROWS(Pen(ctx, "pen", {.name = "a"})); });
  ::unsetenv("ZOO_PEN_SIZE");
  CHECK_THAT(errors, Contains("\"ZOO_PEN_SIZE\" must be an integer") && !Contains(canary));
}

TEST_CASE("outputs are read as their types") {
  const auto program = [](Context& ctx) -> Output<void> {
    const Pen pen(ctx, "pen", {.name = "a"});
    const zoo::Gate gate = co_await pen.gate();
    CHECK(gate.name() == "front");
    CHECK(gate.width_cm() == 90.5);
    CHECK_FALSE(gate.lock().has_value());
    const auto [animal, diet, family, size] = co_await all(pen.animal(), pen.diet(), pen.family(), pen.size<int>());
    CHECK(std::get<zoo::Cat>(animal.value()).legs() == 4);
    CHECK(diet == zoo::Diet::meat);
    CHECK(family->children()->at(0).mate()->name() == "deep");
    CHECK(size == 7);
    CHECK(std::get<pkg::shelter::Tent>((co_await pen.shelter()).value()).poles() == 2);
    ctx.output("size", pen.size());
  };
  const MockRun run = clean_run(program, giving(json(R"({
    "animal": {"kind": "cat", "legs": 4}, "diet": "raw meat", "family": {"children": [{"mate": {"name": "deep"}}]},
    "gate": {"name": "front", "widthCm": 90.5, "new": true}, "shelter": {"poles": 2}, "size": 7})")));
  CHECK(run.outputs.at("size") == 7);
}

TEST_CASE("a field of an output has only its own marks") {
  const Map gate{{"lock", Map{{"code", Value::secret(canary)}, {"maker", Value::computed()}}}, {"name", "front"}};
  const auto program = [](Context& ctx) {
    const Pen pen(ctx, "pen", {.name = "a", .tags = {{"team", "cats"}}});
    const Output<zoo::Gate> whole = pen.gate();
    ctx.output("whole", whole);
    ctx.output("name", whole.name());
    ctx.output("code", whole.lock().code());
    ctx.output("maker", pen.gates().at(0).lock().maker());
    ctx.output("team", pen.tags().at("team"));
    ctx.output("absent", pen.family().mate().name());
    ctx.output("password", pen.password());
    const Pen next(ctx, "next", {.name = whole.name()});
  };
  const MockRun run =
      clean_run(program, preview(giving({{"family", nullptr}, {"gate", gate}, {"gates", array_of(gate)}})));
  CHECK(run.outputs == Map{{"absent", nullptr},
                           {"code", Value::secret(canary)},
                           {"maker", Value::computed()},
                           {"name", "front"},
                           {"password", Value::secret(Value::computed())},
                           {"team", "cats"},
                           {"whole", Value::secret(Value::computed())}});
  CHECK(edges(run, "next", "name") == Names{"pen"});
}

TEST_CASE("what the schema calls secret is secret at any depth, though the provider does not mark it") {
  const Map lock{{"pin", canary}};
  const Map gate{{"lock", lock}, {"name", "front"}};
  Mocks mocks = giving({{"gate", gate}, {"gates", array_of(gate)}});
  mocks.on_invoke = [&](const InvokeRequest& request) {
    return request.token == "zoo:index:anyLock" ? lock : Map{{"gate", gate}};
  };
  const auto program = [](Context& ctx) {
    const Pen pen(ctx, "pen", {.name = "a"});
    ctx.output("name", pen.gate().name());
    ctx.output("hidden", Array{pen.gate(), pen.gates(), pen.gates().at(0).lock(), zoo::any_lock(ctx),
                               zoo::get_gate(ctx, {.name = "front"})});
  };
  const MockRun run = clean_run(program, mocks);
  CHECK(run.outputs.at("name") == "front");
  CHECK(std::ranges::count_if(run.outputs.at("hidden").as_array(), &Value::is_secret) == 5);
}

TEST_CASE("a read with no id is refused") {
  CHECK_THAT(errors_of([](Context& ctx) { static_cast<void>(Pen::read(ctx, "pen", sdk::unset)); }), Contains("empty"));
}

TEST_CASE("a field of any other output has that output's marks") {
  const MockRun run = clean_run([](Context& ctx) {
    const zoo::Gate gate = from_value<zoo::Gate>(Map{{"name", "front"}}).value();
    ctx.output("open", ready(gate).name());
    ctx.output("hidden", secret(std::vector{gate}).at(0).name());
    ctx.output("later", unknown<zoo::Gate>().lock().code());
  });
  CHECK(run.outputs.at("open") == "front");
  CHECK(run.outputs.at("hidden") == Value::secret("front"));
}

TEST_CASE("a secret inside an awaited object cannot become a name") {
  const auto program = [](Context& ctx) -> Output<void> {
    const zoo::Gate gate = co_await Pen(ctx, "pen", {.name = "a"}).gate();
    const Pen named(ctx, gate.name(), {.name = "b"});
  };
  CHECK_THAT(errors_of(program, giving({{"gate", Map{{"name", Value::secret(canary)}}}})),
             Contains("secret") && !Contains(canary));
}

TEST_CASE("a provider that does not fit the generated code is named, with the place and both types") {
  std::string line;
  const auto size = [&line](Context& ctx) { line = here(), ctx.output("size", Pen(ctx, "pen", {.name = "a"}).size()); };
  const MockRun run = run_with_mocks(size, giving({{"size", canary}}));
  CHECK_THAT(run.error_text(), Contains("zoo:index:Pen \"pen\" does not fit the generated code") &&
                                   Contains("size: expected number, got string") && !Contains(canary));
  CHECK_THAT(run.errors.at(0).describe(), Contains(line));
  CHECK_THAT(errors_of(size), Contains("size: there is no such property"));
  CHECK_THAT(errors_of([](Context& ctx) { ctx.output("diet", Pen(ctx, "pen", {.name = "a"}).diet()); },
                       giving({{"diet", "fish"}})),
             Contains("diet: expected a value that its enum lists"));
  CHECK_THAT(
      errors_of([](Context& ctx) { ctx.output("x", Pen(ctx, "pen", {.gates = {}, .name = "a"}).gates().at(2)); }),
      Contains("gates[2]: there is no such property or element") && !Contains("generated"));
  CHECK_THROWS_WITH(from_value<zoo::Gate>(Map{{"name", 1}}).value().name(),
                    Contains("name: expected string, got number"));
}

TEST_CASE("a part of something that is missing fails with it, and does not pass for empty") {
  const auto program = [](Context& ctx) {
    const Pen pen(ctx, "pen", {.gates = {}, .name = "a"});
    const Pen next(ctx, "next", {.name = pen.gates().at(0).name()});
  };
  const MockRun run = run_with_mocks(program);
  CHECK_FALSE(run.clean);
  CHECK(run.resources.size() == 1);

  const auto recovering = [](Context& ctx) {
    const Output<std::string> name = Pen(ctx, "pen", {.gates = {}, .name = "a"}).gates().at(0).name();
    ctx.output("name", name.recover([](const Error& /*error*/) { return std::string("none"); }));
  };
  CHECK(clean_run(recovering).outputs.at("name") == "none");
}

TEST_CASE("references come back as typed resources") {
  const auto program = [](Context& ctx) -> Output<void> {
    sdk::register_types<Pen, zoo::Tour, Keeper, zoo::Provider>(ctx);
    const Keeper keeper(ctx, "keeper");
    const Pen pen(ctx, "pen", {.gate = {.guard = keeper, .name = "front"}, .name = "a"});
    const std::optional<Pen> favourite = co_await Keeper(ctx, "second", {.favourite = pen}).favourite();
    CHECK(favourite == pen);
    const zoo::Gate gate = co_await pen.gate();
    CHECK(gate.guard() == keeper);
    CHECK(ctx.types().find(Pen::type_token, "2.0.0") != nullptr);
    CHECK(ctx.types().find(Pen::type_token, "1.0.0") == nullptr);
    const Pen copy(ctx, "copy", {.gate = gate, .name = favourite->name()});
  };
  for (int deployment = 0; deployment < 2; ++deployment) {
    const MockRun run = clean_run(program);
    CHECK(at(run.resource("copy").inputs, "gate.guard").as_resource().urn.name() == "keeper");
  }
}

TEST_CASE("functions, components and methods") {
  Mocks mocks;
  mocks.on_invoke = [](const InvokeRequest& request) {
    CHECK(request.routing.version == "2.1.0");
    return request.token == "zoo:index:countAnimals" ? Map{{"count", 41}}
                                                     : Map{{"gate", Map{{"lock", Map{{"code", Value::secret(canary)}}},
                                                                        {"name", request.arguments.at("name")}}}};
  };
  mocks.on_call = [](const InvokeRequest& request) {
    CHECK(request.arguments.contains("__self__"));
    return Map{{"ticket", request.arguments.at("seats").to_string()}};
  };
  const auto program = [](Context& ctx) {
    const Output<zoo::GetGateResult> found = zoo::get_gate(ctx, {.name = "front"});
    const zoo::Tour tour(ctx, "tour",
                         {.entrance = {.name = found.gate().name()}, .minutes = 30, .stops = {"a", ready("b")}});
    ctx.output("count", zoo::count_animals(ctx));
    ctx.output("name", found.gate().name());
    ctx.output("code", found.gate().lock().code());
    ctx.output("ticket", tour.book({.seats = 2}).ticket());
  };
  const MockRun run = clean_run(program, mocks);
  CHECK(run.outputs == Map{{"code", Value::secret(canary)}, {"count", 41}, {"name", "front"}, {"ticket", "2"}});
  CHECK(run.resource("tour").remote);
  CHECK(run.resource("tour").inputs == json(R"({"entrance": {"name": "front"}, "minutes": 30, "stops": ["a", "b"]})"));
}

TEST_CASE("the configuration has types, defaults and secrets") {
  Mocks mocks;
  mocks.deployment.config = {{"zoo:token", canary}, {"zoo:gates", "4"}};
  const auto program = [](Context& ctx) {
    const zoo::Config config(ctx);
    CHECK(config.city() == "Oslo");
    CHECK(config.gates() == 4);
    ::setenv("ZOO_OPEN", "1", 1);
    CHECK(config.open() == true);
    ::setenv("ZOO_OPEN", "2", 1);
    CHECK_THROWS_WITH(config.open(), Contains("must be true or false"));
    ::unsetenv("ZOO_OPEN");
    ctx.output("token", config.token());
  };
  CHECK(clean_run(program, mocks).outputs.at("token") == Value::secret(canary));
}

}  // namespace
}  // namespace costack::testing
