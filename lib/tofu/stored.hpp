#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tofu/type.hpp"

namespace costack::tofu {

/// The opaque part of an object's state: what an OpenTofu state file holds of it. It can be read without the schema
/// that it was written under.
struct Stored {
  std::int64_t version = 0;
  std::string json{};
  std::string private_bytes{};

  /// Throws if `opaque` did not come from `to_opaque`.
  [[nodiscard]] static Stored from_opaque(std::string_view opaque);
  [[nodiscard]] std::string to_opaque() const;
};

/// JSON for an opaque part, whatever `value` holds: an infinity becomes the text that a provider reads as one, and
/// bytes that are not UTF-8 are escaped.
[[nodiscard]] std::string to_lenient_json(const Value& value);

/// A state's JSON without the attributes that `type` no longer has.
[[nodiscard]] Value without_lost_attributes(const Type& type, const Value& json);

}  // namespace costack::tofu
