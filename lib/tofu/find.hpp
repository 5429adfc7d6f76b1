#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <costack/provider/tofu.hpp>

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

[[nodiscard]] Result<Release> find_release(const TofuQuery& query);

/// `binary` must be named `terraform-provider-NAME[_vVERSION]`. A `version` must agree with its own, if it has one.
[[nodiscard]] Result<Release> release_of(const std::filesystem::path& binary, const std::string& version);

/// Where a link to the binary makes `find_tofu_provider` find this version from any folder. Empty without a cache.
[[nodiscard]] std::filesystem::path link_for(const Release& release);

}  // namespace costack::tofu
