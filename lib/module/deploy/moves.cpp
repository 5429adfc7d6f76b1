#include "module/deploy/moves.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace costack::module {
namespace {

// Each level of a path may have gained or lost its `count`, so there are exponentially many. The nearest are tried.
constexpr std::size_t most_implied = 128;

bool has_key(const InstanceKey& key) { return key.index() != 0; }

const ModuleAddress& modules_of(const Address& end) {
  const auto* resource = std::get_if<ResourceAddress>(&end);
  return resource != nullptr ? resource->module : std::get<ModuleAddress>(end);
}

const InstanceKey& last_key(const Address& end) {
  const auto* resource = std::get_if<ResourceAddress>(&end);
  return resource != nullptr ? resource->key : std::get<ModuleAddress>(end).back().key;
}

bool names_instances(const Moved& block) { return has_key(last_key(block.from)) || has_key(last_key(block.to)); }

bool same_name(const ModuleStep& left, const ModuleStep& right) { return left.name == right.name; }

bool same_block(const ResourceAddress& left, const ResourceAddress& right) {
  return left.mode == right.mode && left.type == right.type && left.name == right.name;
}

/// `address` with `to` in the place of `from`, if it is or lies in that. Unless `one_instance`, the last key is kept.
std::optional<ResourceAddress> moved(const ResourceAddress& address, const ModuleAddress& place, const Address& from,
                                     const Address& to, bool one_instance) {
  const auto* resource = std::get_if<ResourceAddress>(&from);
  const ModuleAddress& steps = modules_of(from);
  const std::size_t end = place.size() + steps.size();
  if (resource != nullptr ? address.module.size() != end || !same_block(*resource, address)
                          : address.module.size() < end) {
    return std::nullopt;
  }
  const InstanceKey& key = resource != nullptr ? address.key : address.module[end - 1].key;
  const auto inside = address.module.begin() + static_cast<std::ptrdiff_t>(place.size());
  const auto exact_end = steps.end() - (resource != nullptr ? 0 : 1);
  if (!std::equal(place.begin(), place.end(), address.module.begin(), same_name) ||
      !std::equal(steps.begin(), steps.end(), inside, same_name) || !std::equal(steps.begin(), exact_end, inside) ||
      (one_instance && key != last_key(from))) {
    return std::nullopt;
  }

  ResourceAddress result = resource != nullptr ? std::get<ResourceAddress>(to) : address;
  result.module.assign(address.module.begin(), inside);
  result.module.insert(result.module.end(), modules_of(to).begin(), modules_of(to).end());
  if (!one_instance) {
    (resource != nullptr ? result.key : result.module.back().key) = key;
  }
  result.module.insert(result.module.end(), address.module.begin() + static_cast<std::ptrdiff_t>(end),
                       address.module.end());
  return result;
}

/// Adds, for each of `addresses`, the one whose key at some level is none for 0, or 0 for none.
template <class KeyOf>
void add_with_other_key(std::vector<ResourceAddress>& addresses, KeyOf key_of) {
  const bool is_counted = key_of(addresses.front()) == InstanceKey(0);
  if (!is_counted && has_key(key_of(addresses.front()))) {
    return;
  }
  for (std::size_t index = 0, count = addresses.size(); index < count; ++index) {
    if (index == 0 || addresses.size() < most_implied) {
      ResourceAddress other = addresses[index];
      key_of(other) = is_counted ? InstanceKey() : InstanceKey(0);
      addresses.push_back(std::move(other));
    }
  }
}

}  // namespace

Moves::Moves(const ModuleTree& root) {
  collect(root);
  std::ranges::sort(statements_, std::greater(), [](const Statement& statement) {
    const Address& from = statement.block->from;
    return std::tuple(from.index(), statement.place.size() + modules_of(from).size(), names_instances(*statement.block),
                      statement.block);
  });
}

void Moves::collect(const ModuleTree& tree) {
  for (const Moved& block : tree.module->moved) {
    statements_.push_back({tree.address(), &block});
  }
  for (const auto& child : tree.children) {
    collect(*child);
  }
}

const Moved* Moves::leaving(const ResourceAddress& address) const {
  const auto found = std::ranges::find_if(statements_, [&address](const Statement& statement) {
    const Moved& block = *statement.block;
    return moved(address, statement.place, block.from, block.to, names_instances(block)).has_value();
  });
  return found != statements_.end() ? found->block : nullptr;
}

ResourceAddress Moves::latest(ResourceAddress address) const {
  std::vector<Statement> unused = statements_;
  for (auto statement = unused.begin(); statement != unused.end();) {
    const Moved& block = *statement->block;
    if (auto next = moved(address, statement->place, block.from, block.to, names_instances(block))) {
      address = std::move(*next);
      unused.erase(statement);
      statement = unused.begin();
    } else {
      ++statement;
    }
  }
  return address;
}

std::vector<ResourceAddress> Moves::implied(const ResourceAddress& address) const {
  std::vector<ResourceAddress> addresses{address};
  add_with_other_key(addresses, [](ResourceAddress& one) -> InstanceKey& { return one.key; });
  for (std::size_t level = address.module.size(); level-- > 0;) {
    add_with_other_key(addresses, [level](ResourceAddress& one) -> InstanceKey& { return one.module[level].key; });
  }
  // What a block speaks of goes where that says.
  std::erase_if(addresses, [&](const ResourceAddress& other) { return other == address || leaving(other) != nullptr; });
  return addresses;
}

void Moves::add_earlier(const ResourceAddress& address, std::vector<ResourceAddress>& found) const {
  // Each block is undone once on a way back, since one that moves a module out of another could be undone for ever.
  std::vector<std::pair<ResourceAddress, std::vector<const Statement*>>> ways{{address, {}}};
  for (std::size_t index = 0; index < ways.size(); ++index) {
    for (const Statement& statement : statements_) {
      const Moved& block = *statement.block;
      auto earlier = moved(ways[index].first, statement.place, block.to, block.from, names_instances(block));
      if (earlier && std::ranges::count(ways[index].second, &statement) == 0 &&
          std::ranges::count(found, *earlier) == 0) {
        found.push_back(*earlier);
        std::vector<const Statement*> undone = ways[index].second;
        undone.push_back(&statement);
        ways.emplace_back(std::move(*earlier), std::move(undone));
      }
    }
  }
}

std::vector<ResourceAddress> Moves::former(const ResourceAddress& address) const {
  if (statements_.empty()) {
    return implied(address);
  }
  std::vector<ResourceAddress> found;
  add_earlier(address, found);
  for (const ResourceAddress& other : implied(address)) {
    found.push_back(other);
    add_earlier(other, found);
  }
  std::erase_if(found, [&](const ResourceAddress& other) { return other.type != address.type || other == address; });
  return found;
}

bool is_removed_by(const Removed& block, const ResourceAddress& address, std::size_t depth) {
  const auto* resource = std::get_if<ResourceAddress>(&block.from);
  const ModuleAddress& steps = modules_of(block.from);
  const std::span rest = std::span(address.module).subspan(depth);
  return (resource != nullptr ? rest.size() == steps.size() && same_block(*resource, address)
                              : rest.size() >= steps.size()) &&
         std::equal(steps.begin(), steps.end(), rest.begin(), same_name);
}

}  // namespace costack::module
