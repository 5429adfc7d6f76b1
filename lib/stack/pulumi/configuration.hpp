#pragma once

#include <costack/program/deployment.hpp>

#include "stack/pulumi/workspace.hpp"

namespace costack::pulumi {

/// Puts what providers and Pulumi itself need of `config` in the workspace's settings file. The project's own keys
/// stay in this process.
[[nodiscard]] boost::asio::awaitable<void> configure(Workspace& workspace, std::string project, Map config);

void lay_over(Deployment& deployment, const Map& config);

}  // namespace costack::pulumi
