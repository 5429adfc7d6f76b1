#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// What export and import share of Pulumi's deployment format.

namespace costack::engine::deployment {

/// Marks NaN or an infinity, given as the hexadecimal bits of a double.
inline constexpr std::string_view float_signature = "8ad145fe-0d11-4827-bfd7-1abcbf086f5c";

inline constexpr int passphrase_rounds = 1'000'000;
inline constexpr std::size_t salt_size = 8;
/// What the salt record holds encrypted, to tell a wrong passphrase.
inline constexpr std::string_view check_word = "pulumi";

/// What version 4 must declare.
struct Feature {
  std::string_view name;
  std::string_view resource_field;  ///< Whose presence calls for it.
};

inline constexpr Feature byte_strings{"byteString", ""};
inline constexpr Feature snippets{"snippets-prototype", "snippetID"};
inline constexpr std::array features{
    byte_strings,
    snippets,
    Feature{"extensionParameterization", "extensionRef"},
    Feature{"hooks", "resourceHooks"},
    Feature{"refreshBeforeUpdate", "refreshBeforeUpdate"},
    Feature{"replaceWith", "replaceWith"},
    Feature{"taint", "taint"},
    Feature{"views", "viewOf"},
};

}  // namespace costack::engine::deployment
