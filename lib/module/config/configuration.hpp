#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "module/config/variables.hpp"

namespace costack::module {

/// The release of OpenTofu whose language this is, and that `required_version` is held against.
inline constexpr std::string_view language_version = "1.11.5";
inline constexpr std::size_t max_call_depth = 64;
/// Of `module` blocks in a whole tree, each counted once for each way to reach it. Instances do not count.
inline constexpr std::size_t max_calls = 100'000;

struct ModuleTree;

/// The provider configuration that a name in some module stands for.
struct ProviderBinding {
  ProviderSource source{};
  /// The module that configures it: the one asked, or an ancestor.
  const ModuleTree* owner = nullptr;
  /// Null if there is no block: then `owner` is the root, and the configuration is empty or comes from outside.
  const ProviderBlock* block = nullptr;
  /// Empty for a default configuration.
  std::string alias{};
  /// If `block` has `for_each` and a call's `providers` picked the instance: the key, and the module that the call
  /// leads to. The key is evaluated in that module's parent, with the `each` or `count` of the call.
  const Expr* key = nullptr;
  const ModuleTree* keyed_call = nullptr;
};

/// A module at one place in the tree of calls. Places that call the same folder share one `Module`.
struct ModuleTree {
  std::shared_ptr<const Module> module;
  /// Both null at the root.
  const ModuleTree* parent = nullptr;
  const ModuleCall* call = nullptr;
  /// `path.module`: relative to `Configuration::working_folder`, unless it lies in a cache.
  std::string path;
  /// One for each of `module->calls`.
  std::vector<std::unique_ptr<const ModuleTree>> children;

  /// The child that the call of this name leads to, or null.
  [[nodiscard]] const ModuleTree* find_child(std::string_view name) const noexcept;
  /// The module that `address` leads to from here, whatever its keys, or null.
  [[nodiscard]] const ModuleTree* find(const ModuleAddress& address) const noexcept;
  /// Without keys.
  [[nodiscard]] ModuleAddress address() const;
  /// Follows `providers` arguments and inheritance. It takes any name that this module's blocks and functions use.
  [[nodiscard]] ProviderBinding bind(const ProviderName& name) const;
};

/// What a whole tree asks of one provider.
struct ProviderRequirement {
  VersionConstraint version{};
  /// From .terraform.lock.hcl. It satisfies `version`.
  std::optional<Version> locked{};
  /// One place that needs it.
  hcl::Range range{};
};

/// A root module with all that it calls, checked. Immutable, so threads may share it.
struct Configuration {
  /// Both are absolute.
  std::filesystem::path folder;
  std::filesystem::path working_folder;
  ModuleTree root;
  /// Every provider that is required, configured or used, other than the built-in one.
  std::map<ProviderSource, ProviderRequirement> providers;
  /// What `read_variables` gave for `LoadOptions::variables`.
  VariableValues variables;
  hcl::Diagnostics warnings;
};

struct LoadOptions {
  /// If set, the root's variables are read from these and from the folder's tfvars files.
  std::optional<VariableSources> variables{};
  /// Otherwise, the values that are known already. Only a module's `source` or `version` may need them.
  VariableValues known{};
  std::string workspace = "default";
  /// Where providers run, and what `path.module` and the names of files are relative to. Empty: the root's folder.
  std::filesystem::path working_folder{};
  /// Where git repositories are checked out. Empty: costack/modules in the user's cache folder.
  std::filesystem::path cache{};
  /// The root is called from C++, so its `configuration_aliases` come from outside.
  bool called = false;
};

/// Reads the module in `folder` and those that it calls. A failure has all the errors found, by file and line.
/// It blocks on the disk, and on `git` for a source that is neither installed nor cached.
[[nodiscard]] hcl::Checked<std::shared_ptr<const Configuration>> load(const std::filesystem::path& folder,
                                                                      const LoadOptions& options = {});

}  // namespace costack::module
