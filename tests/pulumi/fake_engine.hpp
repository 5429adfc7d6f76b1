#pragma once

#include <string>
#include <vector>

#include "pulumi/methods.hpp"
#include "pulumi/monitor_messages.hpp"
#include "pulumi/proto/monitor.pb.h"
#include "rpc/server.hpp"

namespace costack::pulumi {

/// A monitor and engine that accept everything, for tests that watch the wire or need an engine to misbehave.
struct FakeEngine {
  explicit FakeEngine(const boost::asio::any_io_executor& executor) : server(rpc::Server::listen(executor).value()) {
    for (int feature = 0; feature <= proto::DeploymentInfo::Feature_MAX; ++feature) {
      info.add_supported_features(static_cast<proto::DeploymentInfo::Feature>(feature));
    }
    on(method::get_deployment_info, [this](const std::string& /*request*/) { return info.SerializeAsString(); });
    on(method::register_resource, [this](const std::string& bytes) {
      registered.push_back(parse_reply<proto::RegisterResourceRequest>(bytes));
      proto::RegisterResourceResponse reply;
      reply.set_urn(std::string(Urn::make("dev", "app", {}, registered.back().type(), registered.back().name()).str()));
      reply.set_id(registered.back().custom() ? "id" : "");
      reply.set_object(registered.back().object());
      return reply.SerializeAsString();
    });
    on(method::register_outputs, [](const std::string& /*request*/) { return ""; });
    on(method::log, [this](const std::string& bytes) {
      logs.push_back(parse_reply<proto::LogRequest>(bytes));
      return "";
    });
    on(method::signal_shutdown, [this](const std::string& /*request*/) {
      finished = true;
      return "";
    });
  }

  template <class Respond>
  void on(std::string_view name, Respond respond) {
    server.handle(std::string(name),
                  [respond](const std::string& request, const rpc::ServerCall& call) { call.reply(respond(request)); });
  }

  void refuse(std::string_view name, const rpc::Status& status) {
    server.handle(std::string(name),
                  [status](const std::string& /*request*/, const rpc::ServerCall& call) { call.finish(status); });
  }

  /// Leaves calls of a method unanswered, in `held`.
  void hold(std::string_view name) {
    server.handle(std::string(name),
                  [this](const std::string& /*request*/, const rpc::ServerCall& call) { held.push_back(call); });
  }

  /// Acts as an engine from before `GetDeploymentInfo`, which has every feature but one.
  void be_old(const std::string& lacking) {
    refuse(method::get_deployment_info, {rpc::Code::unimplemented});
    on(method::supports_feature, [lacking](const std::string& bytes) {
      proto::SupportsFeatureResponse reply;
      reply.set_has_support(parse_reply<proto::SupportsFeatureRequest>(bytes).id() != lacking);
      return reply.SerializeAsString();
    });
  }

  rpc::Server server;
  proto::DeploymentInfo info;
  std::vector<proto::RegisterResourceRequest> registered;
  std::vector<proto::LogRequest> logs;
  std::vector<rpc::ServerCall> held;
  bool finished = false;
};

}  // namespace costack::pulumi
