#include "loaded.hpp"

using Catch::Contains;
using costack::testing::Project;

namespace {

struct Case {
  // Part of the error, or empty if the files are valid.
  std::string error;
  std::string files;
};

// Shorthands, since a block on one line can hold only one argument: `;` ends a line, and `R` starts a resource.
std::string expanded(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    out += text[at] == ';' ? "\n" : text.substr(at).starts_with("R ") ? "resource terraform_data" : text.substr(at, 1);
  }
  return out;
}

const std::string child = ";--- m/main.tf;variable x {};output o { value = var.x }";
const std::string needs_alias =
    R"(;--- m/main.tf;terraform {;required_providers {;terraform = {;source = "terraform.io/builtin/terraform";configuration_aliases = [terraform.b];};};})";
const std::string many =
    R"(terraform {;required_providers { terraform = {} };};provider terraform {;alias = "a";for_each = {k = 1};};)";

// Each is also put to tofu, which must agree on whether it is valid.
const std::vector<Case> cases{
    {"variable \"a\" is declared twice", "variable a {};--- b.tf;variable a {}"},
    {"local.a is declared twice", "locals { a = 1 };locals { a = 2 }"},
    {"terraform_data.a is declared twice", "R a {};R a {}"},
    {"provider terraform is declared twice", "provider terraform {};provider terraform {}"},
    {"required_providers is declared twice", "terraform {;required_providers {};required_providers {};}"},
    {"the backend is declared twice", "terraform {;backend local {};cloud {};}"},
    {"\"lifecycle\" block is declared twice", "R a {;lifecycle {};lifecycle {};}"},
    {"Did you mean \"resource\"?", "resorce a b {}"},
    {"takes 2 labels", "resource a {}"},
    {"not a valid name", R"(R "1a" {})"},
    {"cannot be named \"count\"", "variable count {}"},
    {"without quotes", R"(variable a { type = "string" })"},
    {"", "variable a { type = list };variable b {;type = object({c = optional(number, 1)});default = {};}"},
    {"does not fit its type", "variable a {;type = number;default = \"x\";}"},
    {"not nullable", "variable a {;nullable = false;default = null;}"},
    {"cannot call a function", "variable a { default = upper(\"a\") }"},
    {"must refer to var.a", "variable b {};variable a {;validation {;condition = var.b;error_message = \"x\";};}"},
    {"\"error_message\" is required", "variable a {;validation { condition = var.a };}"},
    {"what to use instead", R"(variable a { deprecated = " " })"},
    {"\"value\" is required", "output a {}"},
    {"var.nme is not declared", "variable name {};output a { value = var.nme }"},
    {"local.a is not declared", "output a { value = true ? 1 : try(local.a, 2) }"},
    {"module.m is not declared", "locals { a = module.m.o }"},
    {"data.terraform_data.a is not declared", "R a {};locals { a = data.terraform_data.a }"},
    {"", "R a {};locals { a = resource.terraform_data.a.id };locals { b = [for var in [{x = 1}] : var.x] }"},
    {"means nothing here", "locals { a = hello }"},
    {"followed by a dot", "variable a {};locals { a = var[\"a\"] }"},
    {"no attribute \"env\"", "locals { a = terraform.env }"},
    {"", "locals { a = [tofu.workspace, terraform.applying, path.cwd] }"},
    {"block that has count", "R a { input = count.index }"},
    {"block that has count", "R a { count = count.index }"},
    {"block that has for_each", "R a {;count = 1;input = each.key;}"},
    {"self can be used only", "R a { input = self.id }"},
    {"both count and for_each", "R a {;count = 1;for_each = {};}"},
    {"both count and enabled", "R a {;count = 1;lifecycle { enabled = true };}"},
    {"needs an index", "R a { count = 1 };locals { a = try(terraform_data.a.id, 1) }"},
    {"needs a key", "R a { for_each = {k = 1} };locals { a = try(terraform_data.a.k, 1) }"},
    {"takes no key", "R a {};locals { a = try(terraform_data.a[0].id, 1) }"},
    {"", "R a {;lifecycle { enabled = true };};locals { a = terraform_data.a[*].id }"},
    {"whole objects", "R a {};R b { depends_on = [terraform_data.a.id] }"},
    {"literal indexes", "R a { count = 1 };R b {;count = 1;depends_on = [terraform_data.a[count.index]];}"},
    {"", R"(variable v {};R a { count = 1 };R b { depends_on = [terraform_data.a[0], var.v, "terraform_data.a"] })"},
    {"must be a constant", "variable v {};R a {;lifecycle { prevent_destroy = var.v };}"},
    {"ignore_changes = all", "R a {;lifecycle { ignore_changes = [\"*\"] };}"},
    {"takes managed resources", "variable v {};R a {;lifecycle { replace_triggered_by = [var.v] };}"},
    {"cannot refer to itself",
     "R a {;lifecycle {;postcondition {;condition = terraform_data.a.id != 1;error_message = \"x\";};};}"},
    {"checks nothing", "R a {;lifecycle {;precondition {;condition = true;error_message = \"x\";};};}"},
    {"runs on destroy", "variable v {};R a {;provisioner local-exec {;when = destroy;command = var.v;};}"},
    {"create or destroy", "R a {;provisioner local-exec {;when = never;command = self.id;};}"},
    {"not in required_providers", "locals { a = provider::terraform::encode_expr(1) }"},
    {"at least one", "check c {}"},
    {"only inside check",
     "check c {;data terraform_remote_state s { backend = \"local\" };assert {;condition = "
     "data.terraform_remote_state.s != 1;error_message = \"x\";};};locals { a = data.terraform_remote_state.s }"},
    {"rules out OpenTofu 1.11.5", R"(terraform { required_version = "~> 1.5.0" })"},
    {"", "terraform {;required_version = \"~> 0\";language = TF2021;}"},
    {"not a version constraint", R"(terraform { required_version = "new" })"},
    {"experiments are not supported", "terraform { experiments = [a] }"},
    {"only source, version", "terraform {;required_providers { a = {region = 1} };}"},
    {"not the source of a provider", "terraform {;required_providers { a = {source = \"a/b/c/d\"} };}"},
    {"both be modules", "moved {;from = module.a;to = terraform_data.a;}"},
    {"without keys", "removed { from = terraform_data.a[0] }"},
    {"when = destroy", "removed {;from = terraform_data.a;provisioner local-exec { command = 1 };}"},
    {"import to terraform_data.a is declared twice",
     "R a {};import {;to = terraform_data.a;id = 1;};import {;to = terraform_data.a;id = 2;}"},
    {"only the root", "module m { source = \"./m\" };--- m/main.tf;R a {};import {;to = terraform_data.a;id = 1;}"},
    {"no variable \"a\" to override", "locals {};--- override.tf;variable a {}"},
    {"\"depends_on\" cannot be overridden", "R a {};R b {};--- b_override.tf;R a { depends_on = [terraform_data.b] }"},
    {"\"source\" is required", "module m {}"},
    {"needs the argument \"x\"", "module m { source = \"./m\" }" + child},
    {"has no variable \"y\"", "module m {;source = \"./m\";x = 1;y = 2;}" + child},
    {"", "module m {;source = \"./m\";_ { x = 1 };};R a { depends_on = [module.m.o, module.m] }" + child},
    {"only a module from a registry", "module m {;source = \"./m\";version = \"1\";x = 1;}" + child},
    {"not the source of a module", "module m { source = \"m\" }" + child},
    {"cannot read the folder", "module m { source = \"./n\" }"},
    {"cannot depend on terraform_data.a", "R a {};locals { s = terraform_data.a.id };module m { source = local.s }"},
    {"depends on itself", "locals {;a = local.b;b = local.a;};module m { source = local.a }"},
    {"cannot be sensitive",
     "variable s {;default = \"./m\";sensitive = true;};module m {;source = var.s;x = 1;}" + child},
    {"terraform.b is not configured", "R a { provider = terraform.b }"},
    {"needs an alias", "provider terraform { for_each = {} }"},
    {"needs a key", many + "R a { provider = terraform.a }"},
    {"takes no key", "provider terraform { alias = \"a\" };R a { provider = terraform.a[\"k\"] }"},
    {"needs the provider terraform.b", "module m { source = \"./m\" }" + needs_alias},
    {"", many + "module m {;source = \"./m\";providers = { terraform.b = terraform.a[\"k\"] };}" + needs_alias},
};

}  // namespace

