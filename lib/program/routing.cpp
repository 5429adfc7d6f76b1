#include "program/routing.hpp"

#include <fmt/core.h>

#include <costack/program/resources.hpp>

#include "value/signatures.hpp"

namespace costack::detail {
namespace {

std::string_view package_served_by(const ResourceState& provider, std::source_location where) {
  if (!provider.type.starts_with(ProviderResource::type_prefix)) {
    throw Error::disclosed(Errc::invalid_argument, fmt::format("{} is not a provider", provider.label()), where);
  }
  return std::string_view(provider.type).substr(ProviderResource::type_prefix.size());
}

}  // namespace

std::shared_ptr<const ProviderMap> merge_providers(Session& session, const ResourceState* parent,
                                                   const std::vector<Resource>& providers,
                                                   const std::optional<Resource>& provider,
                                                   std::source_location where) {
  std::shared_ptr<const ProviderMap> inherited = parent != nullptr ? parent->providers : nullptr;
  if (providers.empty() && !provider) {
    return inherited;
  }
  ProviderMap merged;
  const auto add = [&](const Resource& handle) {
    ResourceState& state = session.own(handle.state(), where);
    const auto [entry, added] = merged.emplace(package_served_by(state, where), &state);
    if (!added && entry->second != &state) {
      throw Error::disclosed(Errc::invalid_argument,
                             fmt::format("two providers are given for the package {}", entry->first), where);
    }
  };
  for (const Resource& handle : providers) {
    add(handle);
  }
  if (provider) {
    add(*provider);
  }
  if (inherited != nullptr) {
    merged.insert(inherited->begin(), inherited->end());
  }
  return std::make_shared<const ProviderMap>(std::move(merged));
}

ResourceState* choose_provider(const ProviderMap* providers, std::string_view token, const Package& package,
                               const std::optional<Resource>& named, std::source_location where) {
  const std::string_view name = package.extension ? package.name : token.substr(0, token.find(':'));
  if (named && package_served_by(*named->state(), where) != name) {
    throw Error::disclosed(Errc::invalid_argument,
                           fmt::format("{} does not serve the package {}", named->state()->label(), name), where);
  }
  if (providers == nullptr) {
    return nullptr;
  }
  const auto found = providers->find(name);
  return found != providers->end() ? found->second : nullptr;
}

void guard_package(Session& session, const Scope& scope, const Package& package, std::source_location where) {
  session.guard(scope, package.download_url, "a package's download_url", where);
  const std::optional<Parameterization>& own = package.parameterization ? package.parameterization : package.extension;
  // A longer one is a schema, which the guard would refuse for its length alone.
  if (own && own->value.size() <= TextSet::longest) {
    session.guard(scope, own->value, "a package's parameters", where);
  }
}

void check_package(const Features& features, const Package& package, std::source_location where) {
  if (!package.parameterization && !package.extension) {
    return;
  }
  if (!features.parameterization) {
    throw Error::disclosed(Errc::unsupported, "the engine is too old for parameterized packages", where);
  }
  if (package.name.empty() || package.version.empty() || (package.parameterization && package.extension)) {
    throw Error::disclosed(Errc::invalid_argument,
                           "a parameterized package needs its base plugin's name and version, and either a "
                           "parameterization or an extension",
                           where);
  }
}

std::string provider_reference(const ResourceState& provider) {
  return fmt::format("{}::{}", provider.reply.urn.str(),
                     provider.reply.id.empty() ? signature::unknown : provider.reply.id);
}

Routing route(const ResourceState* provider, const UsedPackage* package, Waiting& waiting) {
  Routing routing;
  if (provider != nullptr && waiting.need(provider->registration())) {
    routing.provider = provider_reference(*provider);
  }
  if (package == nullptr) {
    return routing;
  }
  if (!package->reference) {
    routing.version = package->package.version;
    routing.download_url = package->package.download_url;
    routing.checksums = package->package.checksums;
  } else if (Node& reference = Access::node(*package->reference); waiting.need(reference)) {
    routing.package_ref = State<std::string>::value_of(reference);
  }
  return routing;
}

}  // namespace costack::detail
