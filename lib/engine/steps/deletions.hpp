#pragma once

#include <cstddef>
#include <unordered_set>
#include <utility>
#include <vector>

#include <costack/stack/changes.hpp>

#include "engine/selector.hpp"
#include "engine/steps/ledger.hpp"
#include "engine/steps/registry.hpp"

// Which records go, and in what order.

namespace costack::engine {

/// The records that a program did not register, and the old halves of replacements, by rank. If there are `targets`,
/// only those among them.
[[nodiscard]] std::vector<EntryId> unwanted(const Ledger& ledger, const Registry& registry, Selection& targets,
                                            bool with_dependents);

struct Refusal {
  Urn urn;
  Error error;
};

/// Takes out of `doomed` what is protected, and what a record that stays still needs. Gives those that the user must
/// be told of: the rest follow from them, or from a failure.
[[nodiscard]] std::vector<Refusal> spare(const Ledger& ledger, const Registry& registry, std::vector<EntryId>& doomed);

struct Deletion {
  EntryId id = 0;
  Step step{};
  bool asks_provider = false;
  bool stays = false;                ///< It is no deletion, but orders those on either side of it.
  std::vector<std::size_t> after{};  ///< The earlier deletions that must have succeeded.
};

/// A deletion for each of `doomed`, users first. With `to_replace`, the live ones are to be made again.
/// A user may be one only through the records `between`, which stay.
[[nodiscard]] std::vector<Deletion> order_deletions(const Ledger& ledger, const Registry& registry,
                                                    std::vector<EntryId> doomed, bool to_replace,
                                                    const std::unordered_set<EntryId>& between = {});

/// Pairs of a record that goes and one that was just made, whose types and inputs are equal: most likely a rename.
[[nodiscard]] std::vector<std::pair<Urn, Urn>> likely_renames(const Ledger& ledger, const Registry& registry,
                                                              const std::vector<Deletion>& deletions);

}  // namespace costack::engine
