#pragma once

#include <costack/program/context.hpp>

namespace costack {

/// Runs `program` as this process's deployment. Call it once, and return its result from `main`.
///
/// Started by Pulumi, it gives 0 if the run was clean and 32 if not, after the errors have been shown. Pulumi deletes
/// nothing unless the run was clean. Started in any other way, it prints how to run the program and gives 2.
[[nodiscard]] int run(int argc, char** argv, Program program);

}  // namespace costack
