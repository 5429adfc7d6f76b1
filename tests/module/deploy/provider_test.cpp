// Modules on real providers.

#include <fmt/core.h>

#include "module/deploy/site.hpp"

namespace costack::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE_METHOD(Site, "resources, a data source and a function work together") {
  const auto with = [](const std::string& greeting) {
    return fmt::format(R"(
      resource "random_pet" "name" {{}}
      resource "local_file" "note" {{
        filename = "note.txt"
        content = "{} ${{random_pet.name.id}}"
      }}
      data "local_file" "back" {{ filename = local_file.note.filename }}
      output "text" {{ value = data.local_file.back.content }}
      output "here" {{ value = provider::local::direxists(".") }}
      terraform {{
        required_providers {{
          local = {{ source = "hashicorp/local", version = "~> 2.5" }}
        }}
      }})",
                       greeting);
  };
  write(with("hello"));
  const Ran plan = preview();
  CHECK(plan.good().output("text").is_unknown());
  CHECK_THAT(plan.said, Contains("data.local_file.back is not read until the update") && Contains("local_file.note"));
  CHECK(plan.summary.steps.size() == 2);
  const Ran made = up();
  CHECK(made.good().output("text") == Value(read("note.txt")));
  CHECK(made.output("here") == Value(true));
  CHECK(apply(with("bye")) == Strings{"replace local_file.note"});
  CHECK(up().good().output("text").as_string().starts_with("bye "));
  destroy().good();
  CHECK(!has("note.txt"));
}

TEST_CASE_METHOD(Site, "a module's depends_on puts off its data sources, and the plan says so") {
  write("seen.txt", "text");
  write("child/main.tf", R"(data "local_file" "seen" { filename = "seen.txt" }
    resource "terraform_data" "user" { triggers_replace = data.local_file.seen.content })");
  const auto with = [](int version) {
    return fmt::format(R"(resource "terraform_data" "first" {{ input = {} }}
      module "m" {{
        source = "./child"
        depends_on = [terraform_data.first]
      }})",
                       version);
  };
  apply(with(1));
  write(with(2));
  const Ran plan = preview();
  CHECK(plan.good().steps() == Strings{"replace module.m.terraform_data.user", "update terraform_data.first"});
  CHECK_THAT(plan.said,
             Contains("module.m.data.local_file.seen") && Contains("terraform_data.first, which has a pending change"));
  // What it reads turns out the same.
  CHECK(up().good().steps() == Strings{"update terraform_data.first"});
}

TEST_CASE_METHOD(Site, "each resource gets its provider's configuration, and its module's provider_meta") {
  write("child/main.tf", with_probe + R"(terraform {
      provider_meta "probe" { module = "child" }
    }
    resource "probe_thing" "t" { name = "t" }
    output "seen" { value = probe_thing.t.seen })");
  options.config = {{"probe:region", "stack"}};
  const auto with = [](const std::string& alias) {
    return with_probe + fmt::format(R"(
      provider "probe" {{
        alias = "{0}"
        region = "east"
      }}
      provider "probe" {{
        alias = "unused"
        region = "nowhere"
      }}
      module "m" {{
        source = "./child"
        providers = {{ probe = probe.{0} }}
      }}
      data "probe_echo" "e" {{ text = provider::probe::join("-", "a", "b") }}
      output "all" {{ value = [module.m.seen, data.probe_echo.e.region, data.probe_echo.e.text] }})",
                                    alias);
  };
  CHECK(apply(with("east")) == Strings{"create module.m.probe_thing.t"});
  CHECK(up().good().output("all") == Value(array_of("east/child/0", "stack", "a-b")));
  CHECK(apply(with("renamed")).empty());
}

TEST_CASE_METHOD(Site, "what a provider refuses is shown with its block, and without the secret") {
  write(with_probe + R"(resource "probe_thing" "t" {
      name = "t"
      mode = "invalid"
      password = upper("canary")
    })");
  CHECK_THAT(up().refusal(),
             Contains("Too weak") && Contains(R"(6 | resource "probe_thing" "t" {)") && !Contains("CANARY"));
}

