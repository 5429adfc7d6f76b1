// costack, which starts projects and generates SDKs.

#include <cstdio>
#include <exception>
#include <string>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "cli/text.hpp"
#include "cli/tool/compile.hpp"
#include "cli/tool/generate.hpp"
#include "cli/tool/new_project.hpp"

namespace {

using namespace costack;

constexpr int failed = 1;
constexpr int wrong_usage = 2;

constexpr const char* sources = R"(SOURCE is one of:
  [[HOST/]NAMESPACE/]NAME[@VERSION]   an OpenTofu provider on this machine; or, for a bare NAME, a Pulumi plugin
  pulumi:NAME[@VERSION]               a Pulumi plugin on this machine
  PATH                                a terraform-provider-NAME, a pulumi-resource-NAME, or a Pulumi schema in JSON

Nothing is downloaded. Only what has changed is written, and a file that costack did not generate is never touched.)";

// An empty argument is most often a shell variable that was not set.
std::string not_empty(const std::string& value) { return value.empty() ? "must not be empty" : ""; }

CLI::App* add_gen(CLI::App& app, tool::Generation& given) {
  CLI::App* const gen = app.add_subcommand("gen", "Generate a provider's typed C++ headers")->footer(sources);
  gen->add_option("SOURCE", given.source.text, "The provider or schema")->required()->check(not_empty);
  gen->add_option("PARAMETER", given.source.parameters, "For a parameterized Pulumi plugin");
  gen->add_option("-o,--out", given.out, "The folder to put on the include path")->required()->check(not_empty);
  gen->add_option("--version", given.source.version, "The provider's exact version")->check(not_empty);
  gen->add_option("--build-id", given.build_id)->group("");
  return gen;
}

CLI::App* add_new(CLI::App& app, tool::NewProject& given) {
  CLI::App* const start = app.add_subcommand("new", "Start a project");
  start->add_option("DIR", given.folder, "A new or empty folder")->required()->check(not_empty);
  start->add_option("--name", given.name, "The project's name. By default the folder's")->check(not_empty);
  start->add_option("--package", given.packages, "A provider to use, as SOURCE of `costack gen`. May be repeated")
      ->allow_extra_args(false)
      ->check(not_empty);
  return start;
}

int complain(std::string_view message, int status) {
  fmt::print(stderr, "error: {}\n", cli::printable_lines(message));
  return status;
}

}  // namespace

int main(int argc, char** argv) try {
  // For builds, and not for people. What follows is a compiler's command line, which no parser of ours may touch.
  if (argc > 3 && std::string_view(argv[1]) == "--launch-compiler") {
    tool::compile(argv[2], {argv + 3, argv + argc});
  }
  CLI::App app("Starts costack projects, and generates typed SDKs. A built program deploys itself.\n", "costack");
  app.set_version_flag("--version", COSTACK_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  tool::Generation generation;
  tool::NewProject project;
  const CLI::App* const gen = add_gen(app, generation);
  const CLI::App* const start = add_new(app, project);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + "\nSee `costack --help`.", wrong_usage);
  }
  if (!gen->parsed() && !start->parsed()) {
    fmt::print(stderr, "{}", app.help());
    return wrong_usage;
  }
  fmt::print("{}\n", gen->parsed() ? tool::generate(generation) : tool::start_project(project));
  return 0;
} catch (const std::exception& error) {
  return complain(error.what(), failed);
}
