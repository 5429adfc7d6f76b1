#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "hcl/source/diagnostic.hpp"

namespace costack::hcl {

/// The file at `path`, which diagnostics will call `name`. One that is too large is refused before it is all read.
[[nodiscard]] Checked<std::shared_ptr<Source>> read_source(const std::filesystem::path& path, std::string name);

/// Fails, naming the cause, if `source` is too large or is not UTF-8.
[[nodiscard]] Checked<void> check_text(const Source& source);

}  // namespace costack::hcl
