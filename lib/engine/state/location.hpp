#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <costack/async/result.hpp>

namespace costack::engine {

/// Which stack, and where its state is.
class StackLocation {
 public:
  /// A name has 1 to 100 letters, digits, `_`, `-` and `.`, and starts with neither of the last two.
  [[nodiscard]] static Result<StackLocation> make(const std::filesystem::path& state_folder, std::string project,
                                                  std::string stack);

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& state_folder() const noexcept { return state_folder_; }
  [[nodiscard]] const std::string& project() const noexcept { return project_; }
  [[nodiscard]] const std::string& stack() const noexcept { return stack_; }

  [[nodiscard]] std::filesystem::path database_file() const;
  [[nodiscard]] std::filesystem::path lock_file() const;
  /// `stack PROJECT/STACK in "FOLDER"`.
  [[nodiscard]] std::string describe() const;

 private:
  StackLocation() = default;

  std::filesystem::path state_folder_;
  std::string project_;
  std::string stack_;
};

/// `.costack` in the nearest folder, from `working_folder` upwards, that has a project file; else in `working_folder`.
[[nodiscard]] Result<std::filesystem::path> default_state_folder(const std::filesystem::path& working_folder);

/// By project, then by name. A folder that does not exist has none.
[[nodiscard]] Result<std::vector<StackLocation>> list_stacks(const std::filesystem::path& state_folder);

}  // namespace costack::engine
