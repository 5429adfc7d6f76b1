#include <csignal>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <catch2/catch.hpp>
#include <sys/syscall.h>

#include "pulumi/running_host.hpp"

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using testing::Received;
using testing::run_until;

bool is_clean(const proto::RunResponse& response) {
  UNSCOPED_INFO(response.error());
  return response.error().empty() && !response.bail();
}

struct Host : RunningHost {
  /// A shell script as the program, which can say anything on the verdict pipe and end in any way.
  [[nodiscard]] proto::RunRequest script(const std::string& text) const {
    return request({{"binary", "/bin/sh"}}, {"-c", "say() { echo $1 >&$COSTACK_VERDICT_FD; }; " + text});
  }

  /// A program that compiles at once, prints NAME and says that it ended cleanly.
  void write_project(const std::string& targets) const {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\n"
          "add_compile_definitions(NAME=\"$<TARGET_PROPERTY:NAME>\")\n" +
              targets);
  }

  void write_source(const std::string& greeting) const {
    write("main.cpp",
          "#include <stdio.h>\nint main() { puts(" + greeting + " NAME); dprintf(3, \"started\\nclean\\n\"); }");
  }

  /// Waits for the process whose id the program prints to end.
  void expect_death(const std::function<void()>& cause) {
    wait_for_output("\n");
    boost::asio::posix::stream_descriptor watched(io,
                                                  static_cast<int>(::syscall(SYS_pidfd_open, std::stoi(output), 0)));
    bool dead = false;
    watched.async_wait(boost::asio::posix::stream_descriptor::wait_read,
                       [&dead](boost::system::error_code error) { dead = !error; });
    cause();
    run_until(io, [&dead] { return dead; });
  }
};

TEST_CASE_METHOD(Host, "the host answers what Pulumi asks before a run") {
  const auto ask = [this](std::string_view name) { return testing::call_and_wait(io, channel, name); };
  CHECK(ask("").status->code == rpc::Code::unimplemented);
  CHECK(parse_reply<proto::PluginInfo>(ask(method::get_plugin_info).messages.at(0)).version() == COSTACK_VERSION);
  CHECK(ask(method::get_required_packages).status->ok());
  CHECK_FALSE(parse_reply<proto::AboutResponse>(ask(method::about).messages.at(0)).version().empty());
  host.signal(SIGINT);
  run_until(io, [this] { return exit.has_value(); });
  CHECK(exit->ok());
}

TEST_CASE_METHOD(Host, "a run succeeds only if the program says so and then exits with 0") {
  CHECK(is_clean(run(script("say started; say clean"))));
  const proto::RunResponse reported = run(script("say started; say reported; exit 32"));
  CHECK((reported.bail() && reported.error().empty()));
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"exit 0", "status 0 without calling costack::run"},
           {"exit 32", "status 32 without calling costack::run"},
           {"say clean", "without calling costack::run"},
           {"say started", "not call exit()"},
           {"say started; exit 32", "status 32 before it had finished"},
           {"say started; kill -KILL $$", "killed by SIGKILL"},
           {"say started; say reported", "main discarded the status"},
           {"say started; say failed; exit 32", "the cause is in its output"},
           {"say started; say clean; exit 1", "status 1 after it had finished"},
           {"say started; say clean; say started", "more than once"}}) {
    INFO(text);
    CHECK_THAT(run(script(text)).error(), Contains(cause));
  }
}

TEST_CASE_METHOD(Host, "configuration goes in the environment only for an engine that cannot be asked for it") {
  proto::RunRequest run_request = script(
      R"sh(echo "$PULUMI_PROJECT $PULUMI_DRY_RUN $PULUMI_ENGINE $(pwd -P) ${PULUMI_CONFIG-none} $PULUMI_CONFIG_SECRET_KEYS.")sh");
  run_request.add_config()->set_key("app:key");
  run_request.add_config_secret_keys("app:key");
  const std::string common = "app false " + engine.server.address() + " " + root.string();
  run(run_request);
  wait_for_output(".\n");
  CHECK(std::exchange(output, "") == common + " none .\n");
  engine.be_old("");
  run(run_request);
  wait_for_output(".\n");
  CHECK(output == common + R"( {"app:key":""} ["app:key"].)" + "\n");
}

TEST_CASE_METHOD(Host, "a program does not outlive its run or its host") {
  Received call;
  const auto id = call.call(channel, method::run, script("say started; echo $$; exec sleep 1000").SerializeAsString());
  SECTION("the call is cancelled") {
    expect_death([&] { channel.cancel(id); });
    CHECK(is_clean(run(script("say started; say clean"))));
  }
  SECTION("the host is asked to cancel") {
    expect_death([&] { testing::call_and_wait(io, channel, method::cancel); });
    CHECK_THAT(response(call).error(), Contains("SIGINT"));
  }
  SECTION("the host is interrupted") {
    expect_death([&] { ::kill(host.id(), SIGINT); });
    CHECK_THAT(response(call).error(), Contains("SIGINT"));
    run_until(io, [this] { return exit.has_value(); });
  }
  SECTION("the host is killed") {
    // The program can print before the host has returned from spawning it, and only then is it tied to the host.
    wait_for_output("\n");
    testing::call_and_wait(io, channel, method::get_plugin_info);
    expect_death([&] { ::kill(host.id(), SIGKILL); });
    CHECK(call.wait(io).code == rpc::Code::unavailable);
  }
}

