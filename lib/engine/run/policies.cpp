#include "engine/run/policies.hpp"

#include <fmt/core.h>

#include <costack/async/operation.hpp>
#include <costack/stack/errors.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "policy/judge.hpp"

namespace costack::engine {
namespace {

template <class T>
Output<T> as_output(boost::asio::awaitable<T> work) {
  co_return co_await std::move(work);
}

auto findings_on(const policy::RulesPtr& pack, const ResourceFacts& one) { return policy::analyze(pack, one); }
auto findings_on(const policy::RulesPtr& pack, const std::vector<ResourceFacts>& all) {
  return policy::analyze_stack(pack, all);
}

std::string title_of(const policy::Rules& pack, const policy::Rule& rule) {
  return fmt::format("the policy {} of {}", shown(rule.check.policy.name), pack.name);
}

}  // namespace

Policies::Policies(Pass& pass) : pass_(&pass) {
  for (const PolicyPack& pack : pass.run->site.policies) {
    ReviewedStack stack{pass.run->deployment};
    stack.deployment.preview = pass.dry;
    packs_.push_back(policy::configure(pack, std::move(stack)));
    // A check may treat a preview differently.
    pass.idle = false;
  }
}

ResourceFacts Policies::facts_of(const ResourceRecord& record, const Map& properties) const {
  using Seconds = std::chrono::duration<double>;
  const Row* provider = record.provider.empty() ? nullptr : pass_->ledger.provider(record.provider);
  return {.urn = record.urn,
          .properties = properties,
          .parent = record.parent,
          .provider = provider != nullptr ? provider->record.urn : Urn(),
          .provider_properties = provider != nullptr ? provider->record.inputs : Map(),
          .protect = record.protect,
          .delete_before_replace = record.delete_before_replace,
          .ignore_changes = record.ignore_changes,
          .additional_secret_outputs = record.additional_secret_outputs,
          .create_timeout = Seconds(record.timeouts.create),
          .update_timeout = Seconds(record.timeouts.update),
          .delete_timeout = Seconds(record.timeouts.remove)};
}

template <class Subject>
Output<void> Policies::enforce(Subject subject) {
  std::string refusals;
  for (const policy::RulesPtr& pack : packs_) {
    const std::vector<policy::Finding> findings =
        co_await pass_->run->questions.watch(as_output(findings_on(pack, subject)));
    for (const policy::Finding& finding : findings) {
      const bool names_resource = finding.rule->check.of_stack && !finding.urn.empty();
      std::string text = title_of(*pack, *finding.rule) + (names_resource ? ", on " + shown(finding.urn.name()) : "");
      detail::append_printable(text += ": ", finding.message);
      if (finding.is_mandatory) {
        refusals += (refusals.empty() ? "" : "; ") + text;
      } else {
        pass_->say(Severity::warning, std::move(text), finding.urn);
      }
    }
  }
  if (!refusals.empty()) {
    co_await failed<void>(Error::disclosed(StackErrc::policy_violation, "refused by " + refusals, {}));
  }
}

Output<Map> Policies::review(ResourceRecord wanted) {
  ResourceFacts facts = facts_of(wanted, wanted.inputs);
  for (const policy::RulesPtr& pack : packs_) {
    const std::vector<policy::Remedy> remedies =
        co_await pass_->run->questions.watch(as_output(policy::remediate(pack, facts)));
    for (const policy::Remedy& remedy : remedies) {
      facts.properties = remedy.properties;
      pass_->say(Severity::info, title_of(*pack, *remedy.rule) + " changed its inputs", wanted.urn);
    }
  }
  if (!pass_->surveying) {
    co_await enforce(facts);
  }
  co_return facts.properties;
}

Output<void> Policies::review_stack() {
  std::vector<ResourceFacts> all;
  for (const Row& row : pass_->ledger.rows()) {
    const ResourceRecord& record = row.record;
    if (!row.removed && !record.pending_delete && pass_->registry.contains(record.urn)) {
      ResourceFacts& facts = all.emplace_back(facts_of(record, record.outputs));
      facts.dependencies = record.dependencies;
      facts.property_dependencies = record.property_dependencies;
    }
  }
  const Output<void> verdict = enforce(std::move(all));
  if ((co_await verdict.resolution()).failed()) {
    pass_->halt();
  }
  co_await verdict;
}

}  // namespace costack::engine
