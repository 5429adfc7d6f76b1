#pragma once

#include <string>

#include <costack/async/detail/compiler.hpp>
#include <costack/program/package.hpp>

namespace costack {

/// The package of an OpenTofu or Terraform provider binary, which Pulumi reaches through `pulumi-resource-costack`.
///
/// `source` is `[[HOST/]NAMESPACE/]NAME`, and NAME begins the package's tokens: `local:index:local_file`. `version` is
/// exact. The binary is at `path`, which may be relative to the project, or else is looked for on this machine.
/// Throws an `Error` if the source has no name or the version is malformed.
[[nodiscard]] Package tofu_package(const std::string& source, const std::string& version, const std::string& path = {});

}  // namespace costack
