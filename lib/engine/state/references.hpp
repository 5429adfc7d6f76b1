#pragma once

#include <string>
#include <string_view>

#include "engine/state/record.hpp"

namespace costack::engine {

inline constexpr std::string_view provider_type_prefix = "pulumi:providers:";

[[nodiscard]] inline bool is_provider(const ResourceRecord& resource) noexcept {
  return resource.type.starts_with(provider_type_prefix);
}

/// `URN::ID`, by which other records name this provider.
[[nodiscard]] inline std::string provider_reference(const ResourceRecord& provider) {
  return std::string(provider.urn.str()) + "::" + provider.id.value_or("");
}

/// The URN in a provider reference.
[[nodiscard]] inline Urn provider_urn(std::string_view reference) {
  return Urn(reference.substr(0, reference.rfind("::")));
}

/// Calls `visit(role, urn)` for each resource that must exist before this one, its provider aside.
template <class Record, class Visitor>
void for_each_reference(Record& resource, Visitor visit) {
  if (!resource.parent.empty()) {
    visit("parent", resource.parent);
  }
  if (!resource.deleted_with.empty()) {
    visit("deleted_with resource", resource.deleted_with);
  }
  for (auto& urn : resource.dependencies) {
    visit("dependency", urn);
  }
  for (auto& [property, urns] : resource.property_dependencies) {
    for (auto& urn : urns) {
      visit("property dependency", urn);
    }
  }
  for (auto& urn : resource.replace_with) {
    visit("replace_with resource", urn);
  }
}

/// Points each reference, the provider's too, at `*renamed(urn)`, where that is not null.
template <class Lookup>
void rename_references(ResourceRecord& resource, Lookup renamed) {
  for_each_reference(resource, [&](const char* /*role*/, Urn& urn) {
    if (const Urn* now = renamed(urn)) {
      urn = *now;
    }
  });
  const Urn provider = provider_urn(resource.provider);
  if (const Urn* now = renamed(provider)) {
    resource.provider.replace(0, provider.str().size(), now->str());
  }
}

/// Takes out each reference for which `is_lost(urn)` holds, but for the parent and the provider.
template <class Predicate>
void drop_references(ResourceRecord& resource, Predicate is_lost) {
  std::erase_if(resource.dependencies, is_lost);
  std::erase_if(resource.replace_with, is_lost);
  for (auto& [property, urns] : resource.property_dependencies) {
    std::erase_if(urns, is_lost);
  }
  if (!resource.deleted_with.empty() && is_lost(resource.deleted_with)) {
    resource.deleted_with = {};
  }
}

}  // namespace costack::engine
