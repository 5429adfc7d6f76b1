#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/sdk.hpp"

// Both throw an `Error` that names the file.

namespace costack::codegen {

struct Tally {
  std::size_t written = 0;
  std::size_t unchanged = 0;
  std::size_t removed = 0;
};

/// Makes `root/costack/pkg/NAME` hold `files`, whose paths start at `root`, and a list of them with their checksums.
///
/// A file is ours only while it matches that list. No other is changed or removed: if one is in the way, nothing is
/// written at all. Writers take turns, and one that is killed leaves nothing that stops the next.
Tally write_sdk(const std::filesystem::path& root, const std::string& name, const std::vector<Sdk::File>& files);

/// Writes the file whole or not at all, and makes its folders.
void put_file(const std::filesystem::path& file, std::string_view text);

}  // namespace costack::codegen
