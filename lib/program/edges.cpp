#include "program/edges.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <costack/value/rewrite.hpp>

namespace costack::detail {
namespace {

// What a coroutine has awaited grows a little between two questions, so each search goes on from the last.

/// The members of `whole`, in ascending order, less most of those in `earlier`.
std::vector<DependencyId> added_since(const Dependencies& whole, Dependencies earlier) {
  return whole.reduced([&earlier](DependencyId /*member*/) { return std::exchange(earlier, {}); });
}

bool is_in(ResourceState& resource, const Dependencies& awaited) {
  const Dependencies earlier = std::exchange(resource.last_searched, awaited);
  resource.was_found = resource.was_found || earlier.empty()
                           ? awaited.contains(resource.index, earlier)
                           : std::ranges::binary_search(added_since(awaited, earlier), resource.index);
  return resource.was_found;
}

}  // namespace

Edges::Edges(Session& session, const ResourceState* self) noexcept
    : session_(&session), self_(self), horizon_(session.next_index()) {}

std::vector<ResourceState*> Edges::expand(const std::vector<DependencyId>& ids, Waiting& waiting) const {
  std::vector<ResourceState*> found;
  found.reserve(ids.size());
  for (const DependencyId id : ids) {
    ResourceState* resource = session_->find(id);
    if (resource != nullptr && resource->kind == ResourceKind::component && !resource->stands_alone) {
      expand_component(*resource, found, waiting);
    } else if (resource != nullptr) {
      found.push_back(resource);
    }
  }
  std::erase(found, self_);
  std::ranges::sort(found, {}, &ResourceState::index);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (const ResourceState* resource : found) {
    waiting.need(resource->registration());
  }
  return found;
}

void Edges::expand_component(const ResourceState& component, std::vector<ResourceState*>& found,
                             Waiting& waiting) const {
  // From inside, only elder relatives count: two children that depend on their parent must not wait for each other.
  const bool inside = self_ != nullptr && self_->descends_from(component);
  const DependencyId horizon = inside ? self_->index : horizon_;
  std::vector<const ResourceState*> open{&component};
  while (!open.empty()) {
    const ResourceState& group = *open.back();
    open.pop_back();
    if (&group == self_) {
      continue;
    }
    if (group.stands_alone) {
      continue;
    }
    const bool is_module = group.filled && (self_ == nullptr || !self_->descends_from(group));
    if (is_module && !waiting.need(Access::node(*group.filled))) {
      continue;
    }
    const auto counted =
        is_module ? group.children.end() : std::ranges::lower_bound(group.children, horizon, {}, &ResourceState::index);
    for (auto child = group.children.begin(); child != counted; ++child) {
      (*child)->kind == ResourceKind::component ? open.push_back(*child) : found.push_back(*child);
    }
    if (counted == group.children.begin() && !inside && waiting.need(group.registration())) {
      found.insert(found.end(), group.edges.begin(), group.edges.end());
    }
  }
}

std::vector<Urn> Edges::urns(const Dependencies& dependencies) const {
  if (dependencies.empty()) {
    return {};
  }
  Waiting none;
  return urns_of(expand(dependencies.ids(), none));
}

std::vector<Urn> urns_of(const std::vector<ResourceState*>& resources) {
  std::vector<Urn> urns;
  urns.reserve(resources.size());
  for (const ResourceState* resource : resources) {
    urns.push_back(resource->reply.urn);
  }
  return urns;
}

bool has_uncreated(Session& session, const Dependencies& awaited) {
  if (session.uncreated == nullptr || awaited.empty()) {
    return false;
  }
  if (is_in(*session.uncreated, awaited)) {
    return true;
  }
  for (const DependencyId id : added_since(awaited, session.all_created)) {
    if (ResourceState* resource = session.find(id); resource != nullptr && resource->is_uncreated()) {
      session.uncreated = resource;
      return true;
    }
  }
  session.all_created = awaited;
  return false;
}

Dependencies awaited_ids_in(Session& session, const Value& value, const Dependencies& awaited,
                            const Dependencies& known) {
  constexpr std::size_t few = 8;
  Dependencies found;
  std::optional<std::vector<DependencyId>> known_ids;
  walk(value, [&](const Value& part) {
    if (!part.is_string()) {
      return !part.is_resource();
    }
    const std::vector<ResourceState*>& candidates = session.with_id(part.as_string());
    if (candidates.empty()) {
      return false;
    }
    // Most ids come as outputs, and the first search for one that was never awaited takes all of `awaited`.
    if (!known_ids) {
      known_ids = known.ids();
    }
    const auto is_known = [&](const ResourceState* other) {
      return std::ranges::binary_search(*known_ids, other->index);
    };
    if (std::ranges::any_of(candidates, is_known)) {
      return false;
    }
    // Some providers give every resource the same id.
    const std::vector<DependencyId> ids = candidates.size() > few ? awaited.ids() : std::vector<DependencyId>();
    for (ResourceState* candidate : candidates) {
      if (candidates.size() > few ? std::ranges::binary_search(ids, candidate->index) : is_in(*candidate, awaited)) {
        found |= Dependencies(candidate->index);
      }
    }
    return false;
  });
  return found;
}

}  // namespace costack::detail
