// Modules as components of a C++ program, on both engines.

#include <costack/mocks.hpp>
#include <costack/module.hpp>
#include <costack/program.hpp>
#include <costack/tofu_package.hpp>

#include "module/deploy/site.hpp"

namespace costack::testing {
namespace {

const std::string notes = R"(
  variable "name" { type = string }
  variable "text" { default = "none" }
  resource "local_file" "note" {
    filename = "${path.module}/${var.name}.txt"
    content = var.text
  }
  output "file" { value = local_file.note.filename }
  output "id" { value = local_file.note.id }
  output "text" { value = local_file.note.content })";

CustomResource pet(Context& ctx, const std::string& name, Properties inputs = {}, std::vector<Dependency> after = {}) {
  return {ctx,
          "random:index:random_pet",
          name,
          std::move(inputs),
          {.depends_on = std::move(after), .package = tofu_package("hashicorp/random", "3.9.0")}};
}

std::ptrdiff_t place_of(const Ran& ran, const std::string& step) {
  const auto found = std::ranges::find(ran.order, step);
  REQUIRE(found != ran.order.end());
  return found - ran.order.begin();
}

void check_crossing(Site& site) {
  site.write("notes/main.tf", notes);
  const auto program = [](int length) {
    return [length](Context& ctx) {
      const CustomResource first = pet(ctx, "first", {{"length", length}});
      const Module open(ctx, "open", "notes", {{"name", "open"}, {"text", first.id()}});
      const Module shut(ctx, "shut", "notes", {{"name", "shut"}, {"text", secret("canary")}});
      pet(ctx, "by_id", {{"prefix", open.output<std::string>("id")}});
      pet(ctx, "last", {}, {shut});
      ctx.output("file", open.output<std::string>("file"));
      ctx.output("open", open.output<std::string>("text"));
      ctx.output("shut", shut.output<std::string>("text"));
    };
  };
  if (!site.options.pulumi) {
    const Ran plan = site.preview(program(1));
    CHECK(plan.good().output("file") == Value("notes/open.txt"));
    CHECK(plan.output("open").is_unknown());
  }
  const Ran made = site.up(program(1));
  CHECK(made.good().output("open") == Value(site.read("notes/open.txt")));
  CHECK(made.output("shut") == Value::secret("canary"));
  CHECK(place_of(made, "create shut/local_file.note") < place_of(made, "create last"));
  CHECK_THAT(site.stored(), !Contains("canary"));

  const Ran changed = site.up(program(2));
  CHECK(changed.good().steps() == Strings{"replace by_id", "replace first", "replace open/local_file.note"});
  CHECK(place_of(changed, "delete-replaced by_id") < place_of(changed, "delete-replaced open/local_file.note"));
  CHECK(place_of(changed, "delete-replaced open/local_file.note") < place_of(changed, "delete-replaced first"));
  CHECK(site.has("notes/open.txt"));

  const Ran gone = site.destroy();
  CHECK(place_of(gone.good(), "delete last") < place_of(gone, "delete shut/local_file.note"));
  CHECK(!site.has("notes/open.txt"));
}

TEST_CASE_METHOD(Site, "secrets, unknowns and dependencies cross a module both ways") { check_crossing(*this); }

TEST_CASE_METHOD(Site, "they cross under Pulumi too") {
  use_pulumi();
  check_crossing(*this);
}

Output<void> feed_each_other(Context& ctx, bool in_a_cycle) {
  const Promise<std::string> back;
  const Module a(ctx, "a", "two", {{"x", in_a_cycle ? back.output() : ready("start")}, {"y", back.output()}});
  const Module b(ctx, "b", "two", {{"x", a.output<std::string>("x")}, {"y", "-"}});
  back.resolve_from(b.output<std::string>("x"));
  ctx.output("end", a.output<std::string>("y"));
  co_await a.done();
}

TEST_CASE_METHOD(Site, "two modules feed each other through unrelated variables, and a true cycle is an error") {
  write("two/main.tf", R"(variable "x" {}
    variable "y" {}
    resource "terraform_data" "x" { input = var.x }
    output "x" { value = "${terraform_data.x.output}+" }
    output "y" { value = var.y })");
  CHECK(up([](Context& ctx) { return feed_each_other(ctx, false); }).good().output("end") == Value("start++"));
  const Ran stuck = up([](Context& ctx) { return feed_each_other(ctx, true); });
  CHECK_THAT(stuck.refusal(), Contains("cycle"));
  CHECK(stuck.order.empty());
}

void check_providers(Site& site) {
  site.write("things/main.tf", R"(terraform {
      required_providers {
        probe = { source = "costack.test/costack/probe", configuration_aliases = [probe.other] }
      }
      provider_meta "probe" { module = "things" }
    }
    ephemeral "probe_lease" "l" { name = "canary" }
    resource "probe_thing" "t" {
      name = "t"
      token = ephemeral.probe_lease.l.key
    }
    data "probe_echo" "e" {
      provider = probe.other
      text = provider::probe::join("-", "a", "b")
    }
    output "seen" { value = "${probe_thing.t.seen} ${data.probe_echo.e.region} ${data.probe_echo.e.text}" })");
  site.options.config = {{"probe:region", "stack"}};
  const Ran made = site.up([](Context& ctx) {
    const auto in = [&ctx](const std::string& region) {
      return ProviderResource(ctx, "probe", region, {{"region", region}},
                              {.package = tofu_package("costack.test/costack/probe", "1.0.0")});
    };
    const Resource east = in("east");
    const Resource west = in("west");
    const ComponentResource parent(ctx, "shop:index:Region", "parent", {}, {.providers = {east}});
    const auto call = [&](const std::string& name, ModuleOptions how) {
      how.providers.emplace("probe.other", west);
      ctx.output(name, Module(ctx, name, "things", {}, how).output("seen"));
    };
    call("default", {});
    call("given", {.providers = {{"probe", west}}});
    call("inherited", {.parent = parent});
  });
  CHECK(made.good().summary.outputs == Map{{"default", "stack/things/13 west a-b"},
                                           {"given", "west/things/13 west a-b"},
                                           {"inherited", "east/things/13 west a-b"}});
  CHECK_THAT(site.stored(), !Contains("canary"));
}

