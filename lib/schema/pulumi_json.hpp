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

/// Gives a package that a schema refers to. `version` may be empty. It is asked once for each name and version.
using PackageLoader =
    std::function<Result<std::shared_ptr<const Package>>(const std::string& name, const std::string& version)>;

/// Reads a Pulumi package schema. An error names the place as a JSON pointer, such as `#/types/a:b:C/properties/d`.
/// Without a loader, a reference to another package is an error.
[[nodiscard]] Result<std::shared_ptr<const Package>> load_pulumi_json(std::string_view text,
                                                                      const PackageLoader& loader = {});

/// The package as a Pulumi schema. An object whose shapes differ in more than their inputs becomes two types.
[[nodiscard]] Result<std::string> to_pulumi_json(const Package& package);

}  // namespace costack::schema
