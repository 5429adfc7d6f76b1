#pragma once

#include <memory>
#include <vector>

#include "policy/judge.hpp"

namespace costack::policy {

using Subjects = std::shared_ptr<const std::vector<ResourceFacts>>;

/// One call of a check, behind its `Review`.
struct Hearing {
  RulesPtr rules{};
  const Rule* rule = nullptr;
  Subjects subjects{};
  DependencyId first_subject = 0;  ///< The index of the first one's handle. The others follow it.
  std::vector<Finding> findings{};
  std::optional<Map> fixed{};

  void report(std::string message, const Urn& urn, bool is_mandatory) {
    findings.push_back({rule, is_mandatory, urn, std::move(message)});
  }
  void report(std::string message, const Urn& urn) {
    report(std::move(message), urn, rule->enforcement != Enforcement::advisory);
  }
  /// What a finding is about, unless the check says otherwise.
  [[nodiscard]] Urn subject() const { return rule->check.of_stack ? Urn() : subjects->front().urn; }
};

}  // namespace costack::policy
