#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <costack/value/decoder.hpp>
#include <costack/value/value.hpp>

// Pulumi keeps an id and outputs for an object. All else that a provider needs goes in one more output, a secret.
// A provider that is served to Pulumi and an export of the embedded engine's state both write it.

namespace costack {

inline constexpr std::string_view own_output = "__costack";

struct OwnOutput {
  bool hides_id = false;  ///< Pulumi's id is made up, and `id` is the object's own.
  std::optional<std::string> id{};
  std::string opaque{};
  bool tainted = false;  ///< Its creation failed, so it must be replaced.
  Map withheld{};        ///< Outputs that Pulumi would change or reject. Those that JSON can hold are kept exactly.
};

/// Whether Pulumi would give this id back as it is.
[[nodiscard]] bool pulumi_holds_id(const std::optional<std::string>& id) noexcept;

[[nodiscard]] Value pack(const OwnOutput& own);

/// Throws an `Error` that names the place.
[[nodiscard]] OwnOutput unpack_own_output(const Value& packed, Decoder& decoder);

}  // namespace costack
