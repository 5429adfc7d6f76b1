#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "schema/pulumi_json.hpp"

namespace costack::schema {

/// Reads a file that holds a Pulumi package schema. An error names the file.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_pulumi_file(const std::filesystem::path& file,
                                                                      const PackageLoader& loader = {});

/// A package's schema in a folder: `NAME-VERSION.json`, or else `NAME.json`.
[[nodiscard]] std::optional<std::filesystem::path> find_schema_file(const std::filesystem::path& folder,
                                                                    const std::string& name,
                                                                    const std::string& version);

}  // namespace costack::schema
