#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene.hpp"

namespace costack::crash {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t page = 4096;

/// What the user does once the creates are settled.
enum class Sequel : std::uint8_t { carry_on, give_up };

int changes_in(Stage stage) { return stage == Stage::change ? 11 : 7; }

void recover(Scene& scene, Sequel sequel) {
  scene.check_accounts();
  scene.settle();
  if (sequel == Sequel::carry_on) {
    scene.converge();
  }
  scene.destroy();
}

/// Kills `victim` at each of the stage's `calls` in turn, and gives how many there were.
int kill_at_each(Scene& scene, const std::string& victim, const std::string& calls, const std::string& moment,
                 Sequel sequel = Sequel::carry_on) {
  for (int number = 1;; ++number) {
    scene.rewind();
    scene.project.write("trap", fmt::format("{} {} {} {}", victim, calls, number, moment));
    const Ended ended = scene.attempt();
    const std::string call = scene.project.read("sprung");
    CAPTURE(victim, moment, number, call, ended.out, ended.err);
    if (call.empty()) {
      REQUIRE(ended.status == 0);
      scene.check_outcome();
      return number - 1;
    }
    if (victim == "engine") {
      REQUIRE(ended.status == -SIGKILL);
    } else {
      REQUIRE(ended.status > 0);
    }
    if (calls == "changes") {
      REQUIRE((victim == "engine" || ended.err.find(call + " (") != std::string::npos));
      const std::string name = call.substr(call.find(' ') + 1);
      REQUIRE(std::ranges::any_of(scene.state().in_flight, [&name](const engine::Operation& operation) {
        return operation.resource.urn.name() == name;
      }));
    }
    recover(scene, sequel);
  }
}

/// Gives the engine's files ever more room, until the stage succeeds.
void fill_disk(Scene& scene, std::size_t stride) {
  int failures_in_flight = 0;
  for (std::size_t limit = 0;; limit += stride) {
    REQUIRE(limit < 1000 * page);
    scene.rewind();
    scene.project.environment["FILE_LIMIT"] = std::to_string(limit);
    const Ended ended = scene.attempt();
    scene.project.environment.erase("FILE_LIMIT");
    CAPTURE(limit, ended.out, ended.err);
    if (ended.status == 0) {
      scene.check_outcome();
      break;
    }
    REQUIRE(ended.status > 0);
    REQUIRE_THAT(ended.out + ended.err, Contains(scene.project.scratch));
    failures_in_flight += scene.state().in_flight.empty() ? 0 : 1;
    recover(scene, Sequel::carry_on);
  }
  REQUIRE(failures_in_flight > 0);
}

Stage each_stage() { return GENERATE(Stage::create, Stage::change, Stage::destroy); }

TEST_CASE("the engine is killed around each change", "[engine]") {
  const Stage stage = each_stage();
  Scene scene(stage);
  REQUIRE(kill_at_each(scene, "engine", "changes", GENERATE("before", "after")) == changes_in(stage));
}

TEST_CASE("the provider is killed around each change", "[provider]") {
  const Stage stage = each_stage();
  Scene scene(stage);
  REQUIRE(kill_at_each(scene, "provider", "changes", GENERATE("before", "after")) == changes_in(stage));
}

TEST_CASE("either is killed at each call of any kind, with others in flight", "[.wide]") {
  const Stage stage = each_stage();
  Scene scene(stage, 32);
  REQUIRE(kill_at_each(scene, GENERATE("engine", "provider"), "all", "after") > changes_in(stage));
}

TEST_CASE("a half-changed stack can be destroyed", "[.wide]") {
  Scene scene(Stage::change, 32);
  REQUIRE(kill_at_each(scene, "engine", "changes", GENERATE("before", "after"), Sequel::give_up) ==
          changes_in(Stage::change));
}

TEST_CASE("the disk fills up", "[disk]") {
  Scene scene(each_stage());
  fill_disk(scene, 5 * page + 1);
}

TEST_CASE("the disk fills up at every other page, with several steps in flight", "[.wide]") {
  Scene scene(each_stage(), 32);
  fill_disk(scene, 2 * page);
}

TEST_CASE("a second writer is refused in the middle of a step, and the first finishes", "[writer]") {
  Scene scene(each_stage());
  scene.project.write("trap", "hold changes 3 after");
  Child first(scene.project.launch(scene.command()));
  first.await_file(scene.project.folder / "sprung");
  const engine::Snapshot before = scene.state();
  REQUIRE(before.in_flight.size() == 1);

  const std::string name(before.in_flight.front().resource.urn.name());
  for (const Strings& command : {Strings{"up", "--yes"},
                                 {"destroy", "--yes"},
                                 {"refresh", "--yes"},
                                 {"state", "settle", name, "--absent", "--yes"},
                                 {"config", "set", "key", "value"},
                                 {"stack", "rm", "--force", "--yes"}}) {
    scene.project.run(command, busy);
  }
  // Steps that need no provider may go on meanwhile, so only the operation is sure to be as it was.
  REQUIRE((scene.state().in_flight == before.in_flight));
  scene.check_accounts();

  fs::remove(scene.project.folder / "sprung");
  REQUIRE(first.finish().status == 0);
  scene.check_outcome();
  REQUIRE(scene.state().config.empty());
  scene.destroy();
}

TEST_CASE("a real provider dies with the engine, in the middle of a create", "[engine]") {
  Scene scene(Stage::create);
  cli::testing::Project& project = scene.project;
  project.environment["EDITION"] = "files";
  // Nobody drains this pipe, so the provider stays in its write, and holds the pipe open, until it dies.
  const fs::path large = project.folder / "large.txt";
  REQUIRE(::mkfifo(large.c_str(), 0600) == 0);
  const int pipe = ::open(large.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  REQUIRE(::fcntl(pipe, F_SETPIPE_SZ, page) > 0);
  const auto await = [pipe](short events) {
    pollfd watched{.fd = pipe, .events = events, .revents = 0};
    ::poll(&watched, 1, 120'000);
    return watched.revents;
  };

  Child engine(project.launch(scene.command()));
  REQUIRE(await(POLLIN) == POLLIN);
  engine.signal(SIGKILL);
  REQUIRE(engine.finish().status == -SIGKILL);
  REQUIRE(await(POLLHUP) == POLLHUP);
  ::close(pipe);
  fs::remove(large);

  REQUIRE(project.names() == Strings{"small"});
  REQUIRE_THAT(project.run(scene.command(), must_settle), Contains("creating \"large\""));
  project.run({"state", "settle", "large", "--absent", "--yes"});
  project.run(scene.command());
  REQUIRE(project.read("small.txt") == "small");
  REQUIRE(fs::file_size(large) == 100'000);
  scene.destroy();
  REQUIRE_FALSE(project.has("small.txt"));
  REQUIRE_FALSE(project.has("large.txt"));
}

}  // namespace
}  // namespace costack::crash
