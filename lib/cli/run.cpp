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
  return cli::run_command_line(argc, argv,
                               {.program = std::move(program),
                                .providers = std::move(providers),
                                .default_project = std::filesystem::path(argc > 0 ? argv[0] : "").filename()});
}

}  // namespace costack
