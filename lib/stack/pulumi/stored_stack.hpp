#pragma once

#include <optional>
#include <vector>

#include <costack/async/runtime.hpp>
#include <costack/stack/changes.hpp>

#include "engine/state/record.hpp"
#include "stack/pulumi/workspace.hpp"

namespace costack::pulumi {

/// What a backend holds of a stack.
struct StoredStack {
  std::vector<engine::Entry> entries{};
  Map outputs{};
  std::vector<Interrupted> interrupted{};
};

/// Throws, with `Errc::not_found` if there is no such stack.
[[nodiscard]] boost::asio::awaitable<StoredStack> read_stack(Runtime& runtime, Workspace& workspace);

}  // namespace costack::pulumi