TEST_CASE("the static checks agree with tofu's") {
  for (const Case& one : cases) {
    const std::string files = expanded(one.files);
    const Project project(files);
    const std::string errors = project.errors();
    const bool calls = files.find("module m") != std::string::npos;
    costack::testing::Folder::Ran theirs = calls ? project.tofu({"get"}) : costack::testing::Folder::Ran{true};
    theirs = theirs.ok ? project.tofu({"validate"}) : theirs;
    CAPTURE(files, errors, theirs.output);
    CHECK(theirs.ok == one.error.empty());
    CHECK(errors.empty() == one.error.empty());
    CHECK_THAT(errors, Contains(one.error));
  }
}

TEST_CASE("what tofu finds only later, or supports and costack does not, is refused at once") {
  const std::string own_provider = ";--- m/main.tf;provider aws { region = 1 }";
  for (const Case& one : std::vector<Case>{
           {"\"remote-exec\" provisioner is not supported", "R a {;provisioner remote-exec {};}"},
           {"\"enabled\" cannot be overridden", "R a {};--- override.tf;R a {;lifecycle { enabled = false };}"},
           {"still declared", "R a {};removed { from = terraform_data.a }"},
           {"nothing can be imported", "import {;to = terraform_data.a;id = 1;}"},
           {"a move from a.a is declared twice", "moved {;from = a.a;to = a.b;};moved {;from = a.a;to = a.c;}"},
           {"lead back to it", "moved {;from = a.a;to = a.b;};moved {;from = a.b;to = a.a;}"},
           {"to where it is", "moved {;from = a.a;to = a.a;}"},
           {"calls itself", "module m { source = \"./m\" };--- m/main.tf;module n { source = \"../\" }"},
           {"Run \"tofu get\"", "module m { source = \"a/b/c\" }"},
           {"of its own cannot have count", "module m {;source = \"./m\";count = 1;}" + own_provider},
           {"cannot be passed in", "module m {;source = \"./m\";providers = { aws = aws };}" + own_provider},
           {"in the module \"aws\" means", "module m {;source = \"./m\";providers = { aws = google };};--- m/main.tf;"},
           {"no .tf or .tofu files", "--- notes.txt;a"},
       }) {
    CAPTURE(one.files);
    CHECK_THAT(Project(expanded(one.files)).errors(), Contains(one.error));
  }
}

