#include "module/deploy/groups.hpp"

#include <algorithm>
#include <cstring>

#include "module/deploy/naming.hpp"

namespace costack::module {
namespace {

/// The members of `whole`, less most of those in `other`. It is quick where the two are unions that share a part.
std::vector<DependencyId> difference(const Dependencies& whole, Dependencies other) {
  return whole.reduced([&other](DependencyId /*member*/) { return std::exchange(other, {}); });
}

/// True if one is a copy of the other. A set is one word.
bool is_copy(const Dependencies& left, const Dependencies& right) noexcept {
  static_assert(sizeof(Dependencies) == sizeof(std::uintptr_t));
  return std::memcmp(static_cast<const void*>(&left), static_cast<const void*>(&right), sizeof left) == 0;
}

}  // namespace

const Groups::Member* Groups::find(DependencyId id) const {
  const auto found = members_.find(id);
  return found != members_.end() ? &found->second : nullptr;
}

const std::vector<DependencyId>& Groups::edges(const BlockPlace& block, const Dependencies& after) {
  Answer& last = last_asked_[block];
  // The instances of a block mostly share their set, or add to it only what a group has anyway.
  const auto is_slight = [&last](const std::vector<DependencyId>& ids) {
    return ids.size() <= most_direct_dependencies &&
           std::ranges::all_of(ids, [&last](DependencyId id) { return std::ranges::binary_search(last.grouped, id); });
  };
  if (is_copy(last.asked, after) ||
      (!last.grouped.empty() && is_slight(difference(after, last.asked)) && is_slight(difference(last.asked, after)))) {
    return last.edges;
  }
  last.grouped.clear();
  std::vector<DependencyId> ids = after.ids();
  std::erase_if(ids, [this](DependencyId id) { return call_->session->find(id) == nullptr; });
  if (ids.size() > most_direct_dependencies) {
    // By block first, so that instances which differ in a few dependencies still share the rest.
    std::map<BlockPlace, std::vector<DependencyId>> by_block;
    for (const DependencyId id : std::exchange(ids, {})) {
      const Member* member = find(id);
      by_block[member != nullptr ? member->block : BlockPlace()].push_back(id);
    }
    for (auto& [place, instances] : by_block) {
      if (instances.size() > most_direct_dependencies) {
        last.grouped.insert(last.grouped.end(), instances.begin(), instances.end());
        instances = {group_of(std::move(instances))};
      }
      ids.insert(ids.end(), instances.begin(), instances.end());
    }
  }
  if (ids.size() > most_direct_dependencies) {
    std::ranges::sort(ids);
    ids = {group_of(std::move(ids))};
  }
  std::ranges::sort(last.grouped);
  last.asked = after;
  return last.edges = std::move(ids);
}

DependencyId Groups::group_of(std::vector<DependencyId> members) {
  if (const auto found = groups_.find(members); found != groups_.end()) {
    return found->second;
  }
  // A member that is a group may have no URN yet.
  std::vector<Urn> names;
  for (const DependencyId id : members) {
    const detail::ResourceState& member = *call_->session->find(id);
    names.push_back(member.type == group_type ? Urn(member.name) : member.reply.urn);
  }
  detail::ResourceState& group =
      call_->declare(std::string(group_type), call_->name_of(group_name(names)), {}, {}, members);
  group.stands_alone = true;
  return groups_[std::move(members)] = group.index;
}

}  // namespace costack::module
