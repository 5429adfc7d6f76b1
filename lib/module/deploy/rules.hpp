#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <costack/program/module_hooks.hpp>

#include "module/builtin/local_exec.hpp"
#include "module/deploy/create_first.hpp"
#include "module/deploy/moves.hpp"

namespace costack::module {

/// What follows from a configuration without evaluating it. Immutable, so its calls and an engine can share it.
class Rules final : public ModuleRules, public OutlivesItsCoroutines, public std::enable_shared_from_this<Rules> {
 public:
  /// If it is `called` from C++, each resource's name has a prefix.
  Rules(std::shared_ptr<const Configuration> configuration, std::string workspace, bool called);

  [[nodiscard]] const std::shared_ptr<const Configuration>& configuration() const noexcept { return configuration_; }
  [[nodiscard]] const Moves& moves() const noexcept { return moves_; }
  [[nodiscard]] bool creates_first(const BlockPlace& block) const { return create_first_.contains(block); }
  /// An error for each thing that cannot be done, by an engine with or without `Features::modules`.
  [[nodiscard]] hcl::Diagnostics unsupported(bool engine_has_modules) const;

  [[nodiscard]] Disposal disposal_of(const Urn& urn) const override;
  [[nodiscard]] Output<void> before_delete(Runtime& runtime, Doomed object) const override;

 private:
  /// What the configuration has today for a recorded resource.
  struct Whereabouts {
    ResourceAddress recorded{};
    ResourceAddress address{};
    const ModuleTree* module = nullptr;  // That of `block` or `removed`.
    const ResourceBlock* block = nullptr;
    const Removed* removed = nullptr;
  };

  [[nodiscard]] Whereabouts locate(const Urn& urn) const;
  [[nodiscard]] hcl::Value arguments_of(const Provisioner& provisioner, const Whereabouts& place,
                                        const Map& outputs) const;
  Output<void> run_provisioners(std::shared_ptr<const Rules> self, std::reference_wrapper<Runtime> runtime,
                                Doomed object) const;

  std::shared_ptr<const Configuration> configuration_;
  std::string workspace_;
  bool called_;
  Moves moves_;
  std::set<BlockPlace> create_first_;
};

/// Runs one provisioner of the resource `name`. Its failure is an error at the block, or with `on_failure = continue`
/// a line that is said. `block` must outlive the output.
[[nodiscard]] Output<void> provision(std::reference_wrapper<Runtime> runtime,
                                     std::reference_wrapper<const Provisioner> block, std::string name,
                                     hcl::Value arguments, Surroundings surroundings);

}  // namespace costack::module
