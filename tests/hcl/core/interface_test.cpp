#include "module/infer/interface.hpp"

#include <boost/asio/thread_pool.hpp>
#include <catch2/catch.hpp>

#include <costack/value/json.hpp>

#include "hcl/eval/infer.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/catalog.hpp"
#include "oracle/tofu.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;
using Texts = std::map<std::string, std::string>;

Texts printed(const std::map<std::string, hcl::Type>& types) {
  Texts texts;
  for (const auto& [name, type] : types) {
    texts.emplace(name, type.to_string());
  }
  return texts;
}

Interface infer_text(const std::string& text) {
  const hcl::testing::Folder folder;
  folder.write("main.tf", text);
  const auto configuration = load(folder.path()).value();
  boost::asio::thread_pool providers(1);
  return infer(configuration, schemas_for(providers.get_executor(), configuration, {COSTACK_PEERS_DIR "/bin"}));
}

TEST_CASE("a module's types come through its calls, whatever its defaults are") {
  const Interface interface = infer_folder(SITE_DIR).value();
  CHECK(interface.gaps.empty());
  CHECK(printed(interface.variables).at("pages") ==
        "map(object({tags = optional(list(string)), title = string, weight = optional(number)}))");
  CHECK(printed(interface.outputs) == Texts{{"class", "any"},
                                            {"extra", "any"},
                                            {"id", "string"},
                                            {"ids", "list(string)"},
                                            {"login", "object({token = string, user = string})"},
                                            {"pages", "map(object({url = string, words = list(string)}))"},
                                            {"pair", "tuple([string, string])"},
                                            {"weights", "map(number)"},
                                            {"words", "list(string)"}});
  const fs::path site = SITE_DIR;
  CHECK(files_of(*interface.configuration) ==
        std::vector{site, site / "main.tf", site / "page", site / "page/main.tf"});
}

TEST_CASE("what tofu gives fits what was inferred") {
  const Interface interface = infer_folder(SITE_DIR).value();
  const oracle::Workspace workspace;
  fs::copy(SITE_DIR, workspace.path(), fs::copy_options::recursive);
  REQUIRE(workspace.tofu({"init"}).ok);
  for (const char* variable : {"-var=create=false", R"(-var=pages={a={title="A"},b={title="B",tags=["x"]}})"}) {
    REQUIRE(workspace.tofu({"apply", "-auto-approve", "-var=name=n", variable}).ok);
    const Value outputs = parse_json(workspace.tofu({"output", "-json"}).out).value();
    CHECK(outputs.as_object().size() + 1 >= interface.outputs.size());
    for (const auto& [name, output] : outputs.as_object()) {
      INFO(name);
      CHECK(hcl::fits(hcl::from_property(output, {}, hcl::DynamicSlots::typed).value(), interface.outputs.at(name)));
    }
  }
}

TEST_CASE("resources have the types of their provider's schema") {
  const Interface interface = infer_text(R"(
    variable "ports" { type = map(number) }
    resource "random_integer" "two" {
      count = 2
      min   = 1
      max   = 9
    }
    resource "random_shuffle" "each" {
      for_each = var.ports
      input    = [each.key]
    }
    data "local_file" "one" { filename = "absent" }
    output "counted" { value = random_integer.two[*].result }
    output "keyed" { value = { for key, shuffle in random_shuffle.each : key => shuffle.result } }
    output "read" { value = data.local_file.one.content }
    output "wrong" { value = data.local_file.one.nothing }
    output "place" { value = terraform.workspace == "default" ? 1 : true })");
  CHECK(interface.gaps.empty());
  CHECK(printed(interface.outputs) == Texts{{"counted", "list(number)"},
                                            {"keyed", "map(list(string))"},
                                            {"place", "any"},
                                            {"read", "string"},
                                            {"wrong", "any"}});
}

TEST_CASE("a missing provider and a cycle give any, and are no error") {
  const Interface interface = infer_text(R"(
    resource "absent_thing" "it" {}
    locals {
      a = local.b
      b = local.a
    }
    output "cycle" { value = local.a }
    output "id" { value = absent_thing.it.id }
    output "text" { value = "id: ${absent_thing.it.id}" })");
  CHECK(printed(interface.outputs) == Texts{{"cycle", "any"}, {"id", "any"}, {"text", "string"}});
  REQUIRE(interface.gaps.size() == 1);
  CHECK_THAT(interface.gaps.front().what(), Catch::Contains("absent"));
}

}  // namespace
}  // namespace costack::module
