#pragma once

#include "schema/tofu.hpp"
#include "tofu/schema.hpp"

namespace costack::schema {

/// The package that a provider's schema describes. Throws an `Error` if that is malformed.
[[nodiscard]] std::shared_ptr<const Package> to_package(const tofu::Schema& schema, const TofuSource& source);

}  // namespace costack::schema
