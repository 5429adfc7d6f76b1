#pragma once

#include <string>

#include "hcl/syntax/body.hpp"

namespace costack::hcl::parsing {

/// The body that a JSON object stands for, or an array of objects, or null.
[[nodiscard]] BodyPtr json_body(const Expression& value, const Range& range, Diagnostics& diagnostics);

/// The properties of the same, in order. Unlike a body, they may include one named "//".
[[nodiscard]] std::vector<Attribute> json_properties(const Expression& value, Diagnostics& diagnostics);

/// The native expression that the JSON string at `range` spells.
[[nodiscard]] Checked<ExpressionPtr> parse_json_string(const Range& range);

}  // namespace costack::hcl::parsing
