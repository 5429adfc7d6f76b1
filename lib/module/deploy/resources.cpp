// Instances of `resource` blocks, as registrations.

#include <algorithm>

#include <fmt/core.h>

#include <costack/async/runtime.hpp>
#include <costack/value/rewrite.hpp>

#include "module/deploy/host.hpp"
#include "module/deploy/naming.hpp"
#include "module/deploy/values.hpp"

namespace costack::module {
namespace {

using detail::ResourceState;

bool provisions_on_create(const ResourceBlock& block) {
  return !std::ranges::all_of(block.provisioners, &Provisioner::on_destroy);
}

void find_sensitive_nulls(const hcl::Value& value, const PropertyPath& path, Array& found) {
  if (value.is_null() && value.is_sensitive()) {
    found.emplace_back(path.to_string());
  }
  for (std::size_t index = 0; index < value.size() && !value.is_concealed(); ++index) {
    if (const hcl::Value& part = value.elements()[index]; part.contains_sensitive()) {
      find_sensitive_nulls(
          part, hcl::is_mapping(value.kind()) ? path.child(value.keys()[index].str()) : path.child(index), found);
    }
  }
}

/// A block with no instances stands for what it comes after, which must fire nothing.
std::vector<DependencyId> watched(const Groups& groups, const ResourceRequest& request, const TriggerValue& trigger) {
  const BlockPlace named(request.module, &request.module->module->resources[trigger.item->resource.index]);
  std::vector<DependencyId> ids = trigger.instances.ids();
  std::erase_if(ids, [&](DependencyId id) { return groups.find(id) == nullptr || groups.find(id)->block != named; });
  return ids;
}

Value part_of(const Map& outputs, const PropertyPath& path) {
  return strip_wrappers(path.get(outputs).value_or(Value()));
}

}  // namespace

/// As in OpenTofu, only a step of this very run fires one: never a creation, an import, or what a state lacks.
std::string DeployHost::fired_trigger(const ResourceRequest& request) const {
  for (const TriggerValue& trigger : request.triggers) {
    const PropertyPath path = to_path(trigger.item->path);
    for (const DependencyId id : watched(groups_, request, trigger)) {
      const ResourceState& other = *call_->session->find(id);
      const ResourceReply& reply = other.reply;
      if (reply.change != ResourceChange::updated && reply.change != ResourceChange::replaced) {
        continue;
      }
      if (path.empty() || part_of(reply.prior_outputs, path) != part_of(reply.outputs, path)) {
        return fmt::format("{}{}{} changes, which replace_triggered_by names", other.name, path.empty() ? "" : ".",
                           path.to_string());
      }
    }
  }
  return {};
}

/// Pulumi does not say what it does to a resource, so the provider compares these with the ones that were stored.
Map DeployHost::trigger_values(const ResourceRequest& request) const {
  Map::Entries values;
  for (const TriggerValue& trigger : request.triggers) {
    const PropertyPath path = to_path(trigger.item->path);
    for (const DependencyId id : watched(groups_, request, trigger)) {
      const ResourceState& other = *call_->session->find(id);
      const auto watch = [&](const PropertyPath& place) {
        values.emplace_back(other.name + "." + place.to_string(), place.get(other.reply.outputs).value_or(Value()));
      };
      if (!path.empty()) {
        watch(path);
        continue;
      }
      // What the provider computes may drift, which is no change of the resource.
      for (const tofu::Member& member : groups_.find(id)->definition->type.members) {
        if (!member.computed || member.name == "id") {
          watch(PropertyPath({member.name}));
        }
      }
    }
  }
  return Map(std::move(values));
}

Map DeployHost::inputs_for(const ResourceRequest& request) {
  Map inputs = to_inputs(request.config, request.type);
  for (std::size_t index = 0; index < request.config.size(); ++index) {
    // An engine asks what would become of the resource if the whole property were unknown. Of a block, the answer may
    // be about another part of it.
    const tofu::Member& member = request.definition->type.members[index];
    const hcl::Value& value = request.config.elements()[index];
    if (member.type.structured || member.write_only || value.is_null() || !value.contains_marks()) {
      continue;
    }
    Dependencies origins = value.deep_marks().origins;
    // The embedded engine goes by its plan, and needs these only for what a preview could not decide.
    if (!origins.empty() && (!call_->engine_has_modules() || origins.ids().size() <= most_direct_dependencies)) {
      inputs.set(member.name, ready(inputs.at(member.name), {.dependencies = std::move(origins)}));
    }
  }
  Map own;
  if (const Value& meta = providers_.meta(*request.module, *request.block); !meta.is_null()) {
    own.set("meta", meta);
  }
  if (!request.triggers.empty() && !call_->engine_has_modules()) {
    own.set("triggers", trigger_values(request));
  }
  // A provider's check forgets that a null was secret, and an export to OpenTofu must not.
  Array nulls;
  find_sensitive_nulls(request.config, {}, nulls);
  if (!nulls.empty()) {
    own.set("sensitive_nulls", std::move(nulls));
  }
  if (!own.empty()) {
    inputs.set(std::string(module_input), std::move(own));
  }
  return inputs;
}

ResourceOptions DeployHost::options_for(const ResourceRequest& request) {
  const Lifecycle& lifecycle = request.block->lifecycle;
  ResourceState& provider = providers_.use(request.provider);
  ResourceOptions options{.delete_before_replace = !call_->rules->creates_first({request.module, request.block}),
                          .import_id = request.import_id.value_or(""),
                          .package = provider.package->package,
                          .protect = lifecycle.prevent_destroy ? std::optional(true) : std::nullopt,
                          .provider = call_->handle(provider)};
  for (const ResourceAddress& former : call_->rules->moves().former(request.address)) {
    options.aliases.push_back({.name = call_->name_of(to_string(former))});
  }
  if (lifecycle.ignore_all_changes) {
    options.ignore_changes = {"*"};
  }
  for (const std::vector<hcl::Step>& steps : lifecycle.ignore_changes) {
    options.ignore_changes.push_back(to_path(steps).to_string());
  }
  return options;
}

ResourceState& DeployHost::declare(const ResourceRequest& request) {
  const std::string address = to_string(request.address);
  if (const Moved* moved = call_->rules->moves().leaving(request.address)) {
    throw error_at(moved->range, fmt::format("{} is moved away, yet it is still declared", address),
                   fmt::format("It is declared at {}.", to_string(request.block->range)));
  }
  const detail::FreshScope internal(detail::Node::internal);
  const BlockPlace place(request.module, request.block);
  Map inputs = inputs_for(request);
  ResourceOptions options = options_for(request);
  ResourceState& resource = call_->declare(
      token_of(request.block->provider_source, ResourceMode::managed, request.block->type), call_->name_of(address),
      std::move(inputs), std::move(options), groups_.edges(place, request.after),
      ModuleTerms{.replace_because = fired_trigger(request), .has_provisioners = provisions_on_create(*request.block)});
  groups_.add(resource, {place, request.definition});
  return resource;
}

Output<hcl::Value> DeployHost::manage(ResourceRequest request) {
  const ResourceState& resource = declare(request);
  co_await resource.registered;
  const ResourceReply& reply = resource.reply;
  const Dependencies itself(resource.index);
  if (reply.failed && is_first_at(request.block->range)) {
    // Besides showing the place, this keeps a run that goes on after errors from deleting.
    fail(error_at(request.block->range, to_string(request.address) + " could not be deployed", {},
                  Errc::resource_failed));
  }
  if (reply.failed || reply.unknown) {
    co_return unknown<hcl::Value>({.dependencies = itself});
  }

  std::optional<Map> with_id;
  if (!reply.id.empty() && !reply.outputs.contains("id")) {
    with_id.emplace(reply.outputs).set("id", reply.id);
  }
  hcl::Value object = to_object(request, with_id ? *with_id : reply.outputs, itself, call_->plans());
  const bool is_new = reply.change == ResourceChange::created || reply.change == ResourceChange::replaced;
  if (is_new && !call_->plans() && provisions_on_create(*request.block)) {
    co_await run_provisioners(std::move(request), object, reply.urn);
  }
  detail::mark_current({.dependencies = itself});
  co_return object;
}

Output<void> DeployHost::run_provisioners(ResourceRequest request, hcl::Value self, Urn urn) {
  detail::Session& session = *call_->session;
  const Surroundings surroundings{
      call_->rules->configuration()->working_folder, call_->facts.environment,
      [call = call_, urn](std::string line) { call->log(Severity::info, std::move(line), urn); }};
  for (const Provisioner& provisioner : request.block->provisioners) {
    if (provisioner.on_destroy) {
      continue;
    }
    const Resolution<hcl::Value> arguments = co_await request.provisioner_arguments(provisioner, self).resolution();
    co_await provisioning_.acquire();
    const engine::Semaphore::Held turn(provisioning_);
    static_cast<void>(session.monitor());  // It throws if the run has been cancelled.
    co_await provision(session.runtime(), provisioner, std::string(urn.name()), arguments.value(), surroundings);
  }
  co_await session.monitor().note_provisioned(urn);
}

}  // namespace costack::module