TEST_CASE("errors are reported together, in order, and once for a folder that is called twice") {
  const Project project(
      expanded("module a { source = \"./m\" };module b { source = \"./m\" };output a { value = var.a };R a { x = "
               "local.b };--- m/main.tf;locals { c = var.c }"));
  CHECK(project.errors() ==
        "m/main.tf:1:14: error: var.c is not declared\n"
        "  1 | locals { c = var.c }\n"
        "    |              ^^^^^\n"
        "main.tf:3:20: error: var.a is not declared\n"
        "  3 | output a { value = var.a }\n"
        "    |                    ^^^^^\n"
        "main.tf:4:33: error: local.b is not declared\n"
        "  4 | resource terraform_data a { x = local.b }\n"
        "    |                                 ^^^^^^^");
}

TEST_CASE("no error shows what is written for a secret") {
  for (const char* files : {
           "variable \"p\" {;sensitive = true;type = number;default = \"hunter2\";}",
           "variable \"p\" {;default = hunter2;ephemeral = true;}",
           "variable \"p\" {;default = {a = 1}[\"hunter2\"];sensitive = true;}",
           "variable \"p\" {;default = \"hunter2;sensitive = true;}",
           "variable p {;sensitive = true;type = map(bool);};--- override.tf;variable p { default = {hunter2 = 1} }",
           "--- a.tf.json;{\"variable\": {\"p\": {\"default\": \"hunter2\", \"sensitive\": true, \"x\": 1}}}",
           "--- a.tf.json;{\"variable\": {\"p\": {\"default\": \"hunter2\" \"sensitive\": true}}}",
           "locals { a = [sensitive(\"hunter2\"), var.b] }",
           "module m {;source = \"./m\";p = \"hunter2${var.b}\";};--- m/main.tf;variable p { sensitive = true }",
           "module m { source = \"https://me:hunter2@example.invalid/m.zip\" }",
       }) {
    CAPTURE(files);
    CHECK_THAT(Project(expanded(files)).errors(), Contains("error") && !Contains("hunter2"));
  }
}

TEST_CASE("a tree of calls past the limits is refused") {
  const Project wide("");
  for (int level = 0; level < 20; ++level) {
    const std::string call =
        " { source = \"" + std::string(level == 0 ? "./" : "../") + std::to_string(level + 1) + "\" }\n";
    wide.write((level == 0 ? "." : std::to_string(level)) + "/main.tf",
               std::string("module a").append(call).append("module b").append(call));
  }
  wide.write("20/main.tf", "");
  CHECK_THAT(wide.errors(), Contains("limit of 100000"));
  CHECK_THAT(Project("module a { source = \"./${path.root}\" }").errors(), Contains("limit of 64"));
}
