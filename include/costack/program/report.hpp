#pragma once

#include <source_location>
#include <vector>

#include <costack/async/error.hpp>
#include <costack/value/value.hpp>

namespace costack {

/// How a run of a program ended.
struct RunReport {
  /// All work was joined, nothing failed unhandled, and the engine was told that it may delete what was not registered.
  bool clean = false;
  /// Why it was not clean. Each was logged to the engine too, if that could be reached.
  std::vector<Error> errors{};
  /// Resources whose operation failed. The engine reports these, and fails the run, itself.
  std::vector<Urn> failed_resources{};
  /// Where code that could have registered resources stopped early. In a preview this is a warning, and no error.
  std::vector<std::source_location> cut_short{};
  /// The stack's outputs, if clean.
  Map outputs{};
  /// The program called `is_preview`, so an update may ask for other things than its preview did.
  bool asked_if_preview = false;

  [[nodiscard]] bool succeeded() const noexcept { return clean && failed_resources.empty(); }
};

}  // namespace costack
