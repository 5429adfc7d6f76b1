#include "module/instance/instance.hpp"

#include <algorithm>

#include "module/instance/run.hpp"

namespace costack::module::graph {
namespace {

template <class Made, class Block>
void make_nodes(ModuleInstance& instance, const std::vector<Block>& blocks, std::vector<Made>& nodes) {
  nodes.reserve(blocks.size());
  for (const Block& block : blocks) {
    nodes.emplace_back(instance, block);
  }
}

}  // namespace

ModuleInstance::ModuleInstance(Run& owner, const ModuleTree& place, ModuleInstance* caller)
    : run(owner), tree(place), plan(owner.plan_of(*place.module)), parent(caller) {
  const Module& source = *tree.module;
  make_nodes(*this, source.variables, variables);
  make_nodes(*this, source.locals, locals);
  make_nodes(*this, source.outputs, outputs);
  make_nodes(*this, source.checks, checks);
  resources.reserve(source.resources.size());
  for (const ResourceBlock& block : source.resources) {
    resources.emplace_back(*this, block, plan.resources[resources.size()]);
  }
  for (const std::unique_ptr<const ModuleTree>& child : tree.children) {
    calls.push_back(std::make_unique<CallNode>(*this, *child));
  }
  providers.reserve(source.providers.size());
  for (const ProviderBlock& block : source.providers) {
    providers.emplace_back(
        *this, ProviderBinding{.source = block.source, .owner = &tree, .block = &block, .alias = block.name.alias},
        plan.providers[providers.size()]);
  }
}

ModuleAddress ModuleInstance::address() const {
  if (parent == nullptr) {
    return {};
  }
  ModuleAddress steps = parent->address();
  steps.push_back({tree.call->name, key});
  return steps;
}

std::string ModuleInstance::qualify(const std::string& name) const {
  return parent == nullptr ? name : to_string(address()) + "." + name;
}

template <class Visit>
void ModuleInstance::for_each_awaited(Visit visit) {
  std::ranges::for_each(variables, visit);
  std::ranges::for_each(locals, visit);
  for (ResourceNode& resource : resources) {
    if (resource.block().check.empty()) {
      visit(resource);
    }
  }
  for (const std::unique_ptr<CallNode>& call : calls) {
    visit(call->completion());
  }
  std::ranges::for_each(outputs, visit);
}

void ModuleInstance::start_all() {
  const auto start = [this](Node& node) { node.start(run); };
  for_each_awaited(start);
  if (run.is(Purpose::infer)) {
    return;
  }
  for (ProviderNode& provider : providers) {
    // An empty block in a child only says that its caller's configuration is used.
    if (tree.bind(tree.module->providers[&provider - providers.data()].name).owner == &tree) {
      start(provider);
    }
  }
  std::ranges::for_each(resources, start);
  std::ranges::for_each(checks, start);
}

void ModuleInstance::need_all(Progress& progress) {
  for_each_awaited([&progress](Node& node) { progress.need(node); });
  if (!progress.stopped()) {
    after_all = after;
    for_each_awaited([this](const Node& node) { after_all |= node.after; });
  }
}

}  // namespace costack::module::graph
