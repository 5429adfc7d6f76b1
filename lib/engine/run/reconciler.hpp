#pragma once

#include <optional>
#include <string>

#include "engine/run/cascade.hpp"

namespace costack::engine {

/// Takes one resource from its record, if it has one, to its goal.
class Reconciler : public OutlivesItsCoroutines {
 public:
  Reconciler(Pass& pass, Reader& reader, Actor& actor)
      : forced(pass.options().replace),
        pass_(&pass),
        reader_(&reader),
        actor_(&actor),
        planner_(pass),
        cascade_(pass, reader, planner_, actor) {}

  /// Gives the last step that it took, if any. The live record of its URN is then the goal's.
  [[nodiscard]] Output<std::optional<Action>> reconcile(GoalPtr goal);
  /// Records an object that the stack does not manage. `id` is empty if it is not known.
  [[nodiscard]] Output<void> read(GoalPtr goal, std::string id);
  /// Records the object `id` as the goal's, whatever their differences.
  [[nodiscard]] Output<void> import(GoalPtr goal, std::string id);

  Selection forced;

 private:
  Output<std::optional<std::string>> inspect(GoalPtr goal, EntryId id, bool is_forced);
  Output<std::optional<Action>> amend(GoalPtr goal, EntryId id, std::optional<std::string> reason);
  Output<void> create(GoalPtr goal);
  Output<void> replace(GoalPtr goal, EntryId id, Step step, bool provider_deletes_first);
  Output<ObjectReply> find(GoalPtr goal, std::string id);
  Output<void> displace(ResourceRecord record, Step step);

  Pass* pass_;
  Reader* reader_;
  Actor* actor_;
  Planner planner_;
  Cascade cascade_;
};

}  // namespace costack::engine
