#pragma once

#include <string>

#include <boost/asio/awaitable.hpp>

#include "pulumi/host/job.hpp"
#include "pulumi/host/toolchain.hpp"
#include "pulumi/proto/language.pb.h"

// `pulumi package gen-sdk` and `pulumi package add`. Both throw an `Error`.

namespace costack::pulumi {

/// Writes the SDK of a schema. It blocks, also while Pulumi's loader finds the packages that the schema refers to.
void generate_package(const proto::GeneratePackageRequest& request);

/// Adds generated SDKs to the project's CMakeLists.txt, and gives what to tell the user.
boost::asio::awaitable<std::string> link_packages(Job& job, Toolchain toolchain, proto::LinkRequest request);

}  // namespace costack::pulumi
