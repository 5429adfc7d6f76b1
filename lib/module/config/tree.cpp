#include <algorithm>

#include "module/config/configuration.hpp"

namespace costack::module {

const ModuleTree* ModuleTree::find_child(std::string_view name) const noexcept {
  const ModuleCall* found = module->find_call(name);
  return found != nullptr ? children[found - module->calls.data()].get() : nullptr;
}

const ModuleTree* ModuleTree::find(const ModuleAddress& address) const noexcept {
  const ModuleTree* tree = this;
  for (auto step = address.begin(); tree != nullptr && step != address.end(); ++step) {
    tree = tree->find_child(step->name);
  }
  return tree;
}

ModuleAddress ModuleTree::address() const {
  ModuleAddress steps;
  for (const ModuleTree* tree = this; tree->call != nullptr; tree = tree->parent) {
    steps.push_back({tree->call->name});
  }
  std::reverse(steps.begin(), steps.end());
  return steps;
}

// Modules agree on a provider by its source, whatever each of them calls it.
ProviderBinding ModuleTree::bind(const ProviderName& name) const {
  ProviderBinding binding{.source = module->provider_source(name.name), .owner = this, .alias = name.alias};
  for (;; binding.owner = binding.owner->parent) {
    const ModuleTree& tree = *binding.owner;
    const auto is_wanted = [&](const ProviderName& other) {
      return other.alias == binding.alias && tree.module->provider_source(other.name) == binding.source;
    };
    if (tree.call != nullptr) {
      const auto& list = tree.call->providers;
      const auto passed =
          std::find_if(list.begin(), list.end(), [&](const PassedProvider& one) { return is_wanted(one.in_child); });
      if (passed != list.end()) {
        binding.alias = passed->in_parent.name.alias;
        binding.key = passed->in_parent.key ? &passed->in_parent.key : nullptr;
        binding.keyed_call = passed->in_parent.key ? &tree : nullptr;
        continue;
      }
    }
    const auto& blocks = tree.module->providers;
    const auto block =
        std::find_if(blocks.begin(), blocks.end(), [&](const ProviderBlock& one) { return is_wanted(one.name); });
    binding.block = block != blocks.end() ? &*block : nullptr;
    // Only a default configuration is inherited.
    if (binding.block != nullptr || tree.parent == nullptr || !binding.alias.empty()) {
      return binding;
    }
  }
}

}  // namespace costack::module
