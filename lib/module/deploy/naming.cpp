#include "module/deploy/naming.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <costack/tofu_package.hpp>

#include "engine/state/cipher.hpp"
#include "engine/state/references.hpp"
#include "module/builtin/provider.hpp"

namespace costack::module {

std::string token_of(const ProviderSource& source, ResourceMode mode, std::string_view type) {
  static constexpr std::array categories{tofu::Category::resource, tofu::Category::data, tofu::Category::ephemeral};
  return fmt::format("{}:{}:{}", source.type, tofu::module_of(categories.at(static_cast<std::size_t>(mode))), type);
}

std::string provider_type(const ProviderSource& source) {
  return std::string(engine::provider_type_prefix) + source.type;
}

std::string provider_name(const ModuleAddress& module, const ProviderSource& source, std::string_view alias,
                          const InstanceKey& key) {
  return fmt::format("{}{}provider[\"{}\"]{}{}{}", to_string(module), module.empty() ? "" : ".", to_string(source),
                     alias.empty() ? "" : ".", alias, to_string(key));
}

std::string short_source(const ProviderSource& source) {
  const bool is_usual = source.host == "registry.opentofu.org" || source.host == "registry.terraform.io";
  return is_usual ? source.publisher + "/" + source.type : to_string(source);
}

Package package_of(const ProviderSource& source, const std::string& version, const std::string& path) {
  return source.is_builtin() ? tofu_package(std::string(builtin_source), "1.0.0")
                             : tofu_package(short_source(source), version, path);
}

std::string group_name(const std::vector<Urn>& members) {
  std::vector<Urn> sorted = members;
  std::ranges::sort(sorted);
  std::string all;
  for (const Urn& urn : sorted) {
    all.append(urn.str()).push_back('\n');
  }
  return "group-" + boost::algorithm::hex_lower(engine::sha256(all).substr(0, 12));
}

}  // namespace costack::module
