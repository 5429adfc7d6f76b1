#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>

namespace costack {

/// One file's content: literal text, a local file or a URI. The engine reads it; nothing here touches a file.
class Asset {
 public:
  enum class Kind : std::uint8_t { text, path, uri };

  /// Empty text.
  Asset() = default;
  [[nodiscard]] static Asset from_text(std::string text) { return {Kind::text, std::move(text)}; }
  [[nodiscard]] static Asset from_path(std::string path) { return {Kind::path, std::move(path)}; }
  [[nodiscard]] static Asset from_uri(std::string uri) { return {Kind::uri, std::move(uri)}; }
  [[nodiscard]] Asset with_hash(std::string hash) const;

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  /// The text, path or URI.
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  /// The content's SHA-256 in hexadecimal, or empty if no engine has worked it out.
  [[nodiscard]] const std::string& hash() const noexcept { return hash_; }

  friend bool operator==(const Asset&, const Asset&) = default;

 private:
  Asset(Kind kind, std::string source) : kind_(kind), source_(std::move(source)) {}

  Kind kind_ = Kind::text;
  std::string source_;
  std::string hash_;
};

class Archive;
using AssetOrArchive = std::variant<Asset, Archive>;

/// A set of files: named assets and archives, a local folder or archive file, or the URI of an archive file.
class Archive {
 public:
  enum class Kind : std::uint8_t { assets, path, uri };
  using Assets = std::map<std::string, AssetOrArchive>;

  /// No assets.
  Archive() = default;
  /// Throws `limit_exceeded` if archives would nest deeper than `max_value_depth`.
  [[nodiscard]] static Archive from_assets(Assets assets);
  [[nodiscard]] static Archive from_path(std::string path) { return {Kind::path, std::move(path)}; }
  [[nodiscard]] static Archive from_uri(std::string uri) { return {Kind::uri, std::move(uri)}; }
  [[nodiscard]] Archive with_hash(std::string hash) const;

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  /// Empty for a path or URI.
  [[nodiscard]] const Assets& assets() const noexcept;
  /// The path or URI.
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] const std::string& hash() const noexcept { return hash_; }
  /// 1, plus the depth of the deepest archive inside.
  [[nodiscard]] std::size_t depth() const noexcept { return depth_; }

  friend bool operator==(const Archive& left, const Archive& right);

 private:
  Archive(Kind kind, std::string source) : kind_(kind), source_(std::move(source)) {}

  Kind kind_ = Kind::assets;
  std::size_t depth_ = 1;
  std::shared_ptr<const Assets> assets_;
  std::string source_;
  std::string hash_;
};

}  // namespace costack
