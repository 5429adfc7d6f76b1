#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hcl/syntax/body.hpp"

namespace costack::module {

struct File {
  hcl::SourcePtr source;
  hcl::BodyPtr body;
  bool overrides = false;
};

/// The names of what `folder` holds, other than folders, in order. Messages call it `shown`.
[[nodiscard]] hcl::Checked<std::vector<std::string>> list_files(const std::filesystem::path& folder,
                                                                const std::filesystem::path& shown);

/// Parses a file of either syntax, and warns of line endings that change a value.
[[nodiscard]] hcl::Checked<hcl::BodyPtr> parse_body(const hcl::Source& source, bool json, hcl::Diagnostics& warnings);

/// The configuration files of a module, in order. Their names start with `shown`.
[[nodiscard]] hcl::Checked<std::vector<File>> read_files(const std::filesystem::path& folder,
                                                         const std::filesystem::path& shown,
                                                         hcl::Diagnostics& warnings);

/// Keeps the text of `expression`, which gives a secret, out of diagnostics. Only for sources that are being loaded.
void conceal(const hcl::Expression& expression);

/// The value of an expression that may neither refer to anything nor call a function. JSON strings are not templates.
/// If it is `secret`, a failure repeats no part of it.
[[nodiscard]] hcl::Checked<hcl::Value> constant_value(const hcl::ExpressionPtr& expression, bool secret = false);

}  // namespace costack::module
