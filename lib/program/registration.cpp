#include "program/registration.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "program/routing.hpp"
#include "program/transforms.hpp"

namespace costack::detail {
namespace {

/// All that the resource's inputs and options depend on, once `waiting` is left empty.
Dependencies scan_all(Registration& job, Waiting& waiting) {
  Session& session = *job.resource->session;
  Dependencies found = job.inputs.scan(session, waiting, job.where);
  found |= scan(session, job.depends_on, Form::plain, waiting, job.where);
  found |= scan(session, job.replacement_trigger, Form::plain, waiting, job.where);
  return job.read_id ? found | scan(session, *job.read_id, Form::plain, waiting, job.where) : found;
}

/// Notes the resources that the options name.
void need_relatives(const Registration& job, Waiting& waiting) {
  const auto need = [&waiting](const ResourceState* other) {
    if (other != nullptr) {
      waiting.need(other->registration());
    }
  };
  const ResourceState& resource = *job.resource;
  need(resource.parent);
  need(resource.provider);
  if (job.prerequisite) {
    waiting.need(Access::node(*job.prerequisite));
  }
  if (resource.package != nullptr && resource.package->reference) {
    waiting.need(Access::node(*resource.package->reference));
  }
  if (resource.kind != ResourceKind::custom && resource.providers != nullptr) {
    for (const auto& [package, provider] : *resource.providers) {
      need(provider);
    }
  }
  if (job.rare != nullptr) {
    need(job.rare->deleted_with);
    std::ranges::for_each(job.rare->alias_parents, need);
    std::ranges::for_each(job.rare->replace_with, need);
  }
}

/// What the code that made the resource had awaited, less what another of those, or its parent, comes after anyway.
std::vector<DependencyId> order_only(const Registration& job) {
  if (job.awaited.empty()) {
    return {};
  }
  Session& session = *job.resource->session;
  std::vector<DependencyId> ids = job.awaited.reduced([&session](DependencyId id) {
    const ResourceState* other = session.find(id);
    return other == nullptr || other->kind == ResourceKind::component ? Dependencies() : other->after;
  });
  std::erase_if(ids, [&](DependencyId id) {
    const ResourceState* other = session.find(id);
    return other != nullptr && other->kind == ResourceKind::component && job.resource->descends_from(*other);
  });
  return ids;
}

LifecycleOptions lifecycle_of(Registration& job, const Edges& edges) {
  const ResourceState& resource = *job.resource;
  LifecycleOptions options;
  if (RareOptions* rare = job.rare.get()) {
    options = std::move(rare->lifecycle);
    for (std::size_t index = 0; index < rare->alias_parents.size(); ++index) {
      if (const ResourceState* parent = rare->alias_parents[index]) {
        options.aliases[index].parent = parent->reply.urn;
      }
    }
    options.deleted_with = rare->deleted_with != nullptr ? rare->deleted_with->reply.urn : Urn();
    options.replace_with = urns_of(rare->replace_with);
  }
  options.additional_secret_outputs = resource.secret_outputs;
  if (!job.replacement_trigger.is_null()) {
    options.replacement_trigger = lower(job.replacement_trigger, Form::plain, edges, job.from_secret_scope);
  }
  if (resource.kind != ResourceKind::custom && resource.providers != nullptr) {
    for (const auto& [package, provider] : *resource.providers) {
      options.providers.emplace(package, provider_reference(*provider));
    }
  }
  return options;
}

std::optional<std::string> id_to_read(const Registration& job, const Value& given, const Edges& edges) {
  const Value id = lower(given, Form::plain, edges, false);
  if (id.contains_secrets() || (id.is_string() ? id.as_string().empty() : !id.is_unknown())) {
    throw Error::disclosed(
        Errc::invalid_argument,
        fmt::format("cannot read {}: {}", job.resource->label(),
                    !id.contains_secrets()
                        ? "the id is empty"
                        : "the id is secret, and ids are stored as plain text. If that is meant, pass it "
                          "through unsecret first"),
        job.where);
  }
  return id.is_string() ? std::optional(std::string(id.as_string())) : std::nullopt;
}

// Not inlined into the coroutine, whose frame would then hold a whole request for as long as it waits.
[[gnu::noinline]] Output<ResourceReply> send(Registration& job, const Edges& edges, std::vector<ResourceState*> after) {
  ResourceState& resource = *job.resource;
  Session& session = *resource.session;
  Map inputs = job.inputs.lower(edges);
  resource.has_unknown_inputs = inputs.contains_unknowns();
  if (!job.awaited.empty()) {
    std::size_t index = 0;
    for (const auto& [key, value] : inputs) {
      Dependencies& of_property = job.inputs.dependencies()[index++];
      const Dependencies named = awaited_ids_in(session, value, job.awaited, of_property);
      of_property |= named;
      for (const DependencyId id : named.ids()) {
        after.push_back(session.find(id));
      }
    }
    std::ranges::sort(after, {}, &ResourceState::index);
    after.erase(std::unique(after.begin(), after.end()), after.end());
  }

  Waiting none;
  Routing routing = route(resource.provider, resource.package, none);
  Urn parent = resource.parent != nullptr ? resource.parent->reply.urn : Urn();
  std::vector<Urn> dependencies = urns_of(after);
  if (resource.kind == ResourceKind::component) {
    resource.edges = std::move(after);
  }
  if (job.read_id) {
    return session.monitor().read_resource({.type = resource.type,
                                            .name = resource.name,
                                            .id = id_to_read(job, *job.read_id, edges),
                                            .parent = std::move(parent),
                                            .state = std::move(inputs),
                                            .dependencies = std::move(dependencies),
                                            .routing = std::move(routing),
                                            .additional_secret_outputs = resource.secret_outputs,
                                            .where = job.where});
  }
  PropertyDependencies property_dependencies = job.inputs.property_dependencies(inputs, edges);
  RegisterRequest request{.type = resource.type,
                          .name = resource.name,
                          .parent = std::move(parent),
                          .custom = resource.kind == ResourceKind::custom,
                          .remote = resource.kind == ResourceKind::remote,
                          .inputs = std::move(inputs),
                          .dependencies = std::move(dependencies),
                          .property_dependencies = std::move(property_dependencies),
                          .routing = std::move(routing),
                          .options = lifecycle_of(job, edges),
                          .for_descendants = resource.kind == ResourceKind::remote ? rewriter_under(resource) : nullptr,
                          .where = job.where};
  if (job.unsent != nullptr) {
    *job.unsent = std::move(request);
    return ready(ResourceReply());
  }
  return session.monitor().register_resource(std::move(request));
}

}  // namespace

Output<void> run_registration(Registration job) {
  ResourceState& resource = *job.resource;
  Waiting waiting;
  Dependencies data;
  while (data = scan_all(job, waiting), !waiting.empty()) {
    need_relatives(job, waiting);
    co_await waiting.all();
  }

  const Edges edges(*resource.session, &resource);
  std::vector<DependencyId> ids = data.ids();
  std::ranges::copy(order_only(job), std::back_inserter(ids));
  resource.after = data | job.awaited;
  std::vector<ResourceState*> after;
  while (after = edges.expand(ids, waiting), need_relatives(job, waiting), !waiting.empty()) {
    co_await waiting.all();
  }

  resource.reply = co_await send(job, edges, std::move(after));
  if (resource.reply.failed || resource.reply.unknown) {
    resource.reply.id.clear();
  }
  if (job.unsent == nullptr) {
    resource.session->note_reply(resource);
  }
}

}  // namespace costack::detail
