#pragma once

#include <string>

#include "hcl/value/problem.hpp"
#include "hcl/value/value.hpp"

namespace costack::hcl::functions {

/// What `jsonencode` gives for a wholly known value. Fails on an infinity.
[[nodiscard]] Attempt<std::string> encode_json(const Value& value);

}  // namespace costack::hcl::functions
