#pragma once

#include <filesystem>

#include "cli/console.hpp"
#include "cli/tool/source.hpp"

namespace costack::cli {

/// Runs any command on a folder of .tf files. Throws an `Error` or a `Stop` unless it gives a status.
[[nodiscard]] Status run_in_folder(const Invocation& given, Console& console);

/// A `tool::ModuleLoader`.
[[nodiscard]] tool::Loaded load_module_package(const std::filesystem::path& folder);

}  // namespace costack::cli
