#include "engine/state/snapshot.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"

namespace costack::engine {
namespace {

Error broken(const ResourceRecord& resource, const std::string& problem) {
  return Error::disclosed(Errc::invalid_argument, "the resource " + shown(resource.urn.str()) + " " + problem);
}

void check_records(const std::vector<Entry>& entries) {
  std::unordered_set<Urn> live;
  for (const auto& [id, resource] : entries) {
    if (const Result<Urn> parsed = Urn::parse(resource.urn.str()); parsed.has_error()) {
      throw broken(resource, "is misnamed: " + parsed.error().message());
    }
    if (resource.type.empty()) {
      throw broken(resource, "has no type");
    }
    if (!resource.custom && resource.id) {
      throw broken(resource, "is a component, yet has an id");
    }
    if (is_provider(resource) && resource.id.value_or("").empty()) {
      throw broken(resource, "is a provider, yet has no id");
    }
    if (!resource.pending_delete && !live.insert(resource.urn).second) {
      throw broken(resource, "is recorded twice, and neither record is pending deletion");
    }
  }
}

// A run that stops after a rename leaves the old name in the records that it did not reach.
void follow_aliases(std::vector<Entry>& entries) {
  std::unordered_map<Urn, Urn> renamed;
  for (const auto& [id, resource] : entries) {
    for (const Urn& alias : resource.aliases) {
      renamed.emplace(alias, resource.urn);
    }
  }
  for (const Entry& entry : entries) {
    renamed.erase(entry.resource.urn);
  }
  if (renamed.empty()) {
    return;
  }
  for (auto& [id, resource] : entries) {
    rename_references(resource, [&renamed](const Urn& urn) {
      const auto found = renamed.find(urn);
      return found != renamed.end() ? &found->second : nullptr;
    });
  }
}

// A topological sort in which an edge leads to a group: all the records of one URN, or of one provider reference.
class Sorter {
 public:
  explicit Sorter(const std::vector<Entry>& entries) : entries_(&entries), nodes_(entries.size()) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const ResourceRecord& resource = entries[index].resource;
      join(index, by_urn_[resource.urn]);
      if (is_provider(resource)) {
        join(index, providers_[provider_reference(resource)]);
      }
    }
    for (std::size_t index = 0; index < entries.size(); ++index) {
      link(index);
    }
  }

  std::vector<std::size_t> sort() {
    while (!free_.empty() || !allowed_.empty()) {
      Queue& queue = free_.empty() ? allowed_ : free_;
      const std::size_t index = queue.top();
      queue.pop();
      if (!std::exchange(nodes_[index].placed, true)) {
        place(index);
      }
    }
    if (order_.size() != nodes_.size()) {
      throw cycle();
    }
    return std::move(order_);
  }

 private:
  struct Group {
    std::vector<std::size_t> members;
    std::vector<std::size_t> users;
    std::size_t placed = 0;
  };
  struct Node {
    std::vector<Group*> groups;
    std::vector<const Group*> needs;
    std::size_t not_begun = 0;  // Counts of `needs`.
    std::size_t not_complete = 0;
    bool placed = false;
  };
  using Queue = std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>>;

  void join(std::size_t index, Group& group) {
    group.members.push_back(index);
    nodes_[index].groups.push_back(&group);
  }

  void link(std::size_t index) {
    const ResourceRecord& resource = (*entries_)[index].resource;
    Node& node = nodes_[index];
    const auto need = [&](Group& group) {
      group.users.push_back(index);
      node.needs.push_back(&group);
    };
    for_each_reference(resource, [&](const char* role, const Urn& urn) {
      const auto found = by_urn_.find(urn);
      if (found == by_urn_.end()) {
        throw broken(resource, "has the " + std::string(role) + " " + shown(urn.str()) + ", which is not in the state");
      }
      need(found->second);
    });
    if (const auto found = providers_.find(resource.provider); found != providers_.end()) {
      need(found->second);
    } else if (!resource.provider.empty() && !resource.pending_replacement) {
      throw broken(resource, "has the provider " + shown(resource.provider) + ", which is not in the state");
    }
    node.not_begun = node.not_complete = node.needs.size();
    if (node.needs.empty()) {
      free_.push(index);
    }
  }

