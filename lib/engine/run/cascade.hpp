#pragma once

#include <unordered_map>

#include "engine/run/planner.hpp"
#include "engine/run/reader.hpp"

namespace costack::engine {

/// Clears the way for a replacement that deletes first.
class Cascade : public OutlivesItsCoroutines {
 public:
  Cascade(Pass& pass, Reader& reader, Planner& planner, Actor& actor) noexcept
      : pass_(&pass), reader_(&reader), planner_(&planner), actor_(&actor) {}

  /// Held by whoever decides on a record or changes it. Whoever holds several takes them by rank, so none deadlock.
  [[nodiscard]] Semaphore& lock_of(EntryId id) { return locks_[id]; }

  /// Deletes the object of `root`, whose lock the caller holds, and before it the dependents that would be replaced
  /// along with it. Their records stay, pending replacement. Nothing is deleted unless all of them may be.
  [[nodiscard]] Output<void> clear(EntryId root);

 private:
  struct Sweep;

  Output<bool> goes_too(EntryId id, std::shared_ptr<const Sweep> sweep);
  [[nodiscard]] Result<void> check_deletable(const ResourceRecord& dependent);

  Pass* pass_;
  Reader* reader_;
  Planner* planner_;
  Actor* actor_;
  std::unordered_map<EntryId, Semaphore> locks_;
};

}  // namespace costack::engine
