#include "policy/judge.hpp"

#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <costack/async/runtime.hpp>

#include "policy/hearing.hpp"
#include "program/session.hpp"
#include "value/secret_filter.hpp"

namespace costack::policy {
namespace {

namespace asio = boost::asio;

/// Handles whose outputs are the subjects' properties.
std::vector<Resource> handles_for(detail::Session& session, const std::vector<ResourceFacts>& subjects) {
  std::vector<Resource> handles;
  handles.reserve(subjects.size());
  for (const ResourceFacts& facts : subjects) {
    detail::ResourceState& state = session.add_resource(detail::ResourceKind::custom, std::string(facts.urn.type()),
                                                        std::string(facts.urn.name()));
    state.reply = {.urn = facts.urn, .outputs = facts.properties};
    state.secret_outputs = facts.additional_secret_outputs;
    state.registered = ready();
    handles.emplace_back(Rehydrated{session.share(state)});
  }
  return handles;
}

/// For what a check has taken from the facts, which the runtime cannot follow.
void mask_secrets(Hearing& hearing) {
  Array holders;
  for (const ResourceFacts& facts : *hearing.subjects) {
    holders.insert(holders.end(), {facts.properties, facts.provider_properties});
  }
  const SecretFilter filter(Map{{"", std::move(holders)}});
  for (Finding& finding : hearing.findings) {
    finding.message = filter(finding.message);
  }
}

asio::awaitable<Hearing> hear(RulesPtr rules, const Rule* rule, Subjects subjects) {
  const bool preview = rules->stack.deployment.preview;
  Runtime runtime(co_await asio::this_coro::executor);
  // An input that is missing is null, and an output that a preview lacks is unknown.
  const auto session =
      std::make_shared<detail::Session>(runtime, Deployment{.preview = preview && rule->check.of_stack});
  const auto hearing = std::make_shared<Hearing>(Hearing{rules, rule, subjects, session->next_index()});
  const Output<void> checked = runtime.spawn([session, hearing] {
    return hearing->rule->check.call(handles_for(*session, *hearing->subjects), Review(hearing));
  });
  // Work that the check started and did not await may report too.
  const std::vector<Error> errors = co_await runtime.async_join(asio::use_awaitable);
  const bool ended = errors.empty() && (co_await checked.async_wait(asio::use_awaitable)).known();
  session->end();

  const std::string cannot = "can't run policy " + Value(rule->check.policy.name).to_string() + ": ";
  for (const Error& error : errors) {
    hearing->report(cannot + error.what(), hearing->subject());
  }
  if (errors.empty() && !ended) {
    preview ? hearing->report(cannot + "a value can't be known during preview", hearing->subject(), false)
            : hearing->report(cannot + "a value that it needs is not known", hearing->subject());
  }
  if (!ended) {
    hearing->fixed.reset();
  }
  if (!hearing->findings.empty()) {
    mask_secrets(*hearing);
  }
  co_return *hearing;
}

bool applies(const Rule& rule, const ResourceFacts& resource) {
  return !rule.check.of_stack && (rule.check.type.empty() || rule.check.type == resource.urn.type());
}

Subjects share(std::vector<ResourceFacts> resources) {
  return std::make_shared<const std::vector<ResourceFacts>>(std::move(resources));
}

asio::awaitable<std::vector<Finding>> findings_of(RulesPtr rules, Subjects subjects, bool of_stack) {
  std::vector<Finding> findings;
  for (const Rule& rule : rules->rules) {
    if (of_stack ? rule.check.of_stack : applies(rule, subjects->front())) {
      Hearing heard = co_await hear(rules, &rule, subjects);
      std::ranges::move(heard.findings, std::back_inserter(findings));
    }
  }
  co_return findings;
}

}  // namespace

asio::awaitable<std::vector<Remedy>> remediate(RulesPtr rules, ResourceFacts resource) {
  std::vector<Remedy> remedies;
  for (const Rule& rule : rules->rules) {
    if (rule.enforcement == Enforcement::remediate && applies(rule, resource)) {
      const Hearing heard = co_await hear(rules, &rule, share({resource}));
      if (heard.fixed && heard.fixed != resource.properties) {
        resource.properties = *heard.fixed;
        remedies.push_back({&rule, resource.properties});
      }
    }
  }
  co_return remedies;
}

asio::awaitable<std::vector<Finding>> analyze(RulesPtr rules, ResourceFacts resource) {
  return findings_of(std::move(rules), share({std::move(resource)}), false);
}

asio::awaitable<std::vector<Finding>> analyze_stack(RulesPtr rules, std::vector<ResourceFacts> resources) {
  return findings_of(std::move(rules), share(std::move(resources)), true);
}

}  // namespace costack::policy
