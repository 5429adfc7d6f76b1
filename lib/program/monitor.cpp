#include <costack/async/values.hpp>
#include <costack/program/monitor.hpp>

namespace costack {

Output<std::optional<bool>> Monitor::exists(ReadRequest request) {
  return failed<std::optional<bool>>(
      Error::disclosed(Errc::unsupported, "this engine cannot say whether an object exists", request.where));
}

Output<void> Monitor::register_hook(HookRequest /*request*/) {
  return failed<void>(Error::disclosed(Errc::unsupported, "this engine runs no hooks", {}));
}

Output<void> Monitor::rewrite_resources(Rewriter<RegisterRequest> /*rewriter*/) { return ready(); }

Output<void> Monitor::rewrite_invokes(Rewriter<InvokeRequest> /*rewriter*/) { return ready(); }

Output<void> Monitor::require_pulumi_version(std::string /*range*/) { return ready(); }

}  // namespace costack
