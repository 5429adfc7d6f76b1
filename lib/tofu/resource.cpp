#include "tofu/resource.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/value/json.hpp>
#include <costack/value/rewrite.hpp>

#include "tofu/change.hpp"
#include "tofu/consistency.hpp"
#include "tofu/convert.hpp"
#include "tofu/msgpack.hpp"
#include "tofu/proto/kept_plan.pb.h"
#include "tofu/stored.hpp"

namespace costack::tofu {

ResourceOperation::ResourceOperation(Session& session, std::string_view verb, const std::string& token, const Map& meta)
    : Operation(session, verb, token), definition_(find(Category::resource, token)), meta_(encode_meta(meta)) {
  require_configured();
}

void ResourceOperation::follow_secrets(const Value& pattern) {
  if (pattern.contains_secrets()) {
    protect(pattern);
    patterns_.push_back(pattern);
  }
}

Value ResourceOperation::with_secrets(Value value) const {
  for (const Value& pattern : patterns_) {
    value = conceal_like(type(), value, pattern);
  }
  return value;
}

Value ResourceOperation::outputs_of(const Value& value) const {
  return with_secret_id(with_secrets(to_outputs(type(), value)));
}

Map ResourceOperation::inputs_of(const Value& value) const {
  Map inputs = with_secrets(to_inputs(type(), without_read_only(type(), value))).as_object();
  // The old SDK declares every id optional, though none can be set.
  if (const Member* id = type().member("id"); id != nullptr && id->computed) {
    inputs.erase("id");
  }
  return inputs;
}

std::optional<ObjectState> ResourceOperation::state_of(const Object& object) const {
  if (object.value.is_null()) {
    return std::nullopt;
  }
  ObjectState state{.outputs = outputs_of(object.value).as_object()};
  if (const Value* id = state.outputs.find("id"); id != nullptr && id->is_string() && !id->as_string().empty()) {
    state.id = id->as_string();
  }
  Result<std::string> json = to_json(object.value);
  const bool exact = json.has_value();
  state.opaque =
      Stored{definition_.version, exact ? std::move(json).value() : to_lenient_json(object.value), object.private_bytes}
          .to_opaque();
  if (exact) {
    session().note_current(definition_.name + state.opaque);
  }
  return state;
}

Value ResourceOperation::decode_known(const proto::Encoded& encoded) const {
  Value value = decode(type(), encoded);
  if (value.contains_unknowns()) {
    throw provider_fault("gave a state with an unknown value", {});
  }
  return value;
}

Output<Object> ResourceOperation::load(ObjectState state) {
  protect(state.outputs);
  Stored stored = attempt([&] { return Stored::from_opaque(state.opaque); });
  if (stored.version > definition_.version) {
    co_return error(Errc::unsupported,
                    fmt::format("a newer provider wrote its state, at schema version {}; this one has version {}",
                                stored.version, definition_.version));
  }
  if (stored.version == definition_.version) {
    Value json = attempt([&] { return parse_json(stored.json).value(); });
    if (session().is_current(definition_.name + state.opaque)) {
      co_return Object{std::move(json), std::move(stored.private_bytes)};
    }
    stored.json = to_json(without_lost_attributes(type(), json)).value();
  }
  proto::UpgradeRequest request;
  request.set_type_name(definition_.name);
  request.set_version(stored.version);
  request.mutable_raw_state()->set_json(std::move(stored.json));
  const auto reply = expect<proto::UpgradeReply>(co_await send(method::upgrade, request));
  Value value = decode_known(reply.upgraded_state());
  if (value.is_null()) {
    co_return provider_fault("lost the state as it upgraded it", {});
  }
  protect(to_outputs(type(), value));
  co_return Object{std::move(value), std::move(stored.private_bytes)};
}

Output<Object> ResourceOperation::refresh(Object object) {
  proto::ReadRequest request;
  request.set_type_name(definition_.name);
  request.mutable_current_state()->set_msgpack(to_msgpack(type(), object.value));
  request.set_private_(std::move(object.private_bytes));
  add_meta(request, meta_);
  add_abilities(request);
  const auto reply = expect<proto::ReadReply>(co_await send(method::read, request));
  // Only an explicit null says that the object is gone.
  if (reply.new_state().msgpack().empty() && reply.new_state().json().empty()) {
    co_return provider_fault("gave no state", {});
  }
  co_return Object{decode_known(reply.new_state()), reply.private_()};
}

Output<Object> ResourceOperation::find_by_id(std::string id) {
  proto::ImportRequest request;
  request.set_type_name(definition_.name);
  request.set_id(std::move(id));
  add_abilities(request);
  const auto reply = expect<proto::ImportReply>(co_await send(method::import_state, request));
  Object found;
  for (const proto::ImportReply::Stub& stub : reply.imported_resources()) {
    if (stub.type_name() != definition_.name) {
      warn("the provider also found a " + quote(stub.type_name()) + ", which was not imported");
    } else if (found.value.is_null()) {
      found = {decode_known(stub.state()), stub.private_()};
    } else {
      co_return error(Errc::unsupported, "the id stands for several objects");
    }
  }
  co_return found;
}

Output<Plan> ResourceOperation::plan(Object prior, Value config, std::vector<PropertyPath> ignored,
                                     std::optional<Plan> earlier) {
  const bool ignoring = !prior.value.is_null() && !ignored.empty();
  if (ignoring) {
    config = without_read_only(type(), attempt([&] { return ignore_changes(type(), prior.value, config, ignored); }));
  }
  auto request = request_about<proto::PlanRequest>(definition_, to_msgpack(type(), config));
  request.mutable_prior_state()->set_msgpack(to_msgpack(type(), prior.value));
  request.mutable_proposed_new_state()->set_msgpack(to_msgpack(type(), proposed_state(type(), prior.value, config)));
  request.set_prior_private(std::move(prior.private_bytes));
  add_meta(request, meta_);
  add_abilities(request);
  // A plan with unknown inputs is never asked for again, and none may hold a write-only value.
  const bool reusable = !config.contains_unknowns() && without_write_only(type(), config) == config;
  std::string origin = reusable ? session().identity() + request.SerializeAsString() : "";
  if (reusable && earlier && earlier->origin == origin) {
    co_return Plan{std::move(earlier->object), std::move(config)};
  }
  const auto reply = expect<proto::PlanReply>(co_await send(method::plan, request));

  Value planned = decode(type(), reply.planned_state());
  if (planned.kind() != config.kind()) {
    co_return provider_fault(config.is_null() ? "planned to keep the object" : "planned no object", {});
  }
  if (!reply.legacy_type_system()) {
    if (const auto place = departure_from_config(type(), prior.value, config, planned)) {
      protect(outputs_of(planned));
      co_return provider_fault("planned a value other than the one configured", *place);
    }
  } else if (ignoring) {
    // The old SDK may plan a change that the configuration did not ask for.
    planned = ignore_changes(type(), prior.value, planned, ignored);
  }
  std::vector<PropertyPath> replace = forcing(reply, prior.value, planned);
  co_return Plan{
      {std::move(planned), reply.planned_private()}, std::move(config), std::move(replace), std::move(origin)};
}

std::string ResourceOperation::keep(Plan plan) const {
  proto::KeptPlan kept;
  kept.set_planned_state(to_msgpack(type(), plan.object.value));
  if (!plan.origin.empty()) {
    kept.set_planned_private(std::move(plan.object.private_bytes));
    kept.set_origin(std::move(plan.origin));
  }
  return kept.SerializeAsString();
}

std::optional<Plan> ResourceOperation::recall(const std::string& kept) const {
  if (kept.empty()) {
    return std::nullopt;
  }
  try {
    const auto plan = parse<proto::KeptPlan>(kept);
    return Plan{.object = {from_msgpack(type(), plan.planned_state()), plan.planned_private()},
                .origin = plan.origin()};
  } catch (const Error&) {
    throw error(Errc::invalid_argument, "the plan was made for another type, or another provider version");
  }
}

// A provider names the places where a change would force a replacement, changed or not.
std::vector<PropertyPath> ResourceOperation::forcing(const proto::PlanReply& reply, const Value& prior,
                                                     const Value& planned) {
  std::vector<PropertyPath> paths;
  if (prior.is_null() || planned.is_null() || reply.requires_replace().empty()) {
    return paths;
  }
  const Value before = outputs_of(prior);
  const Value after = outputs_of(planned);
  protect(after);
  for (const proto::Path& candidate : reply.requires_replace()) {
    const PropertyPath path = to_path(candidate);
    const Value now = strip_wrappers(path.get(after).value_or(Value()));
    if (now.contains_unknowns() || now != strip_wrappers(path.get(before).value_or(Value())) ||
        is_write_only(type(), path)) {
      if (PropertyPath shown = visible(path); std::ranges::find(paths, shown) == paths.end()) {
        paths.push_back(std::move(shown));
      }
    }
  }
  return paths;
}

Output<ChangeReply> ResourceOperation::apply(Value prior, Plan plan) {
  auto request = request_about<proto::ApplyRequest>(definition_, to_msgpack(type(), plan.config));
  request.mutable_prior_state()->set_msgpack(to_msgpack(type(), prior));
  request.mutable_planned_state()->set_msgpack(to_msgpack(type(), plan.object.value));
  request.set_planned_private(std::move(plan.object.private_bytes));
  add_meta(request, meta_);
  co_return conclude(parse<proto::ApplyReply>(co_await send(method::apply, request)), plan.object.value);
}

// Whatever else is wrong, a state that came back is given to the caller.
ChangeReply ResourceOperation::conclude(const proto::ApplyReply& reply, const Value& planned) {
  const Value given = decode(type(), reply.new_state());
  const Value value = without_unknowns(type(), given);
  ChangeReply change{.state = state_of({value, reply.private_()})};
  if (change.state) {
    protect(change.state->outputs);
  }
  change.error = judge(reply.diagnostics());
  change.warnings = take_warnings();
  if (change.error) {
    return change;
  }
  if (value.is_null() != planned.is_null()) {
    change.error = provider_fault(planned.is_null() ? "kept the object" : "gave no object", {});
  } else if (given.contains_unknowns()) {
    change.error = provider_fault("left a value unknown", {});
  } else if (const auto place =
                 reply.legacy_type_system() ? std::nullopt : departure_from_plan(type(), planned, value)) {
    change.error = provider_fault("gave a value other than the one it planned", *place);
  }
  return change;
}

}  // namespace costack::tofu
