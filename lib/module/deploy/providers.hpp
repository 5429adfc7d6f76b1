#pragma once

#include <deque>
#include <map>

#include "module/deploy/groups.hpp"

namespace costack::module {

/// The provider configurations of one call. Each is declared when it is first used: as in OpenTofu, one that nothing
/// uses is never configured.
class Providers {
 public:
  Providers(const Call& call, Groups& groups) noexcept : call_(&call), groups_(&groups) {}

  [[nodiscard]] Output<ProviderSchemaPtr> schema(const ProviderSource& source);
  [[nodiscard]] ProviderId add(ProviderRequest request);
  [[nodiscard]] detail::ResourceState& use(ProviderId id);
  /// The `provider_meta` that the block's module has for its provider. Null if there is none.
  [[nodiscard]] const Value& meta(const ModuleTree& module, const ResourceBlock& block);

 private:
  struct Configured {
    ProviderRequest request;
    detail::ResourceState* resource = nullptr;
  };

  /// The provider that C++ has given for a configuration of the root, or null.
  [[nodiscard]] detail::ResourceState* given(const ProviderSource& source, std::string_view alias) const;
  [[nodiscard]] const ProviderCode& code(const ProviderSource& source);
  [[nodiscard]] ProviderCode code_of(const detail::ResourceState& provider, const ProviderSource& source) const;
  [[nodiscard]] detail::ResourceState& declare(const ProviderRequest& request);
  [[nodiscard]] detail::ResourceState& from_outside(const ProviderRequest& request);

  const Call* call_;
  Groups* groups_;
  std::deque<Configured> configured_;
  std::map<ProviderSource, ProviderCode> code_;
  std::map<const ResourceBlock*, Value> metas_;
};

}  // namespace costack::module
