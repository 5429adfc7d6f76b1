#pragma once

#include <filesystem>

#include "engine/state/keys.hpp"
#include "engine/state/sqlite.hpp"

// The tables of a state file, and their version. These throw.

namespace costack::engine {

/// Makes the file whole or not at all. The caller holds the stack's lock.
void create_state_file(const std::filesystem::path& file, const WrappedKeys& keys);

/// Removes the file, and those that SQLite keeps beside it.
void remove_state_file(const std::filesystem::path& file);

/// Refuses what is not a state file, or is of a newer format. A writer brings an older format up to date.
void check_format(Connection& connection, Connection::Access access);

[[nodiscard]] WrappedKeys read_wrapped_keys(Connection& connection);

}  // namespace costack::engine
