#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <costack/async/result.hpp>

#include "engine/state/keys.hpp"
#include "engine/state/location.hpp"
#include "engine/state/record.hpp"

// What can be done to a stack without a `Store`. These calls block. A stack that does not exist is `Errc::not_found`.

namespace costack::engine {

/// The records as one run, restore or import left them.
struct Revision {
  std::int64_t number = 0;
  std::string time{};  ///< Of its first change, in RFC 3339.
  std::string label{};
};

struct StackSummary {
  std::int64_t resources = 0;
  std::int64_t in_flight = 0;
  std::vector<Revision> revisions{};  ///< Oldest first. The last is the present state.
};

struct LoadOptions {
  /// An earlier state, which has records only: no operations and no configuration.
  std::optional<std::int64_t> revision{};
  /// Skips `put_in_order`, so that a state that fails it can be looked at and mended. Entries then come by id.
  bool unchecked = false;
};

/// Takes no lock, and sees the last commit of a writer. Without `key`, secrets are withheld: each reads as a secret
/// unknown, and `opaque` and `init_errors` as empty.
[[nodiscard]] Result<Snapshot> read_state(const StackLocation& location, const std::optional<KeySource>& key,
                                          const LoadOptions& options = {});

/// Needs no lock and no key.
[[nodiscard]] Result<StackSummary> summarize_stack(const StackLocation& location);

enum class Removal : std::uint8_t {
  if_unused,  ///< It has no configuration either.
  if_empty,
  forget_resources,  ///< Also if it has resources or operations in flight, or cannot be read.
};

/// Removes the state, its history and its configuration, under the writer's lock. The key file stays.
[[nodiscard]] Result<void> remove_stack(const StackLocation& location, Removal removal = Removal::if_empty);

}  // namespace costack::engine
