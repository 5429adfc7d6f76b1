#include <algorithm>

#include <costack/provider/diff.hpp>

#include "tofu/consistency.hpp"
#include "tofu/convert.hpp"
#include "tofu/module_input.hpp"
#include "tofu/provider.hpp"
#include "tofu/resource.hpp"
#include "tofu/timeouts.hpp"

namespace costack::tofu {
namespace {

Value accept_inputs(ResourceOperation& operation, Map inputs) {
  const Value given = std::move(inputs);
  operation.follow_secrets(given);
  return operation.accept(operation.type(), given);
}

Value accept_known_inputs(ResourceOperation& operation, Map inputs) {
  for (const auto& [name, value] : inputs) {
    if (value.contains_unknowns()) {
      throw operation.error(Errc::invalid_argument, operation.quote(name) + " is not yet known");
    }
  }
  Value config = accept_inputs(operation, std::move(inputs));
  if (config.contains_unknowns()) {
    throw operation.error(Errc::invalid_argument, "the id of a resource among the inputs is not yet known");
  }
  return config;
}

/// A value that is kept from the prior state keeps its secrecy too.
void follow_ignored_secrets(ResourceOperation& operation, const Map& prior, const std::vector<PropertyPath>& ignored) {
  Map::Entries kept;
  for (const auto& entry : prior) {
    const auto leads_here = [&entry](const PropertyPath& path) {
      return path.empty() || PropertyPath({path.segments().front()}).contains(PropertyPath({entry.first}));
    };
    if (entry.second.contains_secrets() && std::ranges::any_of(ignored, leads_here)) {
      kept.push_back(entry);
    }
  }
  operation.follow_secrets(Map(std::move(kept)));
}

/// Throws if `plan` contradicts the one that `diff` gave, which is what the user was shown.
void hold_to_earlier_plan(ResourceOperation& operation, const std::optional<Plan>& earlier, const Plan& plan) {
  if (!earlier) {
    return;
  }
  if (const auto place = departure_from_plan(operation.type(), earlier->object.value, plan.object.value)) {
    operation.protect(operation.outputs_of(earlier->object.value));
    throw operation.provider_fault("now plans a value other than the one it planned before", *place);
  }
}

}  // namespace

Output<DiffReply> BinaryProvider::diff(DiffRequest request) {
  const bool triggered = request.prior && is_triggered(request.prior_inputs, request.inputs);
  ResourceOperation operation(session_, "plan", request.type, take_meta(request.inputs, request.meta));
  const Type& type = operation.type();
  const Value config = accept_inputs(operation, std::move(request.inputs));
  Object prior;
  Value before = Map();
  if (request.prior) {
    follow_ignored_secrets(operation, request.prior->outputs, request.ignore_changes);
    const Value stored = request.prior->outputs;
    prior = co_await operation.load(std::move(*request.prior));
    before = conceal_like(type, to_outputs(type, prior.value), stored);
  }
  Plan plan = co_await operation.plan(prior, config, std::move(request.ignore_changes));
  if (triggered) {
    plan.replace.emplace_back();
  }
  // These providers name objects themselves, so a new one would take the old one's place, and go with it.
  DiffReply reply{.changed = !plan.replace.empty() || plan.object.value != prior.value,
                  .replace = std::move(plan.replace),
                  .delete_first = true};
  if (!reply.replace.empty()) {
    plan = co_await operation.plan({}, config, {});
  }
  reply.planned_outputs = operation.outputs_of(plan.object.value).as_object();
  if (reply.changed) {
    reply.changes = changes_between(before.as_object(), *reply.planned_outputs);
  }
  reply.plan = operation.keep(std::move(plan));
  reply.warnings = operation.take_warnings();
  co_return reply;
}

Output<ChangeReply> BinaryProvider::create(CreateRequest request) {
  ResourceOperation operation(session_, "create", request.type, take_meta(request.inputs, request.meta));
  const Value config = accept_known_inputs(operation, std::move(request.inputs));
  require_timeout(operation, config, "create", request.timeout);
  const std::optional<Plan> earlier = operation.recall(request.plan);
  Plan plan = co_await operation.plan({}, config, {}, earlier);
  hold_to_earlier_plan(operation, earlier, plan);
  co_return co_await operation.apply({}, std::move(plan));
}

Output<ChangeReply> BinaryProvider::update(UpdateRequest request) {
  ResourceOperation operation(session_, "update", request.type, take_meta(request.inputs, request.meta));
  const Value config = accept_known_inputs(operation, std::move(request.inputs));
  require_timeout(operation, config, "update", request.timeout);
  const std::optional<Plan> earlier = operation.recall(request.plan);
  follow_ignored_secrets(operation, request.prior.outputs, request.ignore_changes);
  const Object prior = co_await operation.load(std::move(request.prior));
  Plan plan = co_await operation.plan(prior, config, std::move(request.ignore_changes), earlier);
  if (!plan.replace.empty()) {
    co_return operation.provider_fault("can change this only by replacing the object", plan.replace.front());
  }
  hold_to_earlier_plan(operation, earlier, plan);
  if (plan.object.value == prior.value) {
    co_return ChangeReply{.state = operation.state_of(prior), .warnings = operation.take_warnings()};
  }
  co_return co_await operation.apply(prior.value, std::move(plan));
}

Output<ChangeReply> BinaryProvider::remove(RemoveRequest request) {
  ResourceOperation operation(session_, "delete", request.type, take_meta(request.prior_inputs, request.meta));
  operation.follow_secrets(request.prior.outputs);
  const Object prior =
      with_removal_timeout(operation, co_await operation.load(std::move(request.prior)), request.timeout);
  Plan plan{.object = {.private_bytes = prior.private_bytes}};
  if (session_.schema().plans_removal()) {
    plan = co_await operation.plan(prior, {}, {});
  }
  co_return co_await operation.apply(prior.value, std::move(plan));
}

Output<ObjectReply> BinaryProvider::read(RefreshRequest request) {
  ResourceOperation operation(session_, "read", request.type, take_meta(request.prior_inputs, request.meta));
  operation.follow_secrets(request.prior.outputs);
  operation.follow_secrets(std::move(request.prior_inputs));
  Object prior = co_await operation.load(std::move(request.prior));
  const Object now = co_await operation.refresh(std::move(prior));
  co_return ObjectReply{.state = operation.state_of(now), .warnings = operation.take_warnings()};
}

Output<ObjectReply> BinaryProvider::import_object(ImportRequest request) {
  ResourceOperation operation(session_, "import", request.type, take_meta(request.inputs, request.meta));
  operation.follow_secrets(std::move(request.inputs));
  Object found = co_await operation.find_by_id(std::move(request.id));
  if (!found.value.is_null()) {
    found = co_await operation.refresh(std::move(found));
  }
  ObjectReply reply{.state = operation.state_of(found), .warnings = operation.take_warnings()};
  if (reply.state) {
    reply.inputs = operation.inputs_of(found.value);
  }
  co_return reply;
}

}  // namespace costack::tofu
