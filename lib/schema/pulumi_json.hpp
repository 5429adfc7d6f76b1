#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>

#include "schema/package.hpp"

namespace costack::schema {

inline constexpr std::size_t max_schema_bytes = std::size_t{512} << 20U;
/// How deep arrays, maps and unions may nest within one property's type.
inline constexpr std::size_t max_type_depth = 64;

/// The error for more than `max_schema_bytes`.
[[nodiscard]] Error schema_too_large();

/// Gives a package that a schema refers to. It is asked once for each name and version.
using PackageLoader =
    std::function<Result<std::shared_ptr<const Package>>(const std::string& name, const std::string& version)>;

/// Reads one package. It passes `self` on as the loader of what that package refers to.
using PackageFetcher = std::function<Result<std::shared_ptr<const Package>>(
    const std::string& name, const std::string& version, const PackageLoader& self)>;

/// A loader that fetches each name and version once, and refuses packages that refer to one another in a circle.
[[nodiscard]] PackageLoader remembering(PackageFetcher fetch);

/// Reads a Pulumi package schema. An error names the place as a JSON pointer, such as `#/types/a:b:C/properties/d`.
/// Without a loader, a reference to another package is an error.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_pulumi_json(std::string_view text,
                                                                      const PackageLoader& loader = {});

/// The package as a Pulumi schema. Each shape of an OpenTofu object becomes a type, and ephemeral resources, which
/// Pulumi cannot open, are left out.
[[nodiscard]] Result<std::string> to_pulumi_json(const Package& package);

}  // namespace costack::schema
