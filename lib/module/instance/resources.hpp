#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/instance/providers.hpp"
#include "module/instance/values.hpp"

namespace costack::module::graph {

class ResourceNode;

/// One instance of a resource. All that its block refers to is at hand before it starts.
class ResourceInstanceNode final : public Node {
 public:
  ResourceInstanceNode(ResourceNode& resource, InstanceKey key, Iteration iteration) noexcept;

  [[nodiscard]] std::string_view noun() const override;
  [[nodiscard]] std::string address() const override;
  [[nodiscard]] hcl::Range range() const override;

  /// The instances whose pending changes mean that this one is not final.
  Dependencies changes;

 private:
  class ProvisionerNode;

  void attempt(Progress& progress) override;
  /// Nothing if the progress has stopped, or the instance is deferred.
  [[nodiscard]] std::optional<ResourceRequest> prepare(Scope& scope);
  void add_order(Scope& scope, ResourceRequest& request) const;
  void add_triggers(Scope& scope, ResourceRequest& request) const;
  void add_provisioners(ResourceRequest& request);
  void accept(Progress& progress);
  [[nodiscard]] std::optional<hcl::Value> provisioner_arguments(std::size_t position, const hcl::Value& self,
                                                                Progress& progress) const;
  [[nodiscard]] ResourceAddress full_address() const;

  ResourceNode* resource_;
  InstanceKey key_;
  Iteration iteration_;
  Answer<hcl::Value> answer_;
  bool accepted_ = false;
};

/// A `resource`, `data` or `ephemeral` block. Its value is built once, from those of its instances.
class ResourceNode final : public BlockNode<ResourceBlock> {
 public:
  ResourceNode(ModuleInstance& instance, const ResourceBlock& block, const ResourcePlan& plan) noexcept
      : BlockNode(instance, block), plan_(&plan) {}

  [[nodiscard]] std::string_view noun() const override;
  [[nodiscard]] std::string address() const override;
  [[nodiscard]] const Dependencies& after_instance(const hcl::Value& key) const override;
  /// Those of the instance with this key, or of all if there is no such instance.
  [[nodiscard]] const Dependencies& changes(const hcl::Value& key) const;

 private:
  friend class ResourceInstanceNode;

  void attempt(Progress& progress) override;
  void need_references(Scope& scope);
  void expand(Scope& scope);
  void infer(Scope& scope);
  [[nodiscard]] const ResourceInstanceNode* find(const hcl::Value& key) const;
  /// Without a key.
  [[nodiscard]] ResourceAddress full_address() const;

  const ResourcePlan* plan_;
  std::optional<Expansion> expansion_;
  std::vector<ResourceInstanceNode> instances_;
  Dependencies changes_;

  // For the instances.
  std::vector<const Uses*> uses_;
  ProviderChoice provider_;
  Dependencies shared_after_;
  Dependencies shared_read_after_;
};

}  // namespace costack::module::graph
