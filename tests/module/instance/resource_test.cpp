// Instances, their order, their providers and their lifecycle.

#include "harness.hpp"

namespace costack::module::testing {
namespace {

using Catch::Contains;

/// A resource and a call that are both repeated by `meta`, and have `name` in each instance.
Files repeated(const std::string& meta, const std::string& name = "1") {
  return {{"main.tf", "resource \"test_thing\" \"first\" {}\nresource \"test_thing\" \"a\" {\n" + meta + "\nname = " +
                          name + "\n}\nmodule \"m\" {\nsource = \"./m\"\n" + meta + "\nname = " + name + R"(
            }
            output "a" { value = nonsensitive(test_thing.a == null) ? null : [for a in test_thing.a : a.name] }
            output "m" { value = module.m }
            output "indexed" { value = try(test_thing.a[*].name[0], "none") })"},
          {"m/main.tf", R"(
            variable "name" {}
            resource "test_thing" "b" { name = var.name }
            output "name" { value = test_thing.b.name })"}};
}

TEST_CASE("count, for_each and enabled make the instances of resources and calls") {
  const struct {
    std::string meta, name;
    Strings keys;
    std::string resource, call;
  } cases[] = {
      {"count = \"2\"", "count.index", {"[0]", "[1]"}, R"(["0","1"])", R"([{"name":"0"},{"name":"1"}])"},
      {"count = sensitive(1)", "count.index", {"[0]"}, R"(["0"])", R"([{"name":"0"}])"},
      {"count = 0", "[][0]", {}, "[]", "[]"},
      {"for_each = toset([])", "1", {}, "[]", "{}"},
      {"for_each = toset([\"k\"])", "each.value", {"[\"k\"]"}, R"(["k"])", R"({"k":{"name":"k"}})"},
      {"for_each = merge({ k = test_thing.first.id }, { l = 1 })",
       "each.value",
       {"[\"k\"]", "[\"l\"]"},
       R"(["?","1"])",
       R"({"k":{"name":"?"},"l":{"name":"1"}})"},
      {"lifecycle { enabled = false }", "1", {}, "null", "null"},
  };
  for (const auto& [meta, name, keys, resource, call] : cases) {
    CAPTURE(meta);
    const Outcome outcome = succeed(repeated(meta, name), {.preview = true, .seed = 3});
    Strings expected{"test_thing.first"};
    for (const std::string& key : keys) {
      expected.insert(expected.end(), {"test_thing.a" + key, "module.m" + key + ".test_thing.b"});
    }
    CHECK_THAT(outcome.addresses(), Catch::UnorderedEquals(expected));
    CHECK(outcome.json("a") == resource);
    CHECK(outcome.json("m") == call);
    CHECK(outcome.deferred.empty());
  }
}

TEST_CASE("an unknown repetition is deferred, and its value is unknown, not empty") {
  const std::string meta =
      GENERATE("count = length(test_thing.first.id)", "for_each = toset([\"a\", test_thing.first.id])",
               "for_each = { (test_thing.first.id) = 1 }", "lifecycle { enabled = test_thing.first.id == \"\" }");
  const Outcome outcome = succeed(repeated(meta), {.preview = true});
  CHECK_THAT(outcome.deferred, Catch::UnorderedEquals(Strings{"test_thing.a", "module.m"}));
  CHECK(outcome.addresses() == Strings{"test_thing.first"});
  for (const char* output : {"a", "m", "indexed"}) {
    CHECK(outcome.json(output) == "\"?\"");
    CHECK(outcome.outputs_after.at(output) == Strings{"test_thing.first"});
  }
}

TEST_CASE("a repetition that cannot be is refused") {
  const struct {
    std::string meta, expected;
  } cases[] = {
      {"count = -1", "not negative"},
      {"count = 1.5", "whole number"},
      {"count = null", "not null"},
      {"count = 1e30", "at most 1000000"},
      {"count = []", "must be a number"},
      {"for_each = [\"a\"]", "toset()"},
      {"for_each = toset([1])", "not set of number"},
      {"for_each = toset([\"a\", null])", "must not hold a null"},
      {"for_each = null", "not null"},
      {"for_each = toset([sensitive(\"a\")])", "cannot be sensitive"},
      {"for_each = terraform.applying ? {} : {}", "cannot be ephemeral"},
      {"lifecycle { enabled = sensitive(true) }", "cannot be sensitive"},
      {"lifecycle { enabled = 1 }", "must be a bool"},
  };
  for (const auto& [meta, expected] : cases) {
    CAPTURE(meta);
    const Outcome outcome = run(repeated(meta));
    REQUIRE(outcome.errors.size() == 2);
    CHECK_THAT(outcome.errors[0], Contains(expected));
    CHECK_THAT(outcome.errors[1], Contains(expected));
    CHECK(outcome.addresses() == Strings{"test_thing.first"});
    CHECK(outcome.outputs.empty());
  }
}

const Files::value_type pair_module{"m/main.tf", R"(
  variable "name" { default = "" }
  resource "test_thing" "shown" { name = var.name }
  resource "test_thing" "hidden" {}
  output "id" { value = test_thing.shown.id }
  output "constant" { value = 1 }
  output "ordered" {
    value      = 1
    depends_on = [test_thing.hidden]
  })"};

TEST_CASE("an instance comes after what its block refers to, down to the instance where that is sure") {
  const std::string x = "test_thing.a[\"x\"]";
  const std::string y = "test_thing.a[\"y\"]";
  const std::string shown = "module.m[\"x\"].test_thing.shown";
  const std::string hidden = "module.m[\"x\"].test_thing.hidden";
  const Strings whole{hidden, shown, "module.m[\"y\"].test_thing.hidden", "module.m[\"y\"].test_thing.shown"};
  const struct {
    std::string body;
    Strings after;
  } cases[] = {
      {"name = false ? local.root : \"\"", {"test_thing.root"}},
      {"name = test_thing.a[each.key].id", {x}},
      {"name = test_thing.a[\"y\"].id", {y}},
      {"name = test_thing.a[lower(\"Y\")].id", {y}},
      {"name = try(test_thing.a[\"z\"].id, 1)", {x, y}},
      {"any = [for each in [{ key = \"y\" }] : test_thing.a[each.key].id]", {x, y}},
      {"depends_on = [test_thing.a[\"y\"]]", {x, y}},
      {"depends_on = [test_thing.none]", {"test_thing.root"}},
      {"name = data.test_lookup.d.id", {"test_thing.root"}},
      {"name = module.m[each.key].id", {shown}},
      {"name = module.m.x.constant", {}},
      {"name = module.m[each.key].ordered", {hidden}},
      {"any = module.m[each.key]", {hidden, shown}},
      {"any = module.m", whole},
      {"depends_on = [module.m]", whole},
  };
  for (const auto& [body, after] : cases) {
    CAPTURE(body);
    const Outcome outcome = succeed({pair_module, {"main.tf", R"(
      resource "test_thing" "root" {}
      locals { root = test_thing.root.id }
      resource "test_thing" "a" { for_each = { x = 1, y = 2 } }
      resource "test_thing" "none" {
        count = 0
        name  = local.root
      }
      data "test_lookup" "d" { name = local.root }
      module "m" {
        source   = "./m"
        for_each = { x = 1, y = 2 }
      }
      resource "test_thing" "subject" {
        for_each = { x = 1 }
      )" + body + "\n}"}},
                                    {.seed = 5});
    const Asked& subject = outcome.resources.at("test_thing.subject[\"x\"]");
    CHECK(subject.after == after);
    CHECK_THAT(subject.answered, Catch::Contains(after));
  }
}

TEST_CASE("blocks that are repeated over one another have an edge for each instance, not each pair") {
  const Outcome outcome = succeed({pair_module, {"main.tf", R"(
    resource "test_thing" "a" { for_each = toset(["x", "y"]) }
    resource "test_thing" "b" {
      for_each = test_thing.a
      name     = each.value.id
    }
    module "m" {
      source   = "./m"
      for_each = test_thing.b
    }
    resource "test_thing" "c" { count = 2 }
    resource "test_thing" "d" {
      count = length(test_thing.c)
      name  = test_thing.c[count.index].id
      tags  = { all = join(",", [for b in test_thing.b : b.id]) }
    })"}});
  CHECK(outcome.resources.at("test_thing.b[\"y\"]").after == Strings{"test_thing.a[\"y\"]"});
  CHECK(outcome.resources.at("module.m[\"x\"].test_thing.hidden").after == Strings{"test_thing.b[\"x\"]"});
  const Asked& last = outcome.resources.at("test_thing.d[1]");
  CHECK(last.after == Strings{"test_thing.b[\"x\"]", "test_thing.b[\"y\"]", "test_thing.c[1]"});
  CHECK(outcome.named(last.config.find("name")->deep_marks().origins) == Strings{"test_thing.c[1]"});
}

TEST_CASE("a read is put off by depends_on, its callers' too, and by the resources that it names") {
  const Outcome outcome =
      succeed({{"main.tf", R"(
    resource "test_thing" "a" {}
    resource "test_thing" "b" {}
    locals { b = test_thing.b.name }
    data "test_lookup" "direct" { name = coalesce(test_thing.a.name, local.b, 1) }
    data "test_lookup" "checked" {
      name = local.b
      lifecycle {
        postcondition {
          condition     = self.id != ""
          error_message = "Empty."
        }
      }
    }
    module "m" {
      source     = "./m"
      name       = local.b
      depends_on = [test_thing.a]
    })"},
               {"m/main.tf", "variable \"name\" {}\nmodule \"n\" {\nsource = \"./n\"\nname = var.name\n}"},
               {"m/n/main.tf", "variable \"name\" {}\ndata \"test_lookup\" \"d\" { name = var.name }"}},
              {.seed = GENERATE(0U, 1U)});
  CHECK(outcome.resources.at("data.test_lookup.direct").read_after == Strings{"test_thing.a"});
  CHECK(outcome.resources.at("data.test_lookup.checked").read_after == Strings{"test_thing.b"});
  const Asked& nested = outcome.resources.at("module.m.module.n.data.test_lookup.d");
  CHECK(nested.read_after == Strings{"test_thing.a"});
  CHECK(nested.after == Strings{"test_thing.a", "test_thing.b"});
}

std::string guarded(const std::string& kind, const std::string& condition) {
  return "resource \"test_thing\" \"a\" {\ncount = 2\nname = count.index\nlifecycle {\n" + kind +
         " {\ncondition = " + condition + "\nerror_message = \"No ${count.index}.\"\n}\n}\n}\n" +
         R"(resource "test_thing" "b" { depends_on = [test_thing.a] })";
}

TEST_CASE("a precondition stops its instance, and either condition stops what follows") {
  const Outcome before = run(guarded("precondition", "count.index == 0"));
  CHECK(before.addresses() == Strings{"test_thing.a[0]"});
  CHECK_THAT(before.errors.at(0), Contains("precondition") && Contains("No 1.") && Contains("test_thing.a[1]"));

  const Outcome after = run(guarded("postcondition", "self.id == \"test_thing.a[1]\""), {.seed = 1});
  CHECK(after.addresses() == Strings{"test_thing.a[0]", "test_thing.a[1]"});
  CHECK_THAT(after.errors.at(0), Contains("postcondition") && Contains("No 0."));

  CHECK(succeed(guarded("postcondition", "self.id == \"\""), {.preview = true}).resources.size() == 3);
  CHECK_THAT(only_error(guarded("postcondition", "can(self.nmae)")), Contains("Did you mean \"name\"?"));
}

TEST_CASE("providers are inherited, passed and picked by key") {
  const Outcome outcome = succeed({{"main.tf", R"(
    locals { regions = toset(["eu", "us"]) }
    provider "test" {
      alias    = "by"
      for_each = local.regions
      region   = each.key
    }
    provider "test" {
      alias  = "late"
      region = test_thing.plain.id
    }
    resource "test_thing" "plain" {}
    resource "test_thing" "keyed" {
      for_each = { a = "us" }
      provider = test.by[each.value]
    }
    module "inherits" { source = "./m" }
    module "passed" {
      source    = "./m"
      providers = { test = test.late }
    }
    module "keyed" {
      source    = "./m"
      count     = 1
      providers = { test = test.by[["eu"][count.index]] }
    })"},
                                   {"m/main.tf", "module \"n\" { source = \"../n\" }"},
                                   {"n/main.tf", "resource \"test_thing\" \"a\" {}"}},
                                  {.seed = GENERATE(0U, 1U)});
  std::map<std::string, std::string> used;
  for (const auto& [address, asked] : outcome.resources) {
    used[address] = asked.provider + " " + json_of(*outcome.providers.at(asked.provider).find("region"));
  }
  CHECK(used ==
        std::map<std::string, std::string>{{"test_thing.plain", "test null"},
                                           {"test_thing.keyed[\"a\"]", R"(test.by["us"] "us")"},
                                           {"module.inherits.module.n.test_thing.a", "test null"},
                                           {"module.passed.module.n.test_thing.a", R"(test.late "test_thing.plain")"},
                                           {"module.keyed[0].module.n.test_thing.a", R"(test.by["eu"] "eu")"}});
}

TEST_CASE("a provider's key must name an instance, and defers while it is unknown") {
  const auto keyed = [](const std::string& key) {
    return "provider \"test\" {\nalias = \"by\"\nfor_each = { eu = 1 }\n}\nresource \"test_thing\" \"first\" {}\n"
           "resource \"test_thing\" \"a\" { provider = test.by[" +
           key + "] }\noutput \"a\" { value = test_thing.a.id }";
  };
  CHECK_THAT(only_error(keyed("\"us\"")), Contains("main.tf:6") && Contains("no instance with the key \"us\""));
  CHECK_THAT(only_error(keyed("sensitive(\"eu\")")), Contains("sensitive"));
  const Outcome outcome = succeed(keyed("test_thing.first.id"), {.preview = true});
  CHECK(outcome.deferred == Strings{"test_thing.a"});
  CHECK(outcome.addresses() == Strings{"test_thing.first"});
  CHECK(outcome.json("a") == "\"?\"");
}

TEST_CASE("a provider that nothing uses is not configured, unless it has a block") {
  CHECK(succeed("resource \"test_thing\" \"a\" { count = 0 }").providers.empty());
  CHECK(succeed("provider \"test\" { region = 1 }").providers.size() == 1);
  CHECK_THAT(only_error("provider \"test\" { regoin = 1 }\nresource \"test_thing\" \"a\" {}"), Contains("\"region\"?"));
}

std::string calling(const std::string& expression) {
  return "terraform {\nrequired_providers { test = {} }\n}\nresource \"test_thing\" \"a\" {}\n"
         "output \"x\" {\nsensitive = true\nvalue = " +
         expression + "\n}";
}

TEST_CASE("a provider's function is called once for equal arguments, and only with known ones") {
  const struct {
    std::string expression, expected;
    std::size_t calls;
  } cases[] = {
      {R"([for n in [1, 2, 1] : provider::test::glue("a", n)])", R"(["a1","a2","a1"])", 2},
      {R"(provider::test::glue(provider::test::glue(1, 2), ["3", "4"]...))", R"("1234")", 2},
      {R"([provider::test::glue(sensitive("a"))])", R"([{"!":"a"}])", 1},
      {R"(provider::test::glue(test_thing.a.id))", R"("?")", 0},
      {R"(try(provider::test::glue("fail"), "caught"))", R"("caught")", 1},
      {R"({ a = 1 }[provider::test::glue("a")])", "1", 1},
  };
  for (const auto& [expression, expected, calls] : cases) {
    CAPTURE(expression);
    const Outcome outcome = succeed(calling(expression), {.preview = true, .seed = GENERATE(0U, 1U)});
    CHECK(outcome.json("x") == "{\"!\":" + expected + "}");
    CHECK(outcome.calls.size() == calls);
  }
  CHECK(succeed(calling("length(provider::test::glue(uuid(), uuid()))")).json("x") == "{\"!\":72}");
  CHECK_THAT(only_error(calling("provider::test::glue(\"fail\", 1)")),
             Contains("main.tf:7") && Contains("cannot glue fail1"));
  CHECK_THAT(only_error(calling("provider::test::glue(\"fail\", sensitive(41 + 1))")), !Contains("fail42"));
  CHECK_THAT(only_error(calling("try(provider::test::gleu(1), 1)")), Contains("Did you mean \"glue\"?"));
}

TEST_CASE("triggers and provisioners are evaluated for each instance") {
  const Outcome outcome = succeed(R"(
    resource "test_thing" "a" { count = 2 }
    resource "test_thing" "b" {
      count = 2
      lifecycle { replace_triggered_by = [test_thing.a[count.index].id, test_thing.a] }
      provisioner "local-exec" { command = test_thing.b[count.index].id }
    }
    resource "test_thing" "c" {
      password = "p"
      provisioner "local-exec" { command = "${self.id} ${test_thing.c.id} ${test_thing.a[0].id}" }
      provisioner "local-exec" { command = self.password }
    })",
                                  {.seed = GENERATE(0U, 1U)});
  CHECK(outcome.resources.at("test_thing.b[1]").triggers ==
        std::vector<Strings>{{"test_thing.a[1]"}, {"test_thing.a[0]", "test_thing.a[1]"}});
  CHECK(outcome.resources.at("test_thing.b[1]").commands == Strings{R"("test_thing.b[1]")"});
  CHECK(outcome.resources.at("test_thing.c").after == Strings{"test_thing.a[0]"});
  CHECK(outcome.resources.at("test_thing.c").commands ==
        Strings{R"("test_thing.c test_thing.c test_thing.a[0]")", R"({"!":"p"})"});
  CHECK_THAT(only_error("resource \"test_thing\" \"a\" {\nprovisioner \"local-exec\" { command = [self.id] }\n}"),
             Contains("\"command\" has the wrong type"));
}

Files importing(const std::string& body) {
  return {pair_module, {"main.tf", R"(
    resource "test_thing" "first" {}
    module "m" {
      source = "./m"
      count  = 2
    }
    import {
    )" + body + "\n}"}};
}

TEST_CASE("an import gives its id to the instance that it names") {
  const Outcome outcome = succeed(
      importing("for_each = [\"zero\"]\nto = module.m[each.key + 1].test_thing.shown\nid = each.value"), {.seed = 1});
  for (const auto& [address, asked] : outcome.resources) {
    CHECK(asked.import_id.value_or("") == (address == "module.m[1].test_thing.shown" ? "zero" : ""));
  }
}

TEST_CASE("an import's id may come from another call of the same module") {
  const Outcome outcome = succeed({pair_module, {"main.tf", R"(
    module "a" { source = "./m" }
    module "b" { source = "./m" }
    import {
      to = module.b.test_thing.shown
      id = module.a.id
    })"}});
  CHECK(outcome.resources.at("module.b.test_thing.shown").import_id == "module.a.test_thing.shown");
}

TEST_CASE("what an import would adopt is never made anew") {
  const std::string to = "\nto = module.m[0].test_thing.shown";
  const struct {
    std::string body, expected;
  } cases[] = {
      {"id = test_thing.first.id" + to, "must be known"},
      {"id = 1\nfor_each = toset([test_thing.first.id])" + to, "must be known"},
      {"id = sensitive(\"a\")" + to, "cannot be sensitive"},
      {"id = lower(\"\")" + to, "cannot be empty"},
      {"id = 1\nfor_each = [1, 2]" + to, "is imported twice"},
  };
  for (const auto& [body, expected] : cases) {
    const Outcome outcome = run(importing(body), {.preview = true});
    CHECK_THAT(outcome.errors.at(0), Contains(expected));
    CHECK_FALSE(outcome.resources.contains("module.m[0].test_thing.shown"));
  }
  CHECK_THAT(only_error(importing("id = 1\nto = module.m[2].test_thing.shown")),
             Contains("there is no instance module.m[2].test_thing.shown"));
}

}  // namespace
}  // namespace costack::module::testing
