#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace costack::hcl {

struct CodePoint {
  std::int32_t value = 0;  ///< Negative for a byte that is not UTF-8.
  std::size_t size = 0;

  [[nodiscard]] bool valid() const noexcept { return value >= 0; }
};

/// `text` must not be empty.
[[nodiscard]] CodePoint first_code_point(std::string_view text) noexcept;

}  // namespace costack::hcl