TEST_CASE_METHOD(Site, "a module takes providers from its options, its parent or the stack") { check_providers(*this); }

TEST_CASE_METHOD(Site, "it takes them under Pulumi too", "[.slow]") {
  use_pulumi();
  check_providers(*this);
}

TEST_CASE_METHOD(Site, "a module's options hold for its resources") {
  write("one/main.tf", "resource \"terraform_data\" \"a\" { count = 2 }");
  const auto with = [](std::string name, ModuleOptions how) {
    return [=](Context& ctx) {
      ModuleOptions all = how;
      all.depends_on = {Module(ctx, "first", "one")};
      const Module second(ctx, name, "one", {}, all);
    };
  };
  const Ran made = up(with("old", {}));
  CHECK(made.good().order.at(1).starts_with("create first/"));
  CHECK(up(with("new", {.aliases = {{.name = "old"}}, .protect = true})).good().steps().empty());
  write("one/main.tf", "resource \"terraform_data\" \"a\" {}");
  CHECK_THAT(up(with("new", {.protect = true})).refusal(),
             Contains("new/terraform_data.a[1]") && Contains("protected"));
  CHECK(up(with("new", {.retain_on_delete = true})).good().steps() ==
        Strings{"delete first/terraform_data.a[1]", "forget new/terraform_data.a[1]"});
}

TEST_CASE_METHOD(Site, "a module runs under mocks") {
  write("one/main.tf", R"(resource "terraform_data" "a" { input = toset(["x"]) }
    output "all" { value = [terraform_data.a.id, one(terraform_data.a.input)] })");
  const MockRun run = run_with_mocks([](Context& ctx) { ctx.output("all", Module(ctx, "m", "one").output("all")); },
                                     {.deployment = {.root_directory = options.directory}});
  CHECK(run.error_text().empty());
  CHECK(run.outputs == Map{{"all", array_of("m/terraform_data.a-id", "x")}});
}

TEST_CASE_METHOD(Site, "a mistake in a call is an error that names it, and nothing is deleted") {
  write("notes/main.tf", notes + R"(
    output "pin" {
      value = "1"
      ephemeral = true
    })");
  up([](Context& ctx) { const Module kept(ctx, "kept", "notes", {{"name", "kept"}}); }).good();
  const auto [folder, given, output, words] = GENERATE(table<std::string, Map, std::string, std::string>({
      {"nowhere", Map{{"name", "n"}}, "id", "nowhere"},
      {"notes", Map{{"nme", "n"}}, "id", "no variable \"nme\". Did you mean \"name\"?"},
      {"notes", Map(), "id", "\"name\""},
      {"notes", Map{{"name", Value::secret(array_of("canary"))}}, "id", "notes/main.tf:2"},
      {"notes", Map{{"name", "n"}}, "di", "has no output \"di\""},
      {"notes", Map{{"name", "n"}}, "pin", "is ephemeral"},
  }));
  const Ran refused =
      up([folder, given, output](Context& ctx) { ctx.output("x", Module(ctx, "m", folder, given).output(output)); });
  CHECK_THAT(refused.refusal(), Contains(words) && !Contains("canary"));
  CHECK(has("notes/kept.txt"));
}

TEST_CASE_METHOD(Site, "under Pulumi a replacement spares what uses a configured attribute, through groups too",
                 "[.slow]") {
  use_pulumi();
  const auto with = [this](const std::string& name, const std::string& version) {
    write("resource \"terraform_data\" \"" + name +
          "\" {\ncount = 17\ninput = 1\ntriggers_replace = count.index > 0 ? 0 : " + version +
          "\n}\nlocals { all = terraform_data." + name + R"( }
      resource "terraform_data" "by_name" { triggers_replace = local.all[0].input }
      resource "terraform_data" "by_other" { triggers_replace = local.all[1].id }
      resource "terraform_data" "by_id" { triggers_replace = local.all[0].id }
      moved {
        from = terraform_data.a
        to = terraform_data.)" +
          (name == "a" ? "a[0]" : name) + "\n}");
    return up().good();
  };
  with("a", "1");
  CHECK(with("a", "2").order == Strings{"delete-replaced terraform_data.by_id", "delete-replaced terraform_data.a[0]",
                                        "replace terraform_data.a[0]", "replace terraform_data.by_id"});
  CHECK(with("b", "2").order.empty());
  const Ran gone = destroy();
  CHECK(place_of(gone.good(), "delete terraform_data.by_name") < 3);
}

TEST_CASE_METHOD(Site, "what Pulumi's engine cannot do is refused by name", "[.slow]") {
  use_pulumi();
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"resource \"terraform_data\" \"b\" {\nprovisioner \"local-exec\" { command = \"true\" }\n}", "a provisioner"},
      {"removed {\nfrom = terraform_data.b\nlifecycle { destroy = false }\n}", "a removed block"},
  }));
  write("resource \"terraform_data\" \"a\" {}\n" + text);
  const Ran refused = up();
  CHECK_THAT(refused.refusal(), Contains(words) && Contains("not supported under Pulumi"));
  CHECK(refused.order.empty());
}

}  // namespace
}  // namespace costack::testing
