// Converted programs against mocks. The build converts those in programs/.

#include <filesystem>

#include <costack/functions.hpp>
#include <costack/value/json.hpp>

#include "program/harness.hpp"

void chain_program(costack::Context& ctx);
void edges_program(costack::Context& ctx);
void expressions_program(costack::Context& ctx);
void zoo_program(costack::Context& ctx);

namespace costack::testing {
namespace {

Value json(std::string_view text) { return parse_json(text).value(); }

Mocks zoo_mocks(const std::map<std::string, std::string>& config = {}) {
  Mocks mocks = giving({{"gates", json(R"([{"name": "north"}, {"name": "south"}])")}});
  mocks.on_resource = [give = mocks.on_resource](MockResource& resource) {
    give(resource);
    resource.outputs.set("size", resource.inputs.contains("size") ? resource.inputs.at("size") : 5);
  };
  mocks.on_invoke = [](const InvokeRequest& request) { return Map{{"gate", request.arguments}}; };
  for (const auto& [key, value] : config) {
    mocks.deployment.config.emplace("project:" + key, value);
  }
  return mocks;
}

TEST_CASE("expressions mean what they do in PCL") {
  const MockRun run = clean_run(expressions_program, zoo_mocks({{"count", "7"},
                                                                {"free", R"({"list": [{"n": 1}, {"n": 2}]})"},
                                                                {"lazy", "set"},
                                                                {"ratio", "0.00001"},
                                                                {"shape", R"({"width": 1.5})"}}));
  const Value expected = json(R"({
    "arithmetic": [3.5, 3, -3, 1.5, 4000000000, 2, 9],
    "bytes": "\u00007?)"
                              R"(?/\\\"\r\n\u202e*/",
    "choice": ["none", "1", "none"],
    "comparison": [true, false, true, true, true, true],
    "filtered": [0, 2],
    "groups": {"a": ["ab", "ae"], "c": ["cd"]},
    "keyed": {"ab": 3, "cd": 2},
    "lazy": "set",
    "lists": ["cd", 6, 0.00001, "yes", [{"key": 0, "value": "x"}]],
    "nested": [[["ab", "cd", "ae"]], [[]], "{\"first\":\"ab\",\"second\":2}"],
    "recovered": "no: the text is not base64",
    "shape": [1.5, true],
    "splats": [[], [7], [1, 2], [1, 2]],
    "strings": [2, "a++b", "aGk=", "da39a3ee5e6b4b0d3255bfef95601890afd80709"],
    "text": [0.00001, "0.00001 {}", "1000000000000000000000 ", "<ab><cd><ae>", "s"],
    "tried": ["last", false, 1, true],
    "tuple": ["two", 3, 3, ["1", "\"two\"", "{\"three\":3}"]]})");
  CHECK(run.outputs.size() == expected.as_object().size());
  for (const auto& [name, value] : expected.as_object()) {
    CAPTURE(name);
    CHECK(run.outputs.at(name) == value);
  }
}

TEST_CASE("resources get their arguments, options and ranges") {
  const MockRun run = clean_run(zoo_program, zoo_mocks({{"gateCode", canary}, {"pens", R"({"apes": 2, "owls": 1})"}}));
  const MockResource& lions = run.resource("lions");
  CHECK(lions.inputs ==
        Map{{"animal", Map{{"kind", "cat"}, {"legs", 4}}},
            {"diet", "raw meat"},
            {"gate", Map{{"lock", Map{{"code", Value::secret(canary)}, {"tries", 3}}}, {"name", "front"}}},
            {"name", "lions-stack"},
            {"size", 12},
            {"tags", Map{{"city", "Oslo"}, {"cost centre", "7"}}}});
  CHECK(lions.options.protect == true);
  CHECK(lions.options.ignore_changes == Names{R"(tags["cost centre"])", "gates[*].name"});
  CHECK_THAT(lions.routing.provider, Contains("::local::"));
  CHECK(run.resource("pen-apes").dependencies.size() == 2);
  CHECK(run.resource("sign-1").inputs.at("sign") == Asset::from_text("Gate south"));
  CHECK(run.outputs == Map{{"entrance", "lions-stack/front"}, {"sizes", Map{{"apes", 24}, {"owls", 12}}}});
}

TEST_CASE("components can feed one another") {
  const MockRun run = clean_run(chain_program, zoo_mocks());
  CHECK(run.outputs.at("signs") == Array{"next: pen of 2", "next: pen of 1"});
  CHECK(run.resource("west").type == "components:index:Wing");
  CHECK(run.resource("west-cage-1").parent == run.resource("west").urn);
  CHECK(run.resources.size() == 9);
}

TEST_CASE("marks stay on their own leaves, and what must be plain is waited for") {
  const std::string marker = SCRATCH_DIR "-marker";
  std::filesystem::remove(marker + "-second");
  Mocks mocks = zoo_mocks({{"marker", marker}});
  mocks.on_exists = [](const ReadRequest& request) {
    return request.id == "old-7" && request.state.at("name") == "old";
  };
  mocks.on_call = [](const InvokeRequest& request) {
    return Map{{"ticket", request.arguments.at("seats").to_string()}};
  };
  const MockRun run = clean_run(edges_program, mocks);
  const MockResource& second = run.resource("second");
  CHECK(second.inputs == Map{{"class", Value::secret(canary)},
                             {"extra", json(R"([1, {"a": "first-id"}])")},
                             {"gate", nullptr},
                             {"gates", json(R"([{"name": "a"}, {"name": "first", "widthCm": 90}])")},
                             {"name", "first"}});
  CHECK(second.options.timeouts.remove == "5m");
  CHECK(second.options.aliases.front().name == "once");
  CHECK(second.routing.version == "2.2.0");
  CHECK(std::filesystem::remove(marker + "-second"));
  CHECK(run.resource("old").is_read);
  CHECK(run.resource("tour").inputs.at("minutes").unwrapped() == 5);
  CHECK(run.resource("part-late").parent == run.resource("part").urn);
  CHECK(run.outputs == Map{{"format", "size 5!"}, {"found", true}, {"ticket", "2"}});
}

TEST_CASE("a function that fails quotes no value") {
  using Catch::Matchers::Message;
  CHECK_THROWS_MATCHES(fn::convert<double>(canary), Error, Message("cannot convert this string to a number"));
  CHECK_THROWS_AS(fn::convert<std::int64_t>(1.5), Error);
  CHECK_THROWS_AS(fn::convert<bool>(1), Error);
  CHECK_THROWS_AS(fn::at(Array{1}, -1), Error);
  CHECK_THROWS_MATCHES(fn::at(Map(), canary), Error, Message("the map has no such key"));
  CHECK_THROWS_AS(fn::element(Names(), 0), Error);
  CHECK_THROWS_AS(fn::single_or_none(Names(2)), Error);
  CHECK_THROWS_AS(fn::max(std::vector<double>()), Error);
  CHECK_THROWS_AS(fn::range(INT64_MIN, INT64_MAX), Error);
  CHECK_THROWS_WITH(fn::read_file("/"), Contains("Is a directory"));
  std::map<std::string, int> map{{"a", 1}};
  CHECK_THROWS_AS(fn::insert(map, "a", 2), Error);
  CHECK(fn::remainder(INT64_MIN, std::int64_t{-1}) == 0);
}

TEST_CASE("a command's failure says what it printed, unless it was given a secret") {
  const auto errors_of = [](bool is_secret) {
    const auto program = [is_secret](Context& ctx) {
      const Names words{"sh", "-c", "echo \"$0\"; exit 3", canary};
      ctx.output("done", fn::run_command(ctx, is_secret ? secret(words) : ready(words)));
    };
    return run_with_mocks(program).error_text();
  };
  CHECK_THAT(errors_of(false), Contains("exited with status 3") && Contains(canary));
  CHECK_THAT(errors_of(true), !Contains(canary) && !Catch::Equals(""));
  const auto asking = [](Context& ctx) {
    ctx.output("all", Array{fn::command_succeeds(ctx, {"true"}), fn::command_succeeds(ctx, {"/no/such/program"})});
  };
  CHECK(clean_run(asking).outputs.at("all") == Array{true, false});
}

}  // namespace
}  // namespace costack::testing
