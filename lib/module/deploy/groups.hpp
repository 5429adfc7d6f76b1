#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "module/deploy/call.hpp"

namespace costack::module {

/// The resources that one call has declared, and the few edges that stand for many of them.
class Groups {
 public:
  struct Member {
    BlockPlace block{};
    const tofu::Definition* definition = nullptr;
  };

  explicit Groups(const Call& call) noexcept : call_(&call) {}

  void add(const detail::ResourceState& resource, const Member& member) { members_.emplace(resource.index, member); }
  /// Null unless this call has declared it.
  [[nodiscard]] const Member* find(DependencyId id) const;

  /// What an instance of `block` must depend on, so as to come after all of `after`. It may declare groups.
  [[nodiscard]] const std::vector<DependencyId>& edges(const BlockPlace& block, const Dependencies& after);

 private:
  struct Answer {
    Dependencies asked;
    std::vector<DependencyId> grouped;  // Those of `asked` that a group of their block stands for, in order.
    std::vector<DependencyId> edges;
  };

  [[nodiscard]] DependencyId group_of(std::vector<DependencyId> members);

  const Call* call_;
  std::unordered_map<DependencyId, Member> members_;
  std::map<std::vector<DependencyId>, DependencyId> groups_;
  std::map<BlockPlace, Answer> last_asked_;
};

}  // namespace costack::module
