#include <costack/value/json.hpp>

#include "hcl/value/property.hpp"
#include "loaded.hpp"
#include "module/config/location.hpp"

using namespace costack;
using namespace costack::module;
using Catch::Contains;
using testing::Project;

namespace {

constexpr VariableOption::Kind value = VariableOption::Kind::value;
constexpr VariableOption::Kind file = VariableOption::Kind::file;

// A repository whose tag `v1` and whose head differ.
class Repository : public Project {
 public:
  Repository()
      : Project(
            "output root { value = 1 }\n--- sub/main.tf\nmodule up { source = \"../\" }\n--- out/main.tf\nmodule out { "
            "source = \"../..\" }") {
    git({"init", "--initial-branch=main"});
    commit();
    git({"tag", "v1"});
    write("main.tf", "output newer { value = 2 }\n");
    commit();
  }

  void commit() const {
    git({"add", "."});
    git({"-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "--message=m"});
  }

  [[nodiscard]] std::string call(const std::string& rest) const {
    return "module m { source = \"git::file://" + path().string() + rest + "\" }";
  }

 private:
  void git(const std::vector<std::string>& arguments) const {
    REQUIRE(run("git", arguments, {{"GIT_DIR", std::nullopt}, {"GIT_INDEX_FILE", std::nullopt}}).ok);
  }
};

std::string first_output(const ModuleTree* tree) { return tree->module->outputs.at(0).name; }

}  // namespace

TEST_CASE("root variables have tofu's precedence and parsing") {
  const Project project(R"(
variable a {}
variable b {}
variable c {}
variable d {}
variable e {}
variable f {}
variable g { type = any }
variable h { type = list(string) }
variable i { type = string }
output all { value = {a = var.a, b = var.b, c = var.c, d = var.d, e = var.e, f = var.f, g = var.g, h = var.h, i = var.i} }
--- terraform.tfvars
b = "tfvars"
c = "tfvars"
undeclared = 1
--- terraform.tfvars.json
{"c": "${json}", "d": "json"}
--- 1.auto.tfvars.json
{"d": "first", "e": "first"}
--- 2.auto.tfvars
d = [1 + 1]
--- named
{"e": "named", "f": "named"})");
  const VariableSources sources{
      {"TF_VAR_a=[1]", "TF_VAR_b=env", "TF_VAR_g={k = 1}", "TF_VAR_h=not parsed", "TF_VAR_other=1", "PATH=x"},
      {{value, "e=option"}, {file, "named"}, {value, "f=a=b"}, {value, "h=[\"x\"]"}, {value, "i=\"${q}\""}}};
  const auto loaded = project.load({.variables = sources});
  std::vector<hcl::Entry> ours;
  for (const auto& [name, given] : loaded->variables) {
    ours.push_back({name, given.value});
  }
  std::vector<std::string> arguments{"apply", "-auto-approve"};
  for (const VariableOption& option : sources.options) {
    arguments.push_back((option.kind == file ? "-var-file=" : "-var=") + option.text);
  }
  REQUIRE(project
              .tofu(arguments,
                    {{"TF_VAR_a", "[1]"}, {"TF_VAR_b", "env"}, {"TF_VAR_g", "{k = 1}"}, {"TF_VAR_h", "not parsed"}})
              .ok);
  CHECK(to_json(hcl::to_property(hcl::Value::object(ours))).value() ==
        to_json(parse_json(project.tofu({"output", "-json", "all"}).output).value()).value());
  CHECK_THAT(hcl::render(loaded->warnings), Contains("terraform.tfvars:3:1: warning: \"undeclared\""));
}

TEST_CASE("a bad value for a variable is located, and never shown") {
  const Project project(
      "variable v { type = list(string) }\n--- a.tfvars\nv = \"hunter2\n--- b.tfvars\nv = {}.hunter2\n--- c.tfvars\nv "
      "= hunter2()");
  for (const auto& [option, place] :
       std::vector<std::pair<VariableOption, std::string>>{{{value, "v=hunter2"}, "--var v:1:1"},
                                                           {{value, "v=[\"hunter2\""}, "--var v:1:1"},
                                                           {{value, "hunter2"}, "NAME=VALUE"},
                                                           {{value, "w=hunter2"}, "\"w\""},
                                                           {{file, "a.tfvars"}, "a.tfvars:1:5"},
                                                           {{file, "b.tfvars"}, "b.tfvars:1:"},
                                                           {{file, "c.tfvars"}, "c.tfvars:1:5"},
                                                           {{file, "d.tfvars"}, "No such file"}}) {
    CHECK_THAT(project.errors({.variables = VariableSources{.options = {option}}}),
               Contains(place) && !Contains("hunter2"));
  }
}

TEST_CASE("a source may come from variables and locals, through calls") {
  const Project project(R"(
variable "kind" {}
locals { kind = lower(var.kind) }
module "m" {
  source = "./m"
  pick   = "${local.kind}-${terraform.workspace}"
}
--- m/main.tf
variable "pick" {}
module "n" { source = "./${var.pick}/" }
--- m/a-test/main.tf
output "found" { value = 1 })");
  const auto loaded = project.load({.known = {{"kind", {hcl::Value::string("A")}}}, .workspace = "test"});
  CHECK(loaded->root.find({{"m"}, {"n"}})->path == "m/a-test");
  CHECK_THAT(project.errors(), Contains("var.kind has no value"));
}

TEST_CASE("paths are relative to the working folder") {
  const Project project("--- a/main.tf\nmodule m { source = \"../b\" }\n--- b/main.tf\n");
  const auto loaded = load(project.path() / "a/", {.working_folder = project.path()}).value();
  CHECK(loaded->root.path == "a");
  CHECK(loaded->root.children.at(0)->path == "b");
  CHECK(loaded->root.module->sources.at(0)->name() == "a/main.tf");
  CHECK(load(project.path() / "a").value()->root.children.at(0)->path == "../b");
}

TEST_CASE("each shorthand of a source equals its full form") {
  for (const auto& [brief, full] : std::vector<std::pair<const char*, const char*>>{
           {"a/b/c//d/", "registry.opentofu.org/a/b/c//d"},
           {"github.com/a/b?ref=x/y", "git::https://github.com/a/b.git?ref=x%2Fy"},
           {"github.com/a/b/c//d", "git::https://github.com/a/b.git//c/d"},
           {"git@example.invalid:a/b.git//c?ref=1&depth=1", "git::ssh://git@example.invalid/a/b.git//c?depth=1&ref=1"},
           {"git::/a/b//.", "git::file:///a/b"}}) {
    CAPTURE(brief);
    CHECK(Location::parse(brief).value() == Location::parse(full).value());
  }
  CHECK(Location::parse("a/b/c").value() != Location::parse("a/b/c//d").value());
}

TEST_CASE("a git source is fetched once, at its ref") {
  const Repository repository;
  CHECK(first_output(Project(repository.call("")).load()->root.find_child("m")) == "newer");
  CHECK(first_output(Project(repository.call("?ref=v1&depth=1")).load()->root.find_child("m")) == "root");
  CHECK(first_output(Project(repository.call("//sub?ref=v1")).load()->root.find({{"m"}, {"up"}})) == "root");

  const Project project(repository.call("?ref=main"));
  CHECK(first_output(project.load()->root.find_child("m")) == "newer");
  repository.write("main.tf", "output newest { value = 3 }\n");
  repository.commit();
  CHECK(first_output(project.load()->root.find_child("m")) == "newer");
}

TEST_CASE("a bad git source is refused, and leaves nothing behind") {
  const Repository repository;
  for (const auto& [rest, message] :
       std::vector<std::pair<const char*, const char*>>{{"?ref=v9", "git checkout exited"},
                                                        {"/none", "git clone exited"},
                                                        {"?ref=--orphan=x", "not a valid git URL and ref"},
                                                        {"?sshkey=a", "\"sshkey\" of a git source is not supported"},
                                                        {"//../x", "leads out of the package"}}) {
    const Project project(repository.call(rest));
    CHECK_THAT(project.errors(), Contains(message) && Contains("main.tf:1:21"));
    CHECK(
        (!std::filesystem::exists(project.path() / ".cache") || std::filesystem::is_empty(project.path() / ".cache")));
  }
  CHECK_THAT(Project(repository.call("//out")).errors(), Contains("leads out of the repository"));
  CHECK_THAT(Project("module m { source = \"git::--version://a\" }").errors(), Contains("starts with https"));
}

TEST_CASE("what tofu installed is used while it is current") {
  const Repository repository;
  const Project project(repository.call("//sub?ref=v1"));
  REQUIRE(project.tofu({"get"}).ok);
  CHECK(project.load()->root.find_child("m")->path == ".terraform/modules/m/sub");
  project.add(repository.call("//sub?ref=main"));
  CHECK_THAT(project.errors(), Contains("has changed since it was installed"));

  const auto registry = [&](const std::string& version) {
    project.add("module m {\nsource = \"a/b/c\"\nversion = \"" + version + "\"\n}");
    return project.errors();
  };
  project.write(
      ".terraform/modules/modules.json",
      R"({"Modules": [{"Key": "m", "Source": "registry.opentofu.org/a/b/c", "Version": "1.2.0", "Dir": ".terraform/modules/m"}]})");
  CHECK(registry("~> 1.1").empty());
  CHECK_THAT(registry("~> 2.0"), Contains("1.2.0, does not satisfy"));
  std::filesystem::remove_all(project.path() / ".terraform/modules/m");
  CHECK_THAT(registry("1.2"), Contains("is gone"));
  project.write(".terraform/modules/modules.json", "{");
  CHECK_THAT(registry("1.2"), Contains("is damaged"));
}
