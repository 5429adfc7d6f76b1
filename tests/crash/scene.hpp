#pragma once

#include <map>
#include <string>

#include "cli/harness.hpp"
#include "engine/state/record.hpp"

namespace costack::crash {

using cli::testing::Child;
using cli::testing::Contains;
using cli::testing::Ended;
using cli::testing::Strings;

// Exit codes.
inline constexpr int busy = 5;
inline constexpr int must_settle = 6;

/// The history: up with each edition of the program, then destroy.
enum class Stage : std::uint8_t { create, change, destroy };

/// A project that stands just before a stage of the history, and can be put back there.
class Scene {
 public:
  explicit Scene(Stage stage, int parallel = 1);

  void rewind() const;
  /// The command that runs the stage.
  [[nodiscard]] Strings command() const;
  /// Runs it, and waits until no provider is left.
  [[nodiscard]] Ended attempt() const;

  /// Fails the test unless it loads. Empty if there is no stack.
  [[nodiscard]] engine::Snapshot state() const;
  /// The state and the objects account for each other, but for what is in flight.
  void check_accounts() const;
  /// Sees that interrupted creates are named and block the stage, and answers each truthfully.
  void settle();
  /// The objects are exactly those that the stage should leave, and nothing is in flight.
  void check_outcome() const;
  /// Runs the stage to its end, and checks the outcome.
  void converge();
  /// Destroys the stack, and sees that nothing is left.
  void destroy();

  cli::testing::Project project;

 private:
  using Objects = std::map<std::string, Map>;  ///< By id.

  [[nodiscard]] Objects objects() const;
  /// The ids of the objects that have no record, by label.
  [[nodiscard]] std::map<std::string, std::string> strays(const engine::Snapshot& snapshot) const;
  void check_empty() const;

  Stage stage_;
  int parallel_;
  Objects at_start_;
};

}  // namespace costack::crash
