#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>

#include "engine/state/record.hpp"

namespace costack::engine {

/// Checks integrity, and sorts the entries so that providers, parents and dependencies come before their users.
///
/// A reference to a URN that is gone follows the record that has it as an alias. A user comes after every record of a
/// URN, or after at least one where the old and the new depend on each other. Otherwise the order is kept.
[[nodiscard]] Result<void> put_in_order(Snapshot& snapshot);

/// The outputs of the root resource.
[[nodiscard]] Map stack_outputs(const Snapshot& snapshot);

/// The change that ends an interrupted operation, given the object as it was `found`, or nothing if there is none.
/// Write it and load again before settling the next.
/// To end one and leave the records as they are, write `Change{.end = {operation.id}}`.
[[nodiscard]] Change settle(const Snapshot& snapshot, const Operation& operation, std::optional<ResourceRecord> found);

/// `creating`, `updating` and so on, as Pulumi writes them.
[[nodiscard]] std::string_view kind_name(Operation::Kind kind) noexcept;

/// The present time, in RFC 3339.
[[nodiscard]] std::string timestamp();

}  // namespace costack::engine
