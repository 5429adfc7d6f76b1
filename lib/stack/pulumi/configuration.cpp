#include "stack/pulumi/configuration.hpp"

#include "engine/config_text.hpp"

namespace costack::pulumi {

boost::asio::awaitable<void> configure(Workspace& workspace, std::string project, Map config) {
  for (const auto& [key, value] : config) {
    if (!key.starts_with(project + ':')) {
      Arguments arguments{"config", "set", "--raw", value.contains_secrets() ? "--secret" : "--plaintext", "--", key};
      co_await workspace.ask(std::move(arguments), engine::config_text(value).value());
    }
  }
}

void lay_over(Deployment& deployment, const Map& config) {
  for (const auto& [key, value] : config) {
    deployment.config[key] = engine::config_text(value).value();
    if (value.contains_secrets()) {
      deployment.secret_config_keys.insert(key);
    } else {
      deployment.secret_config_keys.erase(key);
    }
  }
}

}  // namespace costack::pulumi
