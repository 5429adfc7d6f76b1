// preview, up, refresh, destroy, import and output, as a pipeline runs them.

#include <costack/value/json.hpp>

#include "cli/harness.hpp"
#include "cli/text.hpp"

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

const Strings up{"up", "--yes"};
const std::string pet = entry("pet", "random_pet");

TEST_CASE_METHOD(Project, "files are previewed, made, replaced, refreshed and destroyed") {
  const std::string common = pet + file("name", "@pet") + entry("pet", "output", R"(, "value": "@pet")");
  declare(common + file("text", R"(one\ntwo\nthree\n)"));
  CHECK_THAT(run({"preview"}), Contains("+ create name (local:index:local_file)") && Contains("content = [unknown]") &&
                                   Contains("Plan: 3 to create.") && Contains("is new"));
  CHECK_FALSE(has(".costack"));
  run({"preview", "--expect-no-changes"}, 3);

  CHECK_THAT(run(up), Contains("creating pet") && Contains("3 created") && Contains("Back it up") && !Contains("\x1b"));
  CHECK(run({"output", "pet"}) == read("name.txt") + "\n");
  CHECK(facts({"output"}) == Value(Map{{"pet", read("name.txt")}}));
  CHECK_THAT(run({"output", "other"}, 1), Contains("no output \"other\""));
  CHECK_THAT(run({"up", "-y", "--expect-no-changes"}), Contains("No changes: 3 unchanged.") && !Contains("is new"));

  declare(common + file("text", R"(one\n2\nthree\n)"));
  run({"up", "-y", "--expect-no-changes"}, 3);
  CHECK(read("text.txt") == "one\ntwo\nthree\n");
  CHECK_THAT(run(up), Contains("! replace text") && Contains("~ content:  (forces replacement)") &&
                          Contains("- | two\n") && Contains("+ | 2\n") && Contains("1 replaced, 2 unchanged."));
  CHECK(read("text.txt") == "one\n2\nthree\n");

  fs::remove(folder / "text.txt");
  run({"preview", "--no-refresh", "--expect-no-changes"});
  CHECK_THAT(run({"preview"}), Contains("deleted outside: text") && Contains("+ create text"));
  CHECK_THAT(run({"refresh", "--expect-no-changes"}, 3), Contains("0 changed, 1 gone"));
  CHECK(names() == Strings{"name", "pet"});

  CHECK_THAT(run({"destroy", "--yes"}), Contains("2 to delete") && Contains("2 deleted"));
  CHECK_FALSE(has("name.txt"));
  run({"stack", "rm", "--yes"});
}

TEST_CASE_METHOD(Project, "wrong usage is refused before any work") {
  declare(file("a", "x"));
  CHECK_THAT(run({"up"}, 2), Contains("add --yes"));
  CHECK_THAT(run({}, 2), Contains("is an infrastructure program") && Contains("preview"));
  CHECK_THAT(run({"state"}, 2), Contains("unprotect"));
  CHECK_THAT(run({"state", "mv", "--help"}), Contains("cli_program state mv") && Contains("--parent"));
  for (const Strings& wrong : std::vector<Strings>{{"deploy"},
                                                   {"up", "-y", "--parallel", "0"},
                                                   {"up", "-y", "--parallel", "99999999999999999999999"},
                                                   {"up", "-y", "--target", ""},
                                                   {"up", "-y", "--stack", "../x"},
                                                   {"up", "-y", "--target-dependents"},
                                                   {"up", "--yes=false"},
                                                   {"up", "-y", "destroy"},
                                                   {"state", "list", "--color", "red"},
                                                   {"refresh", "--replace", "a"},
                                                   {"state", "settle", "a"}}) {
    CHECK_THAT(run(wrong, 2), Contains("error: "));
  }
  environment["COSTACK_STACK"] = "";
  CHECK_THAT(run(up, 2), Contains("COSTACK_STACK is empty"));
  CHECK_FALSE(has(".costack"));
}

TEST_CASE_METHOD(Project, "targets, replacements and failures") {
  declare(pet + file("name", "@pet") + file("other", "x"));
  CHECK_THAT(run({"up", "-y", "--skip-preview", "--target", "other", "--parallel", "1"}), !Contains("Plan:"));
  CHECK(names() == Strings{"other"});
  run(up);
  CHECK_THAT(run({"up", "-y", "--replace", "pet", "--replace", "other"}), Contains("3 replaced"));
  CHECK_THAT(run({"up", "-y", "--target", "nothing"}, 1), Contains("nothing"));
  run({"destroy", "-y", "--target", "pet", "--target-dependents"});
  CHECK(names() == Strings{"other"});

  declare(file("other", "x") + file("other.txt/below", "x") + pet + file("name", "@pet"));
  CHECK_THAT(run({"up", "-y", "--continue-on-error"}, 1),
             Contains("failed to create other.txt/below") && Contains("2 created") && Contains("1 failed"));
  CHECK_THAT(last.err, Contains("error: "));
}

TEST_CASE_METHOD(Project, "renaming a local_file leaves its file in place") {
  const std::string inputs = R"(, "filename": "kept.txt", "content": "kept")";
  declare(entry("old", "local_file", inputs));
  run(up);
  declare(entry("new", "local_file", inputs));
  CHECK_THAT(run(up), Contains("alias"));
  CHECK(read("kept.txt") == "kept");
  CHECK(names() == Strings{"new"});
}

TEST_CASE_METHOD(Project, "an existing object is imported") {
  declare(entry("number", "random_integer", R"(, "min": 1, "max": 50)") + file("other", "x"));
  CHECK_THAT(run({"import", "number", "15,1,50"}), Contains("imported number"));
  CHECK(names() == Strings{"number"});
  CHECK(at(facts({"state", "show", "number"}), "[0].outputs.result") == 15);
}

