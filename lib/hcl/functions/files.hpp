#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "hcl/value/problem.hpp"

// A relative `path` starts at `base`, and `~` is the home folder. A problem is about the first argument.
namespace costack::hcl::functions {

/// Gives `consume` the bytes of the file, a piece at a time.
[[nodiscard]] Attempt<void> read_pieces(const std::string& base, std::string_view path,
                                        const std::function<void(std::string_view)>& consume);

/// Fails unless the file is UTF-8.
[[nodiscard]] Attempt<std::string> read_text(const std::string& base, std::string_view path);

}  // namespace costack::hcl::functions
