#pragma once

#include <filesystem>

#include "cli/folder/folder.hpp"

// Keeps costack and OpenTofu from managing the same objects behind each other's back. Both throw a `Stop`.

namespace costack::cli {

/// Fails, saying what to do, if OpenTofu has or may have state that the stack lacks.
void require_adoption(const Session& session, Folder& folder);

/// Fails if `file` holds state that `state`, at this revision, does not account for.
void refuse_to_overwrite(const std::filesystem::path& file, const engine::Snapshot& state, std::int64_t revision);

/// Of the stack's present state, or 0 if it has none.
[[nodiscard]] std::int64_t last_revision(const engine::StackLocation& location);

}  // namespace costack::cli