TEST_CASE_METHOD(Project, "a plan file binds, and is refused if it is another stack's or malformed") {
  declare(file("a", "x") + file("b", "x") + file("c", "x"));
  run({"preview", "--out", "plan", "--target", "a", "--target", "b"});
  CHECK(fs::status(folder / "plan").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THAT(run({"up", "--plan", "plan", "--stack", "prod"}, 1), Contains("it is for the stack \"app/dev\""));
  run({"up", "--plan", "plan"});
  CHECK(names() == Strings{"a", "b"});

  declare(file("a", "x"));
  run({"preview", "--out", "plan"});
  declare("");
  run({"up", "--plan", "plan", "--yes"}, 4);
  CHECK(has("a.txt"));

  const std::string plan = read("plan");
  const auto changed = [&plan](const std::string& from, const std::string& to) {
    return std::string(plan).replace(plan.find(from), from.size(), to);
  };
  for (const std::string& wrong : Strings{"", "[]", "{}", plan.substr(0, plan.size() / 2), changed("delete", "erase"),
                                          changed("steps", "stops"), changed(":dev:", ":qa:"), changed(": 1", ": 2")}) {
    write("wrong", wrong);
    CHECK_THAT(run({"up", "--plan", "wrong"}, 1), Contains("cannot use the plan \"wrong\""));
  }
  declare(file("a", "x"));
  write("plan", "\xef\xbb\xbf" + changed("\n", "\r\n"));
  run({"up", "--plan", "plan"});
  CHECK(names() == Strings{"a"});
  CHECK_THAT(run({"preview", "--out", "sub"}, 1), Contains("not a regular file"));
}

TEST_CASE_METHOD(Project, "--json gives one event a line, and the totals last") {
  declare(file("a", "x") + entry("chatter", "print"));
  run({"up", "--json", "--yes"});
  CHECK(last.err == "chatter\nchatter\n");
  Strings kinds;
  Array events;
  for (const std::string_view line : lines_of(last.out)) {
    if (const Value event = parse_json(line).value(); at(event, "event") != "message") {
      kinds.emplace_back(event.as_object().at("event").as_string());
      events.push_back(event);
    }
  }
  REQUIRE(kinds == Strings{"phase", "planned", "plan", "phase", "started", "ended", "finished"});
  CHECK(at(events[1], "step.differences[0]") ==
        Value(Map{{"after", "x"}, {"forces_replacement", false}, {"path", "content"}}));
  CHECK(at(events[5], "step.urn") == "urn:pulumi:dev::app::local:index:local_file::a");
  CHECK(at(events[6], "counts.create") == 1);
  CHECK(at(events[6], "exit_code") == 0);
}

TEST_CASE_METHOD(Project, "a run goes on when nothing reads its output") {
  declare(pet + file("name", "@pet"));
  CHECK(Child(launch(up, Streams::closed_output)).finish().status == 0);
  CHECK(names() == Strings{"name", "pet"});
}

TEST_CASE_METHOD(Project, "a program that calls exit(0) fails, and deletes nothing") {
  declare(file("a", "x"));
  run(up);
  declare(entry("now", "exit"));
  CHECK_THAT(run({"up", "--yes", "--skip-preview"}, 1), Contains("called exit()"));
  CHECK(has("a.txt"));
}

TEST_CASE_METHOD(Project, "a canary is in no output and no file, and no provider gets the passphrase") {
  // The real provider, behind a script that notes its environment.
  const fs::path wrapper = folder / "sub/terraform-provider-random_v3.9.0";
  write(wrapper, "#!/bin/sh\nenv >provider.env\nexec '" COSTACK_PEERS_DIR "/bin/terraform-provider-random'\n");
  fs::permissions(wrapper, fs::perms::owner_all);
  environment["COSTACK_PASSPHRASE"] = "canary-passphrase";
  environment["PULUMI_CONFIG_PASSPHRASE"] = "other";
  run({"config", "set", "--secret", "token"}, 0, "canary-one\n");
  declare(pet + entry("key", "local_file", R"(, "filename": "../key", "content": "$token")") +
          entry("token", "output", R"(, "value": "$token")"));
  run({"up", "--yes", "--plugin-dir", "sub"});
  CHECK_THAT(read("provider.env"), Contains("HOME=") && !Contains("COSTACK_PASSPHRASE"));
  run({"config", "set", "token", "canary-two"});
  CHECK_THAT(run({"preview"}), Contains("content = [secret] -> [secret]") && Contains("~ token = [secret]"));
  run({"config", "set", "token", "canary-two", "canary-three"}, 2);
  run({"config", "set", "token=canary-two"}, 2);
  run({"up", "--yes", "--json"});
  run({"state", "export", "state.json"});
  for (Strings command : std::vector<Strings>{
           {"output"}, {"output", "token"}, {"config", "list"}, {"config", "get", "token"}, {"state", "show", "key"}}) {
    CHECK_THAT(run(command), Contains("[secret]"));
    command.emplace_back("--json");
    CHECK_THAT(run(command), Contains("[secret]"));
  }
  CHECK_THAT(transcript, !Contains("canary"));

  CHECK(read("../key") == "canary-two");
  CHECK(run({"output", "token", "--show-secrets"}) == "canary-two\n");
  CHECK_THAT(run({"preview", "--out", "plan", "--show-secrets", "--replace", "key"}), Contains("replace key"));
  fs::remove(scratch / "key");
  for (const fs::directory_entry& found : fs::recursive_directory_iterator(scratch)) {
    if (found.is_regular_file() && !found.is_symlink()) {
      CAPTURE(found.path());
      CHECK(read(found.path()).find("canary") == std::string::npos);
    }
  }
}

}  // namespace
}  // namespace costack::cli::testing