TEST_CASE_METHOD(Host, "a plugin's output and status are streamed, and it outlasts the cancelling of a run") {
  const auto start = [this](Received& call, const Map& options, const std::string& text) {
    proto::RunPluginRequest asked;
    *asked.mutable_info() = request(options).info();
    asked.add_args("-c");
    asked.add_args(text);
    asked.add_env("GREETING=a=b");
    asked.set_pwd(root);
    call.stream(channel, method::run_plugin, asked.SerializeAsString());
  };
  const auto heard = [this](Received& call) {
    REQUIRE(call.wait(io).ok());
    std::array<std::string, 3> parts;
    for (const std::string& bytes : call.messages) {
      const auto message = parse_reply<proto::RunPluginResponse>(bytes);
      parts[0] += message.stdout();
      parts[1] += message.stderr();
      parts[2] += message.has_exitcode() ? std::to_string(message.exitcode()) : "";
    }
    return parts;
  };
  Received running;
  start(running, {{"binary", "/bin/sh"}}, "echo $GREETING; until [ -e go ]; do sleep 0.01; done; echo bye >&2; exit 3");
  run_until(io, [&] { return !running.messages.empty(); });
  testing::call_and_wait(io, channel, method::cancel);
  write("go", "");
  CHECK(heard(running) == std::array<std::string, 3>{"a=b\n", "bye\n", "3"});

  Received unbuilt;
  start(unbuilt, {}, "");
  CHECK_THAT(heard(unbuilt)[1], Contains("no CMakeLists.txt"));
  CHECK(heard(unbuilt)[2] == "1");
}

TEST_CASE_METHOD(Host, "a mistake in the project is named") {
  const auto error = [this](const Map& options) { return run(request(options)).error(); };
  CHECK_THAT(error({{"buildDir", "out"}}), Contains("Pulumi.yaml") && Contains("no option 'buildDir'"));
  CHECK_THAT(error({{"target", 1}}), Contains("'target' must be a string"));
  CHECK_THAT(error({{"binary", "app"}, {"target", "app"}}), Contains("cannot go with"));
  CHECK_THAT(error({{"binary", "absent"}}), Contains("cannot run " + (root / "absent").string()));
  CHECK_THAT(error({}), Contains("no CMakeLists.txt"));
  write("CMakeLists.txt", "message(FATAL_ERROR \"costack is in ${costack_DIR}\")");
  CHECK_THAT(error({{"build-dir", "CMakeLists.txt"}}), Contains("cannot use the build folder"));
  CHECK_THAT(error({}), Contains("could not configure") && Contains("lib/cmake/costack"));
}

TEST_CASE_METHOD(Host, "a project is built once, by one of two runs at a time, and again when it changes") {
  write_project("add_executable(first main.cpp)");
  write_source("\"hello \"");
  std::array<Received, 2> calls;
  for (Received& call : calls) {
    call.call(channel, method::run, request({}).SerializeAsString());
  }
  for (Received& call : calls) {
    CHECK(is_clean(response(call)));
  }
  wait_for_output("hello first\nhello first\n");
  CHECK_THAT(output, Contains("waiting for another build"));
  const auto times = [this] {
    return std::pair(fs::last_write_time(root / "build/first"), fs::last_write_time(root / "build/costack.stamp"));
  };
  const auto before = times();
  CHECK(is_clean(run(request({}))));
  CHECK((times() == before));

  write_source("undeclared_\xff");
  CHECK_THAT(run(request({})).error(), Contains("'first' failed to compile") && Contains("main.cpp:2"));
  write_source("\"again \"");
  write_project("add_executable(renamed main.cpp)");
  CHECK(is_clean(run(request({}))));
  wait_for_output("again renamed\n");

  write_project("add_executable(renamed main.cpp)\nadd_executable(other EXCLUDE_FROM_ALL main.cpp)");
  CHECK_THAT(run(request({})).error(), Contains("several executables (other, renamed)"));
  CHECK_THAT(run(request({{"target", "absent"}})).error(), Contains("no executable 'absent'"));
  CHECK(is_clean(run(request({{"target", "other"}}))));
  wait_for_output("again other\n");

  fs::copy(root, folder.path() / "copy", fs::copy_options::recursive);
  root = folder.path() / "copy";
  CHECK_THAT(run(request({{"target", "other"}})).error(), Contains("could not configure"));
}

TEST_CASE_METHOD(Host, "installing dependencies configures the project") {
  const auto install = [this] {
    proto::InstallDependenciesRequest asked;
    *asked.mutable_info() = request({{"build-dir", "out/deep"}}).info();
    Received call;
    call.stream(channel, method::install_dependencies, asked.SerializeAsString());
    const bool ok = call.wait(io).ok();
    return std::pair(ok, parse_reply<proto::InstallDependenciesResponse>(call.messages.at(0)).stdout());
  };
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(app NONE)\nmessage(FATAL_ERROR missing)");
  const auto [ok, shown] = install();
  CHECK_FALSE(ok);
  CHECK_THAT(shown, Contains("missing"));
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(app NONE)");
  CHECK(install().first);
  CHECK(fs::exists(root / "out/deep/CMakeCache.txt"));
}

}  // namespace
}  // namespace costack::pulumi
