#pragma once

#include <string_view>

#include "hcl/eval/function.hpp"

namespace costack::oracle {

/// Which of the differences in docs/functions.md a call runs into, or nothing. The arguments are as written, and as
/// many as it takes.
[[nodiscard]] std::string_view known_difference(std::string_view name, const hcl::Function& function,
                                                hcl::Arguments arguments);

}  // namespace costack::oracle
