#include "policy/rules.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include <costack/value/version.hpp>

namespace costack::policy {
namespace {

constexpr std::array<std::string_view, 4> levels{"advisory", "mandatory", "disabled", "remediate"};
constexpr std::string_view every_policy = "all";

Error fault(const std::string& message) { return Error::disclosed(Errc::invalid_argument, message, {}); }

std::string shown(std::string_view name) { return Value(name).to_string(); }

/// The level in a policy's configuration, which is a level alone or an object.
std::optional<Enforcement> level_in(const Value* configured) {
  if (configured != nullptr && configured->is_object()) {
    configured = configured->as_object().find(level_key);
  }
  if (configured == nullptr) {
    return std::nullopt;
  }
  const auto found = std::ranges::find(levels, configured->is_string() ? configured->as_string() : "");
  if (found == levels.end()) {
    throw fault("a level is advisory, mandatory, remediate or disabled");
  }
  return static_cast<Enforcement>(found - levels.begin());
}

Map settings_of(const Policy& policy, const Value* configured) {
  Map settings = configured != nullptr && configured->is_object() ? configured->as_object() : Map();
  settings.erase(level_key);
  for (const auto& [name, value] : settings) {
    if (std::ranges::count(policy.settings, name, &Setting::name) == 0) {
      throw fault("it has no setting " + shown(name));
    }
  }
  for (const Setting& setting : policy.settings) {
    if (!settings.contains(setting.name)) {
      if (setting.default_value.is_null()) {
        throw fault("the setting " + shown(setting.name) + " is required");
      }
      settings.set(setting.name, setting.default_value);
    }
    const Value& value = settings.at(setting.name);
    Decoder decoder(setting.name);
    if (setting.fits != nullptr) {
      setting.fits(value, decoder).value();
    }
    if (value.is_array() && value.as_array().size() < setting.min_items) {
      throw fault(fmt::format("the setting {} needs at least {} items", shown(setting.name), setting.min_items));
    }
  }
  return settings;
}

}  // namespace

std::string_view to_string(Enforcement enforcement) { return levels.at(static_cast<std::size_t>(enforcement)); }

void check_pack(const PolicyPack& pack) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (pack.name().empty() || pack.name().size() > 100 || pack.name().find_first_not_of(allowed) != std::string::npos) {
    throw fault("a policy pack's name is 1 to 100 letters, digits, hyphens, underscores and dots");
  }
  if (const Result<Version> version = Version::parse(pack.version()); !version) {
    throw version.error().disclosed_context("the policy pack " + pack.name(), {});
  }
  std::set<std::string_view> names{"", every_policy};
  for (const PolicyPack::Check& check : pack.checks()) {
    if (!names.insert(check.policy.name).second) {
      throw fault(fmt::format("the policy pack {} cannot have a policy named {}: that is empty, reserved or taken",
                              pack.name(), shown(check.policy.name)));
    }
  }
}

RulesPtr configure(const PolicyPack& pack, ReviewedStack stack) {
  check_pack(pack);
  Rules rules{pack.name(), pack.version(), std::move(stack), {}};
  Map unused = pack.configuration();
  unused.erase(every_policy);
  for (const PolicyPack::Check& check : pack.checks()) {
    const Policy& policy = check.policy;
    const Value* own = pack.configuration().find(policy.name);
    unused.erase(policy.name);
    try {
      const Enforcement enforcement =
          level_in(own).value_or(level_in(pack.configuration().find(every_policy)).value_or(policy.enforcement));
      if (enforcement != Enforcement::disabled) {
        rules.rules.push_back({check, enforcement, settings_of(policy, own)});
      }
    } catch (const Error& error) {
      throw error.disclosed_context(
          fmt::format("the configuration of the policy {} of {} is bad", shown(policy.name), pack.name()), {});
    }
  }
  if (!unused.empty()) {
    throw fault(fmt::format("the policy pack {} has no policy {}", pack.name(), shown(unused.begin()->first)));
  }
  return std::make_shared<const Rules>(std::move(rules));
}

}  // namespace costack::policy
