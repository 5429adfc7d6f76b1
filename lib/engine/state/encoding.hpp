#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/state/cipher.hpp"
#include "engine/state/record.hpp"

// The bytes of records and values in a state file, as docs/state.md lays them out.

namespace costack::engine {

/// The keys of one stack.
struct DataKeys {
  Cipher cipher;
  std::string fingerprint_key;
};

/// A checksum, then the encoding with its secrets sealed.
[[nodiscard]] std::string encode(const ResourceRecord& resource, const DataKeys& keys);
[[nodiscard]] std::string encode(const Value& value, const DataKeys& keys);

/// Equal for equal records, which their encodings are not. Without the key it tells nothing of a secret.
[[nodiscard]] std::string fingerprint(const ResourceRecord& resource, const DataKeys& keys);

/// Reads what `encode` wrote. Equal URNs share their text.
class BodyReader {
 public:
  /// Without keys, each secret reads as a secret unknown, and each encrypted field as empty.
  explicit BodyReader(const std::optional<DataKeys>& keys) : cipher_(keys ? &keys->cipher : nullptr) {}

  [[nodiscard]] ResourceRecord record(std::string_view body);
  [[nodiscard]] Value value(std::string_view body);

 private:
  const Cipher* cipher_;
  std::unordered_map<std::string_view, Urn> urns_;
};

}  // namespace costack::engine
