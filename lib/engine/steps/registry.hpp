#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include <costack/stack/changes.hpp>

namespace costack::engine {

/// What became of a resource that the program has registered.
struct Registration {
  enum class Fate : std::uint8_t {
    open,
    done,     ///< Its record is what the program asked for.
    kept,     ///< It is no target, so its record stays as it was.
    omitted,  ///< It is no target, and does not exist.
    failed,   ///< Its step failed, or was skipped because of a failure or a cancellation.
  };

  Fate fate = Fate::open;
  bool targeted = false;
  bool passes_changes = false;     ///< A group of which a member has had a step.
  std::optional<Action> action{};  ///< The last step that it had.
  std::vector<Urn> former{};       ///< The URNs that its record has had, and that the program still names.
  // What its children inherit.
  std::optional<bool> protect{};
  std::optional<bool> retain_on_delete{};
  Urn deleted_with{};

  [[nodiscard]] bool is_new() const noexcept { return action == Action::create || action == Action::replace; }
};

using Registry = std::unordered_map<Urn, Registration>;

}  // namespace costack::engine
