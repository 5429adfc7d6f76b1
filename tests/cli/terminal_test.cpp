// Questions, progress and interruptions, on a pseudo-terminal.

#include <csignal>

#include "cli/harness.hpp"
#include "cli/text.hpp"

namespace costack::cli::testing {
namespace {

const Strings up{"up", "--yes"};
const std::string control_c = "\x03";
const std::string gated = entry("slow", "gate") + file("after", "@slow");

struct Terminal : Project {
  /// Types each answer once there is a question.
  Ended converse(const Strings& arguments, const Strings& answers) {
    Child child(launch(arguments, Streams::terminal));
    for (const std::string& answer : answers) {
      child.await("[y/N] ");
      child.type(answer);
    }
    return child.finish();
  }
};

TEST_CASE_METHOD(Terminal, "up asks, and only a yes changes anything") {
  declare(file("a", "x"));
  const auto [keys, status] =
      GENERATE(Catch::Generators::table<std::string, int>({{"no\n", 4}, {"\n", 4}, {"\x04", 4}, {control_c, 130}}));
  const Ended ended = converse({"up"}, {keys});
  CHECK(ended.status == status);
  CHECK(ended.out.find("is new") < ended.out.find("[y/N]"));
  CHECK_THAT(ended.out, Contains("Nothing was changed.") && !Contains("error"));
  CHECK_FALSE(has("a.txt"));
  CHECK(facts({"stack", "ls"}) == Value(Array()));
}

TEST_CASE_METHOD(Terminal, "each command that changes something asks, unless nothing would change") {
  declare(file("a", "x") + file("b", "x"));
  CHECK(converse({"up"}, {"perhaps\n", " Yes\n"}).status == 0);
  CHECK(converse({"up"}, {}).status == 0);
  CHECK(converse({"up", "--skip-preview"}, {}).status == 2);
  for (const Strings& command : std::vector<Strings>{{"destroy"},
                                                     {"state", "rm", "a"},
                                                     {"state", "mv", "a", "c"},
                                                     {"state", "restore", "1"},
                                                     {"stack", "rm", "--force"}}) {
    CHECK(converse(command, {"n\n"}).status == 4);
    run(command, 2);
  }
  CHECK(converse({"state", "rm", "a"}, {control_c}).status == -SIGINT);
  CHECK(names() == Strings{"a", "b"});
  CHECK(converse({"state", "rm", "a"}, {"y\n"}).status == 0);
  CHECK(converse({"destroy"}, {"y\n"}).status == 0);
  CHECK((has("a.txt") && !has("b.txt")));
}

TEST_CASE_METHOD(Terminal, "the answer binds: a deletion that the preview did not show asks again") {
  declare(file("a", "x") + file("b", "x") + file("c", "x"));
  run(up);
  const std::string vanishing = R"(, "only_in_preview": true)";
  declare(file("a", "x", vanishing) + file("b", "x", vanishing) + file("c", "y"));
  const Ended refused = converse({"up"}, {"y\n", "n\n"});
  CHECK(refused.status == 4);
  CHECK_THAT(refused.out, Contains("The preview did not show this:\r\n- delete "));
  CHECK(names() == Strings{"a", "b", "c"});

  // With nothing in the plan, the first question is about a step.
  CHECK(converse({"up"}, {control_c}).status == 130);
  run({"up", "--yes", "--expect-no-changes"}, 4);
  CHECK(names() == Strings{"a", "b", "c"});
  if (GENERATE(true, false)) {
    CHECK(converse({"up"}, {"y\n", "y\n"}).status == 0);
  } else {
    run(up);
  }
  CHECK(names() == Strings{"c"});
}

TEST_CASE_METHOD(Terminal, "the first Ctrl-C lets the step in flight end, and starts no other") {
  declare(gated);
  const bool typed = GENERATE(true, false);
  Child child(launch(up, typed ? Streams::terminal : Streams::pipes));
  child.await_file(folder / "slow.begun");
  CHECK_THAT(run(up, 5), Contains("locked"));
  typed ? child.type(control_c) : child.signal(SIGTERM);
  child.await("Interrupt again to abort");
  write("slow.open", "");
  const Ended ended = child.finish();
  CHECK(ended.status == 130);
  CHECK_THAT(ended.out, Contains("Interrupted after") && Contains("1 created"));
  CHECK(names() == Strings{"slow"});
}

TEST_CASE_METHOD(Terminal, "after an abort or a crash, the command that is shown settles the create") {
  declare(gated);
  environment["COSTACK_STACK"] = "other";
  const bool crash = GENERATE(true, false);
  Child child(launch({"up", "--yes", "--stack", "dev"}, Streams::terminal));
  child.await_file(folder / "slow.begun");
  if (crash) {
    child.signal(SIGKILL);
  } else {
    child.type(control_c);
    child.await("Interrupt again to abort");
    child.type(control_c);
    child.await("aborting");
  }
  CHECK(child.finish().status == (crash ? -SIGKILL : 130));

  run({"state", "rm", "*", "--yes", "--stack", "dev"}, 6);
  const std::string told = run({"up", "--yes", "--stack", "dev"}, 6);
  CHECK_THAT(told, Contains("creating slow (gate:index:gate)"));
  const std::string lead = crash ? "if the object exists:" : "if it does not:";
  const std::size_t start = told.find(lead) + lead.size();
  Launch pasted = launch({});
  pasted.words = {"sh", "-c", told.substr(start, told.find('\n', start) - start)};
  REQUIRE(Child(pasted).finish().status == 0);

  environment.erase("COSTACK_STACK");
  CHECK(names() == (crash ? Strings{"slow"} : Strings{}));
  write("slow.open", "");
  run(up);
  CHECK(read("after.txt") == (crash ? "ID" : "slow"));
}

TEST_CASE_METHOD(Terminal, "live progress fits the terminal") {
  std::string gates;
  for (char letter = 'a'; letter <= 't'; ++letter) {
    gates += entry(letter + std::string(80, '-'), "gate");
  }
  declare(gates);
  environment.erase("NO_COLOR");
  Child child(launch(up, Streams::terminal));
  child.await("\x1b[9A");
  child.signal(SIGKILL);
  const std::string shown = child.finish().out;
  CHECK_THAT(shown, Contains("\x1b[32m+ create\x1b[0m") && !Contains("\x1b[10A") && !Contains("\x1b[14A"));
  const std::string colours = "\x1b[2m\x1b[0m\r";
  for (const std::string_view line : lines_of(shown)) {
    if (line.find("s creating") != std::string_view::npos) {
      CHECK(line.size() - colours.size() < 50);
    }
  }
}

TEST_CASE_METHOD(Terminal, "a secret is asked for without echo") {
  const bool interrupted = GENERATE(false, true);
  Child child(launch({"config", "set", "--secret", "token"}, Streams::terminal));
  child.await("Secret value of app:token: ");
  child.type("canary" + (interrupted ? control_c : "\n"));
  const Ended ended = child.finish();
  CHECK(ended.status == (interrupted ? 130 : 0));
  CHECK_THAT(ended.out, !Contains("canary"));
  CHECK(child.echoes());
  CHECK((run({"config", "get", "token", "--show-secrets"}, interrupted ? 1 : 0) == "canary\n") == !interrupted);
}

}  // namespace
}  // namespace costack::cli::testing
