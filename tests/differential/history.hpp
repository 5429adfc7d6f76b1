#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "differential/model.hpp"
#include "differential/site.hpp"

namespace costack::differential {

/// One operation, and what happens in the world before it.
struct Turn {
  Verb verb = Verb::up;
  Model model{};
  RunOptions options{};
  Strings faults{};
  std::map<std::string, Map> found{};  ///< Objects that appear, by id.
  Strings altered{};                   ///< Labels whose objects change, as the next are of those that go.
  Strings lost{};

  [[nodiscard]] std::string describe() const;
};

/// The same for the same seed, on any machine. It ends in a destroy.
[[nodiscard]] std::vector<Turn> make_history(unsigned seed, int turns);

}  // namespace costack::differential
