#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <costack/provider/messages.hpp>
#include <costack/stack/changes.hpp>

#include "engine/steps/ledger.hpp"
#include "engine/steps/registry.hpp"

// What to do with a resource that has a record and that the program still wants.

namespace costack::engine {

/// Why it must be replaced whatever its provider would say, or nothing.
[[nodiscard]] std::optional<std::string> forced_replacement(const Row& row, const ResourceRecord& wanted,
                                                            const Ledger& ledger, const Registry& registry);

/// The changes of `diff` that force a replacement, by the provider's word or by `replace_on_changes`.
[[nodiscard]] std::vector<PropertyPath> replacing_changes(const ResourceRecord& old, const ResourceRecord& wanted,
                                                          const DiffReply& diff);

[[nodiscard]] bool deletes_first(const ResourceRecord& old, const ResourceRecord& wanted, bool provider_prefers);

/// What protects it, as the user wrote it.
[[nodiscard]] std::string protection_of(const ResourceRecord& record);

[[nodiscard]] Result<void> check_replaceable(const ResourceRecord& old, const ResourceRecord& wanted);

/// Whether `wanted` names an object to import that `old` is not. `old` may be null.
[[nodiscard]] bool needs_import(const ResourceRecord* old, const ResourceRecord& wanted);

/// The inputs of `dependent` with unknowns for those that come from a resource for which `goes` holds, if any do.
template <class Predicate>
[[nodiscard]] std::optional<Map> inputs_without(const ResourceRecord& dependent, Predicate goes) {
  std::optional<Map> inputs;
  for (const auto& [property, urns] : dependent.property_dependencies) {
    if (dependent.inputs.contains(property) && std::ranges::any_of(urns, goes)) {
      (inputs ? *inputs : inputs.emplace(dependent.inputs)).set(property, Value::computed());
    }
  }
  return inputs;
}

/// A step on this record, with no differences yet.
[[nodiscard]] Step step_on(Action action, const ResourceRecord& record);

/// What `diff` changes, with the values before and after, secrets included. Without `old`, each input of `wanted`.
[[nodiscard]] std::vector<Difference> differences(const ResourceRecord* old, const ResourceRecord& wanted,
                                                  const DiffReply& diff,
                                                  const std::vector<PropertyPath>& replacing = {});

}  // namespace costack::engine
