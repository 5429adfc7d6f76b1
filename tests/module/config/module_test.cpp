#include <random>
#include <set>

#include "loaded.hpp"

using namespace costack;
using namespace costack::module;
using Catch::Contains;
using testing::Project;

namespace {

std::string names(const std::vector<Reference>& references) {
  std::string text;
  for (const Reference& reference : references) {
    text += to_string(reference) + ' ';
  }
  return text;
}

std::string_view written(const Arguments& arguments, std::string_view name) {
  return arguments.syntax->find(name)->value->range.text();
}

}  // namespace

TEST_CASE("both syntaxes decode to the same module") {
  const Project project(GENERATE(R"(
variable "v" {
  type    = object({a = optional(number, 2), b = string})
  default = {b = "$${x}"}
}
provider "aws" {
  alias    = "each"
  for_each = var.v
}
resource "aws_a" "one" { count = 1 }
resource "aws_a" "two" {
  for_each   = var.v
  provider   = aws.each[each.key]
  depends_on = [aws_a.one]
  dynamic "rule" {
    for_each = aws_a.one
    iterator = it
    content {
      dynamic "port" {
        for_each = it.value
        content { n = [port.key, it.key, path.module] }
      }
    }
  }
  lifecycle {
    create_before_destroy = true
    ignore_changes        = [tags["a"]]
    replace_triggered_by  = [aws_a.one[each.key].id]
  }
  provisioner "local-exec" {
    when    = destroy
    command = self.id
  }
}
moved {
  from = module.old["k"].aws_a.b[0]
  to   = aws_a.one[0]
}
import {
  for_each = var.v
  to       = aws_a.two[each.key]
  id       = each.value
})",
                                 R"json(--- main.tf.json
{"variable": {"v": {"type": "object({a = optional(number, 2), b = string})", "default": {"b": "${x}"}}},
 "provider": {"aws": [{"alias": "each", "for_each": "${var.v}"}]},
 "resource": {"aws_a": {"one": {"count": 1}, "two": {
   "for_each": "${var.v}", "provider": "aws.each[each.key]", "depends_on": ["aws_a.one"],
   "dynamic": {"rule": {"for_each": "${aws_a.one}", "iterator": "it", "content": {"//": "${no.such}",
     "dynamic": {"port": {"for_each": "${it.value}", "content": {"n": ["${port.key}", "${it.key}", "${path.module}"]}}}}}},
   "lifecycle": {"create_before_destroy": true, "ignore_changes": ["tags[\"a\"]"],
                 "replace_triggered_by": ["aws_a.one[each.key].id"]},
   "provisioner": [{"local-exec": {"when": "destroy", "command": "${self.id}"}}]}}},
 "moved": [{"from": "module.old[\"k\"].aws_a.b[0]", "to": "aws_a.one[0]"}],
 "import": {"for_each": "${var.v}", "to": "aws_a.two[each.key]", "id": "${each.value}"}})json"));
  const auto loaded = project.load();
  const Module& module = *loaded->root.module;
  CHECK(module.variables.at(0).default_value->find("a")->as_number() == 2);
  CHECK(module.variables.at(0).default_value->find("b")->as_string() == "${x}");
  const ResourceBlock& two = *module.find_resource(ResourceMode::managed, "aws_a", "two");
  CHECK(two.repetition.kind == Repetition::Kind::for_each);
  CHECK(to_string(two.provider.name) == "aws.each");
  CHECK(names(two.provider.key.references) == "each.key ");
  CHECK(to_string(two.provider_source) == "registry.opentofu.org/hashicorp/aws");
  CHECK(module.resources.at(two.depends_on.at(0).index).name == "one");
  CHECK(names(two.arguments.references) == "aws_a.one path.module ");
  CHECK(two.lifecycle.create_before_destroy);
  CHECK(two.lifecycle.ignore_changes.at(0).at(0).name == "tags");
  CHECK(two.lifecycle.ignore_changes.at(0).at(1).key.as_string() == "a");
  const Trigger& trigger = two.lifecycle.replace_triggered_by.at(0);
  CHECK(to_string(trigger.resource) + ' ' + names(trigger.key.references) + trigger.path.at(0).name ==
        "aws_a.one each.key id");
  CHECK(two.provisioners.at(0).on_destroy);
  CHECK(names(two.provisioners.at(0).arguments.references) == "self ");
  CHECK(to_string(module.moved.at(0).from) == "module.old[\"k\"].aws_a.b[0]");
  CHECK(to_string(module.imports.at(0).to) == "aws_a.two");
  CHECK(names(module.imports.at(0).keys.at(0).references) == "each.key ");
}

