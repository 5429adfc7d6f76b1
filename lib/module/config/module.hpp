#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/config/blocks.hpp"

namespace costack::module {

/// The files of one folder. The lists that a `find_` searches are sorted by name; the others are in the order written.
struct Module {
  std::vector<Variable> variables;
  std::vector<Local> locals;
  std::vector<OutputBlock> outputs;
  std::vector<ResourceBlock> resources;  ///< By mode, type and name.
  std::vector<ModuleCall> calls;
  std::vector<ProviderBlock> providers;
  std::vector<RequiredProvider> required_providers;
  std::vector<ProviderMeta> provider_metas;
  std::vector<Moved> moved;
  std::vector<Removed> removed;
  std::vector<Import> imports;
  std::vector<Check> checks;
  std::optional<Backend> backend;
  /// Where the `encryption` block is, if OpenTofu encrypts this module's state.
  hcl::Range encryption;
  /// What the ranges and references above point into.
  std::vector<hcl::SourcePtr> sources;
  std::vector<std::shared_ptr<const void>> syntax;

  /// Each gives null if there is none.
  [[nodiscard]] const Variable* find_variable(std::string_view name) const noexcept;
  [[nodiscard]] const Local* find_local(std::string_view name) const noexcept;
  [[nodiscard]] const OutputBlock* find_output(std::string_view name) const noexcept;
  [[nodiscard]] const ModuleCall* find_call(std::string_view name) const noexcept;
  [[nodiscard]] const ResourceBlock* find_resource(ResourceMode mode, std::string_view type,
                                                   std::string_view name) const noexcept;
  [[nodiscard]] const ProviderBlock* find_provider(const ProviderName& name) const noexcept;
  [[nodiscard]] const RequiredProvider* find_required_provider(std::string_view name) const noexcept;

  /// What a provider's local name means here.
  [[nodiscard]] ProviderSource provider_source(std::string_view name) const;

  /// `parse_reference`, with `index` filled in. Fails if what it names is not declared.
  [[nodiscard]] hcl::Checked<Reference> resolve(const hcl::Traversal& traversal) const;
};

}  // namespace costack::module
