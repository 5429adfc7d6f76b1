#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "pulumi/settings.hpp"
#include "pulumi/wire_value.hpp"
#include "rpc/channel.hpp"

namespace costack::pulumi {

/// What an engine says of a run, and of itself.
struct EngineInfo {
  Deployment deployment{};
  WireOptions wire{};
  std::size_t parallel = 0;
};

/// Asks with `GetDeploymentInfo`. An older engine is asked about each feature, and the rest is taken from `settings`.
/// An engine that lacks secrets, resource references or alias specifications is an error.
void ask_engine(const std::shared_ptr<rpc::Channel>& monitor, const Settings& settings,
                std::function<void(Result<EngineInfo>)> done);

/// The error for a call to the engine that ended with `status`. Its text is the engine's, so it is not disclosed.
[[nodiscard]] Error to_error(const rpc::Status& status);

}  // namespace costack::pulumi
