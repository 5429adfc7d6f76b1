#include <memory>
#include <utility>

#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>

#include "module/instance/instance.hpp"
#include "module/instance/resources.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {

class ResourceInstanceNode::ProvisionerNode final : public Node {
 public:
  ProvisionerNode(const ResourceInstanceNode& owner, const Provisioner& block, hcl::Value self) noexcept
      : owner_(&owner), block_(&block), self_(std::move(self)) {}

  [[nodiscard]] std::string_view noun() const override { return "provisioner of"; }
  [[nodiscard]] std::string address() const override { return owner_->address(); }
  [[nodiscard]] hcl::Range range() const override { return block_->range; }

 private:
  void attempt(Progress& progress) override {
    const ResourceNode& resource = *owner_->resource_;
    value = owner_
                ->provisioner_arguments(block_ - resource.block().provisioners.data(),
                                        with_sensitivity(self_, resource.plan_->type->definition->type), progress)
                .value_or(hcl::Value());
  }

  const ResourceInstanceNode* owner_;
  const Provisioner* block_;
  hcl::Value self_;
};

ResourceInstanceNode::ResourceInstanceNode(ResourceNode& resource, InstanceKey key, Iteration iteration) noexcept
    : resource_(&resource), key_(std::move(key)), iteration_(std::move(iteration)) {}

std::string_view ResourceInstanceNode::noun() const { return "instance"; }

std::string ResourceInstanceNode::address() const { return to_string(full_address()); }

hcl::Range ResourceInstanceNode::range() const { return resource_->range(); }

ResourceAddress ResourceInstanceNode::full_address() const {
  ResourceAddress whole = resource_->full_address();
  whole.key = key_;
  return whole;
}

void ResourceInstanceNode::add_order(Scope& scope, ResourceRequest& request) const {
  request.after = resource_->shared_after_;
  for (const Uses* uses : resource_->uses_) {
    scope.add_after(*uses, request.after, Scope::Which::own);
  }
  const ResourceBlock& block = resource_->block();
  if (block.mode == ResourceMode::managed) {
    return;
  }
  // A condition could fail on what a read sees before any of those changes.
  if (!block.lifecycle.preconditions.empty() || !block.lifecycle.postconditions.empty()) {
    request.read_after = request.after;
    return;
  }
  request.read_after = resource_->shared_read_after_;
  for (const Uses* uses : resource_->uses_) {
    scope.add_changes(*uses, request.read_after);
  }
}

void ResourceInstanceNode::add_triggers(Scope& scope, ResourceRequest& request) const {
  for (const Trigger& trigger : resource_->block().lifecycle.replace_triggered_by) {
    const std::optional<hcl::Value> key = trigger.key ? scope.value(trigger.key) : hcl::Value::unknown();
    if (std::optional<hcl::Value> picked = key ? scope.value(trigger.whole) : std::nullopt) {
      request.triggers.push_back(
          {&trigger, std::move(*picked), scope.instance().resources[trigger.resource.index].changes(*key)});
    }
  }
}

std::optional<hcl::Value> ResourceInstanceNode::provisioner_arguments(std::size_t position, const hcl::Value& self,
                                                                      Progress& progress) const {
  Scope scope(resource_->instance(), progress, &iteration_);
  scope.allow_cycle(*resource_);
  scope.set_self(self);
  return scope.value(resource_->plan_->provisioners[position], Ephemerals::anywhere);
}

void ResourceInstanceNode::add_provisioners(ResourceRequest& request) {
  if (resource_->block().provisioners.empty()) {
    return;
  }
  // The run owns the host, which may keep this.
  request.provisioner_arguments = [this, weak = resource_->instance().run.weak_from_this()](const Provisioner& block,
                                                                                            hcl::Value self) {
    const std::shared_ptr<Run> run(weak);
    const costack::detail::FreshScope internal(costack::detail::Node::internal);
    return value_of(run, run->keep(std::make_unique<ProvisionerNode>(*this, block, std::move(self))));
  };
}

std::optional<ResourceRequest> ResourceInstanceNode::prepare(Scope& scope) {
  Progress& progress = scope.progress();
  Run& run = progress.run();
  const ResourceBlock& block = resource_->block();
  const ResourceType& type = *resource_->plan_->type;

  // The block's own errors are worth reporting even if its provider has failed.
  Node& provider = *resource_->provider_.provider;
  provider.start(run);
  if (!provider.is_done()) {
    progress.need(provider);
    return std::nullopt;
  }
  scope.check(block.lifecycle.preconditions, Scope::Rule::precondition);
  std::optional<hcl::Value> config =
      progress.stopped()
          ? std::nullopt
          : scope.value(resource_->plan_->body,
                        block.mode == ResourceMode::ephemeral ? Ephemerals::anywhere : Ephemerals::write_only);
  progress.need(provider);
  run.guard(progress);
  if (progress.stopped()) {
    return std::nullopt;
  }

  const std::optional<ProviderId> id = resource_->provider_.pick(scope, block.provider.key, block.range);
  ResourceRequest request{.address = full_address(),
                          .module = &scope.instance().tree,
                          .block = &block,
                          .definition = type.definition,
                          .type = type.type,
                          .provider = id.value_or(0),
                          .config = std::move(*config)};
  add_order(scope, request);
  add_triggers(scope, request);
  if (progress.stopped()) {
    return std::nullopt;
  }
  run.imports.apply(request);
  add_provisioners(request);
  if (block.mode != ResourceMode::managed || !id) {
    after = request.after;
    changes = id && request.config.is_wholly_known() ? request.read_after : request.after;
  }
  if (!id) {
    run.defer({.address = request.address, .range = block.provider.range ? block.provider.range : block.range});
    return std::nullopt;
  }
  return request;
}

void ResourceInstanceNode::accept(Progress& progress) {
  const ResourceBlock& block = resource_->block();
  const ResourceType& type = *resource_->plan_->type;
  if (answer_.error && block.check.empty()) {
    return progress.report(*answer_.error);
  }
  if (answer_.error) {
    progress.report(hcl::warning(block.range, fmt::format("the check {} cannot read its data", hcl::quote(block.check)),
                                 answer_.error->what()));
  }
  // A module that is validated alone may be meant as a child, whose outputs need not say that they are sensitive.
  value = progress.run().is(Purpose::validate) ? hcl::Value::unknown(type.type)
          : answer_.value                      ? with_sensitivity(*answer_.value, type.definition->type)
                                               : type.unknown;
  value =
      std::move(value).marked({.sensitive = answer_.marks.secret, .ephemeral = block.mode == ResourceMode::ephemeral});
  after |= answer_.marks.dependencies;
  changes |= answer_.marks.dependencies;
  answer_.value.reset();
  accepted_ = true;
}

void ResourceInstanceNode::attempt(Progress& progress) {
  Scope scope(resource_->instance(), progress, &iteration_);
  if (!answer_.asked && !accepted_) {
    if (std::optional<ResourceRequest> request = prepare(scope)) {
      progress.need(answer_, [&] { return progress.run().host->resource(std::move(*request)); });
    }
  }
  if (!progress.stopped() && !accepted_) {
    accept(progress);
  }
  if (progress.stopped()) {
    return;
  }
  scope.set_self(value);
  scope.check(resource_->block().lifecycle.postconditions, Scope::Rule::postcondition);
  if (progress.run().is(Purpose::validate)) {
    for (std::size_t position = 0; position < resource_->block().provisioners.size(); ++position) {
      static_cast<void>(provisioner_arguments(position, value, progress));
    }
  }
}

}  // namespace costack::module::graph
