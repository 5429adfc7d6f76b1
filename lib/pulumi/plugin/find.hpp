#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/result.hpp>

namespace costack::pulumi {

/// Where plugins may be, in the order in which they are tried.
struct PluginPlaces {
  std::vector<std::filesystem::path>
      folders{};                  ///< Each may hold a `pulumi-resource-NAME`, whose version is not asked.
  std::filesystem::path cache{};  ///< Holds `resource-NAME-vVERSION/pulumi-resource-NAME`.

  /// The absolute folders of `PATH`, and `plugins` in `PULUMI_HOME` or else in `~/.pulumi`.
  [[nodiscard]] static PluginPlaces from_environment();
  /// The same, after `first` and the folders of `COSTACK_PLUGIN_DIR`.
  [[nodiscard]] static PluginPlaces for_costack(std::vector<std::filesystem::path> first = {});
};

/// The executable of a resource plugin. A `name` with a slash is its path. From the cache it takes exactly `version`,
/// or the newest if that is empty. Nothing is downloaded, and an error says where it looked.
[[nodiscard]] Result<std::filesystem::path> find_plugin(std::string_view name, std::string_view version,
                                                        const PluginPlaces& places = PluginPlaces::from_environment());

}  // namespace costack::pulumi