  void place(std::size_t index) {
    order_.push_back(index);
    for (Group* group : nodes_[index].groups) {
      if (++group->placed == 1) {
        release(*group, &Node::not_begun, allowed_);
      }
      if (group->placed == group->members.size()) {
        release(*group, &Node::not_complete, free_);
      }
    }
  }

  void release(const Group& group, std::size_t Node::* count, Queue& queue) {
    for (const std::size_t user : group.users) {
      if (--(nodes_[user].*count) == 0) {
        queue.push(user);
      }
    }
  }

  // Each record that is left needs a group of which none is placed, so following those leads round a cycle.
  [[nodiscard]] Error cycle() const {
    const auto next = [&](std::size_t index) {
      const auto& needs = nodes_[index].needs;
      return (*std::ranges::find(needs, std::size_t{0}, &Group::placed))->members.front();
    };
    std::size_t start = std::ranges::find(nodes_, false, &Node::placed) - nodes_.begin();
    for (std::vector<bool> seen(nodes_.size()); !seen[start]; start = next(start)) {
      seen[start] = true;
    }
    std::string problem = "depends on itself";
    for (std::size_t index = next(start); index != start; index = next(index)) {
      problem += ", through " + shown((*entries_)[index].resource.urn.str());
    }
    return broken((*entries_)[start].resource, problem);
  }

  const std::vector<Entry>* entries_;
  std::vector<Node> nodes_;
  std::unordered_map<Urn, Group> by_urn_;
  std::unordered_map<std::string, Group> providers_;
  Queue free_;     // All that these need is placed.
  Queue allowed_;  // One record of each group that these need is placed.
  std::vector<std::size_t> order_;
};

void record_found(const Snapshot& snapshot, const Operation& operation, ResourceRecord found, Change& change) {
  EntryId id = operation.target;
  if (const auto target = std::ranges::find(snapshot.entries, id, &Entry::id); target != snapshot.entries.end()) {
    found.pending_delete = target->resource.pending_delete;
  } else {
    id = operation.id;
    for (const Entry& entry : snapshot.entries) {
      const ResourceRecord& old = entry.resource;
      if (old.urn != found.urn || old.pending_delete) {
        continue;
      }
      if (old.pending_replacement || old.external || (old.id && old.id == found.id)) {
        id = entry.id;
      } else {
        change.put.emplace_back(entry).resource.pending_delete = true;
      }
    }
  }
  change.put.push_back({id, std::move(found)});
}

// What others still refer to stays, marked to be made again.
void record_gone(const Snapshot& snapshot, EntryId id, Change& change) {
  const auto gone = std::ranges::find(snapshot.entries, id, &Entry::id);
  if (gone == snapshot.entries.end()) {
    return;
  }
  Snapshot rest{.entries = snapshot.entries};
  rest.entries.erase(rest.entries.begin() + (gone - snapshot.entries.begin()));
  if (put_in_order(rest).has_value()) {
    change.remove.push_back(id);
  } else {
    change.put.emplace_back(*gone).resource.pending_replacement = true;
  }
}

}  // namespace

Result<void> put_in_order(Snapshot& snapshot) {
  return attempt([&] {
    check_records(snapshot.entries);
    follow_aliases(snapshot.entries);
    std::vector<Entry> sorted;
    sorted.reserve(snapshot.entries.size());
    for (const std::size_t index : Sorter(snapshot.entries).sort()) {
      sorted.push_back(std::move(snapshot.entries[index]));
    }
    snapshot.entries = std::move(sorted);
  });
}

Map stack_outputs(const Snapshot& snapshot) {
  for (const auto& [id, resource] : snapshot.entries) {
    if (resource.type == root_stack_type && resource.parent.empty() && !resource.pending_delete) {
      return resource.outputs;
    }
  }
  return {};
}

Change settle(const Snapshot& snapshot, const Operation& operation, std::optional<ResourceRecord> found) {
  Change change{.end = {operation.id}};
  if (found) {
    record_found(snapshot, operation, std::move(*found), change);
  } else {
    record_gone(snapshot, operation.target, change);
  }
  return change;
}

std::string_view kind_name(Operation::Kind kind) noexcept {
  static constexpr std::array names{"creating", "updating", "deleting", "reading", "importing"};
  return names[static_cast<std::size_t>(kind)];
}

std::string timestamp() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  ::gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace costack::engine
