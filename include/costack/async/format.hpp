#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>

#include <costack/async/all.hpp>

namespace costack {
namespace detail {

struct Format {
  template <class... Arguments>
  [[nodiscard]] Output<std::string> operator()(fmt::format_string<ValueOf<Arguments>...> pattern,
                                               Arguments&&... arguments) const {
    const fmt::string_view text = pattern;
    auto render = [owned = std::string(text.data(), text.size())](const ValueOf<Arguments>&... values) {
      return fmt::vformat(owned, fmt::make_format_args(values...));
    };
    // With no location, reports leave this link out.
    return All::tuple(as_output(std::forward<Arguments>(arguments))...).apply(std::move(render), {});
  }
};

}  // namespace detail

/// `format("{}:{}", host, 443)`: as `fmt::format`, over outputs and plain values, giving an `Output<std::string>`.
inline constexpr detail::Format format{};

}  // namespace costack