TEST_CASE_METHOD(Site, "sensitivity and types cross a provider leaf by leaf") {
  apply(with_probe + R"(resource "probe_thing" "t" {
      name = "t"
      routes = [{ to = "open" }, { to = sensitive("canary") }]
      anything = tolist(["open", sensitive("canary")])
    }
    output "open" { value = [probe_thing.t.routes[0].to, probe_thing.t.anything[0]] }
    output "is_list" { value = nonsensitive(probe_thing.t.anything == tolist(["open", "canary"])) })");
  CHECK(up().good().summary.outputs == Map{{"is_list", true}, {"open", array_of("open", "open")}});
  CHECK_THAT(records(), Contains(R"("type":["list","string"])"));
  CHECK_THAT(stored(), !Contains("canary"));
}

TEST_CASE_METHOD(Site, "an ephemeral value reaches write-only arguments alike, and no state") {
  write("child/main.tf", R"(ephemeral "random_password" "p" { length = 17 }
    output "password" {
      value = "canary-${ephemeral.random_password.p.result}"
      ephemeral = true
    })");
  write(with_probe + R"(module "m" { source = "./child" }
    resource "probe_thing" "t" {
      count = 2
      name = "t"
      token = module.m.password
      provisioner "local-exec" { command = "echo '${sha1(module.m.password)}' > seen-${count.index}" }
    }
    output "seen" { value = probe_thing.t[*].seen })");
  const Ran made = up({.confirm = [](const Plan& /*plan*/) { return ready(true); }, .show_secrets = true});
  CHECK(made.good().output("seen") == Value(array_of("//24", "//24")));
  CHECK(read("seen-0") == read("seen-1"));
  CHECK_THAT(records(), !Contains("canary"));
  for (const Step& step : made.summary.steps) {
    CHECK(step.differences.size() == 1);
  }
  CHECK(preview().good().steps().empty());
}

TEST_CASE_METHOD(Site, "a provider with an ephemeral configuration stores none of it, and the program gives it again") {
  const std::string provider = with_probe + R"(
    ephemeral "probe_lease" "l" {
      provider = probe.plain
      name = "canary"
    }
    provider "probe" { alias = "plain" }
    provider "probe" {
      region = "east"
      api_key = ephemeral.probe_lease.l.key
    }
    resource "probe_thing" "kept" { name = "kept" }
)";
  write(provider + R"(resource "probe_thing" "t" { name = "t" })");
  // This provider complains when it closes a lease that it has not been asked to renew.
  CHECK_THAT(up().good().said, Contains("Not renewed"));
  CHECK_THAT(records(), Contains("east") && !Contains("canary"));
  CHECK_THAT(refresh().refusal(), Contains("needs a program that configures that provider"));
  refresh({.program = root()}).good();
  CHECK(apply(provider) == Strings{"delete probe_thing.t"});
  SECTION("to delete its last resource") {
    CHECK(apply(provider.substr(0, provider.rfind("resource"))) == Strings{"delete probe_thing.kept"});
  }
  SECTION("to destroy") { CHECK(destroy({.program = root()}).good().steps() == Strings{"delete probe_thing.kept"}); }
}

TEST_CASE_METHOD(Site, "a provider's version comes from the lock file, or else from the constraints") {
  options.plugin_dirs.clear();
  for (const char* version : {"3.1.0", "3.2.0", "4.0.0"}) {
    const fs::path folder =
        options.directory / ".terraform/providers/example.test/acme/random" / version / "linux_amd64";
    fs::create_directories(folder);
    fs::create_symlink(COSTACK_PEERS_DIR "/bin/terraform-provider-random", folder / "terraform-provider-random");
  }
  const auto with = [](const std::string& constraint) {
    return R"(resource "random_pet" "p" {}
      terraform {
        required_providers {
          random = { source = "example.test/acme/random", version = ")" +
           constraint + "\" }\n}\n}";
  };
  write(with("> 4.0"));
  CHECK_THAT(up().refusal(), Contains("its version must be > 4.0") && Contains("main.tf:"));
  write(with("~> 3.1"));
  up().good();
  CHECK_THAT(records(), Contains(R"("version":"3.2.0")"));
  write(".terraform.lock.hcl", R"(provider "example.test/acme/random" { version = "3.1.0" })");
  CHECK(up().good().summary.steps.empty());
  CHECK_THAT(records(), Contains(R"("version":"3.1.0")"));
  destroy().good();
}

}  // namespace
}  // namespace costack::testing
