#include "cli/project_text.hpp"

#include <fmt/core.h>

#include "pulumi/host/cmake_text.hpp"

namespace costack::cli {
namespace {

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

}  // namespace

std::string cmake_lists_text(std::string_view name, const std::vector<std::string>& packages) {
  std::string lines = packages.empty() ? "# costack_add_package(app hashicorp/random VERSION 3.9.0)\n" : "";
  for (const std::string& source : packages) {
    pulumi::check_cmake_path(source).value();
    lines += fmt::format("costack_add_package(app {})\n", cmake_string(source));
  }
  return fmt::format(cmake_lists, fmt::arg("name", cmake_string(name)), fmt::arg("packages", lines));
}

std::string local_cmake_text(const pulumi::Toolchain& toolchain) {
  return fmt::format(local_cmake, fmt::arg("compiler", cmake_string(toolchain.compiler)),
                     fmt::arg("package", cmake_string(toolchain.package_dir.native())));
}

}  // namespace costack::cli
