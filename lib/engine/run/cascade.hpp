#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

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

  /// What the preview decides, or decided, for a dependent. Empty if it has no say.
  [[nodiscard]] std::optional<bool> planned(const Row& row);
  Output<bool> goes_too(EntryId id, std::shared_ptr<const Sweep> sweep);
  [[nodiscard]] Result<void> check_deletable(const ResourceRecord& dependent);

  Pass* pass_;
  Reader* reader_;
  Planner* planner_;
  Actor* actor_;
  std::unordered_map<EntryId, Semaphore> locks_;
  std::unordered_set<EntryId> swept_;  // All that the plan takes down behind these is gone.
};

}  // namespace costack::engine
