// A root module's resources through their lives, on the built-in provider.

#include <fmt/core.h>

#include "module/deploy/site.hpp"

namespace costack::testing {
namespace {

/// A `terraform_data` block, whose body has `;` for each line break.
std::string data(const std::string& name, std::string body = "") {
  std::ranges::replace(body, ';', '\n');
  return fmt::format("resource \"terraform_data\" \"{}\" {{\n{}\n}}\n", name, body);
}

std::string moved(const std::string& from, const std::string& to) {
  return fmt::format("moved {{\nfrom = {}\nto = {}\n}}\n", from, to);
}

std::string call(const std::string& name, const std::string& more = "") {
  return fmt::format("module \"{}\" {{\nsource = \"./child\"\n{}\n}}\n", name, more);
}

/// Steps, with `terraform_data.` before each name.
Strings on_data(Strings steps) {
  for (std::string& step : steps) {
    step.insert(step.find(' ') + 1, "terraform_data.");
  }
  return steps;
}

TEST_CASE_METHOD(Site, "a root module's outputs are the stack's, with their types and secrets kept") {
  CHECK(apply(data("a", R"(input = { tags = toset(["y", "x"]), pin = sensitive("canary") })") + R"(
    output "is_set" { value = terraform_data.a.output.tags == toset(["x", "y"]) }
    output "nothing" { value = null }
    output "workspace" { value = terraform.workspace }
    output "pin" {
      value = terraform_data.a.output.pin
      sensitive = true
    }
    output "kept" { value = issensitive(terraform_data.a.output.pin) })") == on_data({"create a"}));
  CHECK(up().good().summary.outputs ==
        Map{{"is_set", true}, {"kept", true}, {"pin", Value::secret("canary")}, {"workspace", "dev"}});
  CHECK_THAT(stored(), !Contains("canary"));
  CHECK(destroy().good().steps() == on_data({"delete a"}));
  CHECK(records().empty());
}

TEST_CASE_METHOD(Site, "a replacement takes down, users first, only what its plan replaces or deletes") {
  const auto chain = [](int version, const std::string& more) {
    return data("a", fmt::format("input = \"same\"; triggers_replace = {}", version)) +
           data("by_name", "triggers_replace = terraform_data.a.input") +
           data("ordered", "depends_on = [terraform_data.a]") + data("between", "input = terraform_data.a.id") +
           data("behind", "triggers_replace = terraform_data.between.output") + more;
  };
  apply(chain(1, data("leaving", "input = terraform_data.behind.id")));
  write(chain(2, ""));
  const Strings expected = on_data({"delete leaving", "delete-replaced behind", "delete-replaced a", "replace a",
                                    "update between", "replace behind"});
  SECTION("with a plan that binds") {
    CHECK(up({.confirm = [](const Plan& /*plan*/) { return ready(true); }}).good().order == expected);
  }
  SECTION("with none") { CHECK(up().good().order == expected); }
  CHECK(preview().good().steps().empty());
}

TEST_CASE_METHOD(Site, "a dependent survives if it uses another instance, or stops using the one that is replaced") {
  const auto with = [](const std::string& x, const std::string& fixed) {
    return data("a",
                fmt::format("for_each = {{ x = {}, y = 1 }}; input = each.key; triggers_replace = each.value", x)) +
           data("b", "for_each = terraform_data.a; triggers_replace = each.value.id") +
           data("c", "triggers_replace = " + fixed);
  };
  apply(with("1", R"(terraform_data.a["x"].output)"));
  CHECK(apply(with("2", R"("x")")) == on_data({R"(replace a["x"])", R"(replace b["x"])"}));
}

TEST_CASE_METHOD(Site, "a dependent that is moved as it is replaced goes first under the name that its plan has") {
  apply(data("a") + data("b", "triggers_replace = terraform_data.a.id"));
  CHECK(apply(data("a", "triggers_replace = 1") + data("b", "count = 1; triggers_replace = terraform_data.a.id")) ==
        on_data({"replace a", "replace b[0]"}));
}

TEST_CASE_METHOD(Site, "create_before_destroy spreads to what a resource depends on, through modules") {
  write("child/main.tf",
        "variable \"id\" {}\n" + data("b", "triggers_replace = var.id; lifecycle { create_before_destroy = true }"));
  const auto with = [](const std::string& name, int version) {
    return data(name, fmt::format("triggers_replace = {}", version)) +
           fmt::format("locals {{ id = terraform_data.{}.id }}\n", name) + call("m", "id = local.id");
  };
  apply(with("a", 1));
  write(with("a", 2));
  CHECK(up().good().order == Strings{"replace terraform_data.a", "replace module.m.terraform_data.b",
                                     "delete-replaced module.m.terraform_data.b", "delete-replaced terraform_data.a"});
  write(with("renamed", 2));
  CHECK(up().good().order == Strings{"create terraform_data.renamed", "replace module.m.terraform_data.b",
                                     "delete-replaced module.m.terraform_data.b", "delete terraform_data.a"});
}

TEST_CASE_METHOD(Site, "prevent_destroy holds for as long as it is written, and stops a run before any change") {
  const std::string guard = "; lifecycle { prevent_destroy = true }";
  apply(data("a", "count = 2; triggers_replace = 1"));
  for (const char* change : {"count = 2; triggers_replace = 2", "count = 1; triggers_replace = 1"}) {
    write(data("a", change + guard) + data("other"));
    const Ran refused = up();
    CHECK_THAT(refused.refusal(), Contains("prevent_destroy"));
    CHECK(refused.order.empty());
  }
  CHECK_THAT(destroy({.program = root()}).refusal(), Contains("prevent_destroy"));
  apply(data("a", "count = 2; triggers_replace = 1" + guard));
  CHECK_THAT(destroy().refusal(), Contains("prevent_destroy"));
  CHECK(apply(data("other")) == on_data({"create other", "delete a[0]", "delete a[1]"}));
}

TEST_CASE_METHOD(Site, "ignore_changes keeps an attribute, a key, or everything") {
  const auto with = [](const std::string& input, int trigger, const std::string& ignored) {
    return data("a", fmt::format("input = {}; triggers_replace = {}; lifecycle {{ ignore_changes = {} }}", input,
                                 trigger, ignored)) +
           "output \"is\" { value = terraform_data.a.output }";
  };
  apply(with("{ x = 1, y = 1 }", 1, "[]"));
  CHECK(apply(with("{ x = 2, y = 2 }", 2, "all")).empty());
  CHECK(apply(with("{ x = 2, y = 2 }", 2, "[input, triggers_replace]")).empty());
  CHECK(apply(with("{ x = 2, y = 2 }", 1, R"([input["x"]])")) == on_data({"update a"}));
  CHECK(up().good().output("is") == Value(Map{{"x", 1}, {"y", 2}}));
  CHECK(apply(with("{ x = 2, y = 2 }", 2, "[input]")) == on_data({"replace a"}));
  CHECK(up().good().output("is") == Value(Map{{"x", 2}, {"y", 2}}));
}

/// Runs on either engine.
void check_triggers(Site& site) {
  const auto with = [](int count, int input, int trigger, const std::string& watched) {
    return data("a", fmt::format("count = {}; input = {}; triggers_replace = {}", count, input, trigger)) +
           data("whole", fmt::format("lifecycle {{ replace_triggered_by = [{}] }}", watched)) +
           data("none", "count = 0; depends_on = [terraform_data.a]") +
           data("by_none", "lifecycle { replace_triggered_by = [terraform_data.none] }") +
           data("by_id", "lifecycle { replace_triggered_by = [terraform_data.a[0].id] }");
  };
  const auto update = [&site](const std::string& text) { return site.write(text), site.up().good().steps(); };
  update(with(1, 1, 1, ""));
  CHECK(update(with(2, 1, 1, "terraform_data.a")) == on_data({"create a[1]"}));
  CHECK(update(with(1, 2, 1, "terraform_data.a")) == on_data({"delete a[1]", "replace whole", "update a[0]"}));
  CHECK(update(with(1, 2, 2, "terraform_data.a")) == on_data({"replace a[0]", "replace by_id", "replace whole"}));
}

TEST_CASE_METHOD(Site, "replace_triggered_by fires on a change, and not for being added") { check_triggers(*this); }

TEST_CASE_METHOD(Site, "replace_triggered_by works under Pulumi too", "[.slow]") {
  use_pulumi();
  check_triggers(*this);
}

TEST_CASE_METHOD(Site, "what is moved keeps its object") {
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {data("a"),
       data("c") + moved("terraform_data.b", "terraform_data.c") + moved("terraform_data.a", "terraform_data.b")},
      {data("a", "count = 2"), data("b", "count = 2") + moved("terraform_data.a", "terraform_data.b")},
      {data("a"), data("a", "count = 1")},
      {data("a", "count = 1"), data("a")},
      {data("a"), data("b", "count = 1") + moved("terraform_data.a", "terraform_data.b")},
      {data("a"), data("a", "for_each = { x = 1 }") + moved("terraform_data.a", R"(terraform_data.a["x"])")},
      {data("a", "count = 2"), data("a") + data("b") + moved("terraform_data.a[0]", "terraform_data.b") +
                                   moved("terraform_data.a[1]", "terraform_data.a")},
      {data("inner"), call("m") + moved("terraform_data.inner", "module.m.terraform_data.inner")},
      {data("old"), call("m") + moved("terraform_data.old", "module.m.terraform_data.old")},
      {call("m", "count = 2"), call("n", "count = 2") + moved("module.m", "module.n")},
      {call("m"), call("m", "count = 1")},
      {call("m", "count = 1"), call("n", "for_each = { x = 1 }") + moved("module.m[0]", R"(module.n["x"])")},
  }));
  CAPTURE(before, after);
  write("child/main.tf", data("old"));
  apply(before);
  write("child/main.tf", data("inner") + moved("terraform_data.old", "terraform_data.inner"));
  CHECK(apply(after).empty());
}

