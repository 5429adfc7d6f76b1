// Cycles, errors and size; and the purposes that deploy nothing.

#include <random>
#include <set>

#include <fmt/core.h>

#include "harness.hpp"

namespace costack::module::testing {
namespace {

using Catch::Contains;

/// Two calls of one module. Each gives the other's output `taken` to its variable `fed`.
Files feeding(const std::string& meta, const std::string& pick, const std::string& taken) {
  const auto call = [&](const std::string& name, const std::string& other) {
    return fmt::format("module \"{}\" {{\nsource = \"./m\"\n{}\nfed = module.{}{}.{}\n}}\n", name, meta, other, pick,
                       taken);
  };
  return {{"main.tf", call("a", "b") + call("b", "a")}, {"m/main.tf", R"(variable "fed" {}
            resource "test_thing" "free" {}
            resource "test_thing" "fed" { any = var.fed }
            output "free" { value = test_thing.free.id }
            output "fed" { value = test_thing.fed.id })"}};
}

TEST_CASE("two modules may feed each other through unrelated inputs and outputs") {
  const struct {
    std::string meta, pick, address, expected;
  } cases[] = {
      {"", "", "module.a", R"("module.b.test_thing.free")"},
      {"count = 2", "[0]", "module.a[1]", R"("module.b[0].test_thing.free")"},
      {"count = 2", "[1 - count.index]", "module.a[0]", R"("module.b[1].test_thing.free")"},
      {"count = 1", "[*]", "module.a[0]", R"(["module.b[0].test_thing.free"])"},
      {"for_each = toset([\"k\"])", "[each.key]", "module.a[\"k\"]", R"("module.b[\"k\"].test_thing.free")"},
  };
  const std::uint32_t seed = GENERATE(0U, 1U);
  for (const auto& [meta, pick, address, expected] : cases) {
    CAPTURE(meta, pick);
    const Outcome outcome = succeed(feeding(meta, pick, "free"), {.seed = seed});
    CHECK(json_of(*outcome.resources.at(address + ".test_thing.fed").config.find("any")) == expected);
    CHECK_THAT(only_error(feeding(meta, pick, "fed"), {.seed = seed}),
               Contains("cycle") && Contains(".var.fed at m/main.tf:1") && Contains(".fed at m/main.tf:5"));
  }
}

TEST_CASE("a cycle is reported once, in order, with the place of each link") {
  const Outcome outcome = run(R"(locals { a = false ? test_thing.b.id : "" }
resource "test_thing" "b" { name = data.test_lookup.c.id }
data "test_lookup" "c" { name = local.a }
resource "test_thing" "dependant" { name = local.a }
resource "test_thing" "apart" {})");
  REQUIRE(outcome.errors.size() == 1);
  CHECK_THAT(outcome.errors[0], Catch::EndsWith(R"(
  the local value local.a at main.tf:1:10
  waits for the resource test_thing.b at main.tf:2:1
  waits for the data source data.test_lookup.c at main.tf:3:1
  which waits for the first)"));
  CHECK(outcome.addresses() == Strings{"test_thing.apart"});
}

TEST_CASE("any kind of link can close a cycle") {
  const Files::value_type child{"m/main.tf", "resource \"test_thing\" \"a\" {}\noutput \"x\" { value = 1 }"};
  for (const char* main : {
           "locals { a = local.a }",
           "resource \"test_thing\" \"a\" {\ncount = 0\nname = local.a\n}\nlocals { a = test_thing.a }",
           "provider \"test\" { region = test_thing.a.id }\nresource \"test_thing\" \"a\" {}",
           "module \"m\" {\nsource = \"./m\"\ncount = module.m[0].x\n}",
           R"(module "m" {
                source     = "./m"
                depends_on = [test_thing.b]
              }
              resource "test_thing" "b" { depends_on = [module.m] })",
           "terraform {\nrequired_providers { test = {} }\n}\nprovider \"test\" { region = provider::test::glue(1) }",
       }) {
    CAPTURE(main);
    CHECK_THAT(only_error({child, {"main.tf", main}}, {.seed = GENERATE(0U, 1U)}),
               Contains("cycle") && !Contains(".cpp"));
  }
}

TEST_CASE("each error is reported once, where it arose, and nothing downstream reaches the host") {
  const Outcome outcome = run({{"main.tf", R"(
    locals {
      unused = 1 + "one"
      broken = [][0]
      quiet  = try(local.broken, "hidden")
    }
    resource "test_thing" "fails" { name = "fail" }
    resource "test_thing" "uses" { name = local.quiet }
    resource "test_thing" "follows" { depends_on = [test_thing.fails] }
    resource "test_thing" "follows_module" { depends_on = [module.m] }
    resource "test_thing" "apart" { name = module.m[7].fine }
    module "m" {
      source = "./m"
      count  = 50
    }
    module "never" {
      source     = "./m"
      depends_on = [test_thing.uses]
    }
    output "quiet" { value = test_thing.uses.id })"},
                               {"m/main.tf", "locals { broken = {}.a }\noutput \"fine\" { value = 1 }"}},
                              {.seed = GENERATE(0U, 1U)});
  CAPTURE(outcome.errors);
  CHECK(outcome.errors.size() == 4);
  CHECK(outcome.addresses() == Strings{"test_thing.apart", "test_thing.fails"});
  CHECK(outcome.outputs.empty());
}

TEST_CASE("random graphs agree with a model, whatever the order of the answers") {
  const std::uint32_t seed = GENERATE(range(1U, 61U));
  std::minstd_rand random(seed);
  constexpr std::size_t size = 40;
  struct Modelled {
    std::string name{};
    bool is_resource = false;
    bool reached = true;
    bool has_value = true;
    std::set<std::string> after{};
  };
  std::vector<Modelled> nodes(size);
  std::string text;
  std::size_t errors = 0;
  for (std::size_t index = 0; index < size; ++index) {
    Modelled& node = nodes[index];
    const std::string label = fmt::format("n{}_{}", random() % 100, index);
    node.is_resource = random() % 2 == 0;
    node.name = (node.is_resource ? "test_thing." : "local.") + label;
    std::string uses;
    for (std::size_t count = index == 0 ? 0 : random() % 3; count > 0; --count) {
      const Modelled& used = nodes[index - 1 - random() % std::min<std::size_t>(index, 6)];
      uses += used.name + ", ";
      node.reached = node.reached && used.has_value;
      used.is_resource ? void(node.after.insert(used.name)) : node.after.insert(used.after.begin(), used.after.end());
    }
    const bool fails = random() % 25 == 0;
    node.has_value = node.reached && !fails;
    errors += node.reached && fails ? 1 : 0;
    text += node.is_resource
                ? fmt::format("resource \"test_thing\" \"{}\" {{\nsize = length([{}])\nname = \"{}\"\n}}\n", label,
                              uses, fails ? "fail" : "")
                : fmt::format("locals {{ {} = [length([{}])][{}] }}\n", label, uses, int{fails});
  }

  const Outcome outcome = run(text, {.seed = seed % 4 == 0 ? 0 : seed});
  CAPTURE(seed, text);
  CHECK(outcome.errors.size() == errors);
  for (const Modelled& node : nodes) {
    const auto asked = outcome.resources.find(node.name);
    REQUIRE((asked != outcome.resources.end()) == (node.is_resource && node.reached));
    if (asked != outcome.resources.end()) {
      CHECK(asked->second.after == Strings(node.after.begin(), node.after.end()));
    }
  }
}

TEST_CASE("a long chain needs no deep stack, in either order or as a cycle") {
  constexpr int links = 10'000;
  const auto chain = [](int step, const std::string& end) {
    std::string text = "resource \"test_thing\" \"a\" { size = 0 }\nlocals {\n";
    for (int index = 0; index <= links; ++index) {
      const bool is_end = index == (step > 0 ? links : 0);
      text += fmt::format("l{:05} = {}\n", index, is_end ? end : fmt::format("local.l{:05} + 1", index + step));
    }
    return text + fmt::format("}}\noutput \"x\" {{ value = local.l{:05} }}", step > 0 ? 0 : links);
  };
  CHECK(succeed(chain(1, "0")).json("x") == "10000");
  CHECK(succeed(chain(-1, "test_thing.a.size"), {.seed = 1}).json("x") == "10000");
  CHECK_THAT(only_error(chain(1, "local.l00000")), Contains("local.l05000 at main.tf:5003"));
}

TEST_CASE("thousands of instances of a module each have their own values and edges") {
  const Outcome outcome = succeed({{"main.tf", R"(
    module "m" {
      source = "./m"
      count  = 2000
      n      = count.index
    }
    resource "test_thing" "b" {
      count = 2000
      size  = module.m[count.index].twice
    }
    output "sum" { value = sum(test_thing.b[*].size) })"},
                                   {"m/main.tf", R"(
    variable "n" {}
    resource "test_thing" "a" { size = var.n }
    output "twice" { value = test_thing.a.size * 2 })"}},
                                  {.seed = 1});
  CHECK(outcome.json("sum") == "3998000");
  CHECK(outcome.resources.at("test_thing.b[1234]").after == Strings{"module.m[1234].test_thing.a"});
}

TEST_CASE("an evaluation dies with its runtime, whatever it waits for") {
  const std::size_t answers = GENERATE(range(0U, 6U));
  const Outcome outcome = run(feeding("", "", "free"), {.seed = 1, .most_answers = answers});
  CHECK_FALSE(outcome.clean);
}

TEST_CASE("a value past the limits is an error at its place") {
  std::string text = "locals {\nl0 = \"0123456789\"\n";
  for (int index = 1; index < 40; ++index) {
    text += fmt::format("l{0} = [local.l{1}, local.l{1}]\n", index, index - 1);
  }
  CHECK_THAT(only_error(text + "}"), Contains("main.tf:"));
}

TEST_CASE("validation checks each block once, whatever its count, and trusts what guards it") {
  const auto files = [](const std::string& size) {
    return Files{{"main.tf", R"(
      variable "required" { type = map(string) }
      module "m" {
        source   = "./m"
        for_each = var.required
        given    = null
      }
      module "n" { source = "./n" }
      resource "test_thing" "guarded" {
        count = length(module.n.none)
        name  = module.n.none[0]
      }
      resource "test_thing" "single" {}
      output "for_a_caller" { value = test_thing.single.password })"},
                 {"n/main.tf", "output \"none\" { value = [] }"},
                 {"m/main.tf", R"(
      variable "given" { type = object({ name = string }) }
      resource "test_thing" "a" { count = 0 }
      resource "test_nest" "b" { count = 0 }
      resource "test_thing" "c" {
        count = var.given == null ? 0 : 1
        name  = var.given.name
        any   = var.given == null ? test_thing.a : test_nest.b
        size  = )" + size + "\n}"}};
  };
  const Outcome outcome = succeed(files("count.index"), {.purpose = Purpose::validate});
  CHECK(outcome.addresses() == Strings{"module.m.test_nest.b", "module.m.test_thing.a", "module.m.test_thing.c",
                                       "test_thing.guarded", "test_thing.single"});
  CHECK(outcome.deferred.empty());
  CHECK_FALSE(outcome.asked_phase);
  for (const char* size : {"var.given", "var.given.size", "test_thing.a[count.index].sise", "test_thing.a[*].size"}) {
    CHECK_THAT(only_error(files(size), {.purpose = Purpose::validate}), Contains("m/main.tf:9"));
  }
}

TEST_CASE("inference gives a type to every output, and never fails") {
  const Outcome outcome = succeed({{"main.tf", R"(
    variable "sizes" {
      type    = map(number)
      default = {}
    }
    resource "test_thing" "a" {
      count = 2
      nmae  = 1
    }
    resource "absent_thing" "b" {}
    module "m" {
      source   = "./m"
      for_each = var.sizes
      given    = each.value
    }
    locals { loop = [local.loop] }
    output "ids" { value = test_thing.a[*].id }
    output "first" { value = try(test_thing.a[0].tags, null) }
    output "call" { value = module.m }
    output "absent" { value = absent_thing.b.id }
    output "loop" { value = local.loop })"},
                                   {"m/main.tf", "variable \"given\" {}\noutput \"given\" { value = var.given }"}},
                                  {.purpose = Purpose::infer});
  std::map<std::string, std::string> types;
  for (const auto& [name, value] : outcome.outputs) {
    types[name] = value.type().to_string();
  }
  CHECK(types == std::map<std::string, std::string>{{"ids", "list(string)"},
                                                    {"first", "map(string)"},
                                                    {"call", "map(object({given = number}))"},
                                                    {"absent", "any"},
                                                    {"loop", "any"}});
  CHECK(outcome.resources.empty());
}

}  // namespace
}  // namespace costack::module::testing
