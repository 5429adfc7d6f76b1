#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>

#include "engine/state/record.hpp"

// Pulumi's deployment JSON, as `pulumi stack export` writes it and `pulumi stack import` reads it. An error names the
// JSON path. A passphrase costs a noticeable fraction of a second, so keep these calls off a service's executor.

namespace costack::engine {

struct ExportOptions {
  /// That of the Pulumi stack. Needed if there are secrets, even shown ones, which Pulumi encrypts with it on import.
  std::optional<std::string> passphrase{};
  bool show_secrets = false;
};

/// Fails on what Pulumi would change silently, such as a number that no double holds. The configuration is no part of
/// a deployment.
[[nodiscard]] Result<std::string> export_deployment(const Snapshot& snapshot, const ExportOptions& options);

/// Reads versions 3 and 4, and gives a snapshot that `put_in_order` has passed. `passphrase` is needed for ciphertext.
[[nodiscard]] Result<Snapshot> import_deployment(std::string_view json, const std::optional<std::string>& passphrase);

}  // namespace costack::engine
