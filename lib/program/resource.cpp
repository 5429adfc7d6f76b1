#include <algorithm>

#include <fmt/core.h>

#include <costack/program/resources.hpp>

#include "program/declaration.hpp"
#include "program/invoke.hpp"
#include "program/marshal.hpp"
#include "program/outputs.hpp"

namespace costack {
namespace {

using detail::Node;
using detail::property_of;
using detail::ResourceKind;
using detail::ResourceState;

/// Shows what `pick` takes from a resource, as an output that depends on the resource.
template <class Pick>
class ResourceLens final : public detail::Lens {
 public:
  ResourceLens(std::shared_ptr<ResourceState> resource, std::string key, Pick pick)
      : resource_(std::move(resource)), key_(std::move(key)), pick_(pick) {}

  void focus(Node& self, Node& /*source*/, detail::View& view) noexcept override {
    self.dependencies |= Dependencies(resource_->index);
    try {
      view.show(self, *resource_->session, pick_(*resource_, key_), key_, [this] { return resource_->label(); });
    } catch (...) {
      self.fail_with_current_exception();
    }
  }

 private:
  std::shared_ptr<ResourceState> resource_;
  std::string key_;
  Pick pick_;
};

template <class Pick>
std::unique_ptr<detail::Lens> lens(const std::shared_ptr<ResourceState>& resource, std::string key, Pick pick) {
  return std::make_unique<ResourceLens<Pick>>(resource, std::move(key), pick);
}

ResourceState* live(const std::shared_ptr<ResourceState>& resource, std::source_location where) {
  if (resource == nullptr) {
    throw Error::disclosed(Errc::misuse, "a resource was used after it was moved from", where);
  }
  return resource.get();
}

Output<void> fetch_outputs(std::shared_ptr<ResourceState> resource, std::source_location where) {
  InvokeRequest request{
      .token = "pulumi:pulumi:getResource", .arguments = {{"urn", resource->reply.urn}}, .where = where};
  const InvokeReply reply = co_await resource->session->monitor().invoke(std::move(request));
  const Value* state = reply.result.find("state");
  resource->reply.unknown = reply.unknown || state == nullptr || state->is_unknown();
  if (!resource->reply.unknown) {
    for (const auto& [key, value] : state->unwrapped().as_object()) {
      resource->reply.outputs.set(key, state->is_concealed() ? Value::secret(value) : value);
    }
  }
}

Output<bool> try_to_fetch(std::shared_ptr<ResourceState> resource) {
  co_return (co_await fetch_outputs(std::move(resource), {}).resolution()).known();
}

Output<void> fetch_for_use(std::shared_ptr<ResourceState> resource, std::source_location where) {
  if (!resource->prefetched || !co_await *resource->prefetched) {
    co_await fetch_outputs(resource, where);
  }
}

Output<void> send_outputs(std::shared_ptr<ResourceState> component, std::vector<std::string> keys,
                          std::vector<Output<Value>> values) {
  co_await component->registered;
  std::vector<Value> lowered = co_await all(values);
  Map outputs;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    outputs.set(std::move(keys[index]), std::move(lowered[index]));
  }
  co_await component->session->monitor().register_outputs(component->reply.urn, std::move(outputs));
}

Rehydrated declare(Context& context, ResourceKind kind, std::string type, std::string name, Properties& inputs,
                   ResourceOptions& options, std::source_location where, std::optional<Value> read_id = {}) {
  return {detail::declare(context.session(),
                          {kind, std::move(type), std::move(name), std::move(inputs).take(), std::move(read_id), where},
                          std::move(options))};
}

}  // namespace

Value detail::property_of(const ResourceState& resource, const std::string& key) {
  const ResourceReply& reply = resource.reply;
  const Value* found = reply.outputs.find(key);
  const bool unknown = reply.failed || reply.unknown || (found == nullptr && resource.session->deployment().preview);
  Value value = unknown ? Value::computed() : (found != nullptr ? *found : Value());
  if ((unknown && found != nullptr && found->contains_secrets()) ||
      std::ranges::find(resource.secret_outputs, key) != resource.secret_outputs.end()) {
    value = Value::secret(std::move(value));
  }
  const auto urns = std::ranges::find(reply.property_dependencies, key, &PropertyDependencies::value_type::first);
  if (urns != reply.property_dependencies.end()) {
    value = Value::output({.value = std::move(value), .dependencies = urns->second});
  }
  return value;
}

Node& detail::outputs_of(const std::shared_ptr<ResourceState>& state, std::source_location where) {
  ResourceState& resource = *live(state, where);
  if (resource.kind == ResourceKind::component) {
    throw Error::disclosed(
        Errc::misuse,
        fmt::format("{} is a local component: its outputs are members of its own class", resource.label()), where);
  }
  if (!resource.is_rehydrated) {
    return resource.registration();
  }
  static_cast<void>(resource.session->enter("read a rehydrated resource", where));
  if (!resource.fetched) {
    const detail::FreshScope internal(Node::internal);
    resource.fetched = fetch_for_use(state, where);
  }
  return detail::Access::node(*resource.fetched);
}

void detail::prefetch(const std::shared_ptr<ResourceState>& state) {
  if (state->is_rehydrated && !state->prefetched && !state->fetched && !state->session->stopped()) {
    const FreshScope internal(Node::internal);
    state->prefetched = try_to_fetch(state);
  }
}

const std::string& Resource::type() const noexcept { return state_->type; }

const std::string& Resource::name() const noexcept { return state_->name; }

bool Resource::is_custom() const noexcept { return state_->kind == ResourceKind::custom; }

