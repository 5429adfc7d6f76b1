// Bodies against a provider's schema.

#include "harness.hpp"

namespace costack::module::testing {
namespace {

using Catch::Contains;

const std::string surroundings = R"(
  resource "test_thing" "other" {}
  ephemeral "test_lease" "e" {}
  locals { later = split(",", test_thing.other.id) })";

Files resource(const std::string& type, const std::string& body) {
  return "resource \"" + type + "\" \"a\" {\n" + body + "\n}" + surroundings;
}

std::string dynamic(const std::string& type, const std::string& for_each, const std::string& content,
                    const std::string& more = "") {
  return "\ndynamic \"" + type + "\" {\n for_each = " + for_each + "\n" + more + "\n content {\n" + content +
         "\n}\n}\n";
}

TEST_CASE("a body that sets nothing has the empty form of each member") {
  CHECK(json_of(succeed(resource("test_nest", "")).resources.at("test_nest.a").config) ==
        R"({"group":{"port":null},"id":null,"ingress":null,"one":null,"rule":[],"settings":null,"slot":{},"tag":[]})");
}

TEST_CASE("blocks of every nesting are decoded, written out or dynamic") {
  const struct {
    std::string body, member, expected;
  } cases[] = {
      {"one { port = \"1\" }", "one", R"({"port":1})"},
      {"group { port = 1 }", "group", R"({"port":1})"},
      {"tag { port = 2 }\ntag { port = 1 }\ntag { port = 2 }", "tag", R"([{"port":1},{"port":2}])"},
      {"slot \"b\" { port = 2 }\nslot \"a\" {}", "slot", R"({"a":{"port":null},"b":{"port":2}})"},
      {"settings = { a = 1 }", "settings", R"({"a":"1","b":null,"token":null})"},
      {"settings = { a = 1, token = ephemeral.test_lease.e.id }", "settings",
       R"({"a":"1","b":null,"token":{"!":"?"}})"},
      {"rule { port = 1 }" + dynamic("rule", "[2]", "port = rule.value") + "rule { port = 3 }", "rule",
       R"([{"inner":[],"password":null,"port":1},{"inner":[],"password":null,"port":2},)"
       R"({"inner":[],"password":null,"port":3}])"},
      {dynamic("rule", "{ 5 = [1, 2] }", dynamic("inner", "var.value", "port = var.key + inner.value"),
               "iterator = var"),
       "rule", R"([{"inner":[{"port":6},{"port":7}],"password":null,"port":null}])"},
      {dynamic("slot", "toset([\"x\"])", "", "labels = [slot.key]"), "slot", R"({"x":{"port":null}})"},
      {dynamic("one", "[]", ""), "one", "null"},
      {dynamic("group", "[]", ""), "group", R"({"port":null})"},
      {dynamic("one", "sensitive([7])", "port = one.value"), "one", R"({"!":{"port":{"!":7}}})"},
      {"tag {}" + dynamic("tag", "local.later", "port = [][0]"), "tag", R"("?")"},
      {dynamic("one", "[local.later]", "port = length(one.value)"), "one", R"({"port":"?"})"},
      // An argument that is a set of objects may be written as blocks. Null and empty mean different things there.
      {"ingress {\n from { cidr = 1 }\n}", "ingress", R"([{"from":[{"cidr":"1"}],"port":null}])"},
      {"ingress = []", "ingress", "[]"},
      {dynamic("ingress", "[]", ""), "ingress", "null"},
      {dynamic("ingress", "[1]", "port = ingress.value"), "ingress", R"([{"from":null,"port":1}])"},
      {dynamic("ingress", "local.later", ""), "ingress", R"("?")"},
  };
  for (const auto& [body, member, expected] : cases) {
    CAPTURE(body);
    const Outcome outcome = succeed(resource("test_nest", body), {.preview = true});
    CHECK(json_of(*outcome.resources.at("test_nest.a").config.find(member)) == expected);
  }
}

TEST_CASE("a body in JSON is told apart by the schema") {
  const Outcome outcome = succeed(Files{{"main.tf.json", R"({
    "locals": {"ports": [1, 2]},
    "resource": {"test_nest": {"a": {
      "one": {"port": "${local.ports[0]}"},
      "ingress": [{"port": 3, "from": []}],
      "slot": {"x": {"port": 4}},
      "dynamic": {"tag": {"for_each": "${local.ports}", "iterator": "it", "content": {"port": "${it.value}"}}}
    }}}})"}});
  CHECK(json_of(outcome.resources.at("test_nest.a").config) ==
        R"({"group":{"port":null},"id":null,"ingress":[{"from":[],"port":3}],"one":{"port":1},"rule":[],)"
        R"("settings":null,"slot":{"x":{"port":4}},"tag":[{"port":1},{"port":2}]})");
}

TEST_CASE("a body that does not fit its schema never reaches the host") {
  const struct {
    std::string type, body, expected;
  } cases[] = {
      {"test_thng", "", "Did you mean \"test_thing\"?"},
      {"test_lookup", "", "one of its data sources"},
      {"absent_thing", "", "it is not installed"},
      {"test_thing", "nmae = 1", "Did you mean \"name\"?"},
      {"test_thing", "count = 0\nnmae = 1", "Did you mean \"name\"?"},
      {"test_thing", "id = 1", "main.tf:2:6: the argument \"id\" is set by the provider"},
      {"test_thing", "size = \"big\"", "the argument \"size\" has the wrong type"},
      {"test_thing", "tags { a = 1 }", "tags"},
      {"test_thing", "name = ephemeral.test_lease.e.id", "would store an ephemeral value"},
      {"test_thing", "any = [{ a = ephemeral.test_lease.e.id }]", "would store an ephemeral value"},
      {"test_thing", "lifecycle { ignore_changes = [nmae] }", "nmae"},
      {"test_strict", "rule {}", "name"},
      {"test_strict", "name = null\nrule {}", "cannot be null"},
      {"test_strict", "name = 1", "needs at least 1 \"rule\" block, and has 0"},
      {"test_strict", "name = 1" + dynamic("rule", "[]", ""), "needs at least 1"},
      {"test_nest", "one {}\none {}", "takes at most 1 \"one\" block, and has 2"},
      {"test_nest", "rule = []", "rule"},
      {"test_nest", "settings = { b = 1 }", "wrong type"},
      {"test_nest", "settings = { a = ephemeral.test_lease.e.id }", "would store an ephemeral value"},
      {"test_nest", "slot \"a\" {}\nslot \"a\" {}", "have the label \"a\""},
      {"test_nest", "ingress = []\ningress {}", "both as an argument and as blocks"},
      {"test_nest", dynamic("rule", "range(4)", ""), "takes at most 3"},
      {"test_nest", dynamic("rulle", "[]", ""), "Did you mean \"rule\"?"},
      {"test_nest", dynamic("rule", "[]", "prot = 1"), "Did you mean \"port\"?"},
      {"test_nest", dynamic("rule", "null", ""), "must be a collection, not null"},
      {"test_nest", dynamic("rule", "1", ""), "must be a collection, not number"},
      {"test_nest", dynamic("rule", "[1, 2]", "port = rule.value.a"), "main.tf:7"},
      {"test_nest", dynamic("rule", "terraform.applying ? [1] : []", ""), "is ephemeral"},
      {"test_nest", dynamic("slot", "[1]", "", "labels = [sensitive(\"a\")]"), "cannot be sensitive"},
      {"test_nest", dynamic("slot", "[1]", "", "labels = []"), "a list of one string"},
  };
  for (const auto& [type, body, expected] : cases) {
    CAPTURE(body);
    const Outcome outcome = run(resource(type, body));
    CAPTURE(outcome.errors);
    REQUIRE(outcome.errors.size() == 1);
    CHECK_THAT(outcome.errors[0], Contains(expected) && Contains("main.tf:"));
    CHECK_FALSE(outcome.resources.contains(type + ".a"));
  }
}

TEST_CASE("an error that no value has a part in keeps everything from the host") {
  const Outcome outcome = run(resource("test_thing", "nmae = 1"));
  CHECK(outcome.resources.empty());
  CHECK(outcome.providers.empty());
}

TEST_CASE("an error in a sensitive or write-only argument does not quote it") {
  for (const std::string name : {"password", "token"}) {
    CHECK_THAT(only_error(resource("test_thing", name + " = [\"swordfish\"]")),
               Contains(name) && !Contains("swordfish"));
  }
}

TEST_CASE("ephemeral values go to providers, ephemeral resources and write-only arguments") {
  const Outcome outcome = succeed(R"(
    provider "test" { alias = "first" }
    provider "test" { password = ephemeral.test_lease.b.id }
    ephemeral "test_lease" "a" { provider = test.first }
    ephemeral "test_lease" "b" {
      provider = test.first
      name     = ephemeral.test_lease.a.id
    }
    resource "test_thing" "c" { token = ephemeral.test_lease.b.name })");
  CHECK(json_of(outcome.providers.at("test")) == R"({"password":{"!":"ephemeral.test_lease.b"},"region":null})");
  CHECK(outcome.resources.at("test_thing.c").config.find("token")->is_ephemeral());
}

TEST_CASE("what the schema calls sensitive is so, known or not") {
  const Outcome outcome = succeed(R"(
    resource "test_thing" "a" { name = "skip" }
    resource "test_nest" "b" {
      rule { password = "p" }
    }
    output "x" {
      value     = [test_thing.a.password, test_thing.a.name, test_nest.b.rule]
      sensitive = true
    })");
  CHECK(outcome.json("x") == R"({"!":[{"!":"?"},"?",[{"inner":[],"password":{"!":"p"},"port":null}]]})");
}

TEST_CASE("a reference is checked against the schema even where it is not taken") {
  const struct {
    std::string reference, expected;
  } cases[] = {
      {"test_thing.one.nmae", "Did you mean \"name\"?"},          {"test_thing.many[0].nmae", "Did you mean \"name\"?"},
      {"test_thing.keyed[\"a\"].nmae", "Did you mean \"name\"?"}, {"test_nest.nest.tag[0]", "set"},
      {"test_nest.nest.rule[0].prot", "Did you mean \"port\"?"},
  };
  for (const auto& [reference, expected] : cases) {
    CHECK_THAT(only_error(R"(
      resource "test_thing" "one" {}
      resource "test_thing" "many" { count = 0 }
      resource "test_thing" "keyed" { for_each = {} }
      resource "test_nest" "nest" {}
      output "a" { value = try()" +
                          reference + ", 1) }"),
               Contains("main.tf:6") && Contains(expected));
  }
}

}  // namespace
}  // namespace costack::module::testing
