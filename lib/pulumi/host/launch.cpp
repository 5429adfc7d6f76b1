#include "pulumi/host/launch.hpp"

#include <cstdio>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/this_coro.hpp>
#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "pulumi/host/build_folder.hpp"
#include "pulumi/methods.hpp"
#include "pulumi/verdict.hpp"
#include "rpc/channel.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

constexpr int verdict_descriptor = 3;
constexpr std::size_t max_verdict_size = 256;

/// Whether the program can ask the engine for its configuration.
asio::awaitable<bool> engine_serves_config(Job& job, std::string monitor_address) {
  rpc::Channel monitor = rpc::Channel::connect(co_await asio::this_coro::executor, monitor_address).value();
  const auto code = std::make_shared<std::optional<rpc::Code>>();
  monitor.call(method::get_deployment_info, "",
               [&job, waiting = std::weak_ptr(code)](const rpc::Status& status, const std::string& /*reply*/) {
                 if (const auto answer = waiting.lock()) {
                   *answer = status.code;
                   job.wake();
                 }
               });
  while (!*code) {
    co_await job.pause(std::chrono::seconds(1));
  }
  co_return *code != rpc::Code::unimplemented;
}

Command program_command(const proto::RunRequest& request, std::string engine_address) {
  return {.arguments = {request.args().begin(), request.args().end()},
          .environment = {{"PULUMI_MONITOR", request.monitor_address()},
                          {"PULUMI_ENGINE", std::move(engine_address)},
                          {"PULUMI_ORGANIZATION", request.organization()},
                          {"PULUMI_PROJECT", request.project()},
                          {"PULUMI_STACK", request.stack()},
                          {"PULUMI_ROOT_DIRECTORY", request.info().root_directory()},
                          {"PULUMI_DRY_RUN", request.dry_run() ? "true" : "false"},
                          {"PULUMI_PARALLEL", std::to_string(request.parallel())},
                          {"PULUMI_CONFIG", std::nullopt},
                          {"PULUMI_CONFIG_SECRET_KEYS", std::nullopt},
                          {verdict::variable, std::to_string(verdict_descriptor)}},
          .directory = request.pwd().empty() ? request.info().program_directory() : request.pwd()};
}

void add_config(Command& command, const proto::RunRequest& request) {
  Map::Entries config;
  for (const proto::TextEntry& entry : request.config()) {
    config.emplace_back(entry.key(), entry.value());
  }
  const Array secret_keys(request.config_secret_keys().begin(), request.config_secret_keys().end());
  command.environment["PULUMI_CONFIG"] = to_json(Map(std::move(config))).value();
  command.environment["PULUMI_CONFIG_SECRET_KEYS"] = to_json(secret_keys).value();
}

/// Empty for a clean end, and for a failure that the engine has shown.
std::string complaint(std::string_view said, Exit exit) {
  const std::string ending = "the program " + exit.describe();
  if (!said.starts_with(verdict::started)) {
    return ending + " without calling costack::run" +
           (exit.ok() ? "; main must be `return costack::run(argc, argv, program);`" : "");
  }
  said.remove_prefix(verdict::started.size());
  if (said.empty()) {
    return ending + " before it had finished" +
           (exit.signal == 0 ? "; a program must return from costack::run, not call exit()" : "");
  }
  if (said == verdict::clean) {
    return exit.ok() ? "" : ending + " after it had finished";
  }
  if (said != verdict::reported && said != verdict::failed) {
    return "the program called costack::run more than once, or wrote to the descriptor in " +
           std::string(verdict::variable);
  }
  if (exit.ok()) {
    return "the program failed, and main discarded the status that costack::run returned";
  }
  if (exit.signal != 0) {
    return ending + " after it had failed";
  }
  return said == verdict::failed ? "the program failed; the cause is in its output" : "";
}

asio::awaitable<void> start(Job& job, Toolchain toolchain, Project project, Command command, Command::Sink show) {
  if (project.binary.empty()) {
    // The folder stays locked until the program has started, so that another run cannot replace it first.
    BuildFolder folder(job, std::move(project), std::move(toolchain), std::move(show));
    command.program = co_await folder.build();
    job.start(std::move(command));
  } else {
    command.program = project.binary;
    job.start(std::move(command));
  }
}

}  // namespace

proto::RunResponse judge(std::string_view said, Exit exit) {
  proto::RunResponse response;
  response.set_error(complaint(said, exit));
  response.set_bail(response.error().empty() && !exit.ok());
  return response;
}

asio::awaitable<proto::RunResponse> launch(Job& job, Toolchain toolchain, std::string engine_address,
                                           proto::RunRequest request) {
  Project project = read_project(request.info()).value();
  Command command = program_command(request, std::move(engine_address));
  // Only for an old engine: the environment limits the size, and shows secrets to all that the program starts.
  if (!co_await engine_serves_config(job, request.monitor_address())) {
    add_config(command, request);
  }
  std::string said;
  command.pipes[verdict_descriptor] = [&said](std::string_view bytes) {
    said += bytes.substr(0, max_verdict_size - said.size());
  };
  co_await start(job, std::move(toolchain), std::move(project), std::move(command),
                 [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); });
  const Exit exit = co_await job.wait();
  co_return judge(said, exit);
}

asio::awaitable<void> launch_plugin(Job& job, Toolchain toolchain, proto::RunPluginRequest request,
                                    rpc::ServerCall call) {
  const auto stream = [call](bool errors) {
    return [call, errors](std::string_view bytes) {
      proto::RunPluginResponse response;
      (errors ? response.mutable_stderr() : response.mutable_stdout())->assign(bytes);
      call.write(response.SerializeAsString());
    };
  };
  Command command{.arguments = {request.args().begin(), request.args().end()},
                  .directory = request.pwd(),
                  .pipes = {{1, stream(false)}, {2, stream(true)}}};
  for (const std::string& entry : request.env()) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos) {
      command.environment[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
  }
  job.serves_plugin = true;
  proto::RunPluginResponse end;
  try {
    co_await start(job, std::move(toolchain), read_project(request.info()).value(), std::move(command), stream(true));
    const Exit exit = co_await job.wait();
    constexpr int first_signal_status = 128;
    end.set_exitcode(exit.signal != 0 ? first_signal_status + exit.signal : exit.status);
  } catch (const std::exception& error) {
    stream(true)(fmt::format("{}\n", error.what()));
    end.set_exitcode(1);
  }
  call.write(end.SerializeAsString());
  call.finish();
}

}  // namespace costack::pulumi
