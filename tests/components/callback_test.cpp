// Hooks and transforms, against the real Pulumi CLI.

#include "e2e/project.hpp"

namespace costack::e2e {
namespace {

TEST_CASE("Pulumi runs hooks around each operation, the deletions after the program included") {
  const Project project;
  project.succeeds(preview("hooks", {"--config=size=1"}));
  CHECK(project.journal().empty());
  project.succeeds(up("hooks", {"--config=size=1"}));
  Strings created = project.journal();
  CHECK(std::erase(created, "create other") == 1);
  CHECK(created == Strings{"before_create a 0>1", "create a", "after_create a 0>1"});
  project.succeeds(up("hooks", {"--config=size=2"}));
  CHECK(project.journal() == Strings{"before_update a 1>2", "update a", "after_update a 1>2"});
  CHECK_THAT(project.fails({"destroy", "--yes", "--skip-preview"}), Contains("--run-program"));
  project.succeeds(up("hooks", {"--config=size=0"}));
  CHECK(project.journal() == Strings{"before_delete a 2>0", "delete a", "after_delete a 2>0", "invoke fromHook"});

  project.succeeds(up("hooks", {"--config=size=1", "--config=alone=1"}));
  CHECK_THAT(project.fails(up("hooks", {"--config=size=0"})), Contains("starts no default provider"));
}

TEST_CASE("an error hook has Pulumi try again, and a hook that has read a secret fails without showing it") {
  const Project project;
  CHECK_THAT(project.fails(up("failing-hooks", {"--continue-on-error"})),
             Contains("the probe was told to refuse") && Contains("\"leaking\" failed") && !Contains("canary"));
  CHECK(project.journal() == Strings{"failed to create 1", "failed to create 2"});
}

TEST_CASE("each transform reaches each resource and invoke once, in order, inside remote components too") {
  const Project project;
  project.succeeds(preview("transforms"));
  project.succeeds(up("transforms"));
  const State state = project.state();
  CHECK(state.of("first", "inputs.trail").is_null());
  CHECK(state.of("own", "inputs.trail") == "ogs");
  CHECK(state.of("outer-front", "inputs.trail") == "ogs");
  CHECK(state.of("inner-front", "inputs.trail") == "iogs");
  CHECK(state.output("asked") == "mine!");
  CHECK(state.of("outer-front", "inputs.found") == "asked!");

  CHECK(state.of("outer-front", "inputs.added") == "F");
  CHECK(state.names("outer-front", "propertyDependencies.added") == Strings{"first"});
  CHECK(state.of("outer-front", "retainOnDelete") == true);
  // What the transforms left alone came through.
  CHECK(state.of("outer-front", "inputs.code") == Value::secret("canary-7f3a"));
  CHECK(state.of("outer-front", "resourceHooks.BeforeDelete") == array_of("outer-closing"));
  CHECK(state.provider("outer-front") == "default_1_0_0");
  project.succeeds(preview("transforms", {"--expect-no-changes"}));
}

TEST_CASE("Pulumi checks its version, keeps stashes and says what exists") {
  const Project project;
  CHECK_THAT(project.fails(up("builtins", {"--config=range=<3.0.0"})), Contains("does not satisfy"));
  CHECK(project.journal().empty());
  project.succeeds(up("builtins", {"--config=range=>3.0.0", "--config=size=1"}));
  project.succeeds(up("builtins", {"--config=size=2"}));
  const State state = project.state();
  CHECK(state.output("stash") == array_of(2, 1));
  CHECK(state.output("exists") == true);
}

}  // namespace
}  // namespace costack::e2e
