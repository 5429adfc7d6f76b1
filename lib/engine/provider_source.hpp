#pragma once

#include <functional>
#include <memory>
#include <string>

#include <costack/program/severity.hpp>
#include <costack/provider.hpp>

#include "engine/provider_record.hpp"

namespace costack::engine {

struct ProviderRequest {
  ProviderSpec spec{};
  Urn urn{};
  Map config{};  ///< May hold unknowns in a preview.
};

struct AcquiredProvider {
  /// Configured, and this caller's own handle: `stop` reaches the provider only if no other run holds it, and `close`
  /// releases it. Null if `checked` has failures.
  std::shared_ptr<Provider> provider{};
  CheckReply checked{};  ///< Of the configuration, with the warnings from configuring.
};

/// Where one run gets its providers. It is called inside the run's runtime, and calls overlap.
class ProviderSource {
 public:
  using Log = std::function<void(Severity severity, std::string message, Urn urn)>;

  ProviderSource() = default;
  ProviderSource(const ProviderSource&) = delete;
  ProviderSource& operator=(const ProviderSource&) = delete;
  virtual ~ProviderSource() = default;

  /// Finds or starts a provider, checks the configuration, and configures it. A configuration that an earlier reply
  /// gave as `checked.inputs_to_store()` is accepted too. `log` takes what the provider says of this run's resources;
  /// it is called on the runtime's strand, and never after the handle's `close` has ended.
  virtual Output<AcquiredProvider> acquire(ProviderRequest request, Log log) = 0;
};

}  // namespace costack::engine