TEST_CASE_METHOD(Site, "a move that cannot be made changes nothing") {
  apply(data("a"));
  write(data("a") + data("b") + moved("terraform_data.a", "terraform_data.b"));
  CHECK_THAT(up().refusal(), Contains("main.tf:7:1") && Contains("still declared"));
  write(R"(resource "random_id" "b" { byte_length = 1 })"
        "\n" +
        moved("terraform_data.a", "random_id.b"));
  CHECK_THAT(up().refusal(), Contains("to the type random_id is not supported"));
  CHECK(apply(data("a")).empty());
}

TEST_CASE_METHOD(Site, "an import block adopts an object once, and a removed block lets it go") {
  const auto imported = [](int trigger) {
    return data("a",
                fmt::format("for_each = toset([\"x\", \"y\"]); triggers_replace = {}", trigger != 0 ? "1" : "null")) +
           R"(
      import {
        for_each = toset(["x", "y"])
        to = terraform_data.a[each.key]
        id = "old-${each.key}"
      }
      output "id" { value = terraform_data.a["x"].id })";
  };
  CHECK(apply(imported(0)) == on_data({R"(import a["x"])", R"(import a["y"])"}));
  CHECK(up().good().output("id") == Value("old-x"));
  CHECK(apply(imported(1)) == on_data({R"(replace a["x"])", R"(replace a["y"])"}));

  const bool destroys = GENERATE(false, true);
  const std::string action = destroys ? "delete" : "forget";
  CHECK(apply(fmt::format("removed {{\nfrom = terraform_data.a\nlifecycle {{ destroy = {} }}\n}}", destroys)) ==
        on_data({action + R"( a["x"])", action + R"( a["y"])"}));
}

