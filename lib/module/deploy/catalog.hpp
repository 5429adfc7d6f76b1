#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include <costack/program/package.hpp>

#include "module/instance/unknown_host.hpp"

// Which binary serves each provider of a configuration, and what it offers.

namespace costack::module {

struct ProviderCode {
  Package package{};
  std::filesystem::path binary{};  ///< Empty for the built-in provider.
  /// The binary has no version in its name or place, so the configuration's constraints could not be checked.
  bool unchecked = false;
};

/// The version that the lock file names, or else the newest that the constraints allow. `folders` are searched first,
/// then the configuration's `.terraform/providers`, then the usual places.
[[nodiscard]] Result<ProviderCode> find_provider(const Configuration& configuration, const ProviderSource& source,
                                                 std::vector<std::filesystem::path> folders = {});

/// Starts the binary only if the cache lacks its schema. Call it inside a runtime.
[[nodiscard]] Output<ProviderSchemaPtr> read_schema(boost::asio::any_io_executor executor, ProviderCode code);

/// Both of those, for an evaluation that deploys nothing.
[[nodiscard]] UnknownHost::Schemas schemas_for(boost::asio::any_io_executor executor,
                                               std::shared_ptr<const Configuration> configuration,
                                               std::vector<std::filesystem::path> folders = {});

}  // namespace costack::module
