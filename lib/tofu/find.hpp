#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <costack/provider/tofu.hpp>
#include <costack/value/version.hpp>

namespace costack::tofu {

inline constexpr std::string_view binary_prefix = "terraform-provider-";

/// A provider's binary, with the source and the version by which `find_tofu_provider` knows it.
///
/// A binary that has no version in its name or place has one made from its content: `0.0.0-build.xCHECKSUM`.
struct Release {
  std::string source{};
  std::string version{};
  std::filesystem::path binary{};
};

/// With `allows`, and no version in the query, it takes the newest that is allowed, or else a binary with no version.
[[nodiscard]] Result<Release> find_release(const TofuQuery& query,
                                           const std::function<bool(const Version&)>& allows = {});

/// Where `tofu init` puts the providers of the configuration in `folder`, and the mirror that it looks for there.
[[nodiscard]] std::vector<std::filesystem::path> local_folders(const std::filesystem::path& folder);

/// `binary` must be named `terraform-provider-NAME[_vVERSION]`. A `version` must agree with its own, if it has one.
[[nodiscard]] Result<Release> release_of(const std::filesystem::path& binary, const std::string& version);

/// Where a link to the binary makes `find_tofu_provider` find this version from any folder. Empty without a cache.
[[nodiscard]] std::filesystem::path link_for(const Release& release);

}  // namespace costack::tofu
