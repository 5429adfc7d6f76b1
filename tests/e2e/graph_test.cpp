#include <algorithm>

#include "project.hpp"

namespace costack::e2e {
namespace {

bool comes_before(const Strings& journal, const std::string& first, const std::string& second) {
  return std::find(std::ranges::find(journal, first), journal.end(), second) != journal.end();
}

std::string urn_of_thing(const std::string& name) { return "urn:pulumi:dev::e2e::probe:index:Thing::" + name; }

TEST_CASE("the engine stores parents, providers and dependencies, and a second update changes nothing") {
  const Project project;
  project.succeeds(up("relations"));
  const State state = project.state();

  CHECK(state.names("outer", "parent") == Strings{"e2e-dev"});
  CHECK(state.names("a", "parent") == Strings{"e2e-dev"});
  CHECK(state.names("inner", "parent") == Strings{"outer"});
  CHECK(state.of("grandchild", "urn") ==
        "urn:pulumi:dev::e2e::test:index:Outer$test:index:Inner$probe:index:Thing$probe:index:Thing::grandchild");
  CHECK(state.of("outer", "inputs.size") == 2);
  CHECK(state.of("outer", "outputs.child") == "id-inherits");

  CHECK(state.provider("a") == "default_1_0_0");
  CHECK(state.provider("inherits") == "lent");
  CHECK(state.provider("grandchild") == "lent");
  CHECK(state.provider("overrides") == "chosen");
  CHECK(state.of("lent", "inputs.region") == "south");

  CHECK(state.of("uses", "inputs") ==
        json(R"({"one": "A", "both": {"nested": ["id-a+id-b"]}, "flattened": "id-b", "neither": 1})"));
  CHECK(state.names("uses", "dependencies") == Strings{"a", "b"});
  CHECK(state.names("uses", "propertyDependencies.one") == Strings{"a"});
  CHECK(state.names("uses", "propertyDependencies.both") == Strings{"a", "b"});
  CHECK(state.names("uses", "propertyDependencies.flattened") == Strings{"a", "b"});
  CHECK(state.names("uses", "propertyDependencies.neither").empty());

  CHECK(state.names("after-a", "dependencies") == Strings{"a"});
  CHECK(state.names("after-a", "propertyDependencies.value").empty());
  CHECK(state.names("after-outer", "dependencies") == Strings{"inherits", "overrides"});
  CHECK(state.names("after-empty", "dependencies") == Strings{"b"});

  CHECK(state.names("ordered", "dependencies") == Strings{"a"});
  CHECK(state.names("ordered", "propertyDependencies.value").empty());
  CHECK(state.names("ordered-twice", "dependencies") == Strings{"ordered"});
  CHECK(state.names("given-awaited-id", "propertyDependencies.value") == Strings{"a"});
  CHECK(state.names("given-awaited-id", "propertyDependencies.other").empty());

  CHECK_THAT(project.succeeds(preview("relations", {"--expect-no-changes"})), !Contains("preview is incomplete"));
  project.succeeds(up("relations", {"--expect-no-changes"}));
  CHECK(project.journal().empty());

  project.succeeds({"destroy", "--yes", "--skip-preview"});
  CHECK(project.journal().size() == state.all().size());
  CHECK(comes_before(project.journal(), "delete ordered-twice", "delete ordered"));
  CHECK(comes_before(project.journal(), "delete ordered", "delete a"));
}

TEST_CASE("the engine stores and obeys resource options") {
  const Project project;
  project.succeeds(up("options"));
  CHECK_THAT(project.journal(), Catch::VectorContains<std::string>("read imported"));
  CHECK_THAT(project.journal(), !Catch::VectorContains<std::string>("create imported"));

  const State state = project.state();
  CHECK(state.of("imported", "id") == "old-id");
  CHECK(state.of("timed", "customTimeouts") == json(R"({"create": 90, "update": 120, "delete": 3600, "read": 5})"));
  CHECK(state.of("concealing", "outputs") == Map{{"open", "o"}, {"value", Value::secret("v")}});
  CHECK(state.of("protected", "protect") == true);
  CHECK(state.of("unprotected", "protect").is_null());
  CHECK(state.of("retained", "retainOnDelete") == true);
  CHECK(state.names("contained", "deletedWith") == Strings{"container"});
  CHECK(state.names("follower", "replaceWith") == Strings{"replaced"});
  CHECK(state.of("triggered", "replacementTrigger") == "old");
  CHECK(state.of("hiding", "hideDiff") == array_of("value"));
  CHECK(state.output("setting") == "from the other variable");

  const std::string printed = project.succeeds(up("options", {edited, "--diff"}));
  CHECK_THAT(printed, Contains(R"("old" => "new")") && !Contains("hidden-new"));
  CHECK(project.sorted_journal() == Strings{"create deleted-first", "create follower", "create replaced",
                                            "create triggered", "delete container", "delete deleted-first",
                                            "delete follower", "delete replaced", "delete triggered", "invoke setting",
                                            "update hiding", "update updated"});
  CHECK(comes_before(project.journal(), "create replaced", "delete replaced"));
  CHECK(comes_before(project.journal(), "delete deleted-first", "create deleted-first"));
  CHECK(project.state().of("ignoring", "inputs.value") == "old");

  CHECK_THAT(project.fails({"destroy", "--yes", "--skip-preview"}), Contains("protected"));
  CHECK(project.state().of("protected", "id") == "id-protected");
}

TEST_CASE("aliases of a parent and of its child together replace nothing") {
  const Project project;
  project.succeeds(up("aliases"));
  project.succeeds(up("aliases", {edited}));
  CHECK(project.journal().empty());

  const State state = project.state();
  CHECK(state.all() == Strings{"adopted", "new-child", "orphaned", "renamed", "same-child"});
  CHECK(state.all("test:index:Old").empty());
  CHECK(state.of("new-child", "id") == "id-old-child");
  CHECK(state.of("renamed", "id") == "id-by-urn");
  CHECK(state.names("new-child", "parent") == Strings{"new-group"});
  CHECK(state.names("same-child", "parent") == Strings{"new-group"});
  CHECK(state.names("adopted", "parent") == Strings{"home"});
  CHECK(state.names("orphaned", "parent") == Strings{"e2e-dev"});
}

TEST_CASE("a preview invokes and reads only what is known, and says where it stopped") {
  const Project project;
  const std::string printed = project.succeeds(preview("unknowns"));
  CHECK(project.sorted_journal() == Strings{"invoke onPlain", "read read-known"});
  CHECK_THAT(printed, Contains("preview is incomplete") && Contains(place("graph.cpp", "// Stops a preview.")));
  CHECK_THAT(printed, !Contains("late-"));
  const auto shows = [](const std::string& output, const std::string& pattern) {
    return Catch::Matches("[^]*\\b" + output + " *: " + pattern + "\n[^]*");
  };
  CHECK_THAT(printed, shows("onPlain", R"("plain")") && shows("readKnown", R"("found some-id")"));
  for (const char* output : {"onUnknown", "onUncreated", "afterUncreated", "readUnknown"}) {
    CHECK_THAT(printed, shows(output, R"(\[unknown\])"));
  }
  CHECK_THAT(printed, shows("secretUnknown", R"(\[secret\])"));

  project.succeeds(up("unknowns"));
  CHECK(comes_before(project.journal(), "create source", "invoke afterUncreated"));
  const State state = project.state();
  CHECK(state.all() == Strings{"invoke-user", "late-id-source", "read-known", "read-unknown", "source"});
  CHECK(state.output("onUnknown") == "id-source");
  CHECK(state.output("onUncreated") == "known");
  CHECK(state.output("readUnknown") == "found id-source");
  CHECK(state.output("secretUnknown") == Value::secret("id-source"));
  CHECK(state.of("read-unknown", "external") == true);
  CHECK(state.names("read-unknown", "dependencies") == Strings{"source"});
  CHECK(state.names("invoke-user", "propertyDependencies.value") == Strings{"source"});
}

TEST_CASE("a create that --target skips is unknown, and code that it stops deletes nothing") {
  const Project project;
  project.succeeds(up("targeted"));
  const std::string stack = "--target=urn:pulumi:dev::e2e::pulumi:pulumi:Stack::e2e-dev";
  project.succeeds(up("targeted", {edited, stack, "--target=" + urn_of_thing("target")}));
  CHECK(project.journal() == Strings{"update target"});

  const std::string printed =
      project.fails(up("targeted", {"--config=awaits=true", stack, "--target=" + urn_of_thing("last")}));
  CHECK_THAT(printed, Contains("stopped early") && Contains(place("graph.cpp", "// Stops a targeted update.")));
  CHECK(project.journal().empty());
  CHECK(project.state().all() == Strings{"last", "target"});
}

TEST_CASE("under --continue-on-error a failed create fails done(), and the rest goes on") {
  const Project project;
  CHECK_THAT(project.fails(up("failed-create", {"--continue-on-error"})), Contains("the probe was told to refuse"));
  const State state = project.state();
  CHECK(state.all() == Strings{"unrelated"});
  CHECK(state.output("refused") == "failed");
  CHECK(state.output("unrelated") == "made");
  CHECK(state.output("urn") == urn_of_thing("refused"));
}

TEST_CASE("a failed create deletes nothing, nor does one that stops code under --continue-on-error") {
  const Project project;
  project.succeeds(up("targeted"));
  CHECK_THAT(project.fails(up("failed-create")), Contains("the probe was told to refuse"));
  CHECK_THAT(project.fails(up("failed-create", {edited, "--continue-on-error"})),
             Contains("stopped early") && Contains(place("graph.cpp", "// Never called.")));
  CHECK_THAT(project.state().all(), Contains(Strings{"last", "target"}));
}

TEST_CASE("more registrations than may be in flight all arrive") {
  const Project project;
  project.succeeds(up("many"));
  CHECK(project.state().all("test:index:Item").size() == 300);
}

}  // namespace
}  // namespace costack::e2e
