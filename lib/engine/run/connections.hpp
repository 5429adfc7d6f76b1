#pragma once

#include <memory>
#include <vector>

#include "engine/engine.hpp"
#include "engine/run/open_calls.hpp"
#include "value/secret_filter.hpp"

namespace costack::engine {

/// A configured provider.
struct ConfiguredProvider {
  std::shared_ptr<Provider> provider;
  ProviderSpec spec;
  CheckReply checked;  ///< Its configuration.
};

using ConnectionPtr = std::shared_ptr<const ConfiguredProvider>;

/// The providers that one run holds, one for each configuration.
class Connections : public OutlivesItsCoroutines {
 public:
  Connections(const Site& site, OpenCalls& calls, ProviderSource::Log log)
      : site_(&site), calls_(&calls), log_(std::move(log)) {}

  /// Fails if the configuration is refused.
  [[nodiscard]] Output<ConnectionPtr> get(ProviderRequest request);

  /// Asks each provider to give up its calls. It does not wait.
  void stop();
  [[nodiscard]] Output<void> close();

 private:
  struct Known {
    ProviderSpec spec;
    Map config;
    Output<ConnectionPtr> connection;
  };

  Output<ConnectionPtr> connect(ProviderRequest request);

  const Site* site_;
  OpenCalls* calls_;
  ProviderSource::Log log_;
  std::vector<Known> known_;
  std::vector<ConnectionPtr> open_;
};

/// One error that lists what a provider found wrong with its inputs.
[[nodiscard]] Error invalid_inputs(const std::vector<CheckFailure>& failures, const SecretFilter& secrets);

}  // namespace costack::engine
