#include "engine/run/cascade.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <unordered_set>

#include <costack/stack/errors.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/decision.hpp"

namespace costack::engine {

struct Cascade::Sweep {
  std::vector<EntryId> doomed;
  std::unordered_set<Urn> urns;
};

std::optional<bool> Cascade::planned(const Row& row) {
  const Modules& modules = pass_->run->modules;
  const bool targeted =
      pass_->targets.empty() || pass_->options().target_dependents || pass_->targets.matches(row.record.urn);
  if (!modules.present || row.record.pending_delete || !has_object(row.record) || !targeted) {
    return std::nullopt;
  }
  if (pass_->dry) {
    return false;  // That comes out when the program registers it.
  }
  const auto found = modules.goes_first.find(row.id);
  const auto registered = pass_->registry.find(row.record.urn);
  const bool is_open = registered == pass_->registry.end() || registered->second.fate == Registration::Fate::open;
  return found != modules.goes_first.end() ? std::optional(found->second && is_open) : std::nullopt;
}

Output<bool> Cascade::goes_too(EntryId id, std::shared_ptr<const Sweep> sweep) {
  const Row& row = pass_->ledger.at(id);
  const ResourceRecord& record = row.record;
  if (row.removed || !record.custom || record.external || record.pending_replacement) {
    co_return false;
  }
  const std::optional<bool> plan = planned(row);
  if (plan == true) {
    co_await reader_->refresh(id);
    co_return !record.pending_replacement;
  }
  // An old record that is the last of its URN, or a provider's, is still named by others, and waits for the end.
  // A live one that the program has registered already no longer depends on what is being replaced.
  if (record.pending_delete ? is_provider(record) || pass_->ledger.live(record.urn) == nullptr
                            : pass_->registry.contains(record.urn)) {
    co_return false;
  }
  const auto goes = [&sweep](const Urn& urn) { return sweep->urns.contains(urn); };
  const bool bound = goes(provider_urn(record.provider)) || goes(record.deleted_with) ||
                     std::ranges::any_of(record.replace_with, goes);
  if (!bound && (plan || !inputs_without(record, goes))) {
    co_return false;
  }
  co_await reader_->refresh(id);
  if (bound || record.pending_replacement) {
    co_return !record.pending_replacement;
  }
  const Resolution<bool> replaced = co_await planner_->would_replace(id, *inputs_without(record, goes)).resolution();
  if (replaced.failed()) {
    // Its stored inputs may lack write-only values. It is then decided when the program registers it.
    pass_->say(Severity::warning,
               std::string("it is not deleted first, as its provider could not say whether it must be: ") +
                   replaced.error().what(),
               record.urn);
    co_return false;
  }
  co_return replaced.known() ? ready(replaced.value()) : unknown<bool>();
}

Result<void> Cascade::check_deletable(const ResourceRecord& dependent) {
  const std::string name = shown(dependent.urn.name());
  if (dependent.protect && !dependent.pending_delete) {
    return Error::disclosed(StackErrc::protected_resource,
                            name + " would have to be replaced along with it, and is protected", {});
  }
  if (!pass_->targets.empty() && !pass_->options().target_dependents && !pass_->targets.matches(dependent.urn)) {
    return Error::disclosed(
        Errc::invalid_argument,
        name + " would have to be replaced along with it, and is no target. Target that too, or all dependents", {});
  }
  return success();
}

Output<void> Cascade::clear(EntryId root) {
  const auto sweep = std::make_shared<Sweep>();
  std::map<std::size_t, EntryId> candidates;
  const auto look_behind = [&](const Row& row) {
    for (const Row* user : pass_->ledger.users(row.record.urn)) {
      if (user->rank > row.rank) {
        candidates.emplace(user->rank, user->id);
      }
    }
  };
  const auto doom = [&](const Row& row) {
    sweep->doomed.push_back(row.id);
    if (!row.record.pending_delete) {
      sweep->urns.insert(row.record.urn);
    }
    look_behind(row);
  };
  // A plan may take down what depends on the root only through resources that stay.
  const bool follows_plan = pass_->run->modules.present && !pass_->dry;
  std::unordered_set<EntryId> between;
  doom(pass_->ledger.at(root));

  std::list<Semaphore::Held> held;
  while (!candidates.empty()) {
    const EntryId id = candidates.extract(candidates.begin()).mapped();
    co_await lock_of(id).acquire();
    held.emplace_back(lock_of(id));
    if (const Row& row = pass_->ledger.at(id); co_await goes_too(id, sweep)) {
      if (planned(row) != true) {
        apply_disposals(*pass_, {id});
        check_deletable(row.record).value();
      }
      doom(row);
    } else if (follows_plan && !row.removed && !swept_.contains(id)) {
      between.insert(id);
      look_behind(row);
    } else {
      held.pop_back();
    }
  }

  std::vector<Deletion> deletions = order_deletions(pass_->ledger, pass_->registry, sweep->doomed, true, between);
  for (Deletion& deletion : deletions) {
    const auto& replaced_as = pass_->run->modules.replaced_as;
    if (const auto name = replaced_as.find(deletion.id); follows_plan && name != replaced_as.end()) {
      deletion.step.urn = name->second;
    }
    if (follows_plan && pass_->run->modules.unwanted.contains(deletion.id)) {
      deletion.step.action = Action::remove;
    } else if (deletion.id != root && deletion.step.reason.empty()) {
      deletion.step.reason = "it depends on " + shown(pass_->ledger.at(root).record.urn.name()) + ", which is replaced";
    }
    if (deletion.asks_provider) {
      Step question = deletion.step;
      // Consent to delete the old record of a URN is none to delete the live one.
      if (!pass_->ledger.at(deletion.id).record.pending_delete && pass_->ledger.named(question.urn).size() > 1) {
        question.action = Action::replace;
      }
      question.delete_first = true;
      co_await pass_->obtain_consent(std::move(question));
    }
  }
  if (!co_await actor_->remove(std::move(deletions), true)) {
    co_await unknown<void>();
  }
  if (follows_plan) {
    swept_.merge(between);
    for (const EntryId id : sweep->doomed) {
      swept_.insert(id);
      // Its step has been told, so the record leaves in silence.
      pass_->ledger.at(id).vanished |= pass_->run->modules.unwanted.contains(id);
    }
  }
}

}  // namespace costack::engine
