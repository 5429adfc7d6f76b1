#include "stack/pulumi/survey.hpp"

#include <utility>

#include <costack/async/values.hpp>

namespace costack::pulumi {

Survey::Survey(Monitor& pulumi, const StoredStack& stored, std::set<Urn>& found) : pulumi_(&pulumi), found_(&found) {
  for (const engine::Entry& entry : stored.entries) {
    if (!entry.resource.pending_delete) {
      stored_.emplace(entry.resource.urn, &entry.resource);
    }
  }
}

Output<Deployment> Survey::start() {
  deployment_ = co_await pulumi_->start();
  co_return deployment_;
}

Output<ResourceReply> Survey::answer(const Urn& parent, std::string_view type, std::string_view name) {
  ResourceReply reply{.urn = Urn::make(deployment_.stack, deployment_.project, parent, type, name)};
  found_->insert(reply.urn);
  if (const auto known = stored_.find(reply.urn); known != stored_.end()) {
    reply.id = known->second->id.value_or("");
    reply.outputs = known->second->outputs;
  }
  return ready(std::move(reply));
}

Output<ResourceReply> Survey::register_resource(RegisterRequest request) {
  return answer(request.parent, request.type, request.name);
}

Output<ResourceReply> Survey::read_resource(ReadRequest request) {
  return answer(request.parent, request.type, request.name);
}

// Only a call that names no resource means anything to Pulumi.
Output<InvokeReply> Survey::invoke(InvokeRequest request) {
  const bool stands_alone = request.routing.provider.empty() && request.depends_on.empty() && request.parent.empty() &&
                            !request.token.starts_with("pulumi:") && !Value(request.arguments).contains_outputs();
  return stands_alone ? pulumi_->invoke(std::move(request)) : call(std::move(request));
}

Output<InvokeReply> Survey::call(InvokeRequest /*request*/) { return ready(InvokeReply{.unknown = true}); }

Output<std::string> Survey::register_package(Package package) { return pulumi_->register_package(std::move(package)); }

Output<void> Survey::register_outputs(Urn /*urn*/, Map /*outputs*/) { return ready(); }

Output<void> Survey::log(Severity /*severity*/, std::string /*message*/, Urn /*urn*/) { return ready(); }

Output<void> Survey::finish() { return ready(); }

}  // namespace costack::pulumi
