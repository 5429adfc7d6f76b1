#include "pulumi/plugin/find.hpp"

#include <cstdlib>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

#include <costack/value/version.hpp>

#include "value/text.hpp"

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool can_run(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) && ::access(file.c_str(), X_OK) == 0;
}

std::map<Version, fs::path> cached_versions(const fs::path& cache, std::string_view name, const std::string& program) {
  const std::string prefix = fmt::format("resource-{}-v", name);
  std::map<Version, fs::path> found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, absent)) {
    const std::string folder = entry.path().filename();
    // Pulumi keeps a `.partial` file beside a plugin until it is wholly installed.
    if (!folder.starts_with(prefix) || !can_run(entry.path() / program) ||
        fs::exists(cache / (folder + ".partial"), absent)) {
      continue;
    }
    if (const Result<Version> version = Version::parse(folder.substr(prefix.size()))) {
      found.emplace(version.value(), entry.path() / program);
    }
  }
  return found;
}

Error missing(std::string_view message) {
  std::string text;
  detail::append_printable(text, message);
  return Error::disclosed(Errc::not_found, std::move(text));
}

}  // namespace

PluginPlaces PluginPlaces::from_environment() {
  PluginPlaces places;
  std::istringstream path(variable("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (folder.starts_with('/')) {
      places.folders.emplace_back(folder);
    }
  }
  if (const fs::path home = variable("PULUMI_HOME"); !home.empty()) {
    places.cache = home / "plugins";
  } else if (const fs::path user = variable("HOME"); !user.empty()) {
    places.cache = user / ".pulumi/plugins";
  }
  return places;
}

PluginPlaces PluginPlaces::for_costack(std::vector<fs::path> first) {
  std::istringstream listed(variable("COSTACK_PLUGIN_DIR"));
  for (std::string folder; std::getline(listed, folder, ':');) {
    first.emplace_back(folder);
  }
  std::erase(first, fs::path());
  PluginPlaces places = from_environment();
  places.folders.insert(places.folders.begin(), first.begin(), first.end());
  return places;
}

Result<fs::path> find_plugin(std::string_view name, std::string_view version, const PluginPlaces& places) {
  if (name.find('/') != std::string_view::npos) {
    if (!can_run(name)) {
      return missing(fmt::format("the Pulumi plugin {} is not an executable file", name));
    }
    return fs::absolute(name);
  }
  std::optional<Version> wanted;
  if (!version.empty()) {
    BOOST_OUTCOME_TRY(wanted, Version::parse(version));
  }

  const std::string program = fmt::format("pulumi-resource-{}", name);
  std::string looked;
  for (const fs::path& folder : places.folders) {
    if (can_run(folder / program)) {
      return fs::absolute(folder / program);
    }
    looked += folder.string() + ", ";
  }
  const std::map<Version, fs::path> cached = cached_versions(places.cache, name, program);
  if (!cached.empty() && (!wanted || cached.contains(*wanted))) {
    return fs::absolute(wanted ? cached.at(*wanted) : cached.rbegin()->second);
  }

  looked += places.cache.empty() ? "no cache, as PULUMI_HOME and HOME are unset" : "the cache " + places.cache.string();
  const char* separator = ", which has ";
  for (const auto& [other, file] : cached) {
    looked += std::exchange(separator, " and ") + other.to_string();
  }
  const std::string label = wanted ? fmt::format("{} {}", name, wanted->to_string()) : std::string(name);
  return missing(
      fmt::format("cannot find the Pulumi plugin {0}: looked for {1} in {2}. "
                  "To get it, run `pulumi plugin install resource {0}`",
                  label, program, looked));
}

}  // namespace costack::pulumi
