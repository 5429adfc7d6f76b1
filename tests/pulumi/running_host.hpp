#pragma once

#include <fstream>
#include <optional>
#include <string>

#include "provider/process.hpp"
#include "pulumi/fake_engine.hpp"
#include "pulumi/proto/language.pb.h"
#include "rpc/loop.hpp"

namespace costack::pulumi {

/// The real language host, started as Pulumi starts it, with an empty project folder and a fake engine.
struct RunningHost {
  [[nodiscard]] proto::RunRequest request(const Map& options, const std::vector<std::string>& arguments = {}) const {
    proto::RunRequest run;
    run.set_project("app");
    run.set_stack("dev");
    run.set_monitor_address(engine.server.address());
    run.mutable_args()->Add(arguments.begin(), arguments.end());
    run.mutable_info()->set_root_directory(root);
    run.mutable_info()->set_program_directory(root);
    run.mutable_info()->set_entry_point(".");
    run.mutable_info()->set_options(encode_struct(options, {}).value());
    return run;
  }

  proto::RunResponse response(testing::Received& call) {
    if (!call.wait(io).ok()) {
      throw Error(call.status->message);
    }
    return parse_reply<proto::RunResponse>(call.messages.at(0));
  }

  proto::RunResponse run(const proto::RunRequest& run_request) {
    testing::Received call;
    call.call(channel, method::run, run_request.SerializeAsString());
    return response(call);
  }

  void write(const std::string& name, std::string_view text) const { std::ofstream(root / name) << text; }

  void wait_for_output(std::string_view text) {
    testing::run_until(io, [&] { return output.find(text) != std::string::npos; });
  }

  Process start() {
    std::filesystem::create_directory(root);
    const Command::Sink keep = [this](std::string_view bytes) { output += bytes; };
    Command command{.program = LANGUAGE_HOST,
                    .arguments = {"--logtostderr", "-v=3", "--tracing", "file:unused", engine.server.address()},
                    .environment = {{"PULUMI_CONFIG", "stale"}},
                    .pipes = {{1, keep}, {2, keep}}};
    return Process::spawn(io.get_executor(), std::move(command), [this](Exit end) { exit = end; }).value();
  }

  rpc::Channel connect() {
    wait_for_output("\n");
    const std::string port = std::exchange(output, "");
    return rpc::Channel::connect(io.get_executor(), "127.0.0.1:" + port.substr(0, port.size() - 1)).value();
  }

  boost::asio::io_context io;
  testing::TemporaryFolder folder;
  std::filesystem::path root = folder.path() / "my app é";
  FakeEngine engine{io.get_executor()};
  std::string output;
  std::optional<Exit> exit;
  Process host = start();
  rpc::Channel channel = connect();
};

}  // namespace costack::pulumi
