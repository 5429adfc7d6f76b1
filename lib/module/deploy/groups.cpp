#include "module/deploy/groups.hpp"

#include <algorithm>
#include <cstring>

#include "module/deploy/naming.hpp"

namespace costack::module {
namespace {

/// True if one is a copy of the other. A set is one word, and the instances of a block mostly share theirs.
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
  auto& [asked, answer] = last_asked_[block];
  if (is_copy(asked, after)) {
    return answer;
  }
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
        instances = {group_of(std::move(instances))};
      }
      ids.insert(ids.end(), instances.begin(), instances.end());
    }
  }
  if (ids.size() > most_direct_dependencies) {
    std::ranges::sort(ids);
    ids = {group_of(std::move(ids))};
  }
  asked = after;
  return answer = std::move(ids);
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
