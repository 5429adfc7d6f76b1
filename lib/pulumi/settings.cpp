#include "pulumi/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <fmt/core.h>

#include <costack/value/json.hpp>

namespace costack::pulumi {
namespace {

std::string variable(const char* name, std::string_view otherwise = "") {
  const char* const value = std::getenv(name);
  return std::string(value == nullptr || *value == '\0' ? otherwise : value);
}

/// Parses a variable's JSON and hands it to `read`, which throws if it has the wrong shape.
template <class Read>
Result<void> read_json(const char* name, std::string_view otherwise, Read read) {
  try {
    read(parse_json(variable(name, otherwise)).value());
    return success();
  } catch (const Error& error) {
    return error.disclosed_context(fmt::format("{} is malformed", name));
  }
}

}  // namespace

bool under_pulumi() { return !variable("PULUMI_MONITOR").empty(); }

Result<Settings> settings_from_environment() {
  Settings settings{.monitor_address = variable("PULUMI_MONITOR"), .engine_address = variable("PULUMI_ENGINE")};
  Deployment& deployment = settings.deployment;
  deployment.organization = variable("PULUMI_ORGANIZATION", deployment.organization);
  deployment.project = variable("PULUMI_PROJECT", deployment.project);
  deployment.stack = variable("PULUMI_STACK", deployment.stack);
  deployment.root_directory = variable("PULUMI_ROOT_DIRECTORY");
  BOOST_OUTCOME_TRY(
      read_json("PULUMI_DRY_RUN", "false", [&](const Value& flag) { deployment.preview = flag.as_bool(); }));
  BOOST_OUTCOME_TRY(read_json("PULUMI_PARALLEL", "0", [&](const Value& count) {
    settings.parallel = count.as_number().to<std::size_t>().value_or(0);
  }));
  BOOST_OUTCOME_TRY(read_json("PULUMI_CONFIG", "{}", [&](const Value& config) {
    for (const auto& [key, value] : config.as_object()) {
      deployment.config.emplace(key, value.as_string());
    }
  }));
  BOOST_OUTCOME_TRY(read_json("PULUMI_CONFIG_SECRET_KEYS", "[]", [&](const Value& keys) {
    for (const Value& key : keys.as_array()) {
      deployment.secret_config_keys.emplace(key.as_string());
    }
  }));
  return settings;
}

}  // namespace costack::pulumi
