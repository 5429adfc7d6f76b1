#include "engine/run/pass.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/stack/errors.hpp>

#include "engine/masking.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"
#include "engine/steps/goal.hpp"

namespace costack::engine {
namespace {

/// The root and the default providers are the engine's own business.
bool is_shown(const Urn& urn, const Urn& parent) {
  return !parent.empty() || (urn.type() != root_stack_type && !is_default_provider(urn));
}

std::string_view verb_of(Action action) {
  return action == Action::remove_replaced ? "delete the old" : to_string(action);
}

Output<bool> put_question(std::function<Output<bool>(Step)> callback, Step step) {
  co_return co_await callback(std::move(step));
}

}  // namespace

Pass::Pass(Run& shared, Snapshot snapshot, bool previewing)
    : run(&shared), dry(previewing), ledger(std::move(snapshot.entries)), targets(shared.job.options.targets) {
  summary_.prior_outputs = outputs();
  note_begun(snapshot.in_flight);
}

bool Pass::halted() const noexcept {
  // A preview goes on, to find every error at once.
  return halted_ || run->cancelled() || (failed() && !dry && !resumed_ && !options().continue_on_error);
}

bool Pass::note(const Error& error) {
  const Error* root = &error;
  while (root->cause() != nullptr) {
    root = root->cause();
  }
  const bool is_new = causes_.insert(root->identity()).second;
  if (is_new) {
    summary_.errors.push_back(error);
  }
  return is_new;
}

void Pass::fail(const Error& error, const Urn& urn) {
  if (note(error)) {
    say(Severity::error, error.what(), urn);
  }
}

void Pass::fail_quietly(const Error& error) { static_cast<void>(note(error)); }

void Pass::say(Severity severity, std::string text, const Urn& urn) const {
  run->tell(Message{severity, std::move(text), urn});
}

void Pass::warn_once(std::string text, const Urn& urn) {
  if (run->warnings.insert(std::string(urn.str()) + text).second) {
    say(Severity::warning, std::move(text), urn);
  }
}

EntryId Pass::new_id() { return dry ? --last_dry_id_ : run->store->new_id(); }

void Pass::note_begun(const std::vector<Operation>& operations) {
  for (const Operation& operation : operations) {
    in_flight_.emplace(operation.id, Interrupted{operation.resource.urn, std::string(kind_name(operation.kind))});
    if (operation.target != 0) {
      interruptions_[operation.target].push_back(operation.id);
    }
  }
}

Output<void> Pass::write_corrections() {
  Change change = ledger.corrections();
  return change.put.empty() ? ready() : commit(std::move(change));
}

Output<void> Pass::commit(Change change) {
  idle = false;
  ledger.apply(change);
  const std::vector<EntryId> ended = change.end;
  if (!dry) {
    const std::vector<Operation> begun = change.begin;
    if (const Resolution<void> end = co_await run->store->write(std::move(change)).resolution(); end.failed()) {
      halt();
      co_await costack::failed<void>(end.error());
    }
    note_begun(begun);
  }
  for (const EntryId id : ended) {
    in_flight_.erase(id);
  }
}

std::vector<EntryId> Pass::interruptions_of(EntryId target) const {
  const auto found = interruptions_.find(target);
  std::vector<EntryId> open = found != interruptions_.end() ? found->second : std::vector<EntryId>();
  std::erase_if(open, [this](EntryId id) { return !in_flight_.contains(id); });
  return open;
}

bool Pass::was_updating(EntryId target) const {
  return std::ranges::any_of(interruptions_of(target), [this](EntryId id) {
    return in_flight_.at(id).operation == kind_name(Operation::Kind::updating);
  });
}

Step Pass::presentable(Step step) const {
  for (Difference& difference : step.differences) {
    for (std::optional<Value>* side : {&difference.before, &difference.after}) {
      if (*side && (*side)->contains_secrets() && !options().show_secrets) {
        *side = masked(**side);
      }
    }
  }
  return step;
}

Step Pass::begin(Step step) {
  step = presentable(std::move(step));
  if (is_shown(step.urn, step.parent) && options().on_event) {
    dry ? run->tell(StepPlanned{step}) : run->tell(StepStarted{step});
  }
  return step;
}

std::optional<Error> Pass::end(Step step, const std::optional<Error>& error) {
  const std::optional<Error> told = error ? std::optional(cannot(verb_of(step.action), step.urn, *error)) : error;
  if (!is_shown(step.urn, step.parent) || dry) {
    if (told) {
      fail(*told, step.urn);
    }
  } else {
    if (told) {
      fail_quietly(*told);
    }
    run->tell(StepEnded{step, told});
  }
  if (!error && is_shown(step.urn, step.parent)) {
    summary_.steps.push_back(std::move(step));
  }
  return told;
}

void Pass::note_unchanged(const ResourceRecord& record) {
  summary_.unchanged += is_shown(record.urn, record.parent) ? 1 : 0;
}

void Pass::note_drift(Step step) {
  summary_.drift.push_back(presentable(std::move(step)));
  if (!run->has_previewed) {
    run->tell(DriftFound{summary_.drift.back()});
  }
}

Output<void> Pass::obtain_consent(Step step) {
  if (dry || !run->binding || run->binding->allows(step)) {
    co_return;
  }
  co_await asking_.acquire();
  const Semaphore::Held turn(asking_);
  bool allowed = run->binding->allows(step);
  if (!allowed && !halted() && options().allow_unplanned) {
    const Resolution<bool> answer =
        co_await run->questions.watch(put_question(options().allow_unplanned, presentable(step))).resolution();
    if (answer.failed() && !run->cancelled()) {
      fail(answer.error().disclosed_context("allow_unplanned failed", {}));
    }
    allowed = answer.known() && answer.value();
  }
  if (halted()) {
    co_await unknown<void>();
  }
  if (!allowed) {
    halt();
    const Error refusal = cannot(verb_of(step.action), step.urn,
                                 Error::disclosed(StackErrc::unplanned, "the plan did not show that", {}));
    fail(refusal, step.urn);
    co_await costack::failed<void>(refusal);
  }
  run->binding->allow(step);
}

Output<ConnectionPtr> Pass::provider(std::string_view reference) {
  const Row* row = ledger.provider(reference);
  if (row == nullptr) {
    return costack::failed<ConnectionPtr>(
        Error::disclosed(Errc::not_found, "its provider " + shown(reference) + " is not in the state", {}));
  }
  if (const auto found = providers_.find(row->id); found != providers_.end()) {
    return found->second;
  }
  const ResourceRecord& record = row->record;
  ProviderInputs parts = split_provider_inputs(record.type.substr(provider_type_prefix.size()), record.inputs).value();
  return providers_[row->id] = run->connections.get({std::move(parts.spec), record.urn, std::move(parts.config)});
}

void Pass::set_provider(EntryId id, const ConnectionPtr& connection) { providers_[id] = ready(connection); }

Map Pass::outputs() const {
  const StackLocation& stack = run->site.location;
  const Row* root = ledger.live(
      Urn::make(stack.stack(), stack.project(), {}, root_stack_type, stack.project() + "-" + stack.stack()));
  return root != nullptr ? root->record.outputs : Map();
}

Outcome Pass::finish() {
  summary_.outputs = outputs();
  for (const auto& [id, interrupted] : in_flight_) {
    summary_.interrupted.push_back(interrupted);
  }
  const bool is_idle = idle && complete && summary_.steps.empty() && summary_.interrupted.empty();
  return {std::move(summary_), complete, is_idle};
}

Output<void> join(std::vector<Output<void>> outputs) {
  for (const Output<void>& output : outputs) {
    static_cast<void>(co_await output.resolution());
  }
  for (const Output<void>& output : outputs) {
    co_await output;
  }
}

SecretFilter secrets_in(std::initializer_list<std::reference_wrapper<const Map>> maps) {
  Array holders;
  for (const Map& map : maps) {
    for (const auto& [name, value] : map) {
      if (value.contains_secrets()) {
        holders.push_back(value);
      }
    }
  }
  return holders.empty() ? SecretFilter() : SecretFilter(Map{{"", std::move(holders)}});
}

ObjectState object_of(const ResourceRecord& record) { return {record.id, record.outputs, record.opaque}; }

void take_object(ResourceRecord& record, const ObjectState& state) {
  record.id = state.id;
  record.outputs = with_secrecy(record, state.outputs);
  record.opaque = state.opaque;
}

Error cannot(std::string_view verb, const Urn& urn, const Error& error) {
  std::string text = fmt::format("cannot {} {} (", verb, shown(urn.name()));
  detail::append_printable(text, urn.type());
  return error.disclosed_context(text + ")", {});
}

}  // namespace costack::engine
