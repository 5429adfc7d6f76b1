#pragma once

#include <string>

#include <costack/value/value.hpp>

namespace costack::tofu {

/// A provider's words, without the secrets that lie in `secrets`, and with control characters but line ends escaped.
[[nodiscard]] std::string redact(const std::string& text, const Value& secrets);

}  // namespace costack::tofu
