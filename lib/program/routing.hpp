#pragma once

#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "program/session.hpp"
#include "program/waiting.hpp"

// Which provider serves a resource or a function. Each throws if the options make no sense.
namespace costack::detail {

/// `parent`'s providers, overridden by `providers` and `provider`, which must agree.
[[nodiscard]] std::shared_ptr<const ProviderMap> merge_providers(Session& session, const ResourceState* parent,
                                                                 const std::vector<Resource>& providers,
                                                                 const std::optional<Resource>& provider,
                                                                 std::source_location where);

/// The provider for `token`, or null for the default one. `named` is the option `provider`, if it must be the answer.
[[nodiscard]] ResourceState* choose_provider(const ProviderMap* providers, std::string_view token,
                                             const Package& package, const std::optional<Resource>& named,
                                             std::source_location where);

/// Refuses a package that would put a secret in the state.
void guard_package(Session& session, const Scope& scope, const Package& package, std::source_location where);
void check_package(const Features& features, const Package& package, std::source_location where);

/// `URN::ID`, once the provider is registered.
[[nodiscard]] std::string provider_reference(const ResourceState& provider);

/// Final once it leaves nothing in `waiting`.
[[nodiscard]] Routing route(const ResourceState* provider, const UsedPackage* package, Waiting& waiting);

}  // namespace costack::detail
