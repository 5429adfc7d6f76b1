#include "cli/tool/new_project.hpp"

#include <fmt/core.h>

#include "cli/project_file.hpp"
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
using pulumi::cmake_string;

// The executable has a fixed name, since CMake keeps such names as `test` and `install` for itself.
constexpr std::string_view cmake_lists = R"(cmake_minimum_required(VERSION 3.25)
include("${{CMAKE_CURRENT_LIST_DIR}}/local.cmake" OPTIONAL)
project({name} LANGUAGES CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)  # For an editor's completion.
find_package(costack REQUIRED)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE costack::costack)
target_compile_options(app PRIVATE -Wall -Wextra)
costack_fast_rebuilds(app)

# A line for each provider gives its headers, as <costack/pkg/NAME/RESOURCE.hpp>.
{packages})";

constexpr std::string_view local_cmake = R"(# Where costack and its compiler are on this machine. Git ignores this file.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{{CXX}} AND NOT DEFINED CMAKE_TOOLCHAIN_FILE)
  set(CMAKE_CXX_COMPILER {compiler} CACHE FILEPATH "The C++ compiler")
endif()
list(APPEND CMAKE_PREFIX_PATH {package})
)";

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

std::string package_lines(const std::vector<std::string>& packages) {
  std::string lines = packages.empty() ? "# costack_add_package(app hashicorp/random VERSION 3.9.0)\n" : "";
  for (const std::string& package : packages) {
    // The build would look for a relative path in the project's folder.
    const bool is_path =
        fs::is_regular_file(package) || fs::is_directory(fs::path(package) / "costack/pkg") || holds_module(package);
    const std::string source = is_path ? fs::absolute(package).string() : package;
    pulumi::check_cmake_path(source).value();
    lines += fmt::format("costack_add_package(app {})\n", cmake_string(source));
  }
  return lines;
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
      {".gitignore", "/build/\n/local.cmake\n"},
      {"CMakeLists.txt", fmt::format(cmake_lists, fmt::arg("name", cmake_string(name)),
                                     fmt::arg("packages", package_lines(project.packages)))},
      {"Pulumi.yaml", fmt::format("name: \"{}\"\nruntime: cpp\n", name)},
      {"local.cmake", fmt::format(local_cmake, fmt::arg("compiler", cmake_string(toolchain.compiler)),
                                  fmt::arg("package", cmake_string(toolchain.package_dir.native())))},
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
