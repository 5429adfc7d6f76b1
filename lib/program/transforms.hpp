#pragma once

#include <source_location>
#include <string>
#include <vector>

#include "program/declaration.hpp"

// A program applies its transforms to its own resources and invokes itself, as it declares them. That is the same on
// every engine, and a cycle that a transform makes is found. An engine calls back only for remote components' work.
namespace costack::detail {

/// Applies the transforms in `options`, those of the ancestors, and the stack's. Gives whether one knew a secret.
[[nodiscard]] bool transform(Session& session, const Scope& scope, Declaration& declaration, ResourceOptions& options);
/// The same, for an invoke.
[[nodiscard]] bool transform(Session& session, const Scope& scope, const std::string& token, Map& arguments,
                             InvokeOptions& options);

/// Call it before a remote component or a method is started. Must be called in an internal scope.
void note_remote_work(Session& session);
/// Applies the transforms of `remote` and its ancestors to what its provider makes. Empty if there are none.
[[nodiscard]] Rewriter<RegisterRequest> rewriter_under(const ResourceState& remote);

}  // namespace costack::detail
