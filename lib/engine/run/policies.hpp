#pragma once

#include <vector>

#include "engine/run/pass.hpp"
#include "policy/rules.hpp"

namespace costack::engine {

/// Holds a pass to the stack's policy packs.
class Policies : public OutlivesItsCoroutines {
 public:
  /// Throws if a pack or its configuration is bad.
  explicit Policies(Pass& pass);

  [[nodiscard]] bool any() const noexcept { return !packs_.empty(); }

  /// Gives the wanted record's inputs with the packs' fixes, or fails on a mandatory violation.
  [[nodiscard]] Output<Map> review(ResourceRecord wanted);
  /// Of all that the program has registered. A mandatory violation fails it, and halts the pass.
  [[nodiscard]] Output<void> review_stack();

 private:
  [[nodiscard]] ResourceFacts facts_of(const ResourceRecord& record, const Map& properties) const;
  template <class Subject>
  Output<void> enforce(Subject subject);

  Pass* pass_;
  std::vector<policy::RulesPtr> packs_;
};

}  // namespace costack::engine
