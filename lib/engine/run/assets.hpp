#pragma once

#include <filesystem>

#include <costack/async/result.hpp>
#include <costack/value/value.hpp>

namespace costack::engine {

[[nodiscard]] bool contains_assets(const Map& inputs);

/// `inputs`, with a hash of its content in each asset and archive, by which a provider sees that a file has changed.
/// Paths are relative to `directory`. What lies at a URI other than `file://` is not fetched. It blocks.
[[nodiscard]] Result<Map> with_hashes(const Map& inputs, const std::filesystem::path& directory);

}  // namespace costack::engine
