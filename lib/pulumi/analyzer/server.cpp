#include "rpc/server.hpp"

#include <csignal>
#include <cstdio>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <fmt/core.h>

#include <costack/policy.hpp>

#include "pulumi/analyzer/service.hpp"

namespace costack {
namespace {

namespace asio = boost::asio;
using pulumi::AnalyzerService;

void serve_until_signalled(AnalyzerService& service) {
  asio::io_context io(1);
  rpc::Server server = rpc::Server::listen(io.get_executor()).value();
  const auto route = [&](std::string_view name, AnalyzerService::Reply (AnalyzerService::*member)(std::string)) {
    server.handle(fmt::format("/pulumirpc.Analyzer/{}", name),
                  [&io, &service, member](std::string request, const rpc::ServerCall& call) {
                    asio::co_spawn(io, (service.*member)(std::move(request)),
                                   [call](const std::exception_ptr& failure, std::string reply) {
                                     try {
                                       failure ? std::rethrow_exception(failure) : call.reply(std::move(reply));
                                     } catch (...) {
                                       call.finish({rpc::Code::unknown, Error::from_current_exception({}).what()});
                                     }
                                   });
                  });
  };
  route("ConfigureStack", &AnalyzerService::configure_stack);
  route("GetAnalyzerInfo", &AnalyzerService::get_analyzer_info);
  route("Configure", &AnalyzerService::configure);
  route("Remediate", &AnalyzerService::remediate);
  route("Analyze", &AnalyzerService::analyze);
  route("AnalyzeStack", &AnalyzerService::analyze_stack);
  for (const char* name : {"Handshake", "GetPluginInfo", "Cancel"}) {
    server.handle(fmt::format("/pulumirpc.Analyzer/{}", name),
                  [](const std::string& /*request*/, const rpc::ServerCall& call) { call.reply(""); });
  }
  asio::signal_set signals(io, SIGINT, SIGTERM);
  signals.async_wait([&io](boost::system::error_code /*error*/, int /*signal*/) { io.stop(); });
  fmt::print("{}\n", server.port());
  std::fflush(stdout);
  io.run();
}

}  // namespace

int serve_policies(int argc, char** argv, const std::function<PolicyPack(const ReviewedStack&)>& make) {
  const std::string_view name = argc > 0 ? argv[0] : "This";
  // Pulumi's last argument is its address.
  if (argc < 2 || argv[argc - 1][0] == '-') {
    fmt::print(stderr, "{} is a policy pack, which Pulumi starts.\nRun `pulumi up --policy-pack FOLDER`.\n", name);
    return 2;
  }
  try {
    AnalyzerService service(make);
    serve_until_signalled(service);
    return 0;
  } catch (...) {
    fmt::print(stderr, "{}: {}\n", name, Error::from_current_exception({}).what());
    return 1;
  }
}

int serve_policies(int argc, char** argv, PolicyPack pack) {
  return serve_policies(argc, argv, [&pack](const ReviewedStack& /*stack*/) { return pack; });
}

}  // namespace costack
