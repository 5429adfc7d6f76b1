#pragma once

#include <string>

#include "cli/folder/folder.hpp"

// `state import` and `state export --format tofu` in a folder. Each throws an `Error` or a `Stop` unless it succeeds.

namespace costack::cli {

/// The workspace whose state file is being imported, if its place tells. Otherwise what `--stack` gives.
[[nodiscard]] std::string stack_to_import_into(const Invocation& given);

/// OpenTofu's state file or Pulumi's deployment, whichever it is.
void import_any_state(const Session& session, Folder& folder);

void export_tofu_state(const Session& session, Folder& folder);

}  // namespace costack::cli
