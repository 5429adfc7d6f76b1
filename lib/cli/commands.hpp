#pragma once

#include "cli/workspace.hpp"

// The commands that need no program and no provider. Each throws an `Error` or a `Stop` unless it succeeds.

namespace costack::cli {

void show_outputs(const Session& session);
void write_graph(const Session& session);

void list_resources(const Session& session);
void show_resources(const Session& session);
void list_revisions(const Session& session);
void export_state(const Session& session);

void move_resource(const Session& session);
void forget_resources(const Session& session);
void unprotect_resources(const Session& session);
void import_state(const Session& session);
void restore_state(const Session& session);
void prune_state(const Session& session);

void get_config(const Session& session);
void set_config(const Session& session);
void remove_config(const Session& session);
void list_config(const Session& session);

void list_stacks(const Session& session);
void remove_stack(const Session& session);

}  // namespace costack::cli
