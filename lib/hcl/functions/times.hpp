#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace costack::hcl::functions {

/// In the form of RFC 3339, if `text` is a date or a timestamp as YAML writes them.
[[nodiscard]] std::optional<std::string> from_yaml_timestamp(std::string_view text);

}  // namespace costack::hcl::functions
