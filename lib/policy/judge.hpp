#pragma once

#include <string>
#include <vector>

#include <boost/asio/awaitable.hpp>

#include "policy/rules.hpp"

// Runs a pack's checks, each in a runtime of its own, so that no secrecy or error of one reaches anything else.
// A `rule` lasts as long as its `Rules`. No message holds a secret.

namespace costack::policy {

struct Finding {
  const Rule* rule = nullptr;
  bool is_mandatory = false;
  Urn urn{};  ///< Empty for the whole stack.
  std::string message{};
};

struct Remedy {
  const Rule* rule = nullptr;
  Map properties{};  ///< All of them, after this remedy and those before it.
};

/// The fixes that change something, in order. A check that does not end well makes none, and `analyze` reports it.
[[nodiscard]] boost::asio::awaitable<std::vector<Remedy>> remediate(RulesPtr rules, ResourceFacts resource);
[[nodiscard]] boost::asio::awaitable<std::vector<Finding>> analyze(RulesPtr rules, ResourceFacts resource);
[[nodiscard]] boost::asio::awaitable<std::vector<Finding>> analyze_stack(RulesPtr rules,
                                                                         std::vector<ResourceFacts> resources);

}  // namespace costack::policy
