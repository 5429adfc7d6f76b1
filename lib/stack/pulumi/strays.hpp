#pragma once

#include <string_view>

namespace costack::pulumi {

/// Kills each process that was started with this variable at this value, and waits a little for it to go. It blocks.
///
/// Pulumi gives each plugin a process group of its own, and some plugins leave children behind, so what a command
/// started can be told only by the environment that it inherited.
void kill_strays(std::string_view variable, std::string_view value);

}  // namespace costack::pulumi
