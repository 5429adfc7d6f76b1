#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/instance/expansion.hpp"
#include "module/instance/node.hpp"
#include "module/instance/plan.hpp"

namespace costack::module::graph {

struct ModuleInstance;

/// A provider configuration, with all of its instances.
class ProviderNode final : public Node {
 public:
  /// `plan` must outlive it.
  ProviderNode(ModuleInstance& instance, ProviderBinding binding, const ProviderPlan& plan);

  [[nodiscard]] std::string_view noun() const override { return "provider"; }
  [[nodiscard]] std::string address() const override;
  [[nodiscard]] hcl::Range range() const override;

  /// Of one that is done: the instance that `key` picks, which is null without `for_each`. Nothing if that is not
  /// known.
  [[nodiscard]] hcl::Checked<std::optional<ProviderId>> pick(const hcl::Value* key) const;

 private:
  void attempt(Progress& progress) override;
  [[nodiscard]] std::optional<std::vector<ProviderRequest>> prepare(Progress& progress);

  ModuleInstance* instance_;
  ProviderBinding binding_;
  const ProviderPlan* plan_;
  std::optional<Expansion> expansion_;
  std::vector<Answer<ProviderId>> answers_;
};

/// The configuration that a provider's name stands for in a module instance.
struct ProviderChoice {
  ProviderNode* provider = nullptr;
  /// If a call picked the instance: the module instance that it made, and the key.
  ModuleInstance* keyed = nullptr;
  const Expr* key = nullptr;

  /// Once the provider is done. `own_key`, if it is there, picks the instance. Nothing if that is not known, or the
  /// progress has stopped. A key that is wrong is reported, at `place` if there is no better one.
  [[nodiscard]] std::optional<ProviderId> pick(Scope& scope, const Expr& own_key, const hcl::Range& place) const;

  friend auto operator<=>(const ProviderChoice&, const ProviderChoice&) = default;
};

[[nodiscard]] ProviderChoice choose_provider(ModuleInstance& instance, const ProviderName& name);

}  // namespace costack::module::graph
