#pragma once

#include "cli/tool/source.hpp"

namespace costack::tool {

/// `costack gen`, `costack new` and `costack --version`. Gives the exit code.
[[nodiscard]] int run_project_command(int argc, const char* const* argv, ModuleLoader load_module);

}  // namespace costack::tool
