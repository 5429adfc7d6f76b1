// costack, which deploys folders of .tf files, starts projects and generates SDKs.

#include <string_view>

#include "cli/application.hpp"
#include "cli/folder/commands.hpp"
#include "cli/tool/project_commands.hpp"

int main(int argc, char** argv) {
  using namespace costack;
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "gen" || first == "new" || first == "--version") {
    return tool::run_project_command(argc, argv, cli::load_module_package);
  }
  return cli::run_command_line(argc, argv, cli::Subject::folder, cli::run_in_folder);
}
