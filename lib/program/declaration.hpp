#pragma once

#include <memory>
#include <optional>
#include <source_location>
#include <string>

#include "program/session.hpp"

namespace costack::detail {

/// A resource as its constructor was given it.
struct Declaration {
  ResourceKind kind;
  std::string type;
  std::string name;
  Map inputs;
  std::optional<Value> read_id;
  std::source_location where;
  bool inputs_repeat_id = false;  // They hold only `read_id`, which is refused if secret, and so they stay plain.
  std::optional<ModuleTerms> module{};
};

/// Checks a declaration, adds the resource to the session and starts its registration. Refuses a bad one.
[[nodiscard]] std::shared_ptr<ResourceState> declare(Session& session, Declaration declaration,
                                                     ResourceOptions&& options);

/// The request that a declaration would make, for a resource that is another program's to register.
/// Must be called in an internal scope.
[[nodiscard]] Output<RegisterRequest> rehearse(Session& session, Declaration declaration, ResourceOptions options,
                                               bool may_hold_secrets);

}  // namespace costack::detail