TEST_CASE("override files apply in order, and a .tofu file hides its twin") {
  const auto loaded = Project(R"(--- a_override.tf
variable "v" { type = string }
locals { l = 2 }
provider "aws" { region = 1 }
resource "aws_a" "r" {
  a = 2
  b = 2
  rule { n = 3 }
  lifecycle {
    prevent_destroy = true
    ignore_changes  = []
  }
}
--- override.tf.json
{"resource": {"aws_a": {"r": {"b": 3}}}}
--- main.tf
not read {
--- .hidden.tf
not read {
--- OTHER.TF
not read {
--- main.tofu
variable "v" { default = 1 }
locals { l = var.gone }
resource "aws_a" "r" {
  a = 1
  _ { count = 1 }
  rule { n = 1 }
  rule { n = 2 }
  lifecycle {
    create_before_destroy = true
    ignore_changes        = [a]
  }
})")
                          .load();
  const Module& module = *loaded->root.module;
  CHECK(module.variables.at(0).default_value->as_string() == "1");
  CHECK(module.locals.at(0).value.range().text() == "2");
  CHECK(written(module.providers.at(0).arguments, "region") == "1");
  const ResourceBlock& resource = module.resources.at(0);
  CHECK(written(resource.arguments, "a") == "2");
  CHECK(written(resource.arguments, "b") == "3");
  CHECK(written(resource.arguments, "count") == "1");
  CHECK(resource.repetition.kind == Repetition::Kind::single);
  CHECK(resource.arguments.syntax->blocks.size() == 1);
  CHECK((resource.lifecycle.prevent_destroy && resource.lifecycle.create_before_destroy));
  CHECK(resource.lifecycle.ignore_changes.size() == 1);
  CHECK_THAT(hcl::render(loaded->warnings), Contains("\"OTHER.TF\" is not read"));
}

TEST_CASE("CRLF in a heredoc, which changes its value, is pointed out") {
  CHECK_THAT(hcl::render(Project("locals {\r\n a = <<E\r\nx\r\nE\r\n}\r").load()->warnings),
             Contains("main.tf:2:6: warning: this file has CRLF"));
  CHECK(Project("locals {\r\n a = 1\r\n}\r").load()->warnings.empty());
}

TEST_CASE("providers are inherited by source, and passed by name") {
  const auto loaded = Project(R"(
terraform {
  required_providers {
    amazon = { source = "HashiCorp/AWS", version = ">= 5" }
  }
}
provider "amazon" { region = "default" }
provider "amazon" {
  alias    = "each"
  for_each = {k = 1}
}
module "inherits" { source = "./m" }
module "passed" {
  source    = "./m"
  providers = { aws = amazon.each["k"] }
}
--- m/main.tf
module "leaf" { source = "../leaf" }
--- leaf/main.tf
terraform {
  required_providers { aws = "< 7" }
}
resource "aws_a" "r" {}
resource "random_pet" "r" {}
resource "terraform_data" "r" {}
--- .terraform.lock.hcl
provider "registry.opentofu.org/hashicorp/aws" {
  version = "6.1.0"
  hashes  = ["h1:a"]
}
provider "registry.terraform.io/hashicorp/random" { version = "3.9.0" })")
                          .load();
  const ModuleTree& root = loaded->root;
  const ModuleTree& inherits = *root.find({{"inherits"}, {"leaf"}});
  const ModuleTree& passed = *root.find({{"passed"}, {"leaf"}});
  CHECK(inherits.module == passed.module);
  CHECK(passed.path == "leaf");
  CHECK(to_string(passed.address()) == "module.passed.module.leaf");
  CHECK(inherits.bind({"aws"}).block == root.module->find_provider({"amazon"}));
  const ProviderBinding keyed = passed.bind({"aws"});
  CHECK(keyed.block == root.module->find_provider({"amazon", "each"}));
  CHECK((keyed.owner == &root && keyed.keyed_call == passed.parent && keyed.alias == "each"));
  CHECK(keyed.key->syntax->as<hcl::Literal>()->value.as_string() == "k");
  CHECK((passed.bind({"random"}).owner == &root && passed.bind({"random"}).block == nullptr));
  REQUIRE(loaded->providers.size() == 2);
  CHECK(loaded->providers.at(ProviderSource::implied("aws")).version.to_string() == ">= 5, < 7");
  CHECK(loaded->providers.at(ProviderSource::implied("aws")).locked->to_string() == "6.1.0");
  CHECK(loaded->providers.at(ProviderSource::implied("random")).locked->to_string() == "3.9.0");
}

TEST_CASE("a lock that the constraints rule out is refused") {
  CHECK_THAT(Project("provider \"aws\" { version = \"~> 5.0\" }\n--- .terraform.lock.hcl\nprovider \"hashicorp/aws\" { "
                     "version = \"6.0.0\" }")
                 .errors(),
             Contains(".terraform.lock.hcl:1:38: error: this locked version does not satisfy \"~> 5.0\""));
}

TEST_CASE("version constraints") {
  struct Case {
    const char* constraint;
    const char* allowed;
    const char* refused;
  };
  for (const auto& [text, allowed, refused] : std::vector<Case>{{"1.2", "1.2.0", "1.2.1"},
                                                                {"~> 1.2", "1.9.0", "2.0.0"},
                                                                {"~>1.2.3", "1.2.9", "1.3.0"},
                                                                {"~> 1", "1.9.0", "2.0.0"},
                                                                {">= 1, < 2, != 1.5", "1.4.0", "1.5.0"},
                                                                {"> 1.0.0 , <= 1.1", "1.1.0", "1.0.0"},
                                                                {">= 1.0.0-rc.1", "1.0.0-rc.1", "1.1.0-beta"}}) {
    CAPTURE(text);
    CHECK(VersionConstraint::parse(text).value().allows(Version::parse(allowed).value()));
    CHECK_FALSE(VersionConstraint::parse(text).value().allows(Version::parse(refused).value()));
  }
  for (const char* text : {"", ">=", "1,", "=> 1", "1 2"}) {
    CHECK_FALSE(VersionConstraint::parse(text));
  }
}

TEST_CASE("addresses are written as tofu writes them, and read back") {
  const std::vector<std::string> parts{"a",    "\"",     "\\",     "\n", "$", "%", "{", "é",
                                       "\x01", "\u00a0", "\u200b", "😀", " ", "]", "."};
  std::mt19937 dice(6);
  std::set<std::string> keys;
  while (keys.size() < 150) {
    std::string key;
    for (unsigned size = dice() % 5; size > 0; --size) {
      key += parts[dice() % parts.size()];
    }
    keys.insert(key);
  }
  std::string list;
  std::set<std::string> ours;
  for (const std::string& key : keys) {
    const ResourceAddress address{{{"m", 3}, {"n", key}}, ResourceMode::data, "t", "module", key};
    CHECK(parse_resource_address(to_string(address)).value() == address);
    list += to_string(InstanceKey(key)) + "[0],";
    ours.insert(to_string(ResourceAddress{.type = "terraform_data", .name = "a", .key = key}));
  }
  const Project project("resource terraform_data a { for_each = toset([" + list + "]) }");
  const std::string planned = project.tofu({"plan"}).output;
  for (const std::string& address : ours) {
    CHECK(planned.find("# " + address + " will be created") != std::string::npos);
  }
  CHECK(parse_module_address("").value().empty());
  for (const char* text :
       {"a", "module", "module[0]", "data.a", "a.b.c", "a.b[0][1]", "a.b[1.5]", "a.b[c]", "module.a"}) {
    CHECK_FALSE(parse_resource_address(text));
  }
}
