#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/run/pass.hpp"
#include "engine/steps/deletions.hpp"

namespace costack::engine {

/// A resource as the program wants it.
struct Goal {
  ResourceRecord record{};  ///< With its inputs as given.
  Timeouts timeouts{};
  ConnectionPtr connection{};  ///< Its provider; for a provider, itself. Null for a component.
  bool after_changes = false;  ///< Something that it depends on has had a step.
  std::optional<ModuleTerms> module{};
  Map prior_outputs{};      ///< Of a module's resource that has been updated or replaced.
  std::size_t made_at = 0;  ///< When its object began to be made, on the actor's clock. 0 if it was not.
};

using GoalPtr = std::shared_ptr<Goal>;

/// Carries steps out, or in a preview makes as if it had. An intent is durable before a provider is asked to change
/// anything, and the outcome before the step ends.
class Actor : public OutlivesItsCoroutines {
 public:
  explicit Actor(Pass& pass) noexcept : pass_(&pass) {}

  /// Makes the object. It takes the place of the live record of its URN, whose object, if any, is left to be deleted.
  [[nodiscard]] Output<void> create(GoalPtr goal, Proposal proposal, Step step);
  [[nodiscard]] Output<void> update(GoalPtr goal, Proposal proposal, Step step, EntryId id);
  /// Records an object that exists, in the same way as `create`, unless the live record is of that very object.
  [[nodiscard]] Output<void> adopt(ResourceRecord record, Step step);
  /// Deletes side by side, each once its users are gone. With `to_replace`, live records stay, pending replacement.
  /// Gives whether all went. The user's consent must have been obtained.
  [[nodiscard]] Output<bool> remove(std::vector<Deletion> deletions, bool to_replace);

  /// Notes a resource that has reached its goal, for `suspects`.
  void note_reached(GoalPtr goal);
  /// The resources whose objects a deletion in this pass may have taken along, because two records named one object:
  /// those made before a deletion of their type, and those with the id or the inputs of a deleted one. Users come last.
  [[nodiscard]] std::vector<GoalPtr> suspects() const;

 private:
  using Request = std::function<Output<ChangeReply>()>;
  using Recording = std::function<Change(const ChangeReply&)>;

  /// `create` and `update`, without hooks.
  Output<void> make(GoalPtr goal, Proposal proposal, Step step);
  Output<void> amend(GoalPtr goal, Proposal proposal, Step step, EntryId id);
  /// Calls `act` between the hooks of a create or, if there is an `old` record, an update.
  Output<void> with_hooks(std::optional<ResourceRecord> old, ResourceRecord wanted, std::function<Output<void>()> act);
  /// Whether deleting these would skip no hook. If it would, the pass has failed.
  [[nodiscard]] bool has_hooks_for(const std::vector<Deletion>& deletions) const;

  /// A step that asks no provider.
  Output<void> note(Step step, Change change);
  /// Of the steps that share `given_up`, none starts once one has failed.
  Output<void> perform(Step step, Operation intent, Request request, Recording recording,
                       std::shared_ptr<bool> given_up = {});
  Output<std::optional<std::string>> attempt(Operation intent, Request request, Recording recording);
  /// Attempts for as long as error hooks ask for it. `slot` is free while they run, since they may invoke.
  Output<std::optional<std::string>> persist(Operation intent, Request request, Recording recording,
                                             std::reference_wrapper<std::optional<Semaphore::Held>> slot);
  Output<bool> remove_one(Deletion deletion, std::vector<Output<bool>> users, std::shared_ptr<bool> cascade_failed);
  [[nodiscard]] Change placing(ResourceRecord record);

  struct Deleted {
    std::size_t last = 0;  // On `clock_`.
    std::unordered_set<std::string> marks;
  };

  Pass* pass_;
  std::size_t clock_ = 0;
  std::vector<GoalPtr> reached_;
  std::unordered_map<std::string, Deleted> deleted_;  // By type.
};

/// The record of `goal` with its checked inputs, and with the object and history of `old`, if that is not null.
[[nodiscard]] ResourceRecord record_for(const Goal& goal, const CheckReply& checked, const ResourceRecord* old);

}  // namespace costack::engine
