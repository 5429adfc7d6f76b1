#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <costack/program/severity.hpp>
#include <costack/stack/changes.hpp>

// What a run tells as it goes. No event holds a secret, unless the run shows secrets.
namespace costack {

enum class Phase : std::uint8_t { preview, update, refresh, destroy };

struct PhaseStarted {
  Phase phase = Phase::preview;
};

/// In a preview.
struct StepPlanned {
  Step step{};
};

struct StepStarted {
  Step step{};
};

/// The step's outcome is durable. Every `StepStarted` gets one.
struct StepEnded {
  Step step{};
  std::optional<Error> error{};
};

/// An object has changed outside the stack. See `Changes::drift`.
struct DriftFound {
  Step step{};
};

/// From the program, a provider or the engine. Each error of a run is told once, here or in a `StepEnded`.
struct Message {
  Severity severity = Severity::info;
  std::string text{};
  Urn urn{};  ///< May be empty.
};

/// The last event of every run, failed ones too. A preview's summary holds what it planned.
struct Finished {
  Summary summary{};
};

using Event = std::variant<PhaseStarted, StepPlanned, StepStarted, StepEnded, DriftFound, Message, Finished>;

}  // namespace costack
