#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "module/config/address.hpp"
#include "module/config/files.hpp"

namespace costack::module {

/// A block, not yet decoded, with the blocks that override it laid over it.
struct Declaration {
  std::vector<hcl::Label> labels{};
  hcl::Range range{};
  /// The arguments and blocks that the language defines, other than `lifecycle` and `_`.
  hcl::Body meta{};
  hcl::Body lifecycle{};
  /// Those that are for a provider, a provisioner or a called module.
  hcl::Body rest{};
  /// The `check` block that it stands in, if any.
  std::string check{};
};

/// The blocks of all of a module's files.
struct Declarations {
  std::map<std::string, Declaration> variables;
  std::map<std::string, hcl::Attribute> locals;
  std::map<std::string, Declaration> outputs;
  std::map<std::string, Declaration> calls;
  std::map<std::string, Declaration> checks;
  std::map<ResourceAddress, Declaration> resources;
  std::map<ProviderName, Declaration> providers;
  std::vector<Declaration> moved;
  std::vector<Declaration> removed;
  std::vector<Declaration> imports;
  /// For each file, all its `terraform` blocks as one, and whether the file overrides.
  std::vector<std::pair<hcl::Body, bool>> settings;
};

[[nodiscard]] Declarations gather(const std::vector<File>& files, hcl::Diagnostics& diagnostics);

/// Sorts out one block, of any type that the language defines.
[[nodiscard]] Declaration declare(const hcl::Block& block, hcl::Diagnostics& diagnostics);

[[nodiscard]] hcl::Diagnostics declared_twice(const std::string& what, const hcl::Range& again,
                                              const hcl::Range& first);

}  // namespace costack::module
