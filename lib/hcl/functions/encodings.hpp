#pragma once

#include <string>
#include <string_view>

#include "hcl/value/problem.hpp"

namespace costack::hcl::functions {

/// Padding is required, and line endings are passed over. A problem is about the first argument.
[[nodiscard]] Attempt<std::string> decode_base64(std::string_view text);

}  // namespace costack::hcl::functions
