#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <costack/serve.hpp>

#include "pulumi/plugin/describer.hpp"

namespace costack::pulumi {

/// Serves a provider on a loopback port, which it hands to `announce`. Returns after SIGINT or SIGTERM, or once the
/// engine has gone, when the provider has been stopped, its calls have ended and it is closed. Throws if it cannot
/// start.
void serve_provider(const ProviderFactory& factory, std::string version, const std::string& engine_address,
                    const std::function<void(std::uint16_t port)>& announce, const Describer& describer = {});

}  // namespace costack::pulumi
