#include "engine/run/reader.hpp"

#include <costack/provider/diff.hpp>
#include <costack/value/rewrite.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/steps/decision.hpp"
#include "value/secrecy.hpp"

namespace costack::engine {

namespace {

bool is_blank(const PropertyPath& path, const Value& root) {
  const Value found = strip_wrappers(path.get(root).value_or(Value()));
  return found.is_null() || found == Value("") || found == Value(Array()) || found == Value(Map());
}

/// Older providers give null for an empty collection after a change, and the collection after a read.
std::vector<PropertyChange> drift_between(const Map& before, const Map& after) {
  std::vector<PropertyChange> changes = changes_between(before, after);
  std::erase_if(changes, [&](const PropertyChange& change) {
    return is_blank(change.path, before) && is_blank(change.path, after);
  });
  return changes;
}

bool can_read(const Row& row) { return !row.removed && has_object(row.record) && !row.record.pending_replacement; }

}  // namespace

Output<void> Reader::refresh(EntryId id, const ConnectionPtr& through) {
  if (const auto found = reads_.find(id); found != reads_.end()) {
    return found->second;
  }
  const Row& row = pass_->ledger.at(id);
  // The program reads an external object again, or else its record is dropped.
  const bool wanted = pass_->options().refresh && (!row.record.external || pass_->run->job.kind == Job::Kind::refresh);
  if (!can_read(row) || pass_->surveying || (!wanted && pass_->interruptions_of(id).empty())) {
    return ready();
  }
  return reads_[id] = read(id, through);
}

void Reader::read_ahead(const std::string& provider) {
  if (!pass_->options().refresh || pass_->run->job.kind == Job::Kind::import) {
    return;
  }
  for (const EntryId id : pass_->ledger.served_by(provider)) {
    if (pass_->targets.empty() || pass_->targets.matches(pass_->ledger.at(id).record.urn)) {
      static_cast<void>(refresh(id));
    }
  }
}

Output<ObjectReply> Reader::look(EntryId id, const ConnectionPtr& connection) {
  const ResourceRecord& record = pass_->ledger.at(id).record;
  return pass_->ask(connection, &Provider::read,
                    RefreshRequest{record.type, record.urn, object_of(record), record.inputs},
                    {record.urn, secrets_in({record.inputs, record.outputs}), record.timeouts.read});
}

Output<ObjectReply> Reader::look_once(EntryId id, const ConnectionPtr& connection) {
  auto& reads = pass_->run->reads;
  const auto found = reads.find({id, connection.get()});
  return found != reads.end() ? found->second : reads[{id, connection.get()}] = look(id, connection);
}

Output<void> Reader::read(EntryId id, ConnectionPtr connection) {
  Row& row = pass_->ledger.at(id);
  if (connection == nullptr) {
    connection = co_await pass_->provider(row.record.provider);
  }
  if (connection->checked.inputs.contains_unknowns()) {
    co_return;
  }
  const Resolution<ObjectReply> end = co_await look_once(id, connection).resolution();
  if (!end.known()) {
    co_await (end.failed() ? failed<void>(end.error().disclosed_context("reading its object failed", {}))
                           : unknown<void>());
  }
  const ObjectReply& found = end.value();
  const bool is_as_recorded = found.state && found.state->id == row.record.id &&
                              found.state->outputs == row.record.outputs && found.state->opaque == row.record.opaque &&
                              (!found.inputs || found.inputs == row.record.inputs);
  if (is_as_recorded && pass_->interruptions_of(id).empty()) {
    co_return;
  }
  ResourceRecord now = row.record;
  if (!found.state) {
    now.pending_replacement = row.vanished = true;
    pass_->note_drift(step_on(Action::remove, now));
  } else {
    now.inputs = found.inputs ? with_secrets_of(now.inputs, *found.inputs) : now.inputs;
    take_object(now, *found.state);
    now.outputs = with_secrets_of(row.record.outputs, std::move(now.outputs), now.from_module);
    if (pass_->was_updating(id)) {
      // A read need not show how far the update came.
      now.init_errors = {"its update was interrupted"};
    }
    if (DiffReply drift{.changes = drift_between(row.record.outputs, now.outputs)}; !drift.changes.empty()) {
      drift.planned_outputs = now.outputs;
      Step step = step_on(Action::update, now);
      step.differences = differences(&row.record, now, drift);
      pass_->note_drift(std::move(step));
      now.modified = timestamp();
    }
  }
  Change change{.end = pass_->interruptions_of(id)};
  if (now != row.record || !change.end.empty()) {
    change.put.push_back({id, std::move(now)});
    co_await pass_->commit(std::move(change));
  }
}

Output<void> Reader::require_visible(EntryId id, ConnectionPtr next) {
  const Row& row = pass_->ledger.at(id);
  if (!pass_->options().refresh || !can_read(row) || row.record.external || next->checked.inputs.contains_unknowns()) {
    co_return;
  }
  const std::string own = row.record.provider;
  if ((co_await look_once(id, next)).state) {
    co_return;
  }
  // The old configuration may no longer work, which is often why it was changed.
  const Resolution<ConnectionPtr> before = co_await pass_->provider(own).resolution();
  if (before.known()) {
    const Resolution<ObjectReply> seen = co_await look_once(id, before.value()).resolution();
    if (seen.known() && seen.value().state) {
      throw Error::disclosed(
          Errc::invalid_argument,
          "the provider's new configuration does not see the object of " + shown(row.record.urn.name()) +
              ", which the old one does, so it would be left behind. To move it, replace it under a provider of its "
              "own, or destroy it first",
          {});
    }
  }
}

Output<void> Reader::finish() {
  for (const auto& [id, read] : reads_) {
    static_cast<void>(co_await read.resolution());
  }
}

}  // namespace costack::engine
