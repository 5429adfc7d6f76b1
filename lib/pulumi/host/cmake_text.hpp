#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>

namespace costack::pulumi {

/// A quoted argument that CMake reads as exactly `text`.
[[nodiscard]] inline std::string cmake_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted += letter == '"' || letter == '\\' || letter == '$' ? "\\" : "";
    quoted += letter;
  }
  return quoted + '"';
}

/// CMake pastes paths into its own scripts, and then blames something else.
[[nodiscard]] inline Result<void> check_cmake_path(const std::filesystem::path& path) {
  if (path.native().find_first_of("\";\\\n") == std::string::npos) {
    return success();
  }
  return Error::disclosed(Errc::invalid_argument, "CMake cannot build in " + path.string() +
                                                      ", since the path holds a double quote, a semicolon, a backslash "
                                                      "or a line break; rename the folder");
}

}  // namespace costack::pulumi
