#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "hcl/value/text.hpp"

namespace costack::hcl {

/// Sorts by `key`. Of the items that have the same one, only the last stays.
template <class Item>
void sort_keeping_last(std::vector<Item>& items, Text Item::* key) {
  const auto out_of_order = [key](const Item& left, const Item& right) { return left.*key >= right.*key; };
  if (std::adjacent_find(items.begin(), items.end(), out_of_order) == items.end()) {
    return;
  }
  std::vector<std::pair<std::string_view, std::size_t>> order(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    order[i] = {(items[i].*key).view(), i};
  }
  std::sort(order.begin(), order.end());
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i + 1 == order.size() || order[i].first != order[i + 1].first) {
      sorted.push_back(std::move(items[order[i].second]));
    }
  }
  items = std::move(sorted);
}

[[nodiscard]] inline std::optional<std::size_t> position_of(std::span<const Text> sorted,
                                                            std::string_view name) noexcept {
  const auto found = std::lower_bound(sorted.begin(), sorted.end(), name);
  return found != sorted.end() && *found == name ? std::optional<std::size_t>(found - sorted.begin()) : std::nullopt;
}

}  // namespace costack::hcl
