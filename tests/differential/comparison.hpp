#pragma once

#include <map>
#include <string>
#include <vector>

#include "differential/history.hpp"

namespace costack::differential {

/// What one engine made of a turn.
struct Account {
  std::vector<engine::ResourceRecord> before{};
  Seen seen{};
  std::vector<engine::ResourceRecord> after{};
  std::map<std::string, std::string> objects{};
};

/// Each way in which the two differ, a line for each. `by_label` overlooks renames in the records.
[[nodiscard]] Strings divergences(const Turn& turn, const Account& ours, const Account& theirs, bool by_label = false);

/// What no run may do, whatever the other engine does.
[[nodiscard]] Strings misdeeds(const Account& account);

}  // namespace costack::differential
