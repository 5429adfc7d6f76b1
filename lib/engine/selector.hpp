#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <costack/value/urn.hpp>

namespace costack::engine {

/// Begins a selector that is an OpenTofu address. All of it is literal, and it matches what lies under it too.
inline constexpr std::string_view address_prefix = "address:";

/// Whether `selector` is the resource's name or its URN. A `*` in it matches any text.
[[nodiscard]] bool selects(std::string_view selector, const Urn& urn) noexcept;

/// The selectors of one option, which remembers those that have matched.
class Selection {
 public:
  explicit Selection(std::vector<std::string> selectors);

  [[nodiscard]] bool empty() const noexcept { return exact_.empty() && patterns_.empty(); }
  [[nodiscard]] bool matches(const Urn& urn);
  [[nodiscard]] const std::set<std::string, std::less<>>& unmatched() const noexcept { return unmatched_; }

 private:
  std::set<std::string, std::less<>> exact_;
  std::vector<std::string> patterns_;
  std::set<std::string, std::less<>> unmatched_;
};

}  // namespace costack::engine
