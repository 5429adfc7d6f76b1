#pragma once

#include <memory>
#include <optional>
#include <source_location>
#include <vector>

#include "program/marshal.hpp"

namespace costack::detail {

/// The options that few resources set, with the resources whose URNs they need.
struct RareOptions {
  LifecycleOptions lifecycle;
  std::vector<ResourceState*> alias_parents;  // One for each alias, or null.
  ResourceState* deleted_with = nullptr;
  std::vector<ResourceState*> replace_with;
};

/// A checked declaration. Ten thousand may wait at once, so it is small.
struct Registration {
  std::shared_ptr<ResourceState> resource;
  Marshaller inputs;
  Value depends_on;
  Value replacement_trigger;
  std::optional<Value> read_id;
  Dependencies awaited;
  bool from_secret_scope = false;
  std::unique_ptr<RareOptions> rare;
  std::optional<Output<void>> prerequisite;
  std::shared_ptr<RegisterRequest> unsent;  // If set, it gets the request, and the engine does not.
  std::source_location where;
};

/// Waits for all that the resource needs, registers or reads it, and stores the reply.
/// Must be called in an internal scope.
[[nodiscard]] Output<void> run_registration(Registration registration);

}  // namespace costack::detail
