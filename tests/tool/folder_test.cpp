// The costack command on a folder of .tf files.

#include "tool/root.hpp"

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

Value json_of(std::string_view text) { return parse_json(text).value(); }

TEST_CASE_METHOD(Root, "a folder comes up, shows its outputs and goes, from anywhere and under any name") {
  write("main.tf", R"(
    variable "text" { sensitive = true }
    resource "local_sensitive_file" "note" {
      filename = "note.txt"
      content  = var.text
    }
    output "text" {
      value     = var.text
      sensitive = true
    }
    output "where" { value = [terraform.workspace, local_sensitive_file.note.filename] })");
  working_folder = scratch;
  CHECK_THAT(run({"-C", "project", "preview"}, 1), Contains("\"text\""));
  run({"-C", "project", "preview", "--var", "text=hush-hush"});
  CHECK_FALSE(has("note.txt"));
  run({"up", "-C", "project", "--var", "text=hush-hush", "--yes"});
  CHECK(read("note.txt") == "hush-hush");
  CHECK(at(facts({"output", "-C", "project"}), "text") == "[secret]");
  CHECK_THAT(run({"graph", "-C", "project"}), Contains("local_sensitive_file.note"));
  run({"up", "-C", "project", "--var", "text=hush", "hush-hush"}, 2);
  CHECK_THAT(transcript, !Contains("hush-hush"));
  CHECK(facts({"output", "-C", "project", "--show-secrets"}) ==
        json_of(R"({"text": "hush-hush", "where": ["default", "note.txt"]})"));

  fs::rename(folder, scratch / "renamed");
  working_folder = folder = scratch / "renamed";
  environment["TF_VAR_text"] = "hush-hush";
  check_that_we_plan_nothing();
  run({"refresh", "--expect-no-changes"});
  run({"destroy", "--yes"});
  CHECK_FALSE(has("note.txt"));
  CHECK(names().empty());
}

TEST_CASE_METHOD(Root, "variables take the value that tofu gives them") {
  std::string text;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
    text += std::string("variable \"") + name + "\" {}\n";
    environment[std::string("TF_VAR_") + name] = "environment";
  }
  write("main.tf", text + R"(variable "list" { type = list(number) }
    output "all" { value = [var.a, var.b, var.c, var.d, var.e, var.f, var.list] })");
  write("terraform.tfvars", "b = \"tfvars\"\nc = \"tfvars\"\n");
  write("x.auto.tfvars.json", R"({"c": "auto", "d": "auto"})");
  write("sub/more.tfvars",
        "\xEF\xBB\xBF"
        "d = \"file\"\r\ne = \"file\"\r\nf = \"file\"\r\n");
  run({"up", "-y", "--var", "e=early", "--var-file", "sub/more.tfvars", "--var=f=late, =x", "--var", "list=[1, 2]"});
  CHECK(facts({"output", "all"}) ==
        json_of(R"(["environment", "tfvars", "auto", "file", "file", "late, =x", [1, 2]])"));
  hand_over();
  tofu({"plan", "-detailed-exitcode", "-var=e=early", "-var-file=sub/more.tfvars", "-var=f=late, =x",
        "-var=list=[1, 2]"});
}

TEST_CASE_METHOD(Root, "selectors are addresses") {
  write("sub/main.tf", R"(resource "terraform_data" "inner" {})");
  write("main.tf", R"(
    resource "terraform_data" "a" { for_each = toset(["*.x", "y.x"]) }
    resource "terraform_data" "ab" { input = terraform_data.base.id }
    resource "terraform_data" "base" {}
    module "m" {
      source = "./sub"
      count  = 2
    })");
  const auto targeted = [this](const std::string& address) { return planned({"--target", address}); };
  CHECK(targeted(R"(terraform_data.a["*.x"])") == Strings{R"(create terraform_data.a["*.x"])"});
  CHECK(targeted("terraform_data.a").size() == 2);
  CHECK(targeted("terraform_data.ab") == Strings{"create terraform_data.ab", "create terraform_data.base"});
  CHECK(targeted("module.m[1]") == Strings{"create module.m[1].terraform_data.inner"});
  CHECK(targeted("module.m").size() == 2);
  CHECK(targeted("*.inner").size() == 2);
  CHECK_THAT(run({"preview", "--target", "terraform_data.b"}, 1), Contains("nothing matches"));

  run({"up", "--yes"});
  CHECK(planned({"--replace", "module.m[ 0 ]"}) ==
        Strings{"delete-replaced module.m[0].terraform_data.inner", "replace module.m[0].terraform_data.inner"});
  run({"state", "rm", "--yes", "terraform_data.base"});
  CHECK(planned({"--target", "terraform_data.base"}) == Strings{"create terraform_data.base"});
  run({"up", "--yes"});
  run({"destroy", "--yes", "--target", "terraform_data.base"});
  CHECK(names().size() == 4);
  run({"state", "mv", "--yes", "module.m[0].terraform_data.inner", "random_id.other"}, 2);
  run({"state", "mv", "--yes", R"(terraform_data.a["*.x"])", "terraform_data.base"});
  run({"state", "rm", "--yes", "module.m"});
  CHECK(names() == Strings{R"(terraform_data.a["y.x"])", "terraform_data.base"});
}

