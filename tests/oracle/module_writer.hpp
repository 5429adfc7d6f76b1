#pragma once

#include <map>
#include <string>

#include "oracle/generator.hpp"

namespace costack::oracle {

/// By path.
using Files = std::map<std::string, std::string>;

/// A random module that needs no input and no provider, with the modules that it calls.
[[nodiscard]] Files write_module(Generator& generator);

}  // namespace costack::oracle
