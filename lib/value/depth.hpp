#pragma once

#include <cstddef>
#include <string>

#include <costack/async/error.hpp>
#include <costack/value/limits.hpp>

namespace costack::detail {

[[nodiscard]] inline Error too_deep() {
  return Error::disclosed(Errc::limit_exceeded,
                          "a value may nest at most " + std::to_string(max_value_depth) + " levels deep");
}

inline void check_depth(std::size_t depth) {
  if (depth > max_value_depth) {
    throw too_deep();
  }
}

}  // namespace costack::detail
