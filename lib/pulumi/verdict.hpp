#pragma once

#include <string_view>

// A program that ends without an error tells Pulumi to delete all that it did not register, and an exit status of 0
// proves nothing: `exit(0)` gives one too. So the language host passes a pipe, and takes only the word of `run`.

namespace costack::pulumi::verdict {

/// The environment variable that holds the pipe's descriptor.
inline constexpr const char* variable = "COSTACK_VERDICT_FD";

/// Written when `run` begins. One of the others follows when it returns.
inline constexpr std::string_view started = "started\n";
inline constexpr std::string_view clean = "clean\n";
/// The run failed, and the engine has shown why.
inline constexpr std::string_view reported = "reported\n";
/// The run failed, and the reason is on standard error.
inline constexpr std::string_view failed = "failed\n";

/// The exit status of a run that was not clean. To Pulumi's own hosts it means that the error has been shown.
inline constexpr int failure_status = 32;

}  // namespace costack::pulumi::verdict
