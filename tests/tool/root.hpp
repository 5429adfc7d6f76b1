#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include <costack/value/json.hpp>

#include "cli/harness.hpp"
#include "cli/text.hpp"

namespace costack::cli::testing {

/// A root module in a scratch folder, for `costack` and for the real `tofu`.
struct Root : Project {
  Root() {
    namespace fs = std::filesystem;
    fs::remove(folder / "Pulumi.yaml");
    fs::remove(folder / "resources.json");
    const fs::path binaries = fs::path(COSTACK_PEERS_DIR) / "bin";
    fs::create_symlink(binaries / "terraform-provider-tls", scratch / "plugins/terraform-provider-tls_v4.3.0");
    fs::create_symlink(binaries / "terraform-provider-probe", scratch / "plugins/terraform-provider-probe_v1.0.0");
    // With overrides there is no `init`, and so no look-up.
    std::ofstream settings(scratch / "tofurc");
    settings << "provider_installation {\ndev_overrides {\n";
    for (const char* name : {"local", "probe", "random", "tls"}) {
      settings << "\"hashicorp/" << name << "\" = " << binaries << "\n";
    }
    settings << "}\n}\n";
    environment["TF_CLI_CONFIG_FILE"] = scratch / "tofurc";
  }

  /// Gives its standard output. The test fails unless it ends with `status`.
  std::string tofu(Strings arguments, int status = 0) const {  // NOLINT(modernize-use-nodiscard)
    Launch how = launch(arguments);
    how.words.front() = COSTACK_PEERS_DIR "/bin/tofu";
    const Ended ended = Child(how).finish();
    CAPTURE(arguments);
    REQUIRE(ended.status == status);
    return ended.out;
  }

  void tofu_apply() const { tofu({"apply", "-auto-approve", "-no-color"}); }
  void check_that_tofu_plans_nothing() const { tofu({"plan", "-detailed-exitcode", "-no-color"}); }
  void check_that_we_plan_nothing() { run({"preview", "--expect-no-changes"}); }

  std::string adopt(const std::string& name = "terraform.tfstate", int status = 0) {
    return run({"state", "import", name, "--yes"}, status);
  }
  std::string hand_over(const std::string& name = "terraform.tfstate", int status = 0) {
    return run({"state", "export", name, "--format", "tofu", "--show-secrets"}, status);
  }
  [[nodiscard]] Value json(const std::string& name) const { return parse_json(read(name)).value(); }

  /// `ACTION ADDRESS` for each step of a preview, sorted.
  Strings planned(Strings flags = {}) {
    flags.insert(flags.begin(), {"preview", "--json"});
    run(flags);
    Strings steps;
    for (const std::string_view line : lines_of(last.out)) {
      if (const Value event = parse_json(line).value(); at(event, "event") == "planned") {
        const Value action = at(event, "step.action");
        const Value name = at(event, "step.name");
        steps.push_back(std::string(action.as_string()) + " " + std::string(name.as_string()));
      }
    }
    std::ranges::sort(steps);
    return steps;
  }
};

}  // namespace costack::cli::testing
