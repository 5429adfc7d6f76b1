#pragma once

#include <filesystem>

#include <costack/stack/options.hpp>

#include "engine/state/location.hpp"

// A plan file holds the action and URN of each step, and the selectors of its preview. It holds no value, so no secret.

namespace costack::cli {

void save_plan(const std::filesystem::path& file, const Plan& plan, const RunOptions& options);

/// Sets the plan and the selectors of `options`. Throws an `Error` if the file is malformed or for another stack.
void load_plan(const std::filesystem::path& file, const engine::StackLocation& location, RunOptions& options);

}  // namespace costack::cli
