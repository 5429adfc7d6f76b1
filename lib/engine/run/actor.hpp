#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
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

  /// The objects that this pass has made, in order, unless it began with nothing that it could go on to delete.
  std::vector<GoalPtr> creations;

 private:
  using Request = std::function<Output<ChangeReply>()>;
  using Recording = std::function<Change(const ChangeReply&)>;

  /// A step that asks no provider.
  Output<void> note(Step step, Change change);
  Output<void> perform(Step step, Operation intent, Request request, Recording recording);
  Output<std::optional<std::string>> attempt(Operation intent, Request request, Recording recording);
  Output<bool> remove_one(Deletion deletion, std::vector<Output<bool>> users, bool to_replace);
  [[nodiscard]] Change placing(ResourceRecord record);

  Pass* pass_;
};

/// The record of `goal` with its checked inputs, and with the object and history of `old`, if that is not null.
[[nodiscard]] ResourceRecord record_for(const Goal& goal, const CheckReply& checked, const ResourceRecord* old);

}  // namespace costack::engine
