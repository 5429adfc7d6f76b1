#include "module/instance/resources.hpp"

#include <utility>

#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {
namespace {

/// All that a block evaluates, but for its provisioners.
std::vector<const Uses*> uses_of(const ResourceBlock& block) {
  std::vector<const Uses*> uses{&block.repetition.value, &block.arguments, &block.provider.key};
  for (const auto* conditions : {&block.lifecycle.preconditions, &block.lifecycle.postconditions}) {
    for (const Condition& condition : *conditions) {
      uses.insert(uses.end(), {&condition.condition, &condition.error_message});
    }
  }
  for (const Trigger& trigger : block.lifecycle.replace_triggered_by) {
    uses.push_back(&trigger.whole);
  }
  return uses;
}

}  // namespace

std::string_view ResourceNode::noun() const { return block().mode == ResourceMode::data ? "data source" : "resource"; }

std::string ResourceNode::address() const { return to_string(full_address()); }

ResourceAddress ResourceNode::full_address() const {
  return {.module = instance().address(), .mode = block().mode, .type = block().type, .name = block().name};
}

const ResourceInstanceNode* ResourceNode::find(const hcl::Value& key) const {
  const std::optional<std::size_t> position = expansion_ ? expansion_->find(key) : std::nullopt;
  return position ? &instances_[*position] : nullptr;
}

const Dependencies& ResourceNode::after_instance(const hcl::Value& key) const {
  const ResourceInstanceNode* found = find(key);
  return found != nullptr ? found->after : after;
}

const Dependencies& ResourceNode::changes(const hcl::Value& key) const {
  const ResourceInstanceNode* found = find(key);
  return found != nullptr ? found->changes : changes_;
}

void ResourceNode::need_references(Scope& scope) {
  Progress& progress = scope.progress();
  if (plan_->failure != nullptr) {
    progress.fail(*plan_->failure);
  }
  uses_ = uses_of(block());
  for (const Uses* uses : uses_) {
    scope.need(*uses);
  }
  scope.need(block().depends_on);
  // A provisioner may call its own instance by name.
  scope.allow_cycle(*this);
  for (const Provisioner& provisioner : block().provisioners) {
    scope.need(*uses_.emplace_back(&provisioner.arguments));
  }
  for (ImportNode* import_node : progress.run().imports.of(instance().tree, block())) {
    progress.need(*import_node);
  }
  // A check looks at the finished infrastructure.
  if (!block().check.empty()) {
    progress.need(progress.run().completion());
  }
}

void ResourceNode::expand(Scope& scope) {
  need_references(scope);
  const Repetition& repetition = block().repetition;
  expansion_ = Expansion::evaluate(repetition.kind, repetition.value, scope);
  if (!expansion_) {
    return;
  }
  shared_after_ = instance().after;
  shared_read_after_ = instance().read_after;
  scope.add_after(block().depends_on, shared_after_);
  scope.add_changes(block().depends_on, shared_read_after_);
  for (const Uses* uses : uses_) {
    scope.add_after(*uses, shared_after_, Scope::Which::shared);
  }

  // With no instance to stand between, what comes after this block comes after what this block would have.
  if (expansion_->size() == 0) {
    Dependencies passed_on = shared_after_;
    for (const Uses* uses : uses_) {
      scope.add_after(*uses, passed_on, Scope::Which::own);
    }
    after = std::move(passed_on);
  } else {
    provider_ = choose_provider(instance(), block().provider.name);
  }
  if (expansion_->is_deferred()) {
    changes_ = after;
    instance().run.defer({.address = full_address(), .range = repetition.value.range()});
  }
  instances_.reserve(expansion_->size());
  for (std::size_t position = 0; position < expansion_->size(); ++position) {
    instances_.emplace_back(*this, expansion_->key(position), expansion_->iteration(position));
  }
}

// Nothing that a block refers to has a bearing on its type.
void ResourceNode::infer(Scope& scope) {
  static const Expr anything{
      {}, std::make_shared<const hcl::Expression>(hcl::Literal{hcl::Value::unknown()}, hcl::Range())};
  const hcl::Value one = plan_->type != nullptr ? plan_->type->unknown : hcl::Value::unknown();
  value = Expansion::evaluate(block().repetition.kind, anything, scope)
              ->assemble({one}, {})
              .marked({.ephemeral = block().mode == ResourceMode::ephemeral});
}

void ResourceNode::attempt(Progress& progress) {
  Scope scope(instance(), progress);
  if (progress.run().is(Purpose::infer)) {
    return infer(scope);
  }
  if (!expansion_) {
    expand(scope);
    if (progress.stopped()) {
      return;
    }
  }
  for (ResourceInstanceNode& one : instances_) {
    progress.need(one);
  }
  if (progress.stopped()) {
    return;
  }
  std::vector<hcl::Value> values;
  values.reserve(instances_.size());
  for (const ResourceInstanceNode& one : instances_) {
    values.push_back(one.value);
    after |= one.after;
    changes_ |= one.changes;
  }
  value = expansion_->assemble(std::move(values), plan_->type->type);
  if (block().mode == ResourceMode::ephemeral && value.is_unknown()) {
    value = value.marked({.ephemeral = true});
  }
}

}  // namespace costack::module::graph
