#pragma once

#include <functional>
#include <vector>

#include "engine/run/pass.hpp"

namespace costack::engine {

/// Names the operations that an earlier run left in flight, and settles the creates that `RunOptions::settle` answers.
/// Gives the URNs of those. The rest are settled when their objects are read. The pass has no other use afterwards.
[[nodiscard]] Output<std::vector<Urn>> settle_interruptions(std::reference_wrapper<Pass> pass, Snapshot snapshot);

}  // namespace costack::engine
