#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace costack::engine {

/// AES-256-GCM under one key. Safe on any thread.
class Cipher {
 public:
  static constexpr std::size_t key_size = 32;
  static constexpr std::size_t nonce_size = 12;

  /// `key` has `key_size` bytes.
  explicit Cipher(std::string_view key);
  /// By PBKDF2-HMAC-SHA256.
  [[nodiscard]] static Cipher from_passphrase(std::string_view passphrase, std::string_view salt, int rounds);
  Cipher(const Cipher&) = default;
  Cipher& operator=(const Cipher&) = default;
  ~Cipher();

  /// A random nonce, the ciphertext, then the tag.
  [[nodiscard]] std::string seal(std::string_view plain) const;
  /// Nothing if the key is wrong or the bytes were changed.
  [[nodiscard]] std::optional<std::string> open(std::string_view sealed) const;

 private:
  Cipher() = default;

  std::array<unsigned char, key_size> key_{};
};

[[nodiscard]] std::string random_bytes(std::size_t count);
[[nodiscard]] std::string sha256(std::string_view bytes);
[[nodiscard]] std::string hmac_sha256(std::string_view key, std::string_view bytes);

}  // namespace costack::engine
