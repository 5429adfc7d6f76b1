#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <costack/program/package.hpp>

#include "engine/state/record.hpp"
#include "module/instance/schema.hpp"
#include "module/state/file.hpp"

// Between a state file and a stack's records. What is refused throws an `Error`.

namespace costack::module {

struct FoundProvider {
  ProviderSource source{};  ///< By which the configuration knows it.
  Package package{};
  ProviderSchemaPtr schema{};
};

/// Finds the provider that a state names. It is asked once for each.
using ProviderFinder = std::function<FoundProvider(const ProviderSource& source)>;

/// The records of a stack that manages all that `file` holds. They remember its identity.
[[nodiscard]] engine::Snapshot adopt(const StateFile& file, const std::string& project, const std::string& stack,
                                     const ProviderFinder& find);

/// The inverse. `state` must have its secrets, and `revision` is its number.
[[nodiscard]] StateFile hand_over(const engine::Snapshot& state, std::int64_t revision, const ProviderFinder& find);

/// That of the file which `state` was adopted from, if it was.
[[nodiscard]] std::optional<StateIdentity> adopted_identity(const engine::Snapshot& state);

/// What `hand_over` gives: the adopted lineage or one of the stack's own, and a serial that grows with each revision.
[[nodiscard]] StateIdentity export_identity(const engine::Snapshot& state, std::int64_t revision);

}  // namespace costack::module
