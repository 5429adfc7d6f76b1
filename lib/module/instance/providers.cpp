#include "module/instance/providers.hpp"

#include <utility>

#include <fmt/core.h>

#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {
namespace {

ModuleInstance& ancestor(ModuleInstance& instance, const ModuleTree* tree) {
  return &instance.tree == tree ? instance : ancestor(*instance.parent, tree);
}

}  // namespace

ProviderNode::ProviderNode(ModuleInstance& instance, ProviderBinding binding, const ProviderPlan& plan)
    : instance_(&instance), binding_(std::move(binding)), plan_(&plan) {}

std::string ProviderNode::address() const {
  return instance_->qualify(
      to_string(binding_.block != nullptr ? binding_.block->name : ProviderName{binding_.source.type, binding_.alias}));
}

hcl::Range ProviderNode::range() const { return binding_.block != nullptr ? binding_.block->range : hcl::Range(); }

std::optional<std::vector<ProviderRequest>> ProviderNode::prepare(Progress& progress) {
  static const ProviderBlock no_block{};
  const ProviderBlock& block = binding_.block != nullptr ? *binding_.block : no_block;
  if (plan_->failure != nullptr) {
    progress.fail(*plan_->failure);
  }
  Scope whole(*instance_, progress);
  whole.need(block.for_each);
  whole.need(block.arguments);
  const auto kind = block.for_each ? Repetition::Kind::for_each : Repetition::Kind::single;
  expansion_ = Expansion::evaluate(kind, block.for_each, whole);
  if (!expansion_) {
    return std::nullopt;
  }

  std::vector<ProviderRequest> requests;
  for (std::size_t position = 0; position < expansion_->size(); ++position) {
    const Iteration iteration = expansion_->iteration(position);
    Scope scope(*instance_, progress, &iteration);
    ProviderRequest request{.source = binding_.source,
                            .module = instance_->address(),
                            .alias = binding_.alias,
                            .key = expansion_->key(position),
                            .block = binding_.block,
                            .schema = plan_->schema,
                            .config = scope.value(plan_->body, Ephemerals::anywhere).value_or(hcl::Value()),
                            .after = binding_.block != nullptr ? instance_->after : Dependencies()};
    scope.add_after(block.arguments, request.after);
    requests.push_back(std::move(request));
  }
  progress.run().guard(progress);
  return progress.stopped() ? std::nullopt : std::optional(std::move(requests));
}

void ProviderNode::attempt(Progress& progress) {
  if (answers_.empty()) {
    std::optional<std::vector<ProviderRequest>> requests = prepare(progress);
    if (!requests) {
      return;
    }
    answers_.resize(requests->size());
    for (std::size_t position = 0; position < answers_.size(); ++position) {
      progress.need(answers_[position],
                    [&] { return progress.run().host->configure(std::move((*requests)[position])); });
    }
  }
  if (progress.stopped()) {
    return;
  }
  for (const Answer<ProviderId>& answer : answers_) {
    if (answer.error) {
      progress.report(*answer.error);
    }
  }
}

hcl::Checked<std::optional<ProviderId>> ProviderNode::pick(const hcl::Value* key) const {
  const auto refuse = [this](std::string_view problem) {
    return hcl::error({}, fmt::format("the provider {} {}", address(), problem));
  };
  const bool has_instances = binding_.block != nullptr && binding_.block->for_each;
  if (has_instances != (key != nullptr)) {
    return refuse(has_instances ? "has for_each, so it needs a key" : "has no for_each, so it takes no key");
  }
  if (key != nullptr && key->contains_concealed()) {
    return refuse("cannot be picked by a key that is sensitive or ephemeral");
  }
  if (key == nullptr || expansion_->is_sample()) {
    return answers_.front().value;
  }
  if (key->is_unknown() || expansion_->is_deferred()) {
    return std::optional<ProviderId>();
  }
  const std::optional<std::size_t> position = expansion_->find(*key);
  if (!position) {
    return refuse("has no instance with the key " + key->to_string());
  }
  return answers_[*position].value;
}

std::optional<ProviderId> ProviderChoice::pick(Scope& scope, const Expr& own_key, const hcl::Range& place) const {
  const Expr* expression = own_key ? &own_key : key;
  std::optional<hcl::Value> given;
  if (expression != nullptr) {
    given = own_key ? scope.value(own_key) : Scope(*keyed->parent, scope.progress(), &keyed->iteration).value(*key);
    if (!given) {
      return std::nullopt;
    }
  }
  const hcl::Checked<std::optional<ProviderId>> picked = provider->pick(given ? &*given : nullptr);
  if (picked.has_error()) {
    scope.progress().report(picked.error().located(expression != nullptr ? expression->range() : place));
    return std::nullopt;
  }
  return picked.value();
}

ProviderChoice choose_provider(ModuleInstance& instance, const ProviderName& name) {
  const ProviderBinding binding = instance.tree.bind(name);
  if (binding.block == nullptr) {
    return {.provider = &instance.run.implied_provider(binding)};
  }
  ModuleInstance& owner = ancestor(instance, binding.owner);
  return {.provider = &owner.providers[binding.block - owner.tree.module->providers.data()],
          .keyed = binding.key != nullptr ? &ancestor(instance, binding.keyed_call) : nullptr,
          .key = binding.key};
}

}  // namespace costack::module::graph
