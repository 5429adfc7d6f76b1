#include "engine/run/connections.hpp"

#include <algorithm>
#include <utility>

#include "engine/run/stack_references.hpp"

namespace costack::engine {
namespace {

Output<void> ask_to_stop(ConnectionPtr connection) { co_await connection->provider->stop(); }

Output<void> release(ConnectionPtr connection) { co_await connection->provider->close(); }

}  // namespace

Output<ConnectionPtr> Connections::get(ProviderRequest request) {
  const auto found = std::ranges::find_if(
      known_, [&request](const Known& known) { return known.spec == request.spec && known.config == request.config; });
  if (found != known_.end()) {
    return found->connection;
  }
  Known added{request.spec, request.config, connect(request)};
  return known_.emplace_back(std::move(added)).connection;
}

Output<ConnectionPtr> Connections::connect(ProviderRequest request) {
  if (request.spec.package == "pulumi") {
    co_return std::make_shared<const ConfiguredProvider>(
        ConfiguredProvider{stack_references(*site_), request.spec, {}});
  }
  const Resolution<AcquiredProvider> end =
      co_await calls_->watch(site_->providers->acquire(request, log_), site_->providers).resolution();
  const SecretFilter filter(request.config);
  if (end.failed()) {
    co_return Error::disclosed(end.error().code(), filter(end.error().what()), {});
  }
  const AcquiredProvider& acquired = end.value();
  for (const std::string& warning : acquired.checked.warnings) {
    log_(Severity::warning, filter(warning), request.urn);
  }
  if (acquired.provider == nullptr) {
    co_return invalid_inputs(acquired.checked.failures, filter);
  }
  const auto connection =
      std::make_shared<const ConfiguredProvider>(ConfiguredProvider{acquired.provider, request.spec, acquired.checked});
  open_.push_back(connection);
  // Its record holds the checked configuration, by which it is asked for later.
  known_.push_back({request.spec, acquired.checked.inputs_to_store(), ready(connection)});
  co_return connection;
}

void Connections::stop() {
  for (const ConnectionPtr& connection : open_) {
    ask_to_stop(connection).recover([](const Error& /*its calls are abandoned in time*/) {});
  }
}

Output<void> Connections::close() {
  known_.clear();
  std::vector<Output<void>> closing;
  for (const ConnectionPtr& connection : std::exchange(open_, {})) {
    closing.push_back(calls_->watch(release(connection)));
  }
  for (const Output<void>& closed : closing) {
    // All that it did is recorded, so this is no failure of the run.
    if (const Resolution<void> end = co_await closed.resolution(); end.failed()) {
      log_(Severity::warning, std::string("a provider did not close: ") + end.error().what(), {});
    }
  }
}

Error invalid_inputs(const std::vector<CheckFailure>& failures, const SecretFilter& secrets) {
  std::string text;
  for (const CheckFailure& failure : failures) {
    text += text.empty() ? "" : "; ";
    text += failure.path.empty() ? failure.reason : failure.path.to_string() + ": " + failure.reason;
  }
  return Error::disclosed(Errc::invalid_argument, secrets(text), {});
}

}  // namespace costack::engine
