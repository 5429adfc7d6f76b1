#include "engine/state/location.hpp"

#include <algorithm>
#include <tuple>

#include "engine/state/faults.hpp"

namespace costack::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_name_size = 100;

void check_name(const std::string& role, const std::string& name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
  if (name.empty() || name.size() > max_name_size || name.find_first_not_of(allowed) != std::string::npos ||
      name.front() == '.' || name.front() == '-') {
    throw Error::disclosed(Errc::invalid_argument,
                           shown(name.substr(0, max_name_size + 1)) + " cannot name a " + role +
                               ": use 1 to 100 letters, digits, '_', '-' and '.', and do not start with '-' or '.'");
  }
}

fs::path stacks_folder(const fs::path& state_folder) { return state_folder / "stacks"; }

}  // namespace

Result<StackLocation> StackLocation::make(const fs::path& state_folder, std::string project, std::string stack) {
  return attempt([&] {
    check_name("project", project);
    check_name("stack", stack);
    if (state_folder.empty()) {
      throw Error::disclosed(Errc::invalid_argument, "no state folder was given");
    }
    StackLocation location;
    location.state_folder_ = fs::absolute(state_folder);
    location.project_ = std::move(project);
    location.stack_ = std::move(stack);
    return location;
  });
}

fs::path StackLocation::database_file() const { return stacks_folder(state_folder_) / project_ / (stack_ + ".db"); }
fs::path StackLocation::lock_file() const { return database_file().replace_extension(".lock"); }

std::string StackLocation::describe() const {
  return "stack " + project_ + "/" + stack_ + " in " + shown(state_folder_.native());
}

Result<fs::path> default_state_folder(const fs::path& working_folder) {
  return attempt([&] {
    const fs::path start = fs::canonical(working_folder);
    for (fs::path folder = start;; folder = folder.parent_path()) {
      for (const char* name : {"Pulumi.yaml", "Pulumi.yml", "Pulumi.json"}) {
        if (fs::is_regular_file(folder / name)) {
          return folder / ".costack";
        }
      }
      if (!folder.has_relative_path()) {
        return start / ".costack";
      }
    }
  });
}

Result<std::vector<StackLocation>> list_stacks(const fs::path& state_folder) {
  return attempt([&] {
    std::vector<StackLocation> stacks;
    if (!fs::exists(stacks_folder(state_folder))) {
      return stacks;
    }
    for (const fs::directory_entry& project : fs::directory_iterator(stacks_folder(state_folder))) {
      if (!project.is_directory()) {
        continue;
      }
      for (const fs::path& file : fs::directory_iterator(project)) {
        Result<StackLocation> stack = StackLocation::make(state_folder, project.path().filename(), file.stem());
        if (file.extension() == ".db" && stack.has_value()) {
          stacks.push_back(std::move(stack).value());
        }
      }
    }
    std::sort(stacks.begin(), stacks.end(), [](const StackLocation& left, const StackLocation& right) {
      return std::tie(left.project(), left.stack()) < std::tie(right.project(), right.stack());
    });
    return stacks;
  });
}

}  // namespace costack::engine
