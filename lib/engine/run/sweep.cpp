#include "engine/run/sweep.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/run/planner.hpp"
#include "engine/run/registrar.hpp"
#include "engine/state/faults.hpp"
#include "engine/steps/decision.hpp"

namespace costack::engine {
namespace {

constexpr std::size_t most_suggestions = 10;

}  // namespace

Output<void> Sweep::read_all(std::vector<EntryId> ids) {
  std::vector<Output<void>> reads;
  reads.reserve(ids.size());
  for (const EntryId id : ids) {
    reads.push_back(reader_->refresh(id));
  }
  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (const Resolution<void> end = co_await reads[index].resolution(); end.failed()) {
      const Urn& urn = pass_->ledger.at(ids[index]).record.urn;
      pass_->fail(cannot("refresh", urn, end.error()), urn);
    }
  }
}

Output<void> Sweep::refresh_all(std::vector<Urn> settled) {
  for (const Urn& urn : settled) {
    static_cast<void>(pass_->targets.matches(urn));
  }
  const std::vector<EntryId> ids = unwanted(pass_->ledger, {}, pass_->targets, pass_->options().target_dependents);
  refuse_unmatched(*pass_, pass_->targets, "target");
  co_await read_all(ids);
  std::vector<EntryId> gone;
  std::ranges::copy_if(ids, std::back_inserter(gone), [this](EntryId id) {
    // While an old record of its URN stays, references would lead to that, perhaps in a cycle.
    const Row& row = pass_->ledger.at(id);
    return row.vanished &&
           (row.record.pending_delete || std::ranges::all_of(pass_->ledger.named(row.record.urn), &Row::vanished));
  });
  for (const EntryId id : gone) {
    pass_->hooks.note_gone(pass_->ledger.at(id).record);
  }
  if (!gone.empty()) {
    co_await pass_->commit(pass_->ledger.drop(gone));
  }
}

Output<void> Sweep::delete_unwanted() {
  std::vector<EntryId> doomed =
      unwanted(pass_->ledger, pass_->registry, pass_->targets, pass_->options().target_dependents);
  if (pass_->complete && !pass_->failed()) {
    refuse_unmatched(*pass_, pass_->targets, "target");
  }
  co_await read_all(doomed);
  apply_disposals(*pass_, doomed);
  for (const auto& [urn, error] : spare(pass_->ledger, pass_->registry, doomed)) {
    if (pass_->complete) {
      pass_->fail(cannot("delete", urn, error), urn);
    }
  }
  if (pass_->halted()) {
    co_return;
  }

  // The old halves of replacements may be ordered only through a group, which their new halves keep.
  std::unordered_set<EntryId> groups;
  for (const Row& row : pass_->ledger.rows()) {
    if (!doomed.empty() && !row.removed && row.record.type == group_type) {
      groups.insert(row.id);
    }
  }
  for (const EntryId id : doomed) {
    groups.erase(id);
  }
  std::vector<Deletion> deletions = order_deletions(pass_->ledger, pass_->registry, std::move(doomed), false, groups);
  suggest_aliases(deletions);

  for (Deletion& deletion : deletions) {
    const ResourceRecord& record = pass_->ledger.at(deletion.id).record;
    if (deletion.stays) {
      continue;
    }
    deletion.step.undecided = !pass_->complete && !record.pending_delete;
    note_deletion(*pass_, deletion);
    if (deletion.asks_provider) {
      co_await pass_->obtain_consent(deletion.step);
    }
  }
  co_await actor_->remove(std::move(deletions), false);
  co_await restore_casualties();
}

void Sweep::suggest_aliases(const std::vector<Deletion>& deletions) {
  if (pass_->run->has_previewed) {
    return;
  }
  const auto renames = likely_renames(pass_->ledger, pass_->registry, deletions);
  for (std::size_t index = 0; index < std::min(renames.size(), most_suggestions); ++index) {
    const auto& [from, to] = renames[index];
    const std::string alias =
        from.qualified_type() == to.qualified_type() ? ".name = " + shown(from.name()) : ".urn = " + shown(from.str());
    const std::string remedy = pass_->ledger.live(to)->record.from_module
                                   ? "a `moved` block"
                                   : fmt::format("the option `.aliases = {{{{{}}}}}`", alias);
    pass_->say(
        Severity::warning,
        fmt::format("{} is created with the inputs of {}, which is deleted. If it was renamed, {} keeps its object",
                    shown(to.name()), shown(from.name()), remedy),
        to);
  }
}

/// Deleting an object under its old name also deletes what was just made under a new one, if they are the same.
Output<void> Sweep::restore_casualties() {
  pass_->resume();
  std::unordered_map<Urn, Output<void>> restorations;
  for (const GoalPtr& goal : actor_->suspects()) {
    const ResourceRecord& wanted = goal->record;
    std::vector<Output<void>> earlier;
    for (const Urn& urn : wanted.dependencies) {
      if (const auto found = restorations.find(urn); found != restorations.end()) {
        earlier.push_back(found->second);
      }
    }
    const Urn urn = wanted.urn;
    restorations[urn] = restore(goal, std::move(earlier));
  }
  for (const auto& [urn, restoration] : restorations) {
    if (const Resolution<void> end = co_await restoration.resolution(); end.failed()) {
      pass_->fail(cannot("restore", urn, end.error()), urn);
    }
  }
}

Output<void> Sweep::restore(GoalPtr goal, std::vector<Output<void>> earlier) {
  const Row& row = *pass_->ledger.live(goal->record.urn);
  if ((co_await reader_->look(row.id, goal->connection)).state) {
    co_return;
  }
  const ResourceRecord lost = row.record;
  ResourceRecord gone = lost;
  gone.pending_replacement = true;
  co_await pass_->commit({.put = {{row.id, std::move(gone)}}});
  co_await join(std::move(earlier));

  Planner planner(*pass_);
  Step step = step_on(Action::create, lost);
  step.reason = "its object went with one that was deleted under another name";
  co_await actor_->create(goal, co_await planner.propose(goal, 0), std::move(step));
  if (pass_->ledger.live(lost.urn)->record.id != lost.id) {
    pass_->say(Severity::warning, "it has a new id, which the next update passes on to what depends on it", lost.urn);
  }
}

}  // namespace costack::engine
