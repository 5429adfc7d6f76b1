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

int run_embedded(int argc, char** argv, const cli::Application& application) {
  const auto handle = [&application](const cli::Invocation& invocation, cli::Console& console) {
    const cli::Workspace workspace(invocation, {.project = std::filesystem::path(invocation.executable).filename()});
    return cli::execute({invocation, workspace, console}, application);
  };
  return cli::run_command_line(argc, argv, cli::Subject::program, handle);
}

}  // namespace

int run(int argc, char** argv, Program program) { return run(argc, argv, std::move(program), {}); }

int run(int argc, char** argv, Program program, std::map<std::string, ProviderFactory> providers) {
  if (pulumi::under_pulumi()) {
    return pulumi::run_from_environment(std::move(program));
  }
  return run_embedded(argc, argv, {std::move(program), std::move(providers)});
}

int run_with_policies(int argc, char** argv, Program program, std::vector<PolicyPack> packs) {
  if (pulumi::under_pulumi()) {
    std::fputs("error: under Pulumi, a program cannot enforce its own policies. Use --policy-pack.\n", stderr);
    return 1;
  }
  return run_embedded(argc, argv, {.program = std::move(program), .policies = std::move(packs)});
}

}  // namespace costack
