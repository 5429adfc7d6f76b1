#include <ranges>

#include <fmt/core.h>

#include <costack/program/resources.hpp>
#include <costack/program/type_registry.hpp>

namespace costack {

void TypeRegistry::add_module(const std::string& module, std::string_view version, Factory factory) {
  if (!entries_[module].emplace(Version::parse(version).value(), std::move(factory)).second) {
    throw Error::disclosed(Errc::misuse, fmt::format("{} {} is registered already", module, version));
  }
}

// A provider's whole type is its key, which no module's can equal.
void TypeRegistry::add_package(const std::string& package, std::string_view version, Factory factory) {
  add_module(std::string(ProviderResource::type_prefix) + package, version, std::move(factory));
}

const TypeRegistry::Factory* TypeRegistry::find(std::string_view type, std::string_view version) const {
  const auto entry =
      entries_.find(type.starts_with(ProviderResource::type_prefix) ? type : type.substr(0, type.rfind(':')));
  if (entry == entries_.end() || entry->second.empty()) {
    return nullptr;
  }
  const Versions& versions = entry->second;
  const Version wanted = version.empty() ? Version() : Version::parse(version).value();
  if (const auto exact = versions.find(wanted); exact != versions.end() && !version.empty()) {
    return &exact->second;
  }
  for (const auto& [known, factory] : std::views::reverse(versions)) {
    if (wanted == Version() || known.major == wanted.major) {
      return &factory;
    }
  }
  return nullptr;
}

}  // namespace costack
