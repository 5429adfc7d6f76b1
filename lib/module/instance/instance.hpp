#pragma once

#include <memory>
#include <string>
#include <vector>

#include "module/instance/calls.hpp"
#include "module/instance/providers.hpp"
#include "module/instance/resources.hpp"
#include "module/instance/values.hpp"

namespace costack::module::graph {

/// The nodes of one instance of a module, in the order of the module's own lists. It is no node itself.
struct ModuleInstance {
  ModuleInstance(Run& owner, const ModuleTree& place, ModuleInstance* caller);
  ModuleInstance(const ModuleInstance&) = delete;
  ModuleInstance& operator=(const ModuleInstance&) = delete;

  [[nodiscard]] ModuleAddress address() const;
  /// `name` after this instance's address.
  [[nodiscard]] std::string qualify(const std::string& name) const;

  /// So that what nothing refers to is evaluated too.
  void start_all();
  /// Needs all but the providers and the checks. Unless that stops the progress, it sets `after_all`.
  void need_all(Progress& progress);

  Run& run;
  const ModuleTree& tree;
  ModulePlan& plan;
  /// Null for the root.
  ModuleInstance* parent;
  InstanceKey key{};
  /// Of the call, for its arguments.
  Iteration iteration{};
  /// What all in it come after because of the calls above, and the part of that which is from `depends_on`.
  Dependencies after{};
  Dependencies read_after{};
  /// What comes after the whole instance comes after these.
  Dependencies after_all{};

  std::vector<VariableNode> variables;
  std::vector<LocalNode> locals;
  std::vector<OutputNode> outputs;
  std::vector<ResourceNode> resources;
  std::vector<std::unique_ptr<CallNode>> calls;
  std::vector<ProviderNode> providers;
  std::vector<CheckNode> checks;

 private:
  template <class Visit>
  void for_each_awaited(Visit visit);
};

}  // namespace costack::module::graph
