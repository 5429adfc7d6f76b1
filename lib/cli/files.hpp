#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

// Both throw an `Error` that names the file.

namespace costack::cli {

/// `-` is standard input.
[[nodiscard]] std::string read_file(const std::filesystem::path& file, std::size_t most_mebibytes);

/// Writes the file whole or not at all, with mode 0600.
void replace_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace costack::cli
