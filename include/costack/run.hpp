#pragma once

#include <costack/program/context.hpp>

namespace costack {

/// Runs `program` as this process's deployment. Call it once, and return its result from `main`.
///
/// Started by Pulumi, it gives 0 if the run was clean and 32 if not, after the errors have been shown. Pulumi deletes
/// nothing unless the run was clean. Started in any other way, it is a command line on the embedded engine:
/// `preview`, `up`, `destroy` and the rest that `--help` lists. It then ignores SIGPIPE, and handles Ctrl-C.
///
/// <costack/run_with_providers.hpp> has an overload that takes providers written in C++.
[[nodiscard]] int run(int argc, char** argv, Program program);

}  // namespace costack
