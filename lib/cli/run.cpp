#include "pulumi/run.hpp"

#include <cstdio>
#include <filesystem>
#include <utility>

#include <costack/policy.hpp>
#include <costack/run_with_providers.hpp>

#include "cli/application.hpp"
#include "pulumi/settings.hpp"

namespace costack {
namespace {

std::string default_project(int argc, char** argv) { return std::filesystem::path(argc > 0 ? argv[0] : "").filename(); }

}  // namespace

int run(int argc, char** argv, Program program) { return run(argc, argv, std::move(program), {}); }

int run(int argc, char** argv, Program program, std::map<std::string, ProviderFactory> providers) {
  if (pulumi::under_pulumi()) {
    return pulumi::run_from_environment(std::move(program));
  }
  return cli::run_command_line(argc, argv,
                               {.program = std::move(program),
                                .providers = std::move(providers),
                                .default_project = default_project(argc, argv)});
}

int run_with_policies(int argc, char** argv, Program program, std::vector<PolicyPack> packs) {
  if (pulumi::under_pulumi()) {
    std::fputs("error: under Pulumi, a program cannot enforce its own policies. Use --policy-pack.\n", stderr);
    return 1;
  }
  return cli::run_command_line(
      argc, argv,
      {.program = std::move(program), .default_project = default_project(argc, argv), .policies = std::move(packs)});
}

}  // namespace costack
