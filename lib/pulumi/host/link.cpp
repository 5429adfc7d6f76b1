#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include "cli/project_file.hpp"
#include "pulumi/host/build_folder.hpp"
#include "pulumi/host/cmake_text.hpp"
#include "pulumi/host/codemodel.hpp"
#include "pulumi/host/packages.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;
namespace fs = std::filesystem;

// As a whole argument, outside comments, however the user has since laid out the call.
bool mentions(const std::string& script, const std::string& path) {
  std::istringstream lines(script);
  for (std::string line; std::getline(lines, line);) {
    line = " " + line.substr(0, line.find('#')) + " ";
    std::ranges::replace_if(
        line, [](char letter) { return std::string_view("\")\t\r").find(letter) != std::string::npos; }, ' ');
    if (line.find(" " + path + " ") != std::string::npos || line.find("/" + path + " ") != std::string::npos) {
      return true;
    }
  }
  return false;
}

// Empty if that is for the user to say.
asio::awaitable<std::string> target_of(Job& job, Toolchain toolchain, Project project) {
  if (!project.target.empty()) {
    co_return project.target;
  }
  BuildFolder folder(job, project, std::move(toolchain), [](std::string_view /*text*/) {});
  co_await folder.configure();
  const Result<Executable> executable = find_executable(project);
  co_return executable ? executable.value().target : "";
}

std::string calls(std::string_view target, const std::vector<std::string>& paths, std::string_view line_end) {
  std::string text;
  for (const std::string& path : paths) {
    text += fmt::format("costack_add_package({} {}){}", target, cmake_string(path), line_end);
  }
  return text;
}

std::string includes(const fs::path& sdk) {
  std::string text;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(sdk / "costack/pkg", absent)) {
    text += fmt::format("Include <costack/pkg/{0}/RESOURCE.hpp>, and use costack::pkg::{0}.\n",
                        entry.path().filename().string());
  }
  return text;
}

}  // namespace

asio::awaitable<std::string> link_packages(Job& job, Toolchain toolchain, proto::LinkRequest request) {
  const fs::path root = request.info().root_directory();
  const fs::path sources = cli::read_program_folder(root);
  const fs::path file = sources / "CMakeLists.txt";
  std::ostringstream read;
  read << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string script = std::move(read).str();

  std::string advice;
  std::vector<std::string> missing;
  for (const proto::LinkRequest::LinkDependency& package : request.packages()) {
    // The core SDK is costack itself, which the host names whenever it configures.
    if (package.package().name() == "pulumi") {
      continue;
    }
    check_cmake_path(package.path()).value();
    advice += includes(root / package.path());
    if (const std::string path = (root / package.path()).lexically_relative(sources); !mentions(script, path)) {
      missing.push_back(path.starts_with("../") ? path : "./" + path);
    }
  }
  if (missing.empty()) {
    co_return advice;
  }

  std::string target;
  if (!script.empty()) {
    if (Project project = read_project(request.info()).value(); project.binary.empty()) {
      target = co_await target_of(job, std::move(toolchain), std::move(project));
    }
  }
  if (target.empty()) {
    co_return "Add this to your CMake project, with the program's target:\n\n" + calls("TARGET", missing, "\n") + "\n" +
        advice;
  }
  const std::string_view line_end = script.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!(std::ofstream(file, std::ios::binary | std::ios::app)
        << (script.ends_with('\n') ? "" : line_end) << calls(target, missing, line_end) << std::flush)) {
    throw Error::disclosed(Errc::failed, "cannot write " + file.string());
  }
  co_return "Added to CMakeLists.txt:\n\n" + calls(target, missing, "\n") + "\n" + advice;
}

}  // namespace costack::pulumi
