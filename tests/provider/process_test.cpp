#include "provider/process.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include <catch2/catch.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "rpc/loop.hpp"

namespace costack {
namespace {

using Catch::Contains;
using testing::run_until;

/// Whether the process stops running within a generous time. It may stay a zombie, since it is not ours to reap.
bool dies(int id) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    std::string facts;
    if (!std::getline(std::ifstream("/proc/" + std::to_string(id) + "/stat"), facts) ||
        facts.find(") Z ") != std::string::npos) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

struct Child {
  void start(Command command) {
    for (const int number : {1, 2, 3}) {
      command.pipes[number] = [this, number](std::string_view bytes) { output[number] += bytes; };
    }
    process = Process::spawn(io.get_executor(), std::move(command), [this](Exit end) { exit = end; }).value();
  }

  void shell(std::string script) { start({.program = "sh", .arguments = {"-c", std::move(script)}}); }

  /// Runs the context dry, so a process that has ended must leave no work on it.
  Exit wait() {
    io.run();
    return exit.value();
  }

  int printed_number() {
    run_until(io, [this] { return output[1].ends_with('\n'); });
    return std::stoi(output[1]);
  }

  boost::asio::io_context io;
  std::map<int, std::string> output;
  std::optional<Exit> exit;
  std::optional<Process> process;
};

TEST_CASE_METHOD(Child, "arguments reach the child as they are") {
  start({.program = "printf", .arguments = {"[%s]", "a b", "", "$HOME;*", "é\n"}});
  CHECK(wait().ok());
  CHECK(output[1] == "[a b][][$HOME;*][é\n]");
}

TEST_CASE_METHOD(Child, "the input reaches the child whole, however long") {
  const std::string input = std::string(GENERATE(0, 1, 1 << 20), 'x');
  start({.program = "cat", .input = input});
  CHECK(wait().ok());
  CHECK((output[1] == input));
}

TEST_CASE_METHOD(Child, "the environment is this one with changes, and the directory is the one given") {
  const testing::TemporaryFolder folder;
  ::setenv("COSTACK_KEPT", "kept", 1);
  ::setenv("COSTACK_REMOVED", "there", 1);
  ::setenv("COSTACK_CHANGED", "old", 1);
  start({.program = "sh",
         .arguments = {"-c", "echo $COSTACK_KEPT ${COSTACK_REMOVED-gone} $COSTACK_CHANGED; pwd -P; cat"},
         .environment = {{"COSTACK_REMOVED", std::nullopt}, {"COSTACK_CHANGED", "a=b"}},
         .directory = folder.path()});
  CHECK(wait().ok());
  CHECK(output[1] == "kept gone a=b\n" + folder.path().string() + "\n");
}

TEST_CASE_METHOD(Child, "all output arrives before the exit, each pipe's apart") {
  shell("echo two >&2; exec 2>&-; head -c 3000000 /dev/zero; echo three >&3; exit 7");
  CHECK(wait().describe() == "exited with status 7");
  CHECK(output[1].size() == 3'000'000);
  CHECK(output[2] == "two\n");
  CHECK(output[3] == "three\n");
}

TEST_CASE_METHOD(Child, "a child started as another ends is not taken to have ended too") {
  int ended = 0;
  const std::function<void()> next = [&] {
    const Command::Sink ignore = [](std::string_view /*bytes*/) {};
    process.reset();
    process =
        Process::spawn(io.get_executor(), {.program = "echo", .pipes = {{1, ignore}, {2, ignore}}}, [&](Exit end) {
          CHECK(end.ok());
          if (++ended < 200) {
            next();
          }
        }).value();
  };
  next();
  io.run();
  CHECK(ended == 200);
}

TEST_CASE_METHOD(Child, "no other descriptor is passed on") {
  const int ours = ::fcntl(STDERR_FILENO, F_DUPFD, 40);
  shell("test -e /proc/$$/fd/" + std::to_string(ours));
  CHECK(wait().status == 1);
  ::close(ours);
}

TEST_CASE_METHOD(Child, "a signal is named") {
  shell("exec sleep 1000");
  process->signal(SIGTERM);
  CHECK(wait().describe() == "was killed by SIGTERM (Terminated)");
  process->signal(SIGTERM);
}

TEST_CASE_METHOD(Child, "stopping interrupts, and then kills") {
  const bool stubborn = GENERATE(false, true);
  shell(std::string(stubborn ? "trap '' INT;" : "") + "echo 0; exec sleep 1000");
  printed_number();
  process->stop(std::chrono::milliseconds(stubborn ? 20 : 1'000'000));
  CHECK(wait().signal == (stubborn ? SIGKILL : SIGINT));
}

TEST_CASE_METHOD(Child, "what a child leaves running dies with it") {
  shell("sleep 1000 & echo $!");
  const int left = printed_number();
  CHECK(wait().ok());
  CHECK(dies(left));
}

TEST_CASE_METHOD(Child, "dropping the handle kills the group, and calls no handler") {
  shell("sleep 1000 & echo $!; wait");
  const int grandchild = printed_number();
  const int child = process->id();
  process.reset();
  io.run();
  CHECK_FALSE(exit);
  CHECK(dies(child));
  CHECK(dies(grandchild));
}

TEST_CASE_METHOD(Child, "a parent to be killed", "[.parent]") {
  shell("sleep 1000 & echo $!; wait");
  ::dprintf(STDOUT_FILENO, "%d\n", printed_number());
  CHECK(wait().ok());
}

TEST_CASE_METHOD(Child, "the group dies when its parent is killed outright") {
  start({.program = std::filesystem::read_symlink("/proc/self/exe"), .arguments = {"[.parent]", "-o", "/dev/null"}});
  const int descendant = printed_number();
  ::kill(process->id(), SIGKILL);
  CHECK(wait().signal == SIGKILL);
  CHECK(dies(descendant));
}

TEST_CASE_METHOD(Child, "a command that cannot start says why") {
  CHECK_THROWS_WITH(start({.program = "costack-absent"}), Contains("cannot run costack-absent: No such file"));
  CHECK_THROWS_WITH(start({.program = "sh", .directory = "/costack-absent"}), Contains("in /costack-absent"));
  CHECK_THROWS_WITH(start({.program = "sh", .arguments = {std::string(1, '\0')}}), Contains("NUL"));
}

}  // namespace
}  // namespace costack
