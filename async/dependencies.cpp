#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include <boost/unordered/unordered_flat_set.hpp>

#include <costack/async/dependencies.hpp>

namespace costack {

// A few ids, or the union of two other sets. Small sets are merged at once, so that a long computation over a few
// resources stays one set deep.
struct Dependencies::Set {
  static constexpr std::size_t small = 6;

  [[nodiscard]] static Set* at(std::uintptr_t bits) noexcept {
    return reinterpret_cast<Set*>(bits);  // NOLINT(performance-no-int-to-ptr)
  }
  [[nodiscard]] static bool is_single(std::uintptr_t bits) noexcept { return (bits & 1U) != 0; }
  [[nodiscard]] static bool is_union(std::uintptr_t bits) noexcept { return !is_single(bits) && at(bits)->size == 0; }

  /// The members of a set that is no union. `single` lends its room.
  [[nodiscard]] static std::span<const DependencyId> members(std::uintptr_t bits, DependencyId& single) noexcept {
    if (is_single(bits)) {
      single = static_cast<DependencyId>(bits >> 1U);
      return {&single, 1};
    }
    return {at(bits)->ids.data(), at(bits)->size};
  }

  /// Visits members, latest first, some perhaps twice, until `visit` gives false. Enters a union if `enter` says so.
  template <class Enter, class Visit>
  static void walk(std::uintptr_t root, Enter enter, Visit visit) {
    std::vector<std::uintptr_t> later;
    for (std::uintptr_t bits = root; bits != 0;) {
      if (is_union(bits)) {
        if (enter(bits)) {
          later.push_back(at(bits)->parts[0]);
          bits = at(bits)->parts[1];
          continue;
        }
      } else {
        DependencyId single = 0;
        const std::span<const DependencyId> found = members(bits, single);
        if (!std::all_of(found.rbegin(), found.rend(), visit)) {
          return;
        }
      }
      bits = later.empty() ? 0 : later.back();
      later.resize(later.size() - (later.empty() ? 0 : 1));
    }
  }

  std::atomic<std::uint32_t> references{1};
  std::uint32_t size = 0;  // Zero for a union.
  union {
    std::array<DependencyId, small> ids;
    std::array<std::uintptr_t, 3> parts;  // Earlier, later, and a link for the list of the dying.
  };
};

void Dependencies::retain() const noexcept { Set::at(bits_)->references.fetch_add(1, std::memory_order_relaxed); }

void Dependencies::release() noexcept {
  Set* dying = nullptr;
  const auto drop = [&dying](std::uintptr_t bits) {
    if (Set::is_single(bits) || Set::at(bits)->references.fetch_sub(1, std::memory_order_acq_rel) != 1) {
      return;
    }
    Set* set = Set::at(bits);
    if (set->size != 0) {
      delete set;
    } else {
      set->parts[2] = reinterpret_cast<std::uintptr_t>(std::exchange(dying, set));
    }
  };
  drop(bits_);
  while (dying != nullptr) {
    Set* set = std::exchange(dying, Set::at(dying->parts[2]));
    drop(set->parts[0]);
    drop(set->parts[1]);
    delete set;
  }
}

Dependencies& Dependencies::operator|=(const Dependencies& other) {
  const auto holds = [](std::uintptr_t whole, std::uintptr_t part) {
    return whole == part ||
           (Set::is_union(whole) && (Set::at(whole)->parts[0] == part || Set::at(whole)->parts[1] == part));
  };
  if (other.empty() || (!empty() && holds(bits_, other.bits_))) {
    return *this;
  }
  if (empty() || holds(other.bits_, bits_)) {
    return *this = other;
  }

  if (!Set::is_union(bits_) && !Set::is_union(other.bits_)) {
    std::array<DependencyId, 2> singles{};
    const auto mine = Set::members(bits_, singles[0]);
    const auto theirs = Set::members(other.bits_, singles[1]);
    std::array<DependencyId, 2 * Set::small> both{};
    const auto size = static_cast<std::size_t>(
        std::set_union(mine.begin(), mine.end(), theirs.begin(), theirs.end(), both.begin()) - both.begin());
    if (size == mine.size()) {
      return *this;
    }
    if (size == theirs.size()) {
      return *this = other;
    }
    if (size <= Set::small) {
      auto* set = new Set{.size = static_cast<std::uint32_t>(size), .ids = {}};
      std::copy_n(both.begin(), size, set->ids.begin());
      Dependencies merged;
      merged.bits_ = reinterpret_cast<std::uintptr_t>(set);
      return *this = std::move(merged);
    }
  }

  auto* set = new Set{.size = 0, .parts = {bits_, other.bits_, 0}};
  if (other.is_shared()) {
    other.retain();
  }
  bits_ = reinterpret_cast<std::uintptr_t>(set);
  return *this;
}

std::vector<DependencyId> Dependencies::ids() const {
  std::vector<DependencyId> found;
  boost::unordered_flat_set<std::uintptr_t> entered;
  Set::walk(
      bits_, [&](std::uintptr_t bits) { return entered.insert(bits).second; },
      [&](DependencyId id) { return found.push_back(id), true; });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<DependencyId> Dependencies::reduced(const std::function<Dependencies(DependencyId)>& implied_by) const {
  constexpr std::size_t budget = 32;
  boost::unordered_flat_set<std::uintptr_t> skipped;
  boost::unordered_flat_set<DependencyId> implied;
  boost::unordered_flat_set<DependencyId> kept;
  std::vector<Dependencies> alive;  // So that no address in `skipped` is used again.
  std::vector<std::uintptr_t> near;

  const auto imply = [&](const Dependencies& set) {
    near.assign(set.empty() ? 0 : 1, set.bits_);
    for (std::size_t index = 0; index < near.size(); ++index) {
      const std::uintptr_t bits = near[index];
      if (!Set::is_union(bits)) {
        DependencyId single = 0;
        const auto members = Set::members(bits, single);
        implied.insert(members.begin(), members.end());
      } else if (skipped.insert(bits); near.size() < budget) {
        near.insert(near.end(), {Set::at(bits)->parts[1], Set::at(bits)->parts[0]});
      }
    }
  };
  Set::walk(
      bits_, [&](std::uintptr_t bits) { return skipped.insert(bits).second; },
      [&](DependencyId id) {
        if (!implied.contains(id) && kept.insert(id).second) {
          imply(alive.emplace_back(implied_by(id)));
        }
        return true;
      });

  std::vector<DependencyId> found;
  std::copy_if(kept.begin(), kept.end(), std::back_inserter(found),
               [&](DependencyId id) { return !implied.contains(id); });
  std::sort(found.begin(), found.end());
  return found;
}

bool Dependencies::contains(DependencyId id, const Dependencies& shortcut) const {
  bool found = false;
  boost::unordered_flat_set<std::uintptr_t> entered;
  Set::walk(
      bits_,
      [&](std::uintptr_t bits) {
        const Set& set = *Set::at(bits);
        found = found || bits == shortcut.bits_ || set.parts[0] == shortcut.bits_ || set.parts[1] == shortcut.bits_;
        return !found && entered.insert(bits).second;
      },
      [&](DependencyId member) {
        found = found || member == id;
        return !found;
      });
  return found;
}

}  // namespace costack
