#include "pulumi/analyzer/service.hpp"

#include "policy/judge.hpp"
#include "pulumi/plugin/protocol.hpp"
#include "pulumi/proto/analyzer.pb.h"
#include "pulumi/wire_text.hpp"
#include "pulumi/wire_value.hpp"

namespace costack::pulumi {
namespace {

std::string encoded(const Map& properties) { return encode_struct(properties, {.byte_strings = true}).value(); }

std::vector<Urn> urns_of(const Repeated<std::string>& texts) {
  std::vector<Urn> urns;
  for (const std::string& text : texts) {
    urns.emplace_back(text);
  }
  return urns;
}

ResourceFacts facts_of(const proto::AnalyzerResource& resource) {
  using Seconds = std::chrono::duration<double>;
  const proto::AnalyzerResourceOptions& options = resource.options();
  ResourceFacts facts{.urn = Urn(resource.urn()),
                      .properties = decode_struct(resource.properties()).value(),
                      .parent = Urn(resource.parent().empty() ? options.parent() : resource.parent()),
                      .provider = Urn(resource.provider().urn()),
                      .provider_properties = decode_struct(resource.provider().properties()).value(),
                      .protect = options.protect(),
                      .delete_before_replace = options.delete_before_replace_defined()
                                                   ? std::optional(options.delete_before_replace())
                                                   : std::nullopt,
                      .ignore_changes = {options.ignore_changes().begin(), options.ignore_changes().end()},
                      .additional_secret_outputs = {options.additional_secret_outputs().begin(),
                                                    options.additional_secret_outputs().end()},
                      .create_timeout = Seconds(options.custom_timeouts().create()),
                      .update_timeout = Seconds(options.custom_timeouts().update()),
                      .delete_timeout = Seconds(options.custom_timeouts().delete_()),
                      .dependencies = urns_of(resource.dependencies())};
  for (const proto::DependencyEntry& entry : resource.property_dependencies()) {
    facts.property_dependencies.emplace(entry.key(), urns_of(entry.value().urns()));
  }
  return facts;
}

template <class Message>
Message& sign(Message& message, const policy::Rules& rules, const policy::Rule& rule) {
  message.set_policy_pack_name(rules.name);
  message.set_policy_pack_version(rules.version);
  message.set_policy_name(to_wire_text(rule.check.policy.name));
  message.set_description(to_wire_text(rule.check.policy.description));
  return message;
}

std::string reply_with(const policy::Rules& rules, const std::vector<policy::Finding>& findings) {
  proto::AnalyzeResponse reply;
  for (const policy::Finding& finding : findings) {
    proto::AnalyzeDiagnostic& diagnostic = sign(*reply.add_diagnostics(), rules, *finding.rule);
    diagnostic.set_urn(std::string(finding.urn.str()));
    diagnostic.set_enforcement_level(finding.is_mandatory ? proto::MANDATORY : proto::ADVISORY);
    // Pulumi shows the message alone.
    const std::string& description = finding.rule->check.policy.description;
    diagnostic.set_message(to_wire_text(description + (description.empty() ? "" : "\n") + finding.message));
  }
  return reply.SerializeAsString();
}

void describe(const std::vector<Setting>& settings, proto::PolicyConfigSchema& described) {
  Map properties;
  for (const Setting& setting : settings) {
    Map schema = setting.schema;
    if (setting.min_items != 0) {
      schema.set("minItems", setting.min_items);
    }
    setting.default_value.is_null() ? described.add_required(setting.name)
                                    : schema.set("default", setting.default_value);
    properties.set(setting.name, std::move(schema));
  }
  described.set_properties(encoded(properties));
}

}  // namespace

PolicyPack& AnalyzerService::pack() {
  if (!pack_) {
    PolicyPack made = source_(stack_);
    policy::check_pack(made);
    if (!made.configuration().empty()) {
      throw Error::disclosed(Errc::unsupported, "under Pulumi, a pack is configured with --policy-pack-config", {});
    }
    pack_ = std::move(made);
  }
  return *pack_;
}

const policy::RulesPtr& AnalyzerService::rules() {
  if (!rules_) {
    rules_ = policy::configure(pack(), stack_);
  }
  return rules_;
}

AnalyzerService::Reply AnalyzerService::configure_stack(std::string request) {
  const auto given = parse_message<proto::AnalyzerStackConfigureRequest>(request);
  stack_ = {
      .deployment = {.organization = given.organization(),
                     .project = given.project(),
                     .stack = given.stack(),
                     .preview = given.dry_run(),
                     .secret_config_keys = {given.config_secret_keys().begin(), given.config_secret_keys().end()}}};
  for (const proto::TextEntry& entry : given.config()) {
    stack_.deployment.config.emplace(entry.key(), entry.value());
  }
  for (const proto::TextEntry& entry : given.tags()) {
    stack_.tags.emplace(entry.key(), entry.value());
  }
  pack_.reset();
  rules_.reset();
  co_return "";
}

AnalyzerService::Reply AnalyzerService::get_analyzer_info(std::string /*request*/) {
  proto::AnalyzerInfo info;
  info.set_name(pack().name());
  info.set_version(pack().version());
  info.set_supports_config(true);
  for (const PolicyPack::Check& check : pack().checks()) {
    proto::PolicyInfo& policy = *info.add_policies();
    policy.set_name(to_wire_text(check.policy.name));
    policy.set_description(to_wire_text(check.policy.description));
    policy.set_policy_type(check.of_stack ? proto::PolicyInfo::POLICY_TYPE_STACK
                                          : proto::PolicyInfo::POLICY_TYPE_RESOURCE);
    policy.set_enforcement_level(static_cast<proto::EnforcementLevel>(check.policy.enforcement));
    describe(check.policy.settings, *policy.mutable_config_schema());
  }
  co_return info.SerializeAsString();
}

AnalyzerService::Reply AnalyzerService::configure(std::string request) {
  const auto given = parse_message<proto::ConfigureAnalyzerRequest>(request);
  Map configuration;
  for (const proto::PolicyConfigEntry& entry : given.policy_config()) {
    Map settings = decode_struct(entry.value().properties()).value();
    settings.set(std::string(policy::level_key),
                 policy::to_string(static_cast<Enforcement>(entry.value().enforcement_level())));
    configuration.set(entry.key(), std::move(settings));
  }
  // Checked at the first use, since Pulumi configures a pack even if its own check of the settings has failed.
  pack().configure(std::move(configuration));
  rules_.reset();
  co_return "";
}

AnalyzerService::Reply AnalyzerService::remediate(std::string request) {
  const policy::RulesPtr used = rules();
  const std::vector<policy::Remedy> remedies =
      co_await policy::remediate(used, facts_of(parse_message<proto::AnalyzerResource>(request)));
  proto::RemediateResponse reply;
  for (const policy::Remedy& remedy : remedies) {
    sign(*reply.add_remediations(), *used, *remedy.rule).set_properties(encoded(remedy.properties));
  }
  co_return reply.SerializeAsString();
}

AnalyzerService::Reply AnalyzerService::analyze(std::string request) {
  const policy::RulesPtr used = rules();
  co_return reply_with(*used,
                       co_await policy::analyze(used, facts_of(parse_message<proto::AnalyzerResource>(request))));
}

AnalyzerService::Reply AnalyzerService::analyze_stack(std::string request) {
  const auto given = parse_message<proto::AnalyzeStackRequest>(request);
  std::vector<ResourceFacts> resources;
  std::ranges::transform(given.resources(), std::back_inserter(resources), facts_of);
  const policy::RulesPtr used = rules();
  co_return reply_with(*used, co_await policy::analyze_stack(used, std::move(resources)));
}

}  // namespace costack::pulumi