TEST_CASE_METHOD(Site, "an unknown count leaves a preview undecided, and the update decides") {
  const auto with = [](int count) {
    return data("size", fmt::format("input = {}", count)) + data("many", "count = terraform_data.size.output");
  };
  write(with(2));
  CHECK(up().good().steps() == on_data({"create many[0]", "create many[1]", "create size"}));
  write(with(1));
  const Ran plan = preview();
  CHECK(!plan.good().complete);
  CHECK_THAT(plan.said, Contains("main.tf:5:9") && Contains("count = terraform_data.size.output") && !Contains(".cpp"));
  CHECK(std::ranges::count(plan.summary.steps, true, &Step::undecided) == 2);
  CHECK(up().good().steps() == on_data({"delete many[1]", "update size"}));
}

TEST_CASE_METHOD(Site, "an error or a deferral in an update deletes nothing") {
  apply(data("old"));
  const auto [text, targets, words] = GENERATE(table<std::string, Strings, std::string>({
      {data("a") + "output \"x\" { value = tonumber(terraform_data.a.id) }", {}, "tonumber(terraform_data.a.id)"},
      {data("a", R"(lifecycle {;postcondition {;condition = self.id == "";error_message = "no good";};})"),
       {},
       "no good"},
      {data("a", "input = 1") + data("b", "count = terraform_data.a.output"), {"terraform_data.old"}, "cannot be told"},
  }));
  write(text);
  CHECK_THAT(up({.targets = targets, .continue_on_error = true}).refusal(), Contains(words));
  CHECK_THAT(records(), Contains("terraform_data.old"));
  CHECK(std::ranges::count(destroy({.program = root()}).good().order, "delete terraform_data.old") == 1);
}

