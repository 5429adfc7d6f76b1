#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <costack/policy/pack.hpp>

namespace costack::policy {

/// A check, as it is configured.
struct Rule {
  PolicyPack::Check check{};
  Enforcement enforcement = Enforcement::mandatory;
  Map settings{};
};

/// A pack for one run, without its disabled policies.
struct Rules {
  std::string name{};
  std::string version{};
  ReviewedStack stack{};
  std::vector<Rule> rules{};
};

using RulesPtr = std::shared_ptr<const Rules>;

/// In a policy's configuration, the key that is no setting.
inline constexpr std::string_view level_key = "enforcementLevel";

[[nodiscard]] std::string_view to_string(Enforcement enforcement);

/// Throws if the pack's name, version or policies' names are bad.
void check_pack(const PolicyPack& pack);

/// Throws if the pack is bad, or its configuration names what it lacks, misses a setting or has one of a wrong type.
[[nodiscard]] RulesPtr configure(const PolicyPack& pack, ReviewedStack stack);

}  // namespace costack::policy
