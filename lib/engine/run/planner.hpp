#pragma once

#include <map>
#include <string>
#include <utility>

#include "engine/run/actor.hpp"

namespace costack::engine {

/// Asks providers what a change would take. It changes nothing.
class Planner : public OutlivesItsCoroutines {
 public:
  explicit Planner(Pass& pass) noexcept : pass_(&pass) {}

  /// Checks the goal's inputs and compares them with the record `old`; with 0, plans a new object.
  /// For a provider, it sets the goal's connection.
  [[nodiscard]] Output<Proposal> propose(GoalPtr goal, EntryId old);
  /// Whether the record would have to be replaced if it had these inputs.
  [[nodiscard]] Output<bool> would_replace(EntryId id, Map inputs);
  /// Whether the objects of the recorded provider `from` must be replaced to belong to `to`.
  [[nodiscard]] Output<bool> must_move(const std::string& from, const ConnectionPtr& to);

 private:
  Output<Proposal> propose_object(GoalPtr goal, DiffRequest request);
  Output<Proposal> propose_provider(GoalPtr goal, DiffRequest request);
  Output<DiffReply> compare_config(ConnectionPtr connection, Urn urn, Map before, Map after);

  Pass* pass_;
  std::map<std::pair<std::string, const ConfiguredProvider*>, Output<bool>> moves_;
};

}  // namespace costack::engine
