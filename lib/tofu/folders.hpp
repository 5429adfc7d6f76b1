#pragma once

#include <cstdlib>
#include <filesystem>

namespace costack::tofu {

/// `inner`, under the folder that an environment variable names. Empty if it names none.
[[nodiscard]] inline std::filesystem::path folder_from(const char* variable, const std::filesystem::path& inner) {
  const char* const value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? std::filesystem::path() : value / inner;
}

/// The same for one of the XDG variables, whose default is `in_home`.
[[nodiscard]] inline std::filesystem::path user_folder(const char* variable, const std::filesystem::path& in_home,
                                                       const std::filesystem::path& inner) {
  const std::filesystem::path named = folder_from(variable, inner);
  return named.empty() ? folder_from("HOME", in_home / inner) : named;
}

}  // namespace costack::tofu
