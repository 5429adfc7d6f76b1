// A folder that OpenTofu has deployed is never taken for a new one.

#include <costack/value/property_path.hpp>

#include "tool/root.hpp"

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

struct Guarded : Root {
  Guarded() { write("main.tf", R"(resource "terraform_data" "a" { input = terraform.workspace })"); }

  /// Gives the error of `up`.
  std::string refused(const Strings& flags = {}) {
    std::string error;
    for (Strings words :
         {Strings{"preview"}, {"import", "terraform_data.a", "id"}, {"up", "--yes", "--skip-preview"}}) {
      words.insert(words.end(), flags.begin(), flags.end());
      CHECK_THAT(error = run(words, 1), Contains("state import"));
    }
    return error;
  }
};

TEST_CASE_METHOD(Guarded, "a state file must be adopted, and again if tofu goes on") {
  tofu_apply();
  CHECK_THAT(refused(), Contains("state import terraform.tfstate\n"));
  refused({"--stack", "dev"});
  CHECK_THAT(run({"destroy", "--yes"}, 1), Contains("state import"));
  run({"state", "import", "--empty", "--yes"}, 1);
  run({"state", "import", "terraform.tfstate", "--yes", "--stack", "dev"}, 2);
  environment["COSTACK_STACK"] = "dev";
  adopt("terraform.tfstate", 2);
  environment.erase("COSTACK_STACK");
  run({"config", "set", "a", "b"});
  refused();

  adopt();
  check_that_we_plan_nothing();
  CHECK(planned({"--stack", "dev"}).size() == 1);
  tofu({"apply", "-auto-approve", "-replace=terraform_data.a"});
  CHECK_THAT(refused(), Contains("OpenTofu has written"));
  CHECK_THAT(hand_over("terraform.tfstate", 1), Contains("changes that this stack lacks"));
  adopt();
  run({"destroy", "--yes"});
  CHECK(planned().size() == 1);
  run({"stack", "rm", "--yes"});
  refused();
}

TEST_CASE_METHOD(Guarded, "each workspace becomes its own stack") {
  for (const char* name : {"prod", "test"}) {
    tofu({"workspace", "new", name});
    tofu_apply();
  }
  CHECK_THAT(refused(), Contains("terraform.tfstate.d/test/terraform.tfstate"));
  CHECK_THAT(adopt("terraform.tfstate.d/prod/terraform.tfstate"), Contains("root/prod"));
  run({"preview", "--expect-no-changes", "--stack", "prod"});
  refused();
  CHECK_THAT(refused({"--stack", "default"}), Contains("test/terraform.tfstate --stack test") && !Contains("prod"));
  adopt("terraform.tfstate.d/test/terraform.tfstate");
  check_that_we_plan_nothing();
  environment["TF_WORKSPACE"] = "prod";
  CHECK(at(facts({"state", "show", "terraform_data.a"}), "[0].outputs.output") == "prod");
}

TEST_CASE_METHOD(Guarded, "state that may be elsewhere is adopted, or declared absent, for each workspace") {
  const auto [name, text] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"backend.tf", "terraform {\n  backend \"local\" { path = \"elsewhere\" }\n}\n"},
      {"cloud.tf.json", R"({"terraform": {"cloud": {"organization": "a"}}})"},
      {".terraform/terraform.tfstate", R"({"version": 3, "backend": {"type": "local"}})"},
      {"terraform.tfstate", ""},
      {"terraform.tfstate.d/prod/.keep", ""},
  }));
  CAPTURE(name);
  fs::create_directories((folder / name).parent_path());
  write(name, text);
  CHECK_THAT(refused(), Contains("state import --empty"));
  run({"state", "import", "-", "--yes"}, 1, "");
  refused();
  run({"state", "import", "--empty", "--yes"});
  run({"up", "--yes"});
  run({"state", "import", "--empty", "--yes"}, 1);
  if (name != "terraform.tfstate") {
    refused({"--stack", "prod"});
  }
}

TEST_CASE_METHOD(Guarded, "a state that cannot be adopted whole is not adopted") {
  write("more.tf", R"(resource "random_password" "b" { length = 12 })");
  tofu_apply();
  const Value good = json("terraform.tfstate");
  const Value password = at(good, "resources[0].instances[0].attributes.result");
  const auto with = [&good](std::string_view path, const Value& value) {
    return to_json(PropertyPath::parse(path).value().set(good, value).value()).value();
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {read("terraform.tfstate").substr(0, 500), "line"},
      {with("version", 3), "version 3"},
      {with("encrypted_data", "AAAA"), "encrypted"},
      {with("resources", password), "resources must be a list"},
      {with("resources[1].provider", "provider.random"), "resources[1].provider"},
      {with("resources[1].provider", R"(provider["example.com/a/absent"])"), "a/absent"},
      {with("resources[1].type", "terraform_absent"), "no such type"},
      {with("resources[1].module", "a.b"), "resources[1].module"},
      {with("resources[0].instances[0].schema_version", 99), "older"},
      {with("resources[0].instances[0].private", "*"), "base64"},
      {with("resources[0].instances[0].index_key", -1), "index_key"},
      {with("resources[0].instances[0].attributes", password), "attributes must be an object"},
      {with("resources[0].instances[1]", at(good, "resources[0].instances[0]")), "second object"},
      {with("outputs.x", Map{{"type", "number"}, {"value", password}}), "not of its type"},
  };
  for (const auto& [text, cause] : cases) {
    write("terraform.tfstate", text);
    CHECK_THAT(adopt("terraform.tfstate", 1), Contains(cause));
    run({"up", "--yes"}, 1);
  }
  CHECK_FALSE(has(".costack/stacks/root/default.db"));
  CHECK_THAT(transcript, !Contains(std::string(password.as_string())));

  write("terraform.tfstate", "\xEF\xBB\xBF" + to_json(good).value() + "\r\n");
  adopt();
  check_that_we_plan_nothing();
}

}  // namespace
}  // namespace costack::cli::testing