TEST_CASE_METHOD(Root, "a folder without .tf files is no empty program") {
  write("main.tf", R"(resource "terraform_data" "a" {})");
  run({"up", "--yes"});
  fs::remove(folder / "main.tf");
  CHECK_THAT(run({"up", "--yes"}, 1), Contains(".tf"));
  CHECK(names().size() == 1);
  run({"destroy", "--yes"});
  CHECK(names().empty());
  CHECK_THAT(run({"preview", "-C", "absent"}, 2), Contains("cannot enter"));
}

TEST_CASE_METHOD(Root, "folders that share a state folder do not share a stack") {
  write("main.tf", R"(resource "terraform_data" "a" {})");
  write("sub/main.tf", R"(resource "terraform_data" "b" {})");
  const std::string shared = scratch / "state";
  run({"up", "--yes", "--state-dir", shared});
  CHECK_THAT(run({"up", "--yes", "--state-dir", shared, "-C", "sub"}, 1), Contains("--project sub"));
  CHECK(planned({"--state-dir", shared, "-C", "sub", "--project", "sub"}) == Strings{"create terraform_data.b"});
}

TEST_CASE_METHOD(Root, "validate and types need no variable and no state") {
  write("main.tf", R"(variable "names" { type = set(string) }
variable "free" {}
resource "random_pet" "pet" { for_each = var.names }
output "ids" { value = { for name, pet in random_pet.pet : name => pet.id } }
output "free" { value = var.free }
)");
  CHECK(facts({"validate"}) == json_of(R"({"valid": true, "diagnostics": []})"));
  CHECK(facts({"types"}) == json_of(R"j({"variables": {"free": "any", "names": "set(string)"},
                                         "outputs": {"free": "any", "ids": "map(string)"}})j"));
  CHECK_THAT(run({"types"}), Contains("map(string)"));

  write("bad.tf", "resource \"random_pet\" \"bad\" {\n  lenght = 2\n}\n");
  CHECK_THAT(run({"validate"}, 1), Contains("bad.tf:2:3") && Contains("lenght = 2"));
  write("bad.tf", "\noutput \"x\" {\n");
  run({"validate", "--json"}, 1);
  CHECK(at(json_of(last.out), "valid") == false);
  CHECK(at(json_of(last.out), "diagnostics[0].file") == "bad.tf");
  CHECK_FALSE(has(".costack"));
}

TEST_CASE_METHOD(Root, "eval answers each line with a line") {
  run({"eval"}, 0,
      "\xEF\xBB\xBF"
      "1 + 2\r\n\r\n{b = [\"x\\n\", null], a = 1 / 4}\nupper([])\n(\nsensitive(1)\n1 / 0");
  const std::vector<std::string_view> lines = lines_of(last.out);
  REQUIRE(lines.size() == 6);
  CHECK(lines[0] == "3");
  CHECK(lines[1] == R"({"a":0.25,"b":["x\n",null]})");
  CHECK(lines[4] == R"("[secret]")");
  for (const std::size_t failed : {2, 3, 5}) {
    CHECK(lines[failed].starts_with("error: "));
  }

  write("main.tf", R"(variable "n" {}
    locals { twice = var.n * 2 }
    resource "terraform_data" "a" { input = [var.n] })");
  const std::string questions = "local.twice\nterraform_data.a.output\nsensitive(true)\n";
  run({"eval"}, 0, questions);
  CHECK(last.out == "\"[unknown]\"\n\"[unknown]\"\n\"[secret]\"\n");
  run({"up", "--yes", "--var", "n=4"});
  run({"eval", "--var", "n=5", "--show-secrets"}, 0, questions);
  CHECK(last.out == "10\n[\"4\"]\ntrue\n");

  write("main.tf", "terraform {\n  required_providers { local = { source = \"hashicorp/local\" } }\n}\n");
  run({"eval"}, 0, "provider::local::direxists(\"sub\")\ncan(provider::local::direxists(\"main.tf\"))\n");
  CHECK(last.out == "true\nfalse\n");
}

}  // namespace
}  // namespace costack::cli::testing
