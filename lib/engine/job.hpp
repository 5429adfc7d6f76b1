#pragma once

#include <cstdint>
#include <optional>

#include <costack/program/context.hpp>
#include <costack/stack/options.hpp>

namespace costack::engine {

/// One operation on a stack, for either engine.
struct Job {
  enum class Kind : std::uint8_t { preview, up, import, refresh, destroy };

  Kind kind = Kind::preview;
  std::optional<Program> program{};  ///< For the first three kinds; for a destroy, to declare its hooks.
  RunOptions options{};
};

/// How a job ended. Each of `summary.errors` has been told as an event; `Finished` has not.
struct Outcome {
  Summary summary{};
  bool complete = true;  ///< See `Plan::complete`.
  bool idle = false;     ///< Of a preview: an update would do nothing, and end just so.
};

}  // namespace costack::engine
