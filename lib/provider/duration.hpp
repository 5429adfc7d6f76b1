#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace costack {

/// A Go duration such as `1h30m` or `2.5s`. Empty if the text is malformed, negative, or longer than Go allows.
[[nodiscard]] std::optional<std::chrono::duration<double>> parse_go_duration(std::string_view text);

}  // namespace costack
