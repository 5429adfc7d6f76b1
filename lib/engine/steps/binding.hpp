#pragma once

#include <unordered_map>

#include <costack/stack/changes.hpp>

namespace costack::engine {

/// The deletions and replacements that the user has agreed to.
class Binding {
 public:
  explicit Binding(const Plan& plan) {
    for (const Step& step : plan.steps) {
      if (!step.undecided) {
        allow(step);
      }
    }
  }

  void allow(const Step& step) { allowed_[step.urn] |= bit(step.action); }

  [[nodiscard]] bool allows(const Step& step) const {
    const auto found = allowed_.find(step.urn);
    const unsigned agreed = found != allowed_.end() ? found->second : 0;
    // Agreeing to lose an object covers the lesser ways to lose it.
    const unsigned enough =
        bit(step.action) | bit(Action::remove) | (step.action == Action::remove_replaced ? bit(Action::replace) : 0);
    return (agreed & enough) != 0;
  }

 private:
  static constexpr unsigned bit(Action action) noexcept { return 1U << static_cast<unsigned>(action); }

  std::unordered_map<Urn, unsigned> allowed_;
};

}  // namespace costack::engine
