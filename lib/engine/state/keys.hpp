#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <costack/async/result.hpp>

#include "engine/state/encoding.hpp"

namespace costack::engine {

/// What unlocks a stack. A new stack takes the passphrase if there is one, else the key file. An existing stack needs
/// the one that it was made with, and ignores the other.
struct KeySource {
  std::optional<std::string> passphrase{};
  std::filesystem::path key_file{};  ///< Must lie outside the state folder.
};

/// `costack/state.key` in `$XDG_CONFIG_HOME`, or else in `$HOME/.config`.
[[nodiscard]] Result<std::filesystem::path> default_key_file();

/// The text of a file, without a byte order mark or the white space around it.
[[nodiscard]] Result<std::string> read_passphrase_file(const std::filesystem::path& file);

/// A stack's own random keys as they are stored: sealed under the user's key.
struct WrappedKeys {
  std::string sealed{};
  std::string salt{};       ///< Of a passphrase, as is `rounds`.
  std::int64_t rounds = 0;  ///< Zero with a key file.
  std::string key_file{};   ///< Where that was when the stack was made.
};

struct NewKeys {
  DataKeys keys;
  WrappedKeys wrapped;
};

// These throw.

/// Whether it made the file. It never replaces one, and no reader sees half of it.
[[nodiscard]] bool make_key_file(const std::filesystem::path& file);
[[nodiscard]] NewKeys make_keys(const KeySource& source);
/// A missing key is `Errc::not_found`, and a wrong one `std::errc::permission_denied`.
[[nodiscard]] DataKeys unwrap_keys(const WrappedKeys& wrapped, const KeySource& source);

}  // namespace costack::engine
