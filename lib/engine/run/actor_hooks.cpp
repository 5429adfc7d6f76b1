// The part of `Actor` that runs a program's hooks around its steps.

#include "engine/run/actor.hpp"

namespace costack::engine {

Output<void> Actor::create(GoalPtr goal, Proposal proposal, Step step) {
  if (goal->record.hooks.empty()) {
    return make(std::move(goal), std::move(proposal), std::move(step));
  }
  return with_hooks(std::nullopt, record_for(*goal, proposal.checked, nullptr),
                    [this, goal, proposal, step] { return make(goal, proposal, step); });
}

Output<void> Actor::update(GoalPtr goal, Proposal proposal, Step step, EntryId id) {
  if (goal->record.hooks.empty()) {
    return amend(std::move(goal), std::move(proposal), std::move(step), id);
  }
  const ResourceRecord& old = pass_->ledger.at(id).record;
  return with_hooks(old, record_for(*goal, proposal.checked, &old),
                    [this, goal, proposal, step, id] { return amend(goal, proposal, step, id); });
}

Output<void> Actor::with_hooks(std::optional<ResourceRecord> old, ResourceRecord wanted,
                               std::function<Output<void>()> act) {
  if (pass_->halted()) {
    co_await unknown<void>();
  }
  const ResourceRecord* before = old ? &*old : nullptr;
  co_await pass_->hooks.run(old ? HookMoment::before_update : HookMoment::before_create, before, &wanted);
  co_await act();
  // A component is done when it has registered its outputs.
  if (wanted.custom) {
    co_await pass_->hooks.run(old ? HookMoment::after_update : HookMoment::after_create, before,
                              &pass_->ledger.live(wanted.urn)->record);
  }
}

Output<std::optional<std::string>> Actor::persist(Operation intent, Request request, Recording recording,
                                                  std::reference_wrapper<std::optional<Semaphore::Held>> slot) {
  std::optional<ResourceRecord> old;
  if (intent.target != 0) {
    old = pass_->ledger.at(intent.target).record;
  }
  bool left_object = false;
  const auto noting = [&](const ChangeReply& reply) {
    left_object = intent.kind != Operation::Kind::deleting;
    return recording(reply);
  };
  for (std::vector<std::string> errors;;) {
    const auto end = co_await attempt(intent, request, noting).resolution();
    if (!end.failed() || end.error().code() != Errc::resource_failed) {
      co_return end.value();
    }
    errors.insert(errors.begin(), end.error().what());
    slot.get().reset();
    const Resolution<bool> retry = co_await pass_->hooks.asks_retry(intent, old ? &*old : nullptr, errors).resolution();
    if (retry.failed()) {
      pass_->fail(retry.error(), intent.resource.urn);
    } else if (retry.value() && left_object) {
      pass_->say(Severity::warning, "it is not tried again, as its object is half made. The next update repairs that",
                 intent.resource.urn);
    }
    co_await pass_->run->slots.acquire();
    slot.get().emplace(pass_->run->slots);
    if (retry.failed() || !retry.value() || left_object || pass_->halted()) {
      co_return end.error();
    }
  }
}

bool Actor::has_hooks_for(const std::vector<Deletion>& deletions) const {
  bool has_all = true;
  for (const Deletion& deletion : deletions) {
    const ResourceRecord& record = pass_->ledger.at(deletion.id).record;
    // The code that an incomplete preview did not reach may declare them.
    if (const Result<void> checked = pass_->hooks.check_deletable(record); !checked && pass_->complete) {
      pass_->fail(cannot("delete", record.urn, checked.error()), record.urn);
      has_all = false;
    }
  }
  return has_all;
}

}  // namespace costack::engine
