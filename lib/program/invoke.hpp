#pragma once

#include <source_location>
#include <string>

#include "program/session.hpp"

namespace costack::detail {

[[nodiscard]] ResultPart start_invoke(Session& session, std::string token, Map arguments, const InvokeOptions& options,
                                      std::source_location where);

/// The result has one entry, `exists`. `id` may be an output.
[[nodiscard]] ResultPart start_exists(Session& session, std::string type, Value id, Map state,
                                      const InvokeOptions& options, std::source_location where);

[[nodiscard]] ResultPart start_call(ResourceState& receiver, std::string token, Map arguments,
                                    std::source_location where);

}  // namespace costack::detail
