#pragma once

#include <string>

#include "differential/comparison.hpp"

namespace costack::differential {

/// Why the engines may differ in this turn, or nothing if they may not.
[[nodiscard]] std::string excuse_for(const Turn& turn, const Account& ours, const Account& theirs);

}  // namespace costack::differential
