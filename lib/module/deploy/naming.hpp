#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <costack/program/package.hpp>
#include <costack/value/urn.hpp>

#include "module/config/address.hpp"

// The types and names under which a module's resources are recorded.
//
// A resource is named `to_string(address)`. It is a child of the stack, as are its provider and the groups. Under a call
// from C++, all three are children of that component, and their names begin with its name and a slash.

namespace costack::module {

/// `aws:index:aws_vpc`, `aws:data:aws_region` or `random:ephemeral:random_password`.
[[nodiscard]] std::string token_of(const ProviderSource& source, ResourceMode mode, std::string_view type);

/// `pulumi:providers:aws`.
[[nodiscard]] std::string provider_type(const ProviderSource& source);

/// As in OpenTofu's state: `module.a.provider["registry.opentofu.org/hashicorp/aws"].east["key"]`.
[[nodiscard]] std::string provider_name(const ModuleAddress& module, const ProviderSource& source,
                                        std::string_view alias = {}, const InstanceKey& key = {});

/// What serves a provider, as `tofu_package` gives it. The built-in one takes no version.
[[nodiscard]] Package package_of(const ProviderSource& source, const std::string& version,
                                 const std::string& path = {});

/// A resource that comes after more than this many depends on their *group* instead: a component of `group_type`, with
/// nothing but its dependencies. So two blocks of N instances cost 2N edges, and not N².
inline constexpr std::size_t most_direct_dependencies = 16;

/// The same for the same members, in any order.
[[nodiscard]] std::string group_name(const std::vector<Urn>& members);

}  // namespace costack::module
