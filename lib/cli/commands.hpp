#pragma once

#include "cli/workspace.hpp"

// The commands that need no program and no provider. Each throws an `Error` or a `Stop` unless it succeeds.

namespace costack::cli {

inline constexpr std::size_t largest_state = 1024;  ///< In MiB, of a file to import.

void show_outputs(const Session& session);
void write_graph(const Session& session);

void list_resources(const Session& session);
void show_resources(const Session& session);
void list_revisions(const Session& session);
void export_state(const Session& session);
/// Writes `text` where `state export` was asked to. `contents` is for people: `3 records`.
void deliver_export(const Session& session, std::string_view text, const std::string& contents);

void move_resource(const Session& session);
void forget_resources(const Session& session);
void unprotect_resources(const Session& session);
void import_state(const Session& session);
/// The two halves of that: reading Pulumi's deployment JSON, and asking and then replacing the state.
[[nodiscard]] engine::Snapshot read_deployment(const Session& session, std::string_view json);
void replace_state(const Session& session, engine::Snapshot next, const std::string& source);
void restore_state(const Session& session);
void prune_state(const Session& session);

void get_config(const Session& session);
void set_config(const Session& session);
void remove_config(const Session& session);
void list_config(const Session& session);

void list_stacks(const Session& session);
void remove_stack(const Session& session);

}  // namespace costack::cli
