#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "schema/pulumi_json.hpp"

namespace costack::schema {

struct PluginSource {
  std::filesystem::path binary{};
  std::vector<std::string> parameters{};  ///< As after the source in `pulumi package add`.
};

/// Starts a Pulumi plugin, and reads the schema that it gives. It blocks.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_pulumi_plugin(const PluginSource& source,
                                                                        const PackageLoader& loader = {});

}  // namespace costack::schema
