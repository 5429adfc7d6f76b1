#include "engine/run/assets.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include <boost/algorithm/hex.hpp>

#include <costack/value/rewrite.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

std::string hash_of(std::string_view bytes) { return boost::algorithm::hex_lower(sha256(bytes)); }

std::string hash_of_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file || !fs::is_regular_file(path)) {
    throw Error::disclosed(Errc::not_found, "cannot read the file " + shown(path.native()), {});
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return hash_of(bytes.view());
}

std::string hash_of_listing(const std::map<std::string, std::string>& hashes) {
  std::string listing;
  for (const auto& [name, hash] : hashes) {
    listing.append(name).append(1, '\0').append(hash).append(1, '\0');
  }
  return hash_of(listing);
}

/// Empty if it is not on this machine.
template <class Source>
fs::path place_of(const Source& source, const fs::path& directory) {
  constexpr std::string_view scheme = "file://";
  if (source.kind() == Source::Kind::path) {
    return directory / source.source();
  }
  return source.source().starts_with(scheme) ? source.source().substr(scheme.size()) : std::string();
}

Asset hashed(const Asset& asset, const fs::path& directory) {
  if (asset.kind() == Asset::Kind::text) {
    return asset.with_hash(hash_of(asset.source()));
  }
  const fs::path place = place_of(asset, directory);
  return place.empty() ? asset : asset.with_hash(hash_of_file(place));
}

Archive hashed(const Archive& archive, const fs::path& directory) {
  std::map<std::string, std::string> hashes;
  if (archive.kind() == Archive::Kind::assets) {
    Archive::Assets members;
    for (const auto& [name, member] : archive.assets()) {
      const auto add = [&, key = name](const auto& source) {
        const auto done = hashed(source, directory);
        hashes.emplace(key, done.hash().empty() ? done.source() : done.hash());
        members.emplace(key, done);
      };
      std::visit(add, member);
    }
    return Archive::from_assets(std::move(members)).with_hash(hash_of_listing(hashes));
  }
  const fs::path place = place_of(archive, directory);
  if (!fs::is_directory(place)) {
    return place.empty() ? archive : archive.with_hash(hash_of_file(place));
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(place)) {
    if (entry.is_regular_file()) {
      hashes.emplace(entry.path().lexically_relative(place), hash_of_file(entry.path()));
    }
  }
  return archive.with_hash(hash_of_listing(hashes));
}

}  // namespace

bool contains_assets(const Map& inputs) {
  bool found = false;
  for (const auto& [name, value] : inputs) {
    walk(value, [&found](const Value& part) {
      found = found || part.is_asset() || part.is_archive();
      return !found;
    });
  }
  return found;
}

Result<Map> with_hashes(const Map& inputs, const fs::path& directory) {
  return attempt([&] {
    const Value done = rewrite_top_down(inputs, [&directory](const Value& part) -> std::optional<Value> {
      if (part.is_asset()) {
        return hashed(part.as_asset(), directory);
      }
      return part.is_archive() ? std::optional<Value>(hashed(part.as_archive(), directory)) : std::nullopt;
    });
    return done.as_object();
  });
}

}  // namespace costack::engine
