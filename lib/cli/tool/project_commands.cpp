#include "cli/tool/project_commands.hpp"

#include <cstdio>
#include <exception>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "cli/text.hpp"
#include "cli/tool/generate.hpp"
#include "cli/tool/new_project.hpp"

namespace costack::tool {
namespace {

constexpr int failed = 1;
constexpr int wrong_usage = 2;

constexpr const char* sources = R"(SOURCE is one of:
  [[HOST/]NAMESPACE/]NAME[@VERSION]   an OpenTofu provider on this machine; or, for a bare NAME, a Pulumi plugin
  pulumi:NAME[@VERSION]               a Pulumi plugin on this machine
  PATH                                a terraform-provider-NAME, a pulumi-resource-NAME, or a Pulumi schema in JSON
  MODULE_DIR                          a folder of .tf files

Nothing is downloaded. Only what has changed is written, and a file that costack did not generate is never touched.)";

// An empty argument is most often a shell variable that was not set.
std::string not_empty(const std::string& value) { return value.empty() ? "must not be empty" : ""; }

CLI::App* add_gen(CLI::App& app, Generation& given) {
  CLI::App* const gen =
      app.add_subcommand("gen", "Generate the typed C++ headers of a provider or a module")->footer(sources);
  gen->add_option("SOURCE", given.source.text, "The provider, schema or module")->required()->check(not_empty);
  gen->add_option("PARAMETER", given.source.parameters, "For a parameterized Pulumi plugin");
  gen->add_option("-o,--out", given.out, "The folder to put on the include path")->required()->check(not_empty);
  gen->add_option("--version", given.source.version, "The provider's exact version")->check(not_empty);
  gen->add_option("--build-id", given.build_id)->group("");
  return gen;
}

void add_new(CLI::App& app, NewProject& given) {
  CLI::App* const start = app.add_subcommand("new", "Start a project");
  start->add_option("DIR", given.folder, "A new or empty folder")->required()->check(not_empty);
  start->add_option("--name", given.name, "The project's name. By default the folder's")->check(not_empty);
  start->add_option("--package", given.packages, "A provider or module, as SOURCE of `costack gen`. May be repeated")
      ->allow_extra_args(false)
      ->check(not_empty);
}

int complain(std::string_view message, int status) {
  fmt::print(stderr, "error: {}\n", cli::printable_lines(message));
  return status;
}

}  // namespace

int run_project_command(int argc, const char* const* argv, ModuleLoader load_module) try {
  CLI::App app("", "costack");
  app.set_version_flag("--version", COSTACK_VERSION);
  app.require_subcommand(1);
  Generation generation{.source = {.load_module = load_module}};
  NewProject project;
  const CLI::App* const gen = add_gen(app, generation);
  add_new(app, project);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + "\nSee `costack --help`.", wrong_usage);
  }
  fmt::print("{}\n", gen->parsed() ? generate(generation) : start_project(project));
  return 0;
} catch (const std::exception& error) {
  return complain(error.what(), failed);
}

}  // namespace costack::tool
