#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "schema/pulumi_json.hpp"

namespace costack::schema {

/// Reads a file that holds a Pulumi package schema. An error names the file.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_pulumi_file(const std::filesystem::path& file,
                                                                      const PackageLoader& loader = {});

/// Finds packages as `NAME-VERSION.json` or `NAME.json` in these folders, and reads each once.
[[nodiscard]] PackageLoader folder_loader(std::vector<std::filesystem::path> folders);

}  // namespace costack::schema
