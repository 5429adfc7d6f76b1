#pragma once

#include <string>
#include <variant>

#include "cli/invocation.hpp"

namespace costack::cli {

struct Help {
  std::string text{};
  bool asked = true;  ///< If not, there was no command.
};

/// Throws a `Stop` if the arguments are wrong.
[[nodiscard]] std::variant<Invocation, Help> parse_arguments(int argc, const char* const* argv, Subject subject);

}  // namespace costack::cli
