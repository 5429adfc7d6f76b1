#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "module/config/module.hpp"

namespace costack::module {

/// `--var NAME=VALUE` or `--var-file PATH`.
struct VariableOption {
  enum class Kind { value, file };

  Kind kind = Kind::value;
  /// A relative path starts at the root module's folder.
  std::string text{};
};

struct VariableSources {
  /// Entries of the form NAME=VALUE, as in `environ`. Those that start with TF_VAR_ count.
  std::vector<std::string> environment{};
  /// In the order of the command line.
  std::vector<VariableOption> options{};
};

/// A value as it was given: not yet converted to its variable's type, and unmarked.
struct GivenValue {
  hcl::Value value;
  /// Where it was given. No diagnostic quotes it.
  hcl::Range range{};
  hcl::SourcePtr source{};
};

using VariableValues = std::map<std::string, GivenValue, std::less<>>;

/// The values given for the variables of `root`, whose files are in `folder`. Later ones win: the environment,
/// terraform.tfvars, terraform.tfvars.json, *.auto.tfvars and *.auto.tfvars.json by name, then the options.
/// A required variable may be missing from the result. Errors and warnings are added to `diagnostics`.
[[nodiscard]] VariableValues read_variables(const Module& root, const std::filesystem::path& folder,
                                            const VariableSources& sources, hcl::Diagnostics& diagnostics);

}  // namespace costack::module
