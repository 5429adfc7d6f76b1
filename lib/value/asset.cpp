#include <algorithm>

#include <costack/value/asset.hpp>

#include "value/depth.hpp"

namespace costack {

Asset Asset::with_hash(std::string hash) const {
  Asset asset = *this;
  asset.hash_ = std::move(hash);
  return asset;
}

Archive Archive::from_assets(Assets assets) {
  Archive archive;
  for (const auto& [name, member] : assets) {
    if (const auto* inner = std::get_if<Archive>(&member)) {
      archive.depth_ = std::max(archive.depth_, inner->depth_ + 1);
    }
  }
  detail::check_depth(archive.depth_);
  archive.assets_ = std::make_shared<const Assets>(std::move(assets));
  return archive;
}

Archive Archive::with_hash(std::string hash) const {
  Archive archive = *this;
  archive.hash_ = std::move(hash);
  return archive;
}

const Archive::Assets& Archive::assets() const noexcept {
  static const Assets none;
  return assets_ ? *assets_ : none;
}

bool operator==(const Archive& left, const Archive& right) {
  return left.kind_ == right.kind_ && left.source_ == right.source_ && left.hash_ == right.hash_ &&
         (left.assets_ == right.assets_ || left.assets() == right.assets());
}

}  // namespace costack
