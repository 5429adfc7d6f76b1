#include "cli/tool/new_project.hpp"

#include <fmt/core.h>

#include "cli/project_file.hpp"
#include "cli/project_text.hpp"
#include "cli/text.hpp"
#include "cli/tool/source.hpp"
#include "codegen/disk/sdk_folder.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/location.hpp"
#include "pulumi/host/cmake_text.hpp"
#include "pulumi/host/toolchain.hpp"

namespace costack::tool {
namespace {

namespace fs = std::filesystem;
using engine::shown;

constexpr std::string_view main_cpp = R"(#include <costack/costack.hpp>

using namespace costack;

Output<void> program(Context& ctx) {{
  // With `costack_add_package(app hashicorp/random)` in CMakeLists.txt, and <costack/pkg/random/pet.hpp> included:
  //   pkg::random::Pet pet(ctx, "pet", {{.length = 2}});
  //   ctx.output("pet", pet.id());
  ctx.output("greeting", "Hello from {name}");
  co_return;
}}

int main(int argc, char** argv) {{ return run(argc, argv, program); }}
)";

constexpr std::string_view next_steps = R"(Started the project {name} in {folder}. To deploy it:

  cd {word}
  cmake -B build && cmake --build build
  build/app up

Or run `pulumi up` there.)";

// What is left needs no escaping in a C++ or YAML string.
std::string project_name(const NewProject& project, const fs::path& folder) {
  std::string name = project.name.empty() ? cli::name_after_folder(folder) : project.name;
  if (const Result<engine::StackLocation> checked = engine::StackLocation::make("/", name, "dev"); !checked) {
    throw project.name.empty() ? checked.error().disclosed_context("give the project a name with --name")
                               : checked.error();
  }
  return name;
}

std::vector<std::string> package_sources(std::vector<std::string> packages) {
  for (std::string& package : packages) {
    // The build would look for a relative path in the project's folder.
    if (fs::is_regular_file(package) || fs::is_directory(fs::path(package) / "costack/pkg") || holds_module(package)) {
      package = fs::absolute(package);
    }
  }
  return packages;
}

}  // namespace

std::string start_project(const NewProject& project) {
  fs::path folder = fs::weakly_canonical(fs::absolute(project.folder));
  folder = folder.has_filename() ? folder : folder.parent_path();
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error::disclosed(Errc::invalid_argument, shown(project.folder.native()) +
                                                       (fs::is_directory(folder) ? " is not empty" : " is a file") +
                                                       ". A project starts in a new or empty folder");
  }
  pulumi::check_cmake_path(folder).value();
  const std::string name = project_name(project, folder);
  const pulumi::Toolchain toolchain = pulumi::own_toolchain(COSTACK_COMPILER);
  const std::vector<codegen::Sdk::File> files{
      {".gitignore", std::string(cli::gitignore_text)},
      {"CMakeLists.txt", cli::cmake_lists_text(name, package_sources(project.packages))},
      {"Pulumi.yaml", fmt::format("name: \"{}\"\nruntime: cpp\n", name)},
      {"local.cmake", cli::local_cmake_text(toolchain)},
      {"main.cpp", fmt::format(main_cpp, fmt::arg("name", name))},
  };
  for (const codegen::Sdk::File& file : files) {
    codegen::put_file(folder / file.path, file.text);
  }
  const std::string& given = project.folder.native();
  return fmt::format(next_steps, fmt::arg("name", name), fmt::arg("folder", cli::printable(folder.native())),
                     fmt::arg("word", cli::shell_word(given.starts_with('-') ? "./" + given : given)));
}

}  // namespace costack::tool
