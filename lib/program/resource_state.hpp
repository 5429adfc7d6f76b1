#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <costack/program/monitor.hpp>

namespace costack::detail {

class Session;
struct ResourceState;

enum class ResourceKind : std::uint8_t {
  custom,
  component,
  remote,
  foreign,  // A component, or a bare URN, that the engine told us of.
};

/// From a package's name to the provider that serves it.
using ProviderMap = std::map<std::string, ResourceState*, std::less<>>;

/// A package that this deployment uses, with the reference that the engine gave it if it is parameterized.
struct UsedPackage {
  Package package;
  std::optional<Output<std::string>> reference;
};

/// All that is known of one resource. Its session owns it, and a handle shares in owning the session.
struct ResourceState {
  /// "TYPE \"NAME\"".
  [[nodiscard]] std::string label() const;
  [[nodiscard]] Node& registration() const { return Access::node(registered); }
  [[nodiscard]] bool descends_from(const ResourceState& ancestor) const noexcept;
  /// For use once it is registered.
  [[nodiscard]] bool is_uncreated() const noexcept { return kind == ResourceKind::custom && reply.id.empty(); }

  Session* session = nullptr;
  DependencyId index = 0;  // In the order of construction.
  ResourceKind kind = ResourceKind::custom;
  bool is_rehydrated = false;
  bool has_unknown_inputs = false;
  bool has_registered_outputs = false;
  bool stands_alone = false;  // A local component that counts as itself: a module's group.
  bool was_found = false;     // In `last_searched`.
  std::string type;
  std::string name;

  ResourceState* parent = nullptr;
  std::vector<ResourceState*> children;  // Kept for components only.
  std::optional<Output<void>> filled;    // Of a module, whose children come later: ends when it has them all.
  ResourceState* provider = nullptr;
  std::shared_ptr<const ProviderMap> providers;  // What its children and functions inherit.
  const UsedPackage* package = nullptr;
  std::vector<std::string> secret_outputs;

  Dependencies after;                 // All that it was registered after, before components were expanded.
  std::vector<ResourceState*> edges;  // The same, expanded. Kept for components only.
  Dependencies last_searched;         // The set in which it was last looked for.

  Output<void> registered;  // `reply` is set before this has its value.
  ResourceReply reply;
  // For a rehydrated resource: whether asking for its outputs ahead of their use succeeded, and their first use.
  std::optional<Output<bool>> prefetched;
  std::optional<Output<void>> fetched;
};

}  // namespace costack::detail
