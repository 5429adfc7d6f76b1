// The program that the end-to-end tests run under Pulumi.

#include <costack/value/json.hpp>

#include "scenario.hpp"

namespace costack::e2e {

Package bridged(const std::string& name) {
  const Map source{{"local", Map{{"path", COSTACK_PEERS_DIR "/bin/terraform-provider-" + name}}}};
  return {.name = "terraform-provider",
          .version = "0.0.0-dev",
          .parameterization = Parameterization{.name = name, .version = "0.0.0", .value = to_json(source).value()}};
}

CustomResource file(Context& ctx, const std::string& name, const Input<std::string>& content,
                    std::source_location where) {
  return {ctx,
          "local:index/file:File",
          name,
          {{"content", content}, {"filename", "out/" + name}},
          {.delete_before_replace = true, .package = bridged("local")},
          where};
}

}  // namespace costack::e2e

int main(int argc, char** argv) {
  using namespace costack::e2e;
  Scenarios scenarios = graph_scenarios();
  scenarios.merge(value_scenarios());
  scenarios.merge(ending_scenarios());
  scenarios.merge(remote_scenarios());

  std::string chosen;
  const int status = costack::run(argc, argv, [&](costack::Context& ctx) {
    chosen = ctx.config().require("scenario");
    return scenarios.at(chosen)(ctx);
  });
  return chosen == "discards-status" ? 0 : status;
}
