#pragma once

#include <cstddef>

namespace costack {

/// How many arrays, objects, archives and wrappers may enclose one another. Building a deeper value throws an `Error`
/// with the code `limit_exceeded`, which is what makes recursive walks over values safe.
inline constexpr std::size_t max_value_depth = 1024;

}  // namespace costack
