#include <catch2/catch.hpp>

#include "pulumi/running_host.hpp"

namespace costack::pulumi {
namespace {

using Catch::Contains;

struct HostedProgram : RunningHost {
  [[nodiscard]] proto::RunRequest ending(const std::string& how) const { return request({{"binary", PROGRAM}}, {how}); }

  /// Runs the program with no language host.
  Exit run_alone(std::map<std::string, std::optional<std::string>> environment) {
    Command command{.program = PROGRAM, .environment = std::move(environment)};
    command.pipes[2] = [this](std::string_view bytes) { output += bytes; };
    std::optional<Exit> end;
    const Process process = Process::spawn(io.get_executor(), std::move(command), [&](Exit how) { end = how; }).value();
    testing::run_until(io, [&] { return end.has_value(); });
    return *end;
  }
};

TEST_CASE_METHOD(HostedProgram, "a program that finishes tells the engine and the host") {
  const proto::RunResponse end = run(ending(GENERATE("return", "spawn")));
  CHECK(end.error().empty());
  CHECK_FALSE(end.bail());
  CHECK(engine.registered.size() == 2);
  CHECK(engine.finished);
}

TEST_CASE_METHOD(HostedProgram, "a program that throws reports it to the engine once, and bails") {
  CHECK(run(ending("throw")).bail());
  REQUIRE(engine.logs.size() == 1);
  CHECK_THAT(engine.logs[0].message(), Contains("thrown on purpose"));
  CHECK_FALSE(engine.finished);
}

TEST_CASE_METHOD(HostedProgram, "an error that the engine does not take goes to standard error") {
  engine.refuse(method::log, {rpc::Code::unavailable});
  CHECK_THAT(run(ending("throw")).error(), Contains("the cause is in its output"));
  wait_for_output("thrown on purpose");
}

TEST_CASE_METHOD(HostedProgram, "a program that is cut short fails the run, whatever its status") {
  const auto [how, cause] = GENERATE(table<std::string, std::string>(
      {{"exit", "not call exit()"}, {"_exit", "not call exit()"}, {"abort", "SIGABRT"}, {"discard", "discarded"}}));
  CHECK_THAT(run(ending(how)).error(), Contains(cause));
  CHECK_FALSE(engine.finished);
}

TEST_CASE_METHOD(HostedProgram, "an interrupt ends a program that is blocked") {
  testing::Received call;
  call.call(channel, method::run, ending("block").SerializeAsString());
  wait_for_output("blocked");
  testing::call_and_wait(io, channel, method::cancel);
  CHECK_THAT(response(call).error(), Contains("SIGINT"));
  CHECK_FALSE(engine.finished);
}

TEST_CASE_METHOD(HostedProgram, "without a host, a program runs against a monitor, or says what is missing") {
  CHECK(run_alone({{"PULUMI_MONITOR", std::nullopt}}).status == 2);
  CHECK_THAT(output, Contains("pulumi up"));
  CHECK(run_alone({{"PULUMI_MONITOR", "unix:" + (root / "absent").string()}}).status == 32);
  CHECK_THAT(output, Contains("cannot connect"));
  CHECK(run_alone({{"PULUMI_MONITOR", engine.server.address()}, {"PULUMI_CONFIG", "{canary"}}).status == 32);
  CHECK_THAT(output, Contains("PULUMI_CONFIG is malformed") && !Contains("canary"));
  CHECK(run_alone({{"PULUMI_MONITOR", engine.server.address()}}).ok());
  CHECK(engine.finished);
}

}  // namespace
}  // namespace costack::pulumi
