#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <costack/async/output.hpp>

#include "hcl/value/value.hpp"

namespace costack {
class Runtime;
}

namespace costack::module {

/// Where a provisioner runs, and who hears it.
struct Surroundings {
  std::filesystem::path folder{};
  std::map<std::string, std::optional<std::string>> environment{};
  std::function<void(std::string line)> say{};  ///< Called on the strand, perhaps outside the runtime.
};

/// Runs a `local-exec` provisioner, whose `arguments` are an object. If any is sensitive or ephemeral, neither the
/// command nor what it prints is shown. Call it inside `runtime`.
[[nodiscard]] Output<void> local_exec(std::reference_wrapper<Runtime> runtime, hcl::Value arguments,
                                      Surroundings surroundings);

}  // namespace costack::module
