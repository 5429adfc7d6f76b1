#include "engine/run/planner.hpp"

#include <algorithm>

#include <costack/provider/diff.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/decision.hpp"
#include "engine/steps/goal.hpp"
#include "value/secrecy.hpp"

namespace costack::engine {
namespace {

ProviderInputs parts_of(const Urn& provider, const Map& inputs) {
  return split_provider_inputs(provider.type().substr(provider_type_prefix.size()), inputs).value();
}

DiffRequest request_for(const ResourceRecord& wanted, const ResourceRecord* old) {
  DiffRequest request{.type = wanted.type, .urn = wanted.urn, .inputs = wanted.inputs};
  if (old != nullptr) {
    request.prior = object_of(*old);
    request.prior_inputs = old->inputs;
    request.ignore_changes = parse_paths(wanted.ignore_changes);
    // A module's provider takes what is ignored from the object, and an adopted record has no inputs.
    if (!wanted.from_module) {
      request.inputs = with_changes_ignored(old->inputs, wanted.inputs, request.ignore_changes).value();
    }
  }
  return request;
}

bool is_same_question(const Run::Asked& asked, const Goal& goal, const DiffRequest& request) {
  const DiffRequest& earlier = asked.request;
  return asked.connection == goal.connection && asked.timeouts == goal.timeouts && earlier.inputs == request.inputs &&
         earlier.prior == request.prior && earlier.prior_inputs == request.prior_inputs &&
         earlier.ignore_changes == request.ignore_changes;
}

bool differ(const Map& before, const Map& after) { return !changes_between(before, after).empty(); }

}  // namespace

Output<Proposal> Planner::propose(GoalPtr goal, EntryId old) {
  DiffRequest request = request_for(goal->record, old != 0 ? &pass_->ledger.at(old).record : nullptr);
  if (!goal->record.custom) {
    const bool changed = old == 0 || differ(request.prior_inputs, request.inputs);
    return ready(Proposal{{.inputs = std::move(request.inputs)}, {.changed = changed}});
  }
  if (is_provider(goal->record)) {
    return propose_provider(std::move(goal), std::move(request));
  }

  Run& run = *pass_->run;
  const auto [first, last] = run.proposals.equal_range(request.urn);
  const auto asked =
      std::find_if(first, last, [&](const auto& entry) { return is_same_question(entry.second, *goal, request); });
  // A plan may rest on more than its inputs, such as on a file that a dependency has just written.
  if (!pass_->dry && asked != last && !goal->after_changes) {
    return run.proposals.extract(asked).mapped().answer;
  }
  const bool keep = pass_->dry && run.previews_first && !goal->after_changes;
  if (!keep) {
    return propose_object(std::move(goal), std::move(request));
  }
  const Output<Proposal> answer = propose_object(goal, request);
  run.proposals.emplace(goal->record.urn, Run::Asked{goal->connection, std::move(request), goal->timeouts, answer});
  return answer;
}

Output<Proposal> Planner::propose_object(GoalPtr goal, DiffRequest request) {
  const ResourceRecord& wanted = goal->record;
  const Map no_outputs;
  const Subject subject{wanted.urn, secrets_in({request.inputs, request.prior_inputs,
                                                request.prior ? request.prior->outputs : no_outputs})};
  // One slot for both calls, so that a resource is finished before the next is begun.
  co_await pass_->run->slots.acquire();
  const Semaphore::Held slot(pass_->run->slots);
  if (pass_->halted()) {
    co_return unknown<Proposal>();
  }
  const std::string seed = sha256(pass_->run->seed + std::string(wanted.urn.str()));
  Proposal proposal;
  proposal.checked = co_await pass_->call(
      goal->connection, &Provider::check,
      CheckRequest{wanted.type, wanted.urn, request.inputs, request.prior_inputs, seed, goal->timeouts}, subject);
  if (!proposal.checked.failures.empty()) {
    co_return invalid_inputs(proposal.checked.failures,
                             secrets_in({request.inputs, request.prior_inputs, goal->connection->checked.inputs}));
  }
  // A provider that unwraps a secret to check it must not thereby have it stored as plain text.
  proposal.checked.inputs = with_secrets_of(request.inputs, std::move(proposal.checked.inputs), wanted.from_module);
  if (std::optional<Map>& stored = proposal.checked.without_write_only) {
    stored = with_secrets_of(request.inputs, std::move(*stored), wanted.from_module);
  }
  request.inputs = proposal.checked.inputs;
  request.preview = pass_->dry;
  proposal.diff = co_await pass_->call(goal->connection, &Provider::diff, std::move(request), subject);
  co_return proposal;
}

Output<Proposal> Planner::propose_provider(GoalPtr goal, DiffRequest request) {
  ProviderInputs parts = parts_of(request.urn, request.inputs);
  if (pass_->halted()) {
    co_return unknown<Proposal>();
  }
  goal->connection = co_await pass_->run->connections.get({parts.spec, request.urn, parts.config});
  Proposal proposal{goal->connection->checked, {.changed = true}};
  Map config = proposal.checked.inputs_to_store();
  if (goal->record.partial_config) {
    std::ranges::for_each(goal->module->withheld, [&config](const std::string& key) { config.erase(key); });
    proposal.checked.without_write_only = config;
  }
  if (request.prior) {
    const bool changed = differ(request.prior_inputs, join_provider_inputs({parts.spec, config}));
    proposal.diff = {.changed = changed};
    if (changed) {
      const DiffReply diff = co_await compare_config(goal->connection, request.urn,
                                                     parts_of(request.urn, request.prior_inputs).config, config);
      proposal.diff.replace = diff.replace;
      proposal.diff.delete_first = diff.delete_first;
    }
  }
  co_return proposal;
}

Output<DiffReply> Planner::compare_config(ConnectionPtr connection, Urn urn, Map before, Map after) {
  Subject subject{urn, secrets_in({before, after})};
  return pass_->ask(std::move(connection), &Provider::diff_config,
                    DiffRequest{.urn = std::move(urn), .prior_inputs = std::move(before), .inputs = std::move(after)},
                    std::move(subject));
}

Output<bool> Planner::would_replace(EntryId id, Map inputs) {
  const ResourceRecord old = pass_->ledger.at(id).record;
  ResourceRecord wanted = old;
  wanted.inputs = std::move(inputs);
  DiffRequest request = request_for(wanted, &old);
  wanted.inputs = request.inputs;
  DiffReply diff;
  if (is_provider(old)) {
    const ConnectionPtr connection = co_await pass_->provider(provider_reference(old));
    diff = co_await compare_config(connection, old.urn, parts_of(old.urn, old.inputs).config,
                                   parts_of(old.urn, request.inputs).config);
  } else {
    const ConnectionPtr connection = co_await pass_->provider(old.provider);
    diff = co_await pass_->ask(connection, &Provider::diff, std::move(request),
                               {old.urn, secrets_in({old.inputs, old.outputs})});
  }
  co_return !replacing_changes(old, wanted, diff).empty();
}

Output<bool> Planner::must_move(const std::string& from, const ConnectionPtr& to) {
  const std::pair key(from, to.get());
  if (const auto found = moves_.find(key); found != moves_.end()) {
    return found->second;
  }
  const Row* provider = pass_->ledger.provider(from);
  if (provider == nullptr || provider->record.type.substr(provider_type_prefix.size()) != to->spec.package) {
    return ready(true);
  }
  const Urn urn = provider->record.urn;
  return moves_[key] =
             compare_config(to, urn, parts_of(urn, provider->record.inputs).config, to->checked.inputs_to_store())
                 .apply([](const DiffReply& diff) { return !diff.replace.empty(); });
}

}  // namespace costack::engine
