#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <costack/stack/changes.hpp>

#include "cli/text.hpp"

// Values and their changes, for people. Each function gives whole lines, which begin with `indent` spaces.

namespace costack::cli {

struct DiffLine {
  char mark = ' ';  ///< Or `-`, or `+`.
  std::string_view text{};
};

/// The lines of both texts in order, each common one once. Time is linear, so a huge change may not be the shortest.
[[nodiscard]] std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after);

[[nodiscard]] std::string render_difference(const Difference& difference, std::size_t indent, const Look& look);
/// `NAME = VALUE` for each entry.
[[nodiscard]] std::string render_properties(const Map& properties, std::size_t indent, const Look& look);
/// The same, with what is added, changed and removed marked so.
[[nodiscard]] std::string render_changes(const Map& before, const Map& after, std::size_t indent, const Look& look);

}  // namespace costack::cli
