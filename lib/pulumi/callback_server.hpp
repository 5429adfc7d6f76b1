#pragma once

#include <functional>
#include <map>
#include <string>

#include <costack/program/monitor.hpp>

#include "pulumi/proto/monitor.pb.h"
#include "pulumi/wire_value.hpp"
#include "rpc/server.hpp"

namespace costack {
class Runtime;
}

namespace costack::pulumi {

/// Lets Pulumi's engine call a program's hooks and transforms, inside `runtime`. Use it on that one's strand.
/// Any process of the machine can connect, so each function has a token that only the engine is told.
class CallbackServer {
 public:
  /// Throws if it cannot listen.
  CallbackServer(Runtime& runtime, WireOptions wire);
  CallbackServer(const CallbackServer&) = delete;
  CallbackServer& operator=(const CallbackServer&) = delete;
  ~CallbackServer() = default;

  /// Gives the request that registers the hook.
  [[nodiscard]] std::string add(const HookRequest& hook);
  [[nodiscard]] proto::Callback add(const Rewriter<RegisterRequest>& rewriter);
  [[nodiscard]] proto::Callback add(const Rewriter<InvokeRequest>& rewriter);

  /// The engine hands every invoke to the rewriter, and does not say whose it is. This one is then passed over.
  static void mark_as_own(InvokeRequest& request);

 private:
  /// From the bytes of a request to those of its reply.
  using Handler = std::function<Output<std::string>(std::string)>;

  [[nodiscard]] proto::Callback add_handler(Handler handler);
  void serve(const std::string& bytes, const rpc::ServerCall& call);

  Runtime* runtime_;
  WireOptions wire_;
  std::map<std::string, Handler> handlers_;
  rpc::Server server_;
};

}  // namespace costack::pulumi