TEST_CASE_METHOD(Site, "blocks of many instances have edges in proportion, and keep their order") {
  const auto layers = [](int width, int version) {
    return data("a", fmt::format("count = {}; triggers_replace = count.index == 0 ? {} : 0", width, version)) +
           data("b", fmt::format("count = 40; triggers_replace = {}; depends_on = [terraform_data.a]", version));
  };
  apply(layers(40, 1));
  const std::string all = records();
  std::size_t mentions = 0;
  for (std::size_t at = 0; (at = all.find("terraform_data.a[", at + 1)) != std::string::npos;) {
    ++mentions;
  }
  CHECK(mentions == 80);

  write(layers(41, 2));
  const Strings order = up().good().order;
  const auto first_of_a = std::ranges::find(order, "delete-replaced terraform_data.a[0]");
  CHECK(std::count_if(order.begin(), first_of_a, [](const std::string& step) { return step.starts_with("delete-"); }) ==
        40);
  CHECK_THAT(destroy({.targets = {"terraform_data.a[3]"}}).refusal(), Contains("while \"terraform_data.b["));
  CHECK(destroy({.targets = {"terraform_data.b[*", "terraform_data.a[3]"}}).good().order.back() ==
        "delete terraform_data.a[3]");
}

TEST_CASE_METHOD(Site, "a target can take along what it depends on") {
  write(data("a") + data("b", "input = terraform_data.a.id") + data("c", "input = terraform_data.b.id") + data("d"));
  CHECK(up({.targets = {"terraform_data.c"}, .target_dependencies = true}).good().order ==
        on_data({"create a", "create b", "create c"}));
}

TEST_CASE_METHOD(Site, "a star in a key makes no targets of its neighbours") {
  write(data("a", R"(for_each = toset(["*.x", "www.x"]))") + data("b", R"(input = terraform_data.a["*.x"].id)"));
  CHECK(up({.targets = {"terraform_data.b"}, .target_dependencies = true}).good().order ==
        on_data({R"(create a["*.x"])", "create b"}));
}

TEST_CASE_METHOD(Site, "what is to be forgotten outlasts the replacement of what it uses, in an undecided run too") {
  apply(data("a") + data("b", "triggers_replace = terraform_data.a.id"));
  write(data("a", "triggers_replace = 1") + data("size", "input = 1") +
        data("many", "count = terraform_data.size.output") +
        "removed {\nfrom = terraform_data.b\nlifecycle { destroy = false }\n}");
  const Strings order = up().good().order;
  CHECK(std::ranges::count(order, "forget terraform_data.b") >= 1);
  CHECK(std::ranges::count(order, "delete-replaced terraform_data.b") == 0);
  CHECK_THAT(records(), !Contains("terraform_data.b"));
}

TEST_CASE_METHOD(Site, "old objects go users first, through a group that stays") {
  const auto both = [](int version) {
    const std::string rest = fmt::format("triggers_replace = {};lifecycle {{ create_before_destroy = true }}", version);
    return data("a", "count = 20;" + rest) + data("b", "count = 40; depends_on = [terraform_data.a];" + rest);
  };
  apply(both(1));
  write(both(2));
  Strings order = up({.parallel = 100}).good().order;
  std::erase_if(order, [](const std::string& step) { return !step.starts_with("delete-"); });
  CHECK(order.size() == 60);
  CHECK(std::ranges::is_partitioned(order, [](const std::string& step) { return step.find(".b[") != step.npos; }));
}

