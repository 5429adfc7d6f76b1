#pragma once

#include <filesystem>
#include <string>

#include <boost/asio/awaitable.hpp>

#include "codegen/program/program.hpp"
#include "pulumi/host/job.hpp"
#include "pulumi/host/toolchain.hpp"
#include "pulumi/proto/language.pb.h"

// `pulumi package gen-sdk` and `pulumi package add`. Each throws an `Error`.

namespace costack::pulumi {

/// Pulumi's loader of schemas, which blocks while that finds the package.
[[nodiscard]] codegen::SchemaLoader loader_at(const std::string& address);

/// Writes the SDK of a package into `folder`, with the file that says what it is.
void write_package(const std::filesystem::path& folder, const schema::Package& package);

/// Writes the SDK of a schema. It blocks, also while Pulumi's loader finds the packages that the schema refers to.
void generate_package(const proto::GeneratePackageRequest& request);

/// Adds generated SDKs to the project's CMakeLists.txt, and gives what to tell the user.
boost::asio::awaitable<std::string> link_packages(Job& job, Toolchain toolchain, proto::LinkRequest request);

}  // namespace costack::pulumi
