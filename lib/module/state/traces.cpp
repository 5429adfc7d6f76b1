#include "module/state/traces.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>

#include <costack/value/json.hpp>

namespace costack::module {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_name = "terraform.tfstate";
constexpr const char* workspaces_name = "terraform.tfstate.d";

std::string variable(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

fs::path data_folder() { return variable("TF_DATA_DIR", ".terraform"); }

// A link whose target is missing counts: the state may be on a disk that is not mounted.
bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::string contents(const fs::path& file) {
  if (!is_there(file)) {
    return {};
  }
  const std::ifstream stream(file);
  if (!stream) {
    throw fs::filesystem_error("cannot read", file, std::error_code(errno, std::generic_category()));
  }
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

}  // namespace

std::string selected_workspace(const fs::path& folder) {
  std::string name = variable("TF_WORKSPACE", "");
  name = name.empty() ? boost::algorithm::trim_copy(contents(folder / data_folder() / "environment")) : name;
  return name.empty() ? default_workspace : name;
}

fs::path local_state_file(const std::string& workspace) {
  return workspace == default_workspace ? fs::path(state_name) : fs::path(workspaces_name) / workspace / state_name;
}

std::vector<std::string> workspaces_with_state(const fs::path& folder) {
  std::vector<std::string> names{default_workspace};
  if (fs::is_directory(folder / workspaces_name)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / workspaces_name)) {
      names.push_back(entry.path().filename());
    }
  }
  std::erase_if(names, [&folder](const std::string& name) { return !is_there(folder / local_state_file(name)); });
  std::ranges::sort(names);
  return names;
}

bool has_local_state(const fs::path& folder) {
  return is_there(folder / state_name) || is_there(folder / workspaces_name);
}

std::optional<fs::path> initialised_backend(const fs::path& folder) {
  const fs::path file = data_folder() / state_name;
  const Result<Value> json = parse_json(contents(folder / file));
  const Value* const backend = json && json.value().is_object() ? json.value().as_object().find("backend") : nullptr;
  return backend != nullptr && backend->is_object() ? std::optional(file) : std::nullopt;
}

}  // namespace costack::module
