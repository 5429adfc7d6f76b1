#include "pulumi/host/project.hpp"

#include <fmt/core.h>

#include "cli/project_file.hpp"
#include "pulumi/host/cmake_text.hpp"
#include "pulumi/proto/language.pb.h"
#include "pulumi/wire_value.hpp"

namespace costack::pulumi {

Result<Project> read_project(const proto::ProgramInfo& info) {
  namespace fs = std::filesystem;
  const auto refuse = [](std::string_view reason) {
    return Error::disclosed(Errc::invalid_argument, fmt::format("Pulumi.yaml: {}", reason));
  };
  const fs::path root = info.root_directory();
  Project project{.source_dir = info.program_directory(), .build_dir = root / "build"};
  if (!root.is_absolute() || !project.source_dir.is_absolute()) {
    return Error::disclosed(Errc::unsupported, "Pulumi did not say where the project is; upgrade the Pulumi CLI");
  }
  // The requests of `pulumi package add` do not heed the project's `main`.
  if (project.source_dir == root) {
    project.source_dir = cli::read_program_folder(root);
  }

  BOOST_OUTCOME_TRY(const Map options, decode_struct(info.options()));
  for (const auto& [name, value] : options) {
    if (name != "target" && name != "build-dir" && name != "binary") {
      return refuse(fmt::format("the cpp runtime has no option '{}'; it has target, build-dir and binary", name));
    }
    if (!value.is_string() || value.as_string().empty() || value.as_string().find('\0') != std::string_view::npos) {
      return refuse(fmt::format("the runtime option '{}' must be a string, and not an empty one", name));
    }
    if (name == "target") {
      project.target = value.as_string();
    } else {
      (name == "binary" ? project.binary : project.build_dir) = root / value.as_string();
    }
  }

  if (!project.binary.empty()) {
    if (options.size() > 1) {
      return refuse("the runtime option 'binary' builds nothing, so it cannot go with 'target' or 'build-dir'");
    }
    return project;
  }
  if (!info.entry_point().empty() && info.entry_point() != "." && info.entry_point() != "CMakeLists.txt") {
    return refuse("'main' must name the folder that holds CMakeLists.txt, not a source file");
  }
  BOOST_OUTCOME_TRYV(check_cmake_path(project.source_dir));
  BOOST_OUTCOME_TRYV(check_cmake_path(project.build_dir));
  if (std::error_code ignored; !fs::is_regular_file(project.source_dir / "CMakeLists.txt", ignored)) {
    return Error::disclosed(Errc::not_found,
                            fmt::format("there is no CMakeLists.txt in {}; add one, or name a prebuilt program with "
                                        "the runtime option 'binary'",
                                        project.source_dir.string()));
  }
  return project;
}

}  // namespace costack::pulumi
