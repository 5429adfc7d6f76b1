#include "engine/run/reconciler.hpp"

#include <costack/stack/errors.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/decision.hpp"
#include "engine/steps/goal.hpp"
#include "value/secrecy.hpp"

namespace costack::engine {
namespace {

Step step_from(Action action, const ResourceRecord* old, const Goal& goal, const Proposal& proposal,
               const std::vector<PropertyPath>& replacing = {}) {
  ResourceRecord wanted = record_for(goal, proposal.checked, old);
  Step step = step_on(action, wanted);
  if (old == nullptr && is_provider(wanted)) {
    wanted.inputs = wanted.outputs;
  }
  step.differences = differences(old, wanted, proposal.diff, replacing);
  return step;
}

/// Without the option import_id to tell of the import, deleting the other record would later take the object.
void refuse_second_record(const Ledger& ledger, const ResourceRecord& record) {
  for (const Row& row : ledger.rows()) {
    const ResourceRecord& other = row.record;
    if (!row.removed && !other.external && !other.pending_replacement && other.type == record.type && record.id &&
        other.id == record.id) {
      throw Error::disclosed(Errc::invalid_argument,
                             "the stack manages that object already, as " + shown(other.urn.name()) +
                                 ". Rename it with an alias, or with `state mv`",
                             {});
    }
  }
}

}  // namespace

Output<std::optional<Action>> Reconciler::reconcile(GoalPtr goal) {
  const ResourceRecord& wanted = goal->record;
  const Row* old = pass_->ledger.live(wanted.urn);
  std::optional<Semaphore::Held> lock;
  std::optional<std::string> reason;
  const bool is_forced = forced.matches(wanted.urn);
  if (old != nullptr) {
    co_await cascade_.lock_of(old->id).acquire();
    lock.emplace(cascade_.lock_of(old->id));
    reason = co_await inspect(goal, old->id, is_forced);
    if (pass_->dry) {
      pass_->run->modules.goes_first[old->id] = false;
    }
  }
  if (old != nullptr && (old->vanished || old->record.external)) {
    old = nullptr;
  }

  if (needs_import(old != nullptr ? &old->record : nullptr, wanted)) {
    co_await import(goal, wanted.import_id);
    const std::optional<Action> action = co_await amend(goal, pass_->ledger.live(wanted.urn)->id, std::nullopt);
    co_return old != nullptr ? Action::replace : action.value_or(Action::import);
  }
  if (old == nullptr) {
    co_await create(goal);
    co_return Action::create;
  }
  co_return co_await amend(goal, old->id, std::move(reason));
}

/// Reads the object through the provider that will be responsible for it. Gives why it must be replaced, if it must.
Output<std::optional<std::string>> Reconciler::inspect(GoalPtr goal, EntryId id, bool is_forced) {
  const ResourceRecord& old = pass_->ledger.at(id).record;
  std::optional<std::string> reason;
  if (is_forced) {
    reason = "that was asked for";
  } else if (goal->module && !goal->module->replace_because.empty()) {
    reason = goal->module->replace_because;
  }
  ConnectionPtr through;
  if (has_object(old) && goal->connection != nullptr && old.provider != goal->record.provider && !old.external &&
      !old.pending_replacement && !reason) {
    if (co_await planner_.must_move(old.provider, goal->connection)) {
      reason = "its provider changes";
    } else {
      co_await reader_->require_visible(id, goal->connection);
      through = goal->connection;
    }
  }
  co_await reader_->refresh(id, through);
  co_return reason ? reason : forced_replacement(pass_->ledger.at(id), goal->record, pass_->ledger, pass_->registry);
}

Output<void> Reconciler::create(GoalPtr goal) {
  Proposal proposal = co_await planner_.propose(goal, 0);
  Step step = step_from(Action::create, nullptr, *goal, proposal);
  co_await actor_->create(std::move(goal), std::move(proposal), std::move(step));
}

Output<std::optional<Action>> Reconciler::amend(GoalPtr goal, EntryId id, std::optional<std::string> reason) {
  const ResourceRecord& old = pass_->ledger.at(id).record;
  if (reason) {
    Step step = step_on(Action::replace, old);
    step.reason = std::move(*reason);
    co_await replace(goal, id, std::move(step), false);
    co_return Action::replace;
  }

  Proposal proposal = co_await planner_.propose(goal, id);
  ResourceRecord record = record_for(*goal, proposal.checked, &old);
  if (const std::vector<PropertyPath> replacing = replacing_changes(old, record, proposal.diff); !replacing.empty()) {
    co_await replace(goal, id, step_from(Action::replace, &old, *goal, proposal, replacing),
                     proposal.diff.delete_first);
    co_return Action::replace;
  }
  if (is_provider(old) && proposal.diff.changed) {
    std::vector<Output<void>> checks;
    for (const EntryId user : pass_->ledger.served_by(provider_reference(old))) {
      checks.push_back(reader_->require_visible(user, goal->connection));
    }
    co_await join(std::move(checks));
  }
  if (proposal.diff.changed || !old.init_errors.empty()) {
    Step step = step_from(Action::update, &old, *goal, proposal);
    step.reason = proposal.diff.changed ? "" : "its last change did not finish";
    goal->prior_outputs = goal->module ? old.outputs : Map();
    co_await actor_->update(goal, std::move(proposal), std::move(step), id);
    co_return Action::update;
  }

  if (proposal.diff.planned_outputs) {
    record.outputs = with_secrecy(record, std::move(*proposal.diff.planned_outputs));
  }
  if (record != old) {
    co_await pass_->commit({.put = {{id, std::move(record)}}});
  }
  co_return std::nullopt;
}

Output<void> Reconciler::replace(GoalPtr goal, EntryId id, Step step, bool provider_deletes_first) {
  const ResourceRecord& old = pass_->ledger.at(id).record;
  check_replaceable(old, goal->record).value();
  // Planned before anything is deleted, so that inputs which the provider refuses cost nothing.
  Proposal proposal = co_await planner_.propose(goal, 0);
  if (step.differences.empty()) {
    step.differences = differences(&old, record_for(*goal, proposal.checked, nullptr), {});
  }
  step.parent = goal->record.parent;
  step.custom = goal->record.custom;
  step.delete_first =
      old.pending_replacement || deletes_first(old, goal->record, provider_deletes_first || proposal.diff.delete_first);
  goal->prior_outputs = goal->module ? old.outputs : Map();
  if (Modules& modules = pass_->run->modules; modules.present && pass_->dry) {
    step.delete_first |= goal->record.delete_before_replace != false && uses_cleared(*pass_, old);
    modules.goes_first[id] = step.delete_first;
    modules.replaced_as[id] = old.urn;
  }
  if (!old.pending_replacement) {
    if (has_object(old)) {
      co_await pass_->obtain_consent(step);
    }
    if (step.delete_first) {
      co_await cascade_.clear(id);
    }
  }
  co_await actor_->create(std::move(goal), std::move(proposal), std::move(step));
}

Output<ObjectReply> Reconciler::find(GoalPtr goal, std::string id) {
  const ResourceRecord& wanted = goal->record;
  ObjectReply found = co_await pass_->ask(goal->connection, &Provider::import_object,
                                          ImportRequest{wanted.type, wanted.urn, id, wanted.inputs},
                                          {wanted.urn, secrets_in({wanted.inputs}), wanted.timeouts.read});
  if (!found.state) {
    co_return Error::disclosed(Errc::not_found, "no object has the id " + shown(id), {});
  }
  co_return found;
}

/// Records an existing object under a URN. If that had another, the other is to be deleted, as in a replacement.
Output<void> Reconciler::displace(ResourceRecord record, Step step) {
  const Row* old = pass_->ledger.live(record.urn);
  if (old != nullptr && has_object(old->record) && !old->record.external && !old->record.pending_replacement &&
      old->record.id != record.id) {
    if (old->record.protect) {
      throw Error::disclosed(StackErrc::protected_resource,
                             "the object that it has now is protected, and would have to be deleted", {});
    }
    co_await pass_->obtain_consent(step_on(Action::remove_replaced, old->record));
  }
  co_await actor_->adopt(std::move(record), std::move(step));
}

Output<void> Reconciler::import(GoalPtr goal, std::string id) {
  ResourceRecord record = goal->record;
  if (!goal->connection->checked.inputs.contains_unknowns()) {
    const ObjectReply found = co_await find(goal, id);
    if (found.inputs || record.inputs.contains_unknowns()) {
      record.inputs = with_secrets_of(goal->record.inputs, found.inputs.value_or(Map()));
    } else {
      record.inputs = (co_await planner_.propose(goal, 0)).checked.inputs_to_store();
    }
    take_object(record, *found.state);
    record.outputs = with_secrecy(goal->record, std::move(record.outputs));
  } else {
    record.id = id;
  }
  if (record.import_id.empty()) {
    refuse_second_record(pass_->ledger, record);
  }
  Step step = step_on(Action::import, record);
  co_await displace(std::move(record), std::move(step));
}

Output<void> Reconciler::read(GoalPtr goal, std::string id) {
  ResourceRecord record = goal->record;
  std::optional<Semaphore::Held> lock;
  if (const Row* old = pass_->ledger.live(record.urn)) {
    co_await cascade_.lock_of(old->id).acquire();
    lock.emplace(cascade_.lock_of(old->id));
    co_await reader_->refresh(old->id);
  }
  if (!id.empty()) {
    take_object(record, *(co_await find(goal, id)).state);
  }
  Step step = step_on(Action::read, record);
  co_await displace(std::move(record), std::move(step));
}

}  // namespace costack::engine
