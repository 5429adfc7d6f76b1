#pragma once

#include "engine/run/actor.hpp"
#include "engine/run/reader.hpp"

namespace costack::engine {

/// The end of a pass: what becomes of the records that no program has asked for.
class Sweep : public OutlivesItsCoroutines {
 public:
  Sweep(Pass& pass, Reader& reader, Actor& actor) noexcept : pass_(&pass), reader_(&reader), actor_(&actor) {}

  /// Deletes what was not registered, and the old halves of replacements. Call it only after a clean run, or to
  /// destroy.
  [[nodiscard]] Output<void> delete_unwanted();
  /// Reads the targeted objects, and drops the records of those that are gone.
  [[nodiscard]] Output<void> refresh_all(std::vector<Urn> settled);

 private:
  Output<void> read_all(std::vector<EntryId> ids);
  void suggest_aliases(const std::vector<Deletion>& deletions);
  Output<void> restore_casualties();
  Output<void> restore(GoalPtr goal, std::vector<Output<void>> earlier);

  Pass* pass_;
  Reader* reader_;
  Actor* actor_;
};

}  // namespace costack::engine
