#pragma once

#include <vector>

#include "program/session.hpp"
#include "program/waiting.hpp"

namespace costack::detail {

/// Turns dependencies into the resources that an engine is told of.
///
/// A local component stands for its descendants, down to the first that is no local component on each branch. With
/// none, it stands for what it comes after itself, so a chain through it holds.
class Edges {
 public:
  /// `self` is the resource that depends, if any. Resources constructed after this call do not count as descendants.
  Edges(Session& session, const ResourceState* self) noexcept;

  /// In the order of construction. Notes in `waiting` the registrations that must end before the answer is final.
  [[nodiscard]] std::vector<ResourceState*> expand(const std::vector<DependencyId>& ids, Waiting& waiting) const;
  /// For use once `expand` has left nothing to wait for.
  [[nodiscard]] std::vector<Urn> urns(const Dependencies& dependencies) const;

 private:
  void expand_component(const ResourceState& component, std::vector<ResourceState*>& found, Waiting& waiting) const;

  Session* session_;
  const ResourceState* self_;
  DependencyId horizon_;
};

[[nodiscard]] std::vector<Urn> urns_of(const std::vector<ResourceState*>& resources);

/// Whether `awaited` holds a custom resource that does not exist.
[[nodiscard]] bool has_uncreated(Session& session, const Dependencies& awaited);

/// The resources in `awaited` whose id is a string inside `value`, but for the ids of resources in `known`.
[[nodiscard]] Dependencies awaited_ids_in(Session& session, const Value& value, const Dependencies& awaited,
                                          const Dependencies& known);

}  // namespace costack::detail
