#pragma once

#include <costack/value/value.hpp>

// Secrecy for values that have been through code which may have dropped it.

namespace costack {

/// `outputs`, secret wherever `source` has a secret under the same keys. An array may have been reordered, so one that
/// differs becomes secret as a whole. If `trusted`, an output that has any secret is taken to have them all in place.
[[nodiscard]] Map with_secrets_of(const Map& source, Map outputs, bool trusted = false);

/// `properties`, with every value secret.
[[nodiscard]] Map all_secret(Map properties);

}  // namespace costack
