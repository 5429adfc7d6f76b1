#pragma once

#include <string>

#include "hcl/value/value.hpp"

// What `tofu console` would print, so that its output can be compared as text.
namespace costack::oracle {

[[nodiscard]] std::string console_text(const hcl::Value& value, std::size_t indent = 0);
/// For `type(...)`.
[[nodiscard]] std::string console_text(const hcl::Type& type, std::size_t indent = 0);

}  // namespace costack::oracle
