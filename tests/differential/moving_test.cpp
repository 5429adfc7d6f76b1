// One program with real OpenTofu providers, and its state, on both engines.

#include <catch2/catch.hpp>

#include <costack/program/resources.hpp>
#include <costack/tofu_package.hpp>

#include "differential/site.hpp"

namespace costack::differential {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;

void declare(Context& ctx) {
  const Package local = tofu_package("hashicorp/local", "2.9.0", COSTACK_PEERS_DIR "/bin/terraform-provider-local");
  const Package random = tofu_package("hashicorp/random", "3.9.0", COSTACK_PEERS_DIR "/bin/terraform-provider-random");
  const ComponentResource site(ctx, "test:index:Site", "site", {{"edition", 1}});
  const ProviderResource files(ctx, "local", "files", {}, {.package = local});
  const CustomResource pet(ctx, "random:index:random_pet", "pet", {{"length", ctx.config().require<int>("words")}},
                           {.package = random, .parent = site});
  const CustomResource password(ctx, "random:index:random_password", "password", {{"length", 24}, {"special", false}},
                                {.package = random, .parent = site});
  const CustomResource name(ctx, "local:index:local_file", "name", {{"content", pet.id()}, {"filename", "name"}},
                            {.package = local, .parent = site, .provider = files});
  const CustomResource key(ctx, "local:index:local_sensitive_file", "key",
                           {{"content", password.output("result")}, {"filename", "key"}},
                           {.package = local, .provider = files});
  // Its provider is written in C++, and is a Pulumi plugin to both.
  const CustomResource thing(ctx, "things:index:Thing", "thing", {{"label", "t"}, {"value", pet.id()}},
                             {.package = {.version = "1.0.0"}});
  site.register_outputs({{"password", password.output("result")}});
  ctx.output("pet", pet.id());
  ctx.output("password", password.output("result"));
}

Seen succeeds(const Site& site, Verb verb) {
  Seen seen = site.run(verb, declare);
  INFO(seen.complaints());
  REQUIRE_FALSE(seen.error);
  return seen;
}

void move_state(Engine from, Engine to) {
  Site first(from);
  Site second(to);
  first.options.config = second.options.config = {{"words", 2}};
  const Seen made = succeeds(first, Verb::up);
  CHECK(made.steps() == Strings{"create files", "create key", "create name", "create password", "create pet",
                                "create site", "create thing"});
  const std::string password = read_file(first.options.directory / "key");
  REQUIRE(password.size() == 24);
  CHECK(made.summary.outputs ==
        Map{{"password", Value::secret(password)}, {"pet", read_file(first.options.directory / "name")}});

  const std::string deployment = first.export_state();
  CHECK_THAT(deployment, !Contains(password));
  second.copy_world(first);
  second.import_state(deployment);
  const Seen planned = succeeds(second, Verb::preview);
  CHECK(planned.steps() == Strings{});
  CHECK(planned.summary.drift.empty());
  CHECK(planned.summary.unchanged == 7);
  CHECK(planned.summary.prior_outputs == made.summary.outputs);
  CHECK_FALSE(planned.summary.any());

  second.options.config = {{"words", 3}};
  const Seen changed = succeeds(second, Verb::up);
  CHECK(changed.steps() == Strings{"delete-replaced name", "delete-replaced pet", "replace-deleting-first name",
                                   "replace-deleting-first pet", "update thing"});
  CHECK(changed.summary.outputs ==
        Map{{"password", Value::secret(password)}, {"pet", read_file(second.options.directory / "name")}});

  succeeds(second, Verb::destroy);
  CHECK(fs::is_empty(second.options.directory));
  CHECK(second.objects().empty());
  CHECK_THAT(second.stored_bytes(), !Contains(password));
  CHECK(second.processes() == 0);
}

TEST_CASE("a stack moves from the embedded engine to Pulumi", "[moving]") {
  move_state(Engine::embedded, Engine::pulumi);
}

TEST_CASE("a stack moves from Pulumi to the embedded engine", "[moving]") {
  move_state(Engine::pulumi, Engine::embedded);
}

}  // namespace
}  // namespace costack::differential
