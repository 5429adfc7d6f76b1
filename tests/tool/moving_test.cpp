// State between costack and the real tofu.

#include "tool/root.hpp"

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

struct Site : Root {
  Site() {
    fs::copy(MODULES_DIR "/site", folder, fs::copy_options::recursive);
    tofu({"get"});
  }
};

/// Each object of a state file by its address, without what is written in no fixed order or form.
Map objects_in(const Value& state) {
  Map objects;
  for (const Value& resource : state.as_object().at("resources").as_array()) {
    Map shared = resource.as_object();
    shared.erase("instances");
    for (const Value& instance : resource.as_object().at("instances").as_array()) {
      Map object = instance.as_object();
      Array paths = object.at("sensitive_attributes").as_array();
      std::ranges::sort(paths, {}, &Value::to_string);
      object.set("sensitive_attributes", std::move(paths));
      if (const Value* const given = object.find("dependencies")) {
        Array dependencies = given->as_array();
        std::erase_if(dependencies,
                      [](const Value& one) { return one.as_string().find(".data.") != std::string::npos; });
        object.set("dependencies", std::move(dependencies));
      }
      if (shared.at("mode") == "managed") {
        objects.set(Value(shared).to_string() + at(instance, "index_key").to_string(), std::move(object));
      }
    }
  }
  return objects;
}

TEST_CASE_METHOD(Site, "what tofu applied is adopted whole, and can be handed back") {
  tofu_apply();
  const Value theirs = json("terraform.tfstate");
  adopt();
  hand_over("copy.json");
  const Value ours = json("copy.json");
  const Map our_objects = objects_in(ours);
  const Map their_objects = objects_in(theirs);
  CHECK(our_objects.size() == their_objects.size());
  for (const auto& [address, object] : their_objects) {
    CHECK(our_objects.at(address) == object);
  }
  CHECK(at(ours, "outputs") == at(theirs, "outputs"));
  CHECK(at(ours, "lineage") == at(theirs, "lineage"));
  CHECK(at(ours, "serial").as_number().to_int64() > at(theirs, "serial").as_number().to_int64());

  check_that_we_plan_nothing();
  CHECK_THAT(last.out, !Contains("outside"));
  run({"state", "show", "*"});
  run({"output"});
  const Value password = at(theirs, "outputs.password.value");
  const std::string stored = read(".costack/stacks/root/default.db") + read(".costack/stacks/root/default.db-wal");
  for (const std::string& secret :
       Strings{std::string(password.as_string()), "motto to keep", "hidden.example", "PRIVATE"}) {
    CHECK((transcript + stored).find(secret) == std::string::npos);
  }

  run({"up", "--yes"});
  hand_over();
  check_that_tofu_plans_nothing();
}

TEST_CASE_METHOD(Site, "what we deployed is tofu's once exported") {
  run({"up", "--yes"});
  CHECK_THAT(run({"state", "export", "--format", "tofu"}, 2), Contains("--show-secrets"));
  write("terraform.tfstate", "");
  hand_over();
  CHECK(fs::status(folder / "terraform.tfstate").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  check_that_tofu_plans_nothing();
  check_that_we_plan_nothing();
  tofu({"destroy", "-auto-approve"});
  CHECK(fs::is_empty(folder / "out"));
}

TEST_CASE_METHOD(Site, "an adopted stack is destroyed in order, with no update first") {
  tofu_apply();
  adopt();
  run({"destroy", "--yes", "--json"});
  const auto position = [this](const std::string& event, const std::string& name, bool latest) {
    std::optional<std::size_t> found;
    for (std::size_t index = 0; const std::string_view line : lines_of(last.out)) {
      const Value entry = parse_json(line).value();
      if (++index; at(entry, "event") == event && at(entry, "step.name").to_string().find(name) != std::string::npos) {
        found = found && !latest ? found : index;
      }
    }
    return found.value();
  };
  CHECK(position("ended", "terraform_data.facts", true) < position("started", "random_integer.many", false));
  CHECK(position("ended", "local_file.page", true) < position("started", "random_pet.host", false));
  CHECK(fs::is_empty(folder / "out"));
  CHECK(names().empty());
}

TEST_CASE_METHOD(Root, "tainted and deposed objects move both ways") {
  const std::string text = R"(
    variable "step" { default = 1 }
    resource "random_id" "spoilt" { byte_length = 2 }
    resource "terraform_data" "swapped" {
      triggers_replace = var.step
      lifecycle { create_before_destroy = true }
      provisioner "local-exec" { command = "test ${var.step} = 1" }
    })";
  write("main.tf", text);
  tofu_apply();
  environment["TF_VAR_step"] = "2";
  tofu({"apply", "-auto-approve"}, 1);
  tofu({"taint", "random_id.spoilt"});
  REQUIRE_THAT(read("terraform.tfstate"), Contains("\"deposed\""));
  const auto tofu_plan = [this] {
    const std::string shown = tofu({"plan", "-no-color"});
    return shown.substr(shown.find("Plan:"), shown.find('\n', shown.find("Plan:")) - shown.find("Plan:"));
  };
  const std::string theirs = tofu_plan();
  CHECK(theirs == "Plan: 2 to add, 0 to change, 3 to destroy.");

  adopt();
  CHECK(planned() == Strings{"delete-replaced random_id.spoilt", "delete-replaced terraform_data.swapped",
                             "delete-replaced terraform_data.swapped", "replace random_id.spoilt",
                             "replace terraform_data.swapped"});
  hand_over();
  CHECK(tofu_plan() == theirs);
}