std::string exec(const std::string& command, const std::string& more = "") {
  return fmt::format(";provisioner \"local-exec\" {{;command = \"{}\";{};}}", command, more);
}

TEST_CASE_METHOD(Site, "provisioners run when an object is made, and before it is deleted") {
  const auto with = [](int version) {
    return data("a", fmt::format("count = 1; input = \"v{0}\"; triggers_replace = {0}", version) +
                         exec("echo made $WHAT | tee -a log", "environment = { WHAT = self.output }") +
                         exec("echo gone ${self.output} ${count.index} >> log", "when = destroy")) +
           data("b", "input = terraform_data.a[0].id" + exec("echo next >> log"));
  };
  write(with(1));
  CHECK_THAT(up().good().said, Contains("\nmade v1\n"));
  apply(with(2));
  destroy({.program = root()}).good();
  CHECK(read("log") == "made v1\nnext\ngone v1 0\nmade v2\ngone v2 0\n");
}

TEST_CASE_METHOD(Site, "a provisioner that fails taints its resource, or keeps it from being deleted") {
  const std::string rest = data("b", "input = terraform_data.a.id");
  write(data("a", exec("echo why && test -e ready") + exec("test -e done", "when = destroy")) + rest);
  const Ran failed = up();
  CHECK_THAT(failed.refusal(), Contains("provisioner \"local-exec\"") && Contains("status 1") && Contains("why"));
  CHECK(failed.steps() == on_data({"create a"}));
  write("ready", "");
  CHECK(up().good().steps() == on_data({"create b", "replace a"}));
  CHECK_THAT(destroy({.program = root()}).refusal(), Contains("a provisioner of terraform_data.a failed"));
  CHECK(apply(data("a") + data("c", exec("false", "on_failure = continue"))) == on_data({"create c"}));
  apply(
      "removed {\nfrom = terraform_data.a\nlifecycle { destroy = true }\nprovisioner \"local-exec\" {\n"
      "when = destroy\ncommand = \"touch done\"\n}\n}");
  CHECK(has("done"));
}

TEST_CASE_METHOD(Site, "cancelling a run kills its provisioner, and leaves the resource tainted") {
  write(data("a", exec("echo started && sleep 3600")));
  cancel_on = "started";
  CHECK_THAT(up().refusal(), Contains("cancelled"));
  CHECK(preview().good().steps() == on_data({"replace a"}));
}

TEST_CASE_METHOD(Site, "a provisioner shows and stores nothing of a sensitive or ephemeral value") {
  const std::string kind = GENERATE("sensitive", "ephemeral");
  variables = {"pin=canary"};
  write("variable \"pin\" { " + kind + " = true }\n" + data("a", exec("echo ${var.pin} | tee seen && false")));
  CHECK_THAT(up().refusal(), Contains("withheld") && !Contains("canary"));
  CHECK(read("seen") == "canary\n");
  CHECK_THAT(records(), !Contains("canary"));
}

TEST_CASE_METHOD(Site, "terraform_remote_state reads what tofu wrote, and refuses another backend") {
  write("other/main.tf", R"(output "zones" { value = toset(["a"]) }
    output "pin" {
      value = "canary"
      sensitive = true
    })");
  tofu("other", {"apply", "-auto-approve"});
  const auto with = [](const std::string& backend) {
    return data("a") + "data \"terraform_remote_state\" \"other\" {\nbackend = \"" + backend + R"("
        config = { path = "other/terraform.tfstate" }
        defaults = { zones = [], size = 3 }
      }
      locals { got = data.terraform_remote_state.other.outputs }
      output "got" { value = [local.got.zones == toset(["a"]), local.got.size, issensitive(local.got.pin)] })";
  };
  write(with("s3"));
  const Ran refused = up();
  CHECK_THAT(refused.refusal(), Contains("the backend \"s3\" is not supported"));
  CHECK(refused.order.empty());
  write(with("local"));
  CHECK(up().good().output("got") == Value(array_of(true, 3, true)));
}

}  // namespace
}  // namespace costack::testing
