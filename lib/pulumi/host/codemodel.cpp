#include "pulumi/host/codemodel.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include <fmt/core.h>

#include <costack/value/json.hpp>

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;

fs::path api_dir(const Project& project) { return project.build_dir / ".cmake/api/v1"; }

Map read_reply(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  const Value reply = parse_json(text.view()).value();
  return reply.as_object();
}

// Of several, CMake says that the last by name is current.
fs::path current_index(const fs::path& replies) {
  fs::path index;
  for (const fs::directory_entry& entry : fs::directory_iterator(replies)) {
    if (entry.path().filename().string().starts_with("index-")) {
      index = std::max(index, entry.path());
    }
  }
  return index;
}

std::vector<fs::path> include_dirs(const Map& target) {
  const auto list = [](const Map& owner, std::string_view key) {
    return owner.contains(key) ? owner.at(key).as_array() : Array();
  };
  std::vector<fs::path> folders;
  for (const Value& group : list(target, "compileGroups")) {
    for (const Value& folder : list(group.as_object(), "includes")) {
      folders.emplace_back(folder.as_object().at("path").as_string());
    }
  }
  return folders;
}

std::vector<Executable> candidates(const Project& project) {
  const fs::path replies = api_dir(project) / "reply";
  const auto follow = [&](const Value& link) {
    return read_reply(replies / link.as_object().at("jsonFile").as_string());
  };
  const Map index = read_reply(current_index(replies));
  const Map model = follow(index.at("reply").as_object().at("client-costack").as_object().at("codemodel-v2"));
  const Map& configuration = model.at("configurations").as_array().at(0).as_object();

  std::vector<Executable> found;
  for (const Value& link : configuration.at("targets").as_array()) {
    if (project.target.empty() ? link.as_object().at("projectIndex") != Value(0)
                               : link.as_object().at("name").as_string() != project.target) {
      continue;
    }
    const Map target = follow(link);
    if (target.at("type").as_string() == "EXECUTABLE") {
      found.push_back({std::string(target.at("name").as_string()), std::string(configuration.at("name").as_string()),
                       project.build_dir / target.at("artifacts").as_array().at(0).as_object().at("path").as_string(),
                       include_dirs(target)});
    }
  }
  return found;
}

}  // namespace

fs::path codemodel_query(const Project& project) { return api_dir(project) / "query/client-costack/codemodel-v2"; }

Result<Executable> find_executable(const Project& project) {
  std::vector<Executable> found;
  try {
    found = candidates(project);
  } catch (...) {
    return Error::from_current_exception().disclosed_context("cannot read CMake's list of targets in " +
                                                             project.build_dir.string());
  }
  if (found.size() == 1) {
    return std::move(found.front());
  }
  const std::string subject = "the CMake project in " + project.source_dir.string();
  if (found.empty()) {
    return Error::disclosed(Errc::not_found,
                            project.target.empty()
                                ? subject +
                                      " has no executable; add one, or name a subproject's with the runtime "
                                      "option 'target' in Pulumi.yaml"
                                : fmt::format("{} has no executable '{}', which the runtime option 'target' in "
                                              "Pulumi.yaml names",
                                              subject, project.target));
  }
  std::string names;
  for (const Executable& executable : found) {
    names += (names.empty() ? "" : ", ") + executable.target;
  }
  return Error::disclosed(Errc::invalid_argument,
                          fmt::format("{} has several executables ({}); choose one with the runtime option 'target' "
                                      "in Pulumi.yaml",
                                      subject, names));
}

}  // namespace costack::pulumi
