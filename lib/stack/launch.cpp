#include "stack/launch.hpp"

#include <cstdlib>
#include <utility>
#include <vector>

#include <costack/provider/tofu.hpp>

#include "pulumi/plugin/client.hpp"
#include "pulumi/plugin/find.hpp"
#include "stack/plugin_link.hpp"
#include "stack/tofu_binary.hpp"

namespace costack::stack {
namespace {

namespace fs = std::filesystem;
using Environment = decltype(Launch::environment);

std::optional<std::string> variable(const std::string& name, const Environment& changes = {}) {
  if (const auto changed = changes.find(name); changed != changes.end()) {
    return changed->second;
  }
  const char* const value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Environment environment_for(const engine::ProviderSpec& spec, const Environment& changes) {
  Environment environment = changes;
  for (const auto& [from, to] : spec.env_var_mappings) {
    if (std::optional<std::string> value = variable(from, changes)) {
      environment[to] = std::move(value);
    }
  }
  return environment;
}

Result<fs::path> find_pulumi_plugin(const engine::ProviderSpec& spec, std::vector<fs::path> folders) {
  const Package& source = spec.source;
  const std::string& name = source.parameterization ? source.name : spec.package;
  Result<fs::path> found =
      pulumi::find_plugin(name, source.version, pulumi::PluginPlaces::for_costack(std::move(folders)));
  if (std::error_code absent; !found && fs::exists(plugin_link(name, source.version), absent)) {
    return plugin_link(name, source.version);
  }
  if (found || source.parameterization || found.error().code() != Errc::not_found) {
    return found;
  }
  return Error::disclosed(Errc::not_found, found.error().message() +
                                               ". If it is an OpenTofu provider, give its resources the package from "
                                               "tofu_package; if it is a C++ one, add it to StackOptions::providers");
}

}  // namespace

Result<Launch> find_launch(const engine::ProviderSpec& spec, const StackOptions& options) {
  Launch launch{.environment = environment_for(spec, options.environment), .directory = options.directory};
  if (const Package& source = spec.source; source.parameterization && source.name == tofu_base_plugin) {
    BOOST_OUTCOME_TRY(launch.binary,
                      find_tofu_binary(*source.parameterization, options.directory, options.plugin_dirs));
  } else {
    launch.kind = Launch::Kind::pulumi;
    launch.parameterization = source.parameterization;
    launch.version = source.parameterization ? source.parameterization->version : source.version;
    BOOST_OUTCOME_TRY(launch.binary, find_pulumi_plugin(spec, options.plugin_dirs));
  }
  return launch;
}

Output<std::shared_ptr<Provider>> start_process(const boost::asio::any_io_executor& executor, const Launch& launch,
                                                engine::ProviderSource::Log log) {
  if (launch.kind == Launch::Kind::tofu) {
    return launch_tofu_provider(
        executor, {.binary = launch.binary, .environment = launch.environment, .directory = launch.directory});
  }
  return pulumi::launch_plugin(executor, {.program = launch.binary,
                                          .parameterization = launch.parameterization,
                                          .version = launch.version,
                                          .environment = launch.environment,
                                          .directory = launch.directory,
                                          .on_log = std::move(log)});
}

}  // namespace costack::stack
