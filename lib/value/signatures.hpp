#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// The strings with which Pulumi marks the values that JSON lacks.
namespace costack::signature {

/// An object with this key is one of the kinds below.
inline constexpr std::string_view key = "4dabf18193072939515e22adb298388d";

inline constexpr std::string_view secret = "1b47061264138c4ac30d75fd1eb44270";
inline constexpr std::string_view asset = "c44067f5952c0a294b673a41bacd8c17";
inline constexpr std::string_view archive = "0def7320c3a5731c473e5ecbe6d01bc7";
inline constexpr std::string_view resource = "5cf8f73096256a8f31e491e813e4eb8e";
inline constexpr std::string_view output = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
inline constexpr std::string_view bytes = "803fd3297a5875dc03ca845dda5d2a98";

/// The unknown that is sent. It is the one for strings, which Pulumi takes for any type.
inline constexpr std::string_view unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

inline constexpr std::array<std::string_view, 7> unknowns{
    unknown,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",  // bool
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",  // number
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",  // array
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",  // object
    "030794c1-ac77-496b-92df-f27374a8bd58",  // asset
    "e48ece36-62e2-4504-bad9-02848725956a",  // archive
};

[[nodiscard]] inline bool is_unknown(std::string_view text) noexcept {
  return text.size() == unknown.size() && std::find(unknowns.begin(), unknowns.end(), text) != unknowns.end();
}

}  // namespace costack::signature
