#pragma once

#include "cli/folder/folder.hpp"

// The commands that ask no cloud and change nothing. Each throws an `Error` or a `Stop` if it cannot do its work.

namespace costack::cli {

[[nodiscard]] Status validate_folder(const Session& session, Folder& folder);
void show_types(const Session& session, Folder& folder);
void evaluate_lines(const Session& session, Folder& folder);

}  // namespace costack::cli
