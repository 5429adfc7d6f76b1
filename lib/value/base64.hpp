#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace costack {

[[nodiscard]] std::string to_base64(std::string_view bytes);

/// Nothing if `text` is not base64. The padding may be left out, as gRPC's headers do.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace costack
