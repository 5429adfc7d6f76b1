// Variables, locals, outputs and checks, and what crosses to and from the code that starts an evaluation.

#include <costack/async/promise.hpp>
#include <costack/async/values.hpp>

#include "harness.hpp"

namespace costack::module::testing {
namespace {

using Catch::Contains;
using hcl::Value;

/// A root that gives `argument` to a child's variable with this body, and exports what the child made of it.
Files with_variable(const std::string& body, const std::string& argument) {
  return {{"main.tf", "module \"m\" {\n source = \"./m\"\n" + (argument.empty() ? "" : " x = " + argument) +
                          "\n}\noutput \"x\" {\n value = module.m.x\n sensitive = true\n}\n"
                          "ephemeral \"test_lease\" \"e\" {}"},
          {"m/main.tf", "variable \"x\" {\n" + body +
                            "\n}\nvariable \"limit\" { default = 3 }\nlocals { limit = var.limit }\n"
                            "output \"x\" { value = [ephemeralasnull(var.x)] }"}};
}

std::string rule(const std::string& condition, const std::string& message = "\"Too big.\"") {
  return "\nvalidation {\n condition = " + condition + "\n error_message = " + message + "\n}";
}

TEST_CASE("a variable takes its argument or its default, as its type") {
  const struct {
    std::string body, argument, expected;
  } cases[] = {
      {"default = 1", "", "1"},
      {"type = string", "12", R"("12")"},
      {"default = 1", "null", "null"},
      {"default = 1\nnullable = false", "null", "1"},
      {"type = set(number)", R"(["2", 1, 2])", "[1,2]"},
      {"type = object({a = optional(number, 5), b = optional(string)})", "{c = 1}", R"({"a":5,"b":null})"},
      {"type = list(object({a = optional(bool, true)}))\ndefault = [{}]", "", R"([{"a":true}])"},
      {"sensitive = true\ndefault = 1", "", R"({"!":1})"},
      {"type = map(string)", R"({a = sensitive("s"), b = "t"})", R"({"a":{"!":"s"},"b":"t"})"},
      {"ephemeral = true", "ephemeral.test_lease.e.id", "null"},
      {"type = number" + rule("var.x <= local.limit"), "3", "3"},
      {rule("var.x == null", "var.x"), "null", "null"},
  };
  for (const auto& [body, argument, expected] : cases) {
    CAPTURE(body, argument);
    CHECK(succeed(with_variable(body, argument)).json("x") == "{\"!\":[" + expected + "]}");
  }
}

TEST_CASE("a value that does not suit its variable is refused where it is given") {
  const struct {
    std::string body, argument, expected;
  } cases[] = {
      {"type = number", "[]", "main.tf:3:6: the variable \"x\" is given a value of the wrong type"},
      {"nullable = false", "null", "is not nullable"},
      {"", "[ephemeral.test_lease.e.id]", "is given an ephemeral value"},
      {rule("var.x <= local.limit", "\"${var.x} is over ${local.limit}.\""), "4",
       "4 is over 3.\n  The rule is at m/main.tf:3:1"},
      {rule("var.x"), "null", "a condition must be a bool, not null"},
      {rule("var.x", "[]"), "false", "an error_message must be a string"},
  };
  for (const auto& [body, argument, expected] : cases) {
    CAPTURE(body, argument);
    CHECK_THAT(only_error(with_variable(body, argument)), Contains(expected) && Contains("module.m.var.x"));
  }
  CHECK_THAT(only_error("variable \"x\" {}"), Contains("main.tf:1:1: the variable \"x\" is required"));
}

TEST_CASE("no error shows the value of a sensitive or ephemeral variable") {
  const std::string mark = GENERATE("sensitive = true", "ephemeral = true");
  for (const std::string& body :
       {rule("length(var.x) > 9", "\"Not ${jsonencode(var.x)}.\""), rule("length(var.x) > 9"),
        rule("tonumber(var.x.hunter2) > 0"), rule("var.x[var.x.hunter2] > 0"), std::string("\ntype = map(number)")}) {
    CAPTURE(mark, body);
    const std::string error = only_error(with_variable(mark + body, R"({hunter2 = "swordfish"})"));
    CHECK_THAT(error, !Contains("swordfish") && !Contains("hunter2 ="));
  }
  const Files root{{"main.tf", "variable \"x\" {\n" + mark + rule("var.x == 1", "var.x") + "\n}"},
                   {"terraform.tfvars", "x = \"swordfish\""}};
  CHECK_THAT(only_error(root), Contains("is not shown") && !Contains("swordfish"));
}

TEST_CASE("each rule that fails is reported, and one that is unknown passes") {
  CHECK(run(with_variable(rule("var.x < 1") + rule("var.x < 2") + rule("var.x < 9"), "5")).errors.size() == 2);
  CHECK(run(with_variable(rule("var.x == \"\""), "timestamp()"), {.preview = true}).clean);
}

TEST_CASE("what is deprecated warns where it is used") {
  const Outcome outcome = succeed({{"main.tf", R"(
    module "m" {
      source = "./m"
      count  = 3
      old    = 1
    }
    output "a" { value = module.m[*].old })"},
                                   {"m/main.tf", R"(
    variable "old" { deprecated = "Use new." }
    variable "unset" {
      default    = 1
      deprecated = "Gone."
    }
    output "old" {
      value      = var.old
      deprecated = "Use fresh."
    })"}});
  REQUIRE(outcome.warnings.size() == 2);
  CHECK_THAT(outcome.warnings[0], Contains("main.tf:7") && Contains("Use fresh."));
  CHECK_THAT(outcome.warnings[1], Contains("main.tf:5") && Contains("Use new."));
}

TEST_CASE("an output must own up to its marks") {
  CHECK_THAT(only_error("output \"a\" { value = [sensitive(1)] }"), Contains("holds a sensitive value"));
  CHECK_THAT(only_error("output \"a\" { value = terraform.applying }"), Contains("is ephemeral"));
  CHECK_THAT(only_error({{"main.tf", "module \"m\" { source = \"./m\" }"},
                         {"m/main.tf", "output \"a\" { value = {a = tofu.applying} }"}}),
             Contains("holds an ephemeral value"));
  const Outcome called = succeed("output \"a\" { value = [sensitive(1), 2] }",
                                 {.before = [](EvaluationOptions& options) { options.called = true; }});
  CHECK(called.json("a") == R"([{"!":1},2])");
}

TEST_CASE("a precondition guards an output's expression") {
  CHECK_THAT(only_error(R"(
    locals { list = [] }
    output "a" {
      value = local.list[0]
      precondition {
        condition     = length(local.list) > 0
        error_message = "  It is empty.\n"
      }
    })"),
             Contains("main.tf:6:25: a precondition does not hold") && Catch::EndsWith("\n  It is empty."));
}

TEST_CASE("a check only warns, and reads after everything else") {
  const Outcome outcome = succeed(R"(
    resource "test_thing" "a" {}
    resource "test_thing" "b" { name = test_thing.a.id }
    check "reads" {
      data "test_lookup" "now" {}
      assert {
        condition     = data.test_lookup.now.id == ""
        error_message = "It is ${data.test_lookup.now.id}."
      }
    }
    check "cannot_read" {
      data "test_lookup" "broken" { name = "fail" }
      assert {
        condition     = data.test_lookup.broken.id == ""
        error_message = "Never shown."
      }
    })",
                                  {.seed = GENERATE(0U, 1U, 2U)});
  CHECK_THAT(outcome.resources.at("data.test_lookup.now").answered, Catch::VectorContains(std::string("test_thing.b")));
  REQUIRE(outcome.warnings.size() == 2);
  CHECK_THAT(outcome.warnings[0] + outcome.warnings[1],
             Contains("It is data.test_lookup.now.") && Contains("cannot make data.test_lookup.broken"));
}

TEST_CASE("paths and the workspace are those of each module") {
  const Outcome outcome =
      succeed({{"main.tf", "module \"m\" { source = \"./a/b\" }\noutput \"x\" { value = [path.module, module.m.x] }"},
               {"a/b/main.tf", "output \"x\" { value = [path.module, path.root, path.cwd, tofu.workspace] }"}},
              {.before = [](EvaluationOptions& options) {
                options.workspace = "prod";
                options.working_folder = "/here";
              }});
  CHECK(outcome.json("x") == R"([".",["a/b",".","/here","prod"]])");
  CHECK_FALSE(outcome.asked_phase);
}

TEST_CASE("impure functions are unknown in a preview, and drawn for each instance in an update") {
  const Files files{{"main.tf", R"(
    module "m" {
      source = "./m"
      count  = 2
    }
    output "id" { value = module.m[0].id }
    output "same" { value = module.m[0].id == module.m[1].id }
    output "once" { value = module.m[0].id == module.m[0].again })"},
                    {"m/main.tf", R"(
    locals { id = uuid() }
    output "id" { value = local.id }
    output "again" { value = local.id })"}};
  CHECK(succeed(files, {.preview = true}).json("id") == "\"?\"");
  const Outcome update = succeed(files);
  CHECK(update.json("same") == "false");
  CHECK(update.json("once") == "true");
  CHECK(update.asked_phase);
}

TEST_CASE("an input's marks go to what uses it, and no further") {
  const auto before = [](EvaluationOptions& options) {
    options.called = true;
    options.inputs["secret"] = ready(Value::string("s"), {.secret = true, .dependencies = Dependencies(70)});
    options.inputs["later"] = unknown<Value>({.dependencies = Dependencies(71)});
    options.after = ready(0, {.dependencies = Dependencies(72)}).apply([](int) {});
  };
  const Outcome outcome = succeed(R"(
    variable "secret" {}
    variable "later" { type = list(string) }
    resource "test_thing" "a" { name = var.secret }
    data "test_lookup" "b" {}
    output "both" { value = [var.secret, var.later, test_thing.a.id] }
    output "plain" { value = 1 })",
                                  {.seed = GENERATE(0U, 1U), .before = before});
  CHECK(outcome.json("both") == R"([{"!":"s"},"?","test_thing.a"])");
  CHECK(outcome.outputs.at("both").elements()[1].type() == hcl::Type::list(hcl::Type::string()));
  CHECK(outcome.outputs_after.at("both") == Strings{"#70", "#71", "#72", "test_thing.a"});
  CHECK(outcome.outputs_after.at("plain") == Strings{"#72"});
  CHECK(outcome.resources.at("test_thing.a").after == Strings{"#70", "#72"});
  CHECK(outcome.resources.at("data.test_lookup.b").read_after == Strings{"#72"});
}

TEST_CASE("a failed or misnamed input stops what it should") {
  const Files files = R"(
    variable "name" { default = "" }
    resource "test_thing" "a" { name = var.name }
    resource "test_thing" "b" {})";
  const Error error("no name");
  const Outcome broken = run(files, {.before = [&](auto& options) { options.inputs["name"] = failed<Value>(error); }});
  CHECK(broken.errors == Strings{"no name"});
  CHECK(broken.addresses() == Strings{"test_thing.b"});

  const Outcome early = run(files, {.before = [&](auto& options) { options.after = failed<void>(error); }});
  CHECK(early.errors == Strings{"no name"});
  CHECK(early.resources.empty());

  const Outcome typo = run(files, {.before = [](auto& options) { options.inputs["nme"] = ready(Value()); }});
  CHECK_THAT(typo.errors.at(0), Contains("Did you mean \"name\"?"));
  CHECK(typo.resources.empty());
}

TEST_CASE("the caller may feed an output back to an input, unless that makes a cycle") {
  const std::string source = GENERATE("free", "echo");
  std::optional<Promise<Value>> input;
  const Outcome outcome = run(R"(
    variable "in" {}
    output "free" { value = 1 }
    output "echo" { value = var.in })",
                              {.before = [&](auto& options) { options.inputs["in"] = input.emplace().output(); },
                               .during = [&](const Evaluation& run) { input->resolve_from(run.output(source)); }});
  if (source == "free") {
    CHECK(outcome.json("echo") == "1");
  } else {
    REQUIRE(outcome.errors.size() == 1);
    CHECK_THAT(outcome.errors[0],
               Contains("cycle") && Contains("the output echo at main.tf:4") && Contains("value_test.cpp"));
  }
}

TEST_CASE("an expression is evaluated in the root, and its errors are its own") {
  const Outcome outcome =
      succeed(R"(
    terraform {
      required_providers { test = {} }
    }
    variable "a" { default = 2 }
    locals { b = var.a * 3 }
    resource "test_thing" "c" { count = 1 })",
              {.seed = GENERATE(0U, 1U),
               .expressions = {"local.b + 1", "test_thing.c[*].id", "provider::test::glue(var.a, 1)", "local.c",
                               "each.key", "try(test_thing.c[0].nope, 1)", "[][0]"}});
  CHECK(Strings(outcome.answers.begin(), outcome.answers.begin() + 3) ==
        Strings{"7", R"(["test_thing.c[0]"])", "\"21\""});
  for (std::size_t index = 3; index < outcome.answers.size(); ++index) {
    CHECK_THAT(outcome.answers[index], Catch::StartsWith("error: "));
  }
}

}  // namespace
}  // namespace costack::module::testing
