#pragma once

#include <vector>

#include "module/state/file.hpp"
#include "tofu/type.hpp"

// Between the secrets of a record and the `sensitive_attributes` of a state file.

namespace costack::module {

/// `outputs`, an object of `type`, with a secret at each path. Where a path cannot be followed, as into a set, the
/// secret is all that it had reached.
[[nodiscard]] Value conceal_paths(const tofu::Type& type, Value outputs, const std::vector<AttributePath>& paths);

/// The paths that OpenTofu would mark in `attributes`: what the schema calls sensitive, and the secrets of `inputs`.
/// With any more or fewer, it plans an update.
[[nodiscard]] std::vector<AttributePath> sensitive_paths(const tofu::Type& type, const Value& attributes,
                                                         const Value& inputs);

}  // namespace costack::module
