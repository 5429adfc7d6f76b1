#include "engine/run/actor.hpp"

#include <algorithm>
#include <chrono>

#include <boost/algorithm/hex.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/steps/goal.hpp"

namespace costack::engine {
namespace {

std::chrono::seconds whole(double seconds) {
  return std::chrono::ceil<std::chrono::seconds>(std::chrono::duration<double>(seconds));
}

Error in_doubt(const Error& error) {
  return error.disclosed_context("the outcome is not known, and is left for the next run to settle", {});
}

/// What two records of one object are likely to share.
std::vector<std::string> marks_of(const ResourceRecord& record) {
  std::vector<std::string> marks{Value(record.inputs).to_string()};
  if (record.id) {
    marks.push_back(*record.id);
  }
  return marks;
}

void take_plan(ResourceRecord& record, const DiffReply& diff) {
  if (has_object(record)) {
    record.outputs = with_secrecy(record, diff.planned_outputs.value_or(Map()));
  }
}

}  // namespace

ResourceRecord record_for(const Goal& goal, const CheckReply& checked, const ResourceRecord* old) {
  ResourceRecord record = goal.record;
  record.inputs = checked.inputs_to_store();
  if (old != nullptr) {
    take_object(record, object_of(*old));
    record.created = old->created;
    record.modified = old->modified;
    record.source_position = old->source_position;
    record.pulumi_fields = old->pulumi_fields;
  }
  if (is_provider(record)) {
    record.outputs = with_secrecy(record, record.inputs);
    record.inputs = join_provider_inputs({goal.connection->spec, record.inputs});
    if (const Value* version = record.inputs.find("version")) {
      record.outputs.set("version", *version);
    }
  }
  return record;
}

Change Actor::placing(ResourceRecord record) {
  record.created = record.modified = timestamp();
  Change change;
  const Row* old = pass_->ledger.live(record.urn);
  // Users name a provider by its id, so its old record must stay until they have moved on.
  // So must that of a component which has delete hooks, until those have run.
  if (old != nullptr && (is_provider(old->record) || ((has_object(old->record) || has_delete_hooks(old->record)) &&
                                                      !old->record.pending_replacement && !old->record.external))) {
    Row& row = pass_->ledger.at(old->id);
    row.vanished = row.record.pending_replacement;  // A cascade has told of its step.
    row.retired = true;
    change.put.emplace_back(Entry{row.id, row.record}).resource.pending_delete = true;
  } else if (old != nullptr) {
    change.remove.push_back(old->id);
  }
  change.put.push_back({pass_->new_id(), std::move(record)});
  return change;
}

Output<void> Actor::note(Step step, Change change) {
  step = pass_->begin(std::move(step));
  const Resolution<void> end = co_await pass_->commit(std::move(change)).resolution();
  if (const auto error = pass_->end(std::move(step), end.failed() ? std::optional(end.error()) : std::nullopt)) {
    co_await failed<void>(*error);
  }
}

Output<void> Actor::perform(Step step, Operation intent, Request request, Recording recording,
                            std::shared_ptr<bool> given_up) {
  co_await pass_->run->slots.acquire();
  std::optional<Semaphore::Held> slot(std::in_place, pass_->run->slots);
  if (pass_->halted() || (given_up && *given_up)) {
    co_await unknown<void>();
  }
  step = pass_->begin(std::move(step));
  const auto end = co_await (intent.resource.hooks.empty()
                                 ? attempt(std::move(intent), std::move(request), std::move(recording))
                                 : persist(std::move(intent), std::move(request), std::move(recording), std::ref(slot)))
                       .resolution();
  if (end.known() && end.value()) {
    step.id = *end.value();
  }
  if (end.failed() && given_up) {
    *given_up = true;
  }
  if (const auto error = pass_->end(std::move(step), end.failed() ? std::optional(end.error()) : std::nullopt)) {
    co_await failed<void>(*error);
  }
}

Output<std::optional<std::string>> Actor::attempt(Operation intent, Request request, Recording recording) {
  const EntryId id = intent.id = pass_->new_id();
  const bool leaves_object = intent.kind != Operation::Kind::deleting;
  Change beginning;
  beginning.begin.push_back(std::move(intent));
  co_await pass_->commit(std::move(beginning));

  ChangeReply reply{.error = Error::disclosed(Errc::cancelled, "the run was aborted", {})};
  if (pass_->run->cancellation->stage() != Cancellation::Stage::aborting) {
    const Resolution<ChangeReply> end = co_await request().resolution();
    reply = end.known() ? end.value() : ChangeReply{.error = end.error()};
  }
  if (!reply.state && reply.error && reply.error->code() == Errc::unavailable) {
    co_return in_doubt(*reply.error);
  }
  if (!reply.state && !reply.error && leaves_object) {
    co_return in_doubt(Error::disclosed(Errc::failed, "the provider gave neither an object nor an error", {}));
  }

  Change outcome = reply.state || !reply.error ? recording(reply) : Change();
  outcome.end.push_back(id);
  const std::optional<std::string> object_id = reply.state ? reply.state->id : std::nullopt;
  if (const Resolution<void> written = co_await pass_->commit(std::move(outcome)).resolution(); written.failed()) {
    co_return written.error().disclosed_context(
        "the provider has answered" + (object_id ? ", with the id " + shown(*object_id) : "") +
            ", but that is not recorded, and is left for the next run to settle",
        {});
  }
  if (reply.error) {
    co_return Error::disclosed(Errc::resource_failed, reply.error->what(), {});
  }
  co_return object_id;
}

Output<void> Actor::make(GoalPtr goal, Proposal proposal, Step step) {
  ResourceRecord record = record_for(*goal, proposal.checked, nullptr);
  if (is_provider(record)) {
    record.id = boost::algorithm::hex_lower(random_bytes(16));
  }
  if (pass_->dry || !has_object(record)) {
    take_plan(record, proposal.diff);
    step.planned = record.from_module ? Value(record.outputs) : Value();
    co_await note(std::move(step), placing(std::move(record)));
    co_return;
  }
  const auto request = [&] {
    goal->made_at = ++clock_;
    return pass_->call(goal->connection, &Provider::create,
                       CreateRequest{record.type, record.urn, proposal.checked.inputs, proposal.diff.plan,
                                     whole(record.timeouts.create)},
                       {record.urn, secrets_in({proposal.checked.inputs})});
  };
  const auto recording = [&](const ChangeReply& reply) {
    take_object(record, *reply.state);
    record.tainted = reply.error || (goal->module && goal->module->has_provisioners);
    return placing(std::move(record));
  };
  co_await perform(std::move(step), {.kind = Operation::Kind::creating, .resource = record}, request, recording);
}

void Actor::note_reached(GoalPtr goal) {
  if (!pass_->dry && pass_->ledger.was_loaded() && has_object(goal->record)) {
    reached_.push_back(std::move(goal));
  }
}

std::vector<GoalPtr> Actor::suspects() const {
  std::vector<GoalPtr> found;
  std::ranges::copy_if(reached_, std::back_inserter(found), [this](const GoalPtr& goal) {
    const auto deleted = deleted_.find(goal->record.type);
    if (deleted == deleted_.end() || goal->made_at != 0) {
      return deleted != deleted_.end() && goal->made_at < deleted->second.last;
    }
    return std::ranges::any_of(marks_of(pass_->ledger.live(goal->record.urn)->record),
                               [&deleted](const std::string& mark) { return deleted->second.marks.contains(mark); });
  });
  return found;
}

Output<void> Actor::amend(GoalPtr goal, Proposal proposal, Step step, EntryId id) {
  const ResourceRecord& old = pass_->ledger.at(id).record;
  ResourceRecord record = record_for(*goal, proposal.checked, &old);
  record.modified = timestamp();
  if (pass_->dry || !has_object(record)) {
    take_plan(record, proposal.diff);
    step.planned = record.from_module ? Value(record.outputs) : Value();
    co_await note(std::move(step), {.put = {{id, std::move(record)}}});
    co_return;
  }
  const auto request = [&] {
    return pass_->call(
        goal->connection, &Provider::update,
        UpdateRequest{record.type, record.urn, object_of(old), old.inputs, proposal.checked.inputs,
                      parse_paths(record.ignore_changes), proposal.diff.plan, whole(record.timeouts.update)},
        {record.urn, secrets_in({proposal.checked.inputs, old.inputs, old.outputs})});
  };
  const auto recording = [&](const ChangeReply& reply) {
    take_object(record, *reply.state);
    if (reply.error) {
      // With its old inputs, the next run tries again.
      record.inputs = old.inputs;
      record.outputs = with_secrecy(old, std::move(record.outputs));
      record.init_errors = {reply.error->what()};
    }
    return Change{.put = {{id, std::move(record)}}};
  };
  co_await perform(std::move(step), {.kind = Operation::Kind::updating, .target = id, .resource = record}, request,
                   recording);
}

Output<void> Actor::adopt(ResourceRecord record, Step step) {
  const Row* old = pass_->ledger.live(record.urn);
  if (old == nullptr || old->record.id != record.id) {
    return note(std::move(step), placing(std::move(record)));
  }
  record.created = old->record.created;
  record.modified = record.outputs == old->record.outputs ? old->record.modified : timestamp();
  pass_->ledger.at(old->id).vanished = false;
  return note(std::move(step), {.put = {{old->id, std::move(record)}}});
}

Output<bool> Actor::remove(std::vector<Deletion> deletions, bool to_replace) {
  if (!has_hooks_for(deletions)) {
    co_return false;
  }
  // What a cascade deletes after a failure would not be made again.
  const std::shared_ptr<bool> cascade_failed = to_replace ? std::make_shared<bool>(false) : nullptr;
  std::vector<Output<bool>> removals;
  removals.reserve(deletions.size());
  for (Deletion& deletion : deletions) {
    std::vector<Output<bool>> users;
    users.reserve(deletion.after.size());
    for (const std::size_t place : std::exchange(deletion.after, {})) {
      users.push_back(removals[place]);
    }
    removals.push_back(remove_one(std::move(deletion), std::move(users), cascade_failed));
  }
  bool all_went = true;
  for (const Output<bool>& removal : removals) {
    const Resolution<bool> end = co_await removal.resolution();
    if (end.failed()) {
      pass_->fail(end.error());
    }
    all_went = all_went && end.known() && end.value();
  }
  co_return all_went;
}

Output<bool> Actor::remove_one(Deletion deletion, std::vector<Output<bool>> users,
                               std::shared_ptr<bool> cascade_failed) {
  const bool to_replace = cascade_failed != nullptr;
  for (const Output<bool>& user : users) {
    if (!co_await user) {
      co_return false;
    }
  }
  if (pass_->halted() || (to_replace && *cascade_failed)) {
    co_return false;
  }
  if (deletion.stays) {
    co_return true;
  }
  Row& row = pass_->ledger.at(deletion.id);
  const ResourceRecord& record = row.record;
  const auto recording = [&](const ChangeReply& reply) {
    if (deletion.asks_provider && !pass_->dry) {
      Deleted& deleted = deleted_[record.type];
      deleted.last = ++clock_;
      std::ranges::move(marks_of(record), std::inserter(deleted.marks, deleted.marks.end()));
    }
    Change change{.end = pass_->interruptions_of(row.id)};
    if (reply.error) {
      take_object(change.put.emplace_back(Entry{row.id, record}).resource, *reply.state);
    } else if (to_replace && !record.pending_delete) {
      change.put.emplace_back(Entry{row.id, record}).resource.pending_replacement = row.retired = true;
      pass_->cleared.insert(record.urn);
    } else {
      change.remove.push_back(row.id);
    }
    return change;
  };

  std::optional<ResourceRecord> hooked;
  if (record.pending_replacement && !row.retired) {
    pass_->hooks.note_gone(record);
  } else if (has_delete_hooks(record) && !record.pending_replacement && pass_->hooks.check_deletable(record)) {
    hooked = record;
    const Resolution<void> end = co_await pass_->hooks.run(HookMoment::before_delete, &record, nullptr).resolution();
    if (end.failed()) {
      if (to_replace) {
        *cascade_failed = true;
      }
      pass_->fail(cannot("delete", record.urn, end.error()), record.urn);
      co_return false;
    }
  }

  if (row.vanished) {
    co_await pass_->commit(recording({}));
  } else if (pass_->dry || !deletion.asks_provider) {
    co_await note(std::move(deletion.step), recording({}));
  } else {
    const Resolution<ConnectionPtr> connection = co_await pass_->provider(record.provider).resolution();
    if (connection.failed()) {
      pass_->fail(cannot("delete", record.urn, connection.error()), record.urn);
      co_return false;
    }
    const auto request = [&]() -> Output<ChangeReply> {
      co_await before_delete(*pass_, record);
      co_return pass_->call(
          connection.value(), &Provider::remove,
          RemoveRequest{record.type, record.urn, object_of(record), record.inputs, whole(record.timeouts.remove)},
          {record.urn, secrets_in({record.inputs, record.outputs})});
    };
    co_await perform(std::move(deletion.step),
                     {.kind = Operation::Kind::deleting, .target = row.id, .resource = record}, request, recording,
                     cascade_failed);
  }
  if (hooked) {
    const Resolution<void> end = co_await pass_->hooks.run(HookMoment::after_delete, &*hooked, nullptr).resolution();
    if (end.failed()) {
      pass_->fail(cannot("finish deleting", hooked->urn, end.error()), hooked->urn);
    }
  }
  co_return true;
}

}  // namespace costack::engine
