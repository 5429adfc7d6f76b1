#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include <costack/async/result.hpp>

#include "schema/package.hpp"

namespace costack::schema {

struct TofuSource {
  costack::Package plugin{};  ///< From `tofu_package`. It gives the package its name and version.
  std::filesystem::path binary{};
  std::optional<std::filesystem::path> schema_cache{};  ///< As in `TofuOptions`.
  /// Which resources and functions to read, by token. Empty means all. What one holds does not depend on the others.
  std::function<bool(std::string_view token)> wanted{};
};

/// Reads an OpenTofu provider's schema. It blocks, and starts the binary only if the cache lacks the schema.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_tofu_provider(const TofuSource& source);

}  // namespace costack::schema
