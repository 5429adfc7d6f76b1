#pragma once

#include <costack/program/context.hpp>

namespace costack::pulumi {

/// Runs `program` against the engine that the environment names, on this thread, and gives the language host its
/// verdict. Returns the exit status: 0 for a clean run, else 32.
///
/// It handles no signal. SIGINT so ends the process at once, even inside a blocking call, and without a verdict.
[[nodiscard]] int run_from_environment(Program program);

}  // namespace costack::pulumi
