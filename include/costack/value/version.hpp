#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>

namespace costack {

/// A semantic version. A pre-release sorts before its release, and build metadata is not compared.
struct Version {
  std::uint64_t major = 0;
  std::uint64_t minor = 0;
  std::uint64_t patch = 0;
  std::string pre_release{};  ///< What follows `-`.
  std::string build{};        ///< What follows `+`.

  /// Also accepts white space around the text, a leading `v`, leading zeros, and a missing minor or patch.
  [[nodiscard]] static Result<Version> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;

  friend std::weak_ordering operator<=>(const Version& left, const Version& right) noexcept;
  friend bool operator==(const Version& left, const Version& right) noexcept { return std::is_eq(left <=> right); }
};

}  // namespace costack
