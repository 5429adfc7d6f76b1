#include "pulumi/run.hpp"

#include <filesystem>
#include <utility>

#include <costack/run_with_providers.hpp>

#include "cli/application.hpp"
#include "pulumi/settings.hpp"

namespace costack {

int run(int argc, char** argv, Program program) { return run(argc, argv, std::move(program), {}); }

int run(int argc, char** argv, Program program, std::map<std::string, ProviderFactory> providers) {
  if (pulumi::under_pulumi()) {
    return pulumi::run_from_environment(std::move(program));
  }
  const cli::Application application{std::move(program), std::move(providers)};
  const auto handle = [&application](const cli::Invocation& invocation, cli::Console& console) {
    const cli::Workspace workspace(invocation, {.project = std::filesystem::path(invocation.executable).filename()});
    return cli::execute({invocation, workspace, console}, application);
  };
  return cli::run_command_line(argc, argv, cli::Subject::program, handle);
}

}  // namespace costack