TEST_CASE_METHOD(Root, "private bytes, old schemas and Terraform's names are kept or upgraded") {
  write("main.tf", R"(resource "random_string" "old" { length = 4 })");
  write("terraform.tfstate", R"({"version": 4, "serial": 7, "lineage": "x", "resources": [{
    "mode": "managed", "type": "random_string", "name": "old",
    "provider": "provider[\"registry.terraform.io/hashicorp/random\"]",
    "instances": [{"schema_version": 1, "private": "eyJrIjoiTVE9PSJ9", "attributes": {
      "id": "abcd", "result": "abcd", "length": 4, "keepers": null, "lower": true, "upper": true, "number": true,
      "special": true, "min_lower": 0, "min_upper": 0, "min_numeric": 0, "min_special": 0, "override_special": null}}]
  }]})");
  adopt();
  hand_over("copy.json");
  CHECK(at(json("copy.json"), "resources[0].instances[0].schema_version") == 1);
  CHECK(at(json("copy.json"), "resources[0].instances[0].private") == "eyJrIjoiTVE9PSJ9");
  CHECK(planned().empty());
  run({"refresh"});
  hand_over();
  CHECK(at(json("terraform.tfstate"), "resources[0].instances[0].schema_version") == 2);
  check_that_tofu_plans_nothing();
}

TEST_CASE_METHOD(Root, "the copy that terraform_data makes of a secret is adopted as one") {
  write("main.tf", R"(resource "terraform_data" "a" { input = { key = sensitive("the-canary"), open = 1 } })");
  tofu_apply();
  adopt();
  CHECK_THAT(run({"state", "show", "terraform_data.a"}), Contains("open") && !Contains("canary"));
  check_that_we_plan_nothing();
  write("torn.tfstate", "{");
  CHECK_THAT(hand_over("torn.tfstate", 1), Contains("not this stack's state"));
  hand_over();
  check_that_tofu_plans_nothing();
}

TEST_CASE_METHOD(Root, "marks on nulls and inside outputs make no change either way") {
  write("main.tf", R"(
    locals { none = sensitive(tostring(null)) }
    resource "random_pet" "a" {
      prefix  = local.none
      keepers = { "x.y" = local.none, z = "1" }
    }
    output "inner" {
      value     = { a = sensitive(1) }
      sensitive = true
    }
    output "dated" {
      value      = 1e30 / 7
      deprecated = "Use inner."
    })");
  tofu_apply();
  adopt();
  check_that_we_plan_nothing();
  for (int round = 0; round < 2; ++round) {
    hand_over();
    check_that_tofu_plans_nothing();
    run({"up", "--yes"});
  }
}

TEST_CASE_METHOD(Root, "nested attributes, sets and dynamic values keep their sensitive paths") {
  write("main.tf", R"(
    resource "probe_thing" "a" {
      name     = sensitive("a")
      anything = { list = tolist([sensitive("b"), "c"]), map = tomap({ k = sensitive("d") }) }
      settings = { key = "e" }
      routes   = [{ to = "f" }, { to = sensitive("g") }]
      links    = { h = { to = sensitive("i") } }
      token    = "j"
      rule { port = sensitive(1) }
    })");
  run({"up", "--yes"});
  hand_over();
  check_that_tofu_plans_nothing();
  run({"stack", "rm", "--force", "--yes"});
  adopt();
  check_that_we_plan_nothing();
  hand_over();
  check_that_tofu_plans_nothing();
}

}  // namespace
}  // namespace costack::cli::testing
