#pragma once

#include <string>
#include <vector>

#include "engine/state/record.hpp"

// Choosing and editing a stack's records, with no I/O. Entries must be in order. What is refused throws an `Error`.

namespace costack::cli {

using Entries = std::vector<engine::Entry>;

/// Whether it is the root, a default provider or a module's bookkeeping, none of which a user declares.
[[nodiscard]] bool is_implicit(const Urn& urn) noexcept;

/// Each selector must match something.
[[nodiscard]] Entries select(const Entries& entries, const std::vector<std::string>& selectors);
[[nodiscard]] Urn select_one(const Entries& entries, const std::string& selector);

struct Move {
  Urn from{};
  Urn to{};
};

struct Moved {
  std::vector<Move> moves{};  ///< The resource, then the descendants whose URNs follow from its own.
  Entries entries{};          ///< The whole state afterwards.
};

/// Every reference follows. `parent` may be empty only in a stack without a root.
[[nodiscard]] Moved move_record(Entries entries, const Urn& urn, const std::string& name, const Urn& parent);

/// Lets the resources of modules stay without `chosen`, as in OpenTofu.
void release_module_dependents(Entries& entries, const Entries& chosen);

/// The records to forget: `chosen` and, if allowed, all that could not stay without them. None is protected.
[[nodiscard]] Entries records_to_forget(const Entries& entries, const Entries& chosen, bool with_dependents);

/// The declared resources of `present` that `next` lacks, by URN and id.
[[nodiscard]] Entries untracked(const Entries& present, const Entries& next);

}  // namespace costack::cli
