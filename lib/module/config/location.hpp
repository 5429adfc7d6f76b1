#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <costack/value/version.hpp>

#include "hcl/source/diagnostic.hpp"

// The diagnostics from here have no place, and repeat no address, as one may hold a password.
namespace costack::module {

/// A module's `source`, with its shorthands spelled out, so that two ways to write one are equal.
struct Location {
  enum class Kind { local, registry, git, other };

  Kind kind = Kind::local;
  /// A path, HOST/PUBLISHER/NAME/SYSTEM, or a URL without its query.
  std::string address{};
  /// What follows `//`: a folder inside the package.
  std::string folder{};
  std::map<std::string, std::string> query{};

  [[nodiscard]] static hcl::Checked<Location> parse(std::string_view text);
  friend bool operator==(const Location&, const Location&) = default;
};

/// A module that `tofu init` or `tofu get` fetched.
struct Installed {
  std::string source;
  std::optional<Version> version;
  std::filesystem::path folder;
};

/// Those of the root module in `root`, by the names of the calls that lead to them, joined with dots.
[[nodiscard]] hcl::Checked<std::map<std::string, Installed>> read_installed(const std::filesystem::path& root);

/// The folder in `cache` that holds a git repository at its `ref`. It is fetched once for each `project`, which then
/// stays on that commit even if `ref` moves.
[[nodiscard]] hcl::Checked<std::filesystem::path> check_out(const Location& location,
                                                            const std::filesystem::path& cache,
                                                            const std::filesystem::path& project);

}  // namespace costack::module
