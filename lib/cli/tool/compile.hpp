#pragma once

#include <string>
#include <vector>

namespace costack::tool {

/// The compiler launcher of `costack_fast_rebuilds`. It becomes `command`, in which `compiler` is Clang, after adding a
/// precompiled header of costack that all projects with the same flags share. Returns only by throwing an `Error`.
[[noreturn]] void compile(const std::string& compiler, std::vector<std::string> command);

}  // namespace costack::tool
