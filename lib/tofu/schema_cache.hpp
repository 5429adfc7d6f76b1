#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tofu/methods.hpp"

namespace costack::tofu {

/// The file that keeps one binary's answer to the schema call. It is only a cache: no fault in it is an error.
class SchemaCache {
 public:
  /// With no folder, uses the user's cache; with an empty one, keeps nothing.
  SchemaCache(const std::optional<std::filesystem::path>& folder, const std::filesystem::path& binary);

  /// Empty unless the file is intact and was written for the binary as it was when this was made.
  [[nodiscard]] std::optional<std::string> load(Protocol protocol) const;
  void store(Protocol protocol, std::string_view reply) const;

 private:
  [[nodiscard]] std::string seal(Protocol protocol, std::string_view reply) const;

  std::filesystem::path file_;
  std::string identity_;
};

}  // namespace costack::tofu
