#pragma once

#include <string>
#include <string_view>

#include <boost/asio/awaitable.hpp>

#include "pulumi/host/job.hpp"
#include "pulumi/host/toolchain.hpp"
#include "pulumi/proto/language.pb.h"
#include "rpc/server.hpp"

namespace costack::pulumi {

/// Builds and runs a program. The response has no error only if the program proved that it ended cleanly.
/// Throws an `Error` if the program does not start.
boost::asio::awaitable<proto::RunResponse> launch(Job& job, Toolchain toolchain, std::string engine_address,
                                                  proto::RunRequest request);

/// Builds and runs a provider or a policy pack, and writes its output and then its exit status to `call`.
boost::asio::awaitable<void> launch_plugin(Job& job, Toolchain toolchain, proto::RunPluginRequest request,
                                           rpc::ServerCall call);

/// The response for a program that wrote `said` on the verdict pipe and then ended with `exit`.
[[nodiscard]] proto::RunResponse judge(std::string_view said, Exit exit);

}  // namespace costack::pulumi
