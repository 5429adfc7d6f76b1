#pragma once

#include <string>
#include <string_view>

#include "tofu/type.hpp"

namespace costack::tofu {

/// A typed value, as a provider reads it.
[[nodiscard]] std::string to_msgpack(const Type& type, const Value& value);

/// The typed value that a provider wrote. Null blocks become empty ones. Throws, quoting nothing, if it does not fit.
[[nodiscard]] Value from_msgpack(const Type& type, std::string_view bytes);

}  // namespace costack::tofu
