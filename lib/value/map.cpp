#include <algorithm>

#include <costack/value/value.hpp>

#include "value/text.hpp"

namespace costack {
namespace {

using Entry = Map::value_type;

template <class Entries>
auto first_not_before(Entries& entries, std::string_view key) noexcept {
  return std::partition_point(entries.begin(), entries.end(), [key](const Entry& entry) { return entry.first < key; });
}

}  // namespace

Map::Map(Entries entries) : entries_(std::move(entries)) {
  const auto out_of_order = [](const Entry& left, const Entry& right) { return left.first >= right.first; };
  if (std::adjacent_find(entries_.begin(), entries_.end(), out_of_order) == entries_.end()) {
    return;
  }
  std::vector<Entry*> order;
  order.reserve(entries_.size());
  for (Entry& entry : entries_) {
    order.push_back(&entry);
  }
  // Of equal keys the last comes first, and is the one that is kept.
  std::sort(order.begin(), order.end(), [](const Entry* left, const Entry* right) {
    const int difference = left->first.compare(right->first);
    return difference != 0 ? difference < 0 : left > right;
  });
  Entries sorted;
  sorted.reserve(order.size());
  for (Entry* entry : order) {
    if (sorted.empty() || sorted.back().first != entry->first) {
      sorted.push_back(std::move(*entry));
    }
  }
  entries_ = std::move(sorted);
}

const Value* Map::find(std::string_view key) const noexcept {
  const auto entry = first_not_before(entries_, key);
  return entry != entries_.end() && entry->first == key ? &entry->second : nullptr;
}

const Value& Map::at(std::string_view key) const {
  if (const Value* value = find(key)) {
    return *value;
  }
  std::string message = "there is no property ";
  detail::append_quoted(message, key);
  // Not disclosed: the caller may have taken the key from a secret.
  throw Error(Errc::not_found, std::move(message));
}

void Map::set(std::string key, Value value) {
  const auto entry = first_not_before(entries_, key);
  if (entry != entries_.end() && entry->first == key) {
    entry->second = std::move(value);
  } else {
    entries_.emplace(entry, std::move(key), std::move(value));
  }
}

bool Map::erase(std::string_view key) {
  const auto entry = first_not_before(entries_, key);
  if (entry == entries_.end() || entry->first != key) {
    return false;
  }
  entries_.erase(entry);
  return true;
}

bool Map::contains_unknowns() const noexcept {
  return std::any_of(begin(), end(), [](const Entry& entry) { return entry.second.contains_unknowns(); });
}

bool Map::contains_secrets() const noexcept {
  return std::any_of(begin(), end(), [](const Entry& entry) { return entry.second.contains_secrets(); });
}

}  // namespace costack
