#include "engine/steps/goal.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "engine/state/references.hpp"
#include "engine/steps/hooks.hpp"
#include "engine/steps/ledger.hpp"
#include "provider/duration.hpp"
#include "value/secrecy.hpp"

namespace costack::engine {
namespace {

Result<double> seconds_in(const std::string& text) {
  if (text.empty()) {
    return 0.0;
  }
  if (const auto duration = parse_go_duration(text)) {
    return duration->count();
  }
  return Error::disclosed(Errc::invalid_argument, "the option timeouts takes durations such as 30s or 1h15m", {});
}

Result<TimeLimits> limits_in(const Timeouts& timeouts) {
  TimeLimits limits;
  BOOST_OUTCOME_TRY(limits.create, seconds_in(timeouts.create));
  BOOST_OUTCOME_TRY(limits.update, seconds_in(timeouts.update));
  BOOST_OUTCOME_TRY(limits.remove, seconds_in(timeouts.remove));
  BOOST_OUTCOME_TRY(limits.read, seconds_in(timeouts.read));
  return limits;
}

Result<void> check_options(const ResourceRecord& record, const LifecycleOptions& options) {
  const auto refuse = [](std::string_view option, std::string_view whom) {
    return Error::disclosed(Errc::unsupported, fmt::format("the option {} applies only to {}", option, whom), {});
  };
  if (!has_object(record) && options.timeouts != Timeouts{}) {
    return refuse("timeouts", "a resource that a provider manages");
  }
  if (!has_object(record) && !options.import_id.empty()) {
    return refuse("import_id", "a resource that a provider manages");
  }
  if (!is_provider(record) && !options.env_var_mappings.empty()) {
    return refuse("env_var_mappings", "a provider");
  }
  return success();
}

std::span<const Urn> former_of(const Urn& urn, const Registry& registry) {
  const auto found = registry.find(urn);
  return found != registry.end() ? std::span(found->second.former) : std::span<const Urn>();
}

Urn collapse(const ResourceRecord& wanted, const AliasSpec& alias, const Urn& parent) {
  const auto either = [](const std::string& given, std::string_view now) {
    return given.empty() ? now : std::string_view(given);
  };
  return Urn::make(either(alias.stack, wanted.urn.stack()), either(alias.project, wanted.urn.project()), parent,
                   either(alias.type, wanted.type), either(alias.name, wanted.urn.name()));
}

// By custom, a child's name begins with its parent's, and is renamed along with it.
Urn under_former_parent(const Urn& child, const Urn& parent, const Urn& former) {
  std::string name(child.name());
  if (name.starts_with(parent.name())) {
    name.replace(0, parent.name().size(), former.name());
  }
  return Urn::make(parent.stack(), parent.project(), former, child.type(), name);
}

}  // namespace

Result<ResourceRecord> wanted_record(const Urn& urn, RegisterRequest& request, const Registry& registry,
                                     Registration& registration) {
  LifecycleOptions& options = request.options;
  const auto found = registry.find(request.parent);
  const Registration parent = found != registry.end() ? found->second : Registration();
  registration.protect = options.protect ? options.protect : parent.protect;
  registration.retain_on_delete = options.retain_on_delete ? options.retain_on_delete : parent.retain_on_delete;
  registration.deleted_with = options.deleted_with.empty() ? parent.deleted_with : options.deleted_with;

  ResourceRecord record{.urn = urn, .type = request.type, .custom = request.custom};
  BOOST_OUTCOME_TRY(check_options(record, options));
  BOOST_OUTCOME_TRY(record.timeouts, limits_in(options.timeouts));
  record.inputs = std::move(request.inputs);
  record.parent = request.parent;
  record.dependencies = std::move(request.dependencies);
  // The program lists them in the order of registration, which varies from run to run.
  std::ranges::sort(record.dependencies);
  for (auto& [property, urns] : request.property_dependencies) {
    std::ranges::sort(urns);
    record.property_dependencies.emplace(std::move(property), std::move(urns));
  }
  record.protect = registration.protect.value_or(false);
  record.retain_on_delete = registration.retain_on_delete.value_or(false);
  record.deleted_with = registration.deleted_with;
  record.delete_before_replace = options.delete_before_replace;
  record.ignore_changes = std::move(options.ignore_changes);
  record.replace_on_changes = std::move(options.replace_on_changes);
  record.hide_diffs = std::move(options.hide_diffs);
  record.additional_secret_outputs = std::move(options.additional_secret_outputs);
  record.import_id = std::move(options.import_id);
  record.from_module = options.module.has_value();
  record.partial_config = options.module && !options.module->withheld.empty();
  record.replace_with = std::move(options.replace_with);
  record.replacement_trigger = options.replacement_trigger.value_or(Value());
  for (auto& [moment, names] : options.hooks) {
    record.hooks.emplace(key_of(moment), std::move(names));
  }
  return record;
}

std::vector<Urn> former_urns(const ResourceRecord& wanted, const std::vector<AliasSpec>& aliases,
                             const Registry& registry) {
  std::vector<Urn> urns;
  for (const AliasSpec& alias : aliases) {
    for (const Urn& parent : former_of(alias.parent, registry)) {
      urns.push_back(collapse(wanted, alias, parent));
    }
    const Urn parent = alias.parent.empty() && !alias.no_parent ? wanted.parent : alias.parent;
    urns.push_back(alias.urn.empty() ? collapse(wanted, alias, parent) : alias.urn);
  }
  const std::size_t own = urns.size();
  for (const Urn& former : former_of(wanted.parent, registry)) {
    urns.push_back(under_former_parent(wanted.urn, wanted.parent, former));
    for (std::size_t index = 0; index < own; ++index) {
      urns.push_back(under_former_parent(urns[index], wanted.parent, former));
    }
  }
  return urns;
}

Map with_secrecy(const ResourceRecord& record, Map outputs) {
  outputs = with_secrets_of(record.inputs, std::move(outputs), record.from_module);
  for (const std::string& name : record.additional_secret_outputs) {
    if (const Value* output = outputs.find(name)) {
      outputs.set(name, Value::secret(*output));
    }
  }
  return outputs;
}

std::vector<PropertyPath> parse_paths(const std::vector<std::string>& paths) {
  std::vector<PropertyPath> parsed;
  parsed.reserve(paths.size());
  for (const std::string& path : paths) {
    parsed.push_back(PropertyPath::parse(path).value());
  }
  return parsed;
}

}  // namespace costack::engine