bool Resource::is_remote() const noexcept {
  return state_->kind == ResourceKind::remote || state_->kind == ResourceKind::foreign;
}

Output<Urn> Resource::urn(std::source_location where) const {
  const auto pick = [](const ResourceState& resource, const std::string& /*key*/) { return Value(resource.reply.urn); };
  return detail::make_view<Urn>(live(state_, where)->registration(), lens(state_, {}, pick), where);
}

Output<void> Resource::done(std::source_location where) const {
  const auto pick = [where](const ResourceState& resource, const std::string& /*key*/) {
    if (resource.reply.failed) {
      throw Error::disclosed(Errc::resource_failed, fmt::format("the operation on {} failed", resource.label()), where);
    }
    return resource.reply.unknown ? Value::computed() : Value();
  };
  return detail::make_view<void>(live(state_, where)->registration(), lens(state_, {}, pick), where);
}

Node& Resource::loaded(std::source_location where) const { return detail::outputs_of(state_, where); }

std::unique_ptr<detail::Lens> Resource::property(std::string key) const {
  return lens(state_, std::move(key), &property_of);
}

detail::ResultPart Resource::start_call(std::string token, Map arguments, std::source_location where) const {
  return detail::start_call(*live(state_, where), std::move(token), std::move(arguments), where);
}

std::any Resource::construct_registered() const {
  const detail::UsedPackage* used = live(state_, {})->package;
  std::string_view version;
  if (used != nullptr) {
    const auto& own = used->package.parameterization ? used->package.parameterization : used->package.extension;
    version = own ? own->version : used->package.version;
  }
  const TypeRegistry::Factory* factory = state_->session->types().find(type(), version);
  return factory != nullptr ? (*factory)(*this) : std::any();
}

CustomResource::CustomResource(Context& context, std::string type, std::string name, Properties inputs,
                               ResourceOptions options, std::source_location where)
    : Resource(declare(context, ResourceKind::custom, std::move(type), std::move(name), inputs, options, where)) {}

CustomResource CustomResource::read(Context& context, std::string type, std::string name, const Input<std::string>& id,
                                    Properties state, ResourceOptions options, std::source_location where) {
  return CustomResource(
      declare(context, ResourceKind::custom, std::move(type), std::move(name), state, options, where, to_value(id)));
}

Output<std::string> CustomResource::id(std::source_location where) const {
  const auto pick = [](const ResourceState& resource, const std::string& /*key*/) {
    return resource.reply.id.empty() ? Value::computed() : Value(resource.reply.id);
  };
  return detail::make_view<std::string>(live(state(), where)->registration(), lens(state(), {}, pick), where);
}

ProviderResource::ProviderResource(Context& context, const std::string& package, std::string name,
                                   Properties configuration, ResourceOptions options, std::source_location where)
    : CustomResource(context, std::string(type_prefix) + package, std::move(name), std::move(configuration),
                     std::move(options), where) {}

ComponentResource::ComponentResource(Context& context, std::string type, std::string name, Properties inputs,
                                     ResourceOptions options, std::source_location where)
    : Resource(declare(context, ResourceKind::component, std::move(type), std::move(name), inputs, options, where)) {}

void ComponentResource::register_outputs(Properties outputs, std::source_location where) const {
  detail::Session& session = *live(state(), where)->session;
  const detail::Scope scope = session.enter("register a component's outputs", where);
  if (std::exchange(state()->has_registered_outputs, true)) {
    session.refuse(
        Error::disclosed(Errc::misuse, fmt::format("the outputs of {} are registered twice", state()->label()), where));
  }
  const detail::FreshScope internal(Node::internal);
  std::vector<std::string> keys;
  std::vector<Output<Value>> values;
  for (auto& [key, value] : std::move(outputs).take().take()) {
    session.guard(scope, key, "the name of an output", where);
    keys.push_back(std::move(key));
    values.push_back(detail::marshal(session.shared_from_this(), std::move(value), scope.secret, where));
  }
  session.duties.push_back(
      {"the outputs of " + state()->label(), send_outputs(state(), std::move(keys), std::move(values))});
}

RemoteComponent::RemoteComponent(Context& context, std::string type, std::string name, Properties inputs,
                                 ResourceOptions options, std::source_location where)
    : Resource(declare(context, ResourceKind::remote, std::move(type), std::move(name), inputs, options, where)) {}

Stash::Stash(Context& context, std::string name, Value input, ResourceOptions options, std::source_location where)
    : CustomResource(context, std::string(type_token), std::move(name), {{"input", std::move(input)}},
                     std::move(options), where) {}

StackReference::StackReference(Context& context, const std::string& stack, std::source_location where)
    : StackReference(context, stack, stack, {}, where) {}

StackReference::StackReference(Context& context, std::string name, const Input<std::string>& stack,
                               ResourceOptions options, std::source_location where)
    : CustomResource(Rehydrated{detail::declare(context.session(),
                                                {.kind = ResourceKind::custom,
                                                 .type = "pulumi:pulumi:StackReference",
                                                 .name = std::move(name),
                                                 .inputs = {{"name", stack}},
                                                 .read_id = to_value(stack),
                                                 .where = where,
                                                 .inputs_repeat_id = true},
                                                std::move(options))}) {}

Node& StackReference::registered() const { return live(state(), {})->registration(); }

std::unique_ptr<detail::Lens> StackReference::stack_output(std::string key) const {
  return lens(state(), std::move(key), [](const ResourceState& resource, const std::string& name) {
    return PropertyPath({name}).get(property_of(resource, "outputs")).value_or(Value());
  });
}

}  // namespace costack
