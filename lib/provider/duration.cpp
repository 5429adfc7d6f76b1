#include "provider/duration.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace costack {

std::optional<std::chrono::duration<double>> parse_go_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  static constexpr std::array<Unit, 8> units{{{"ns", 1e-9},
                                              {"us", 1e-6},
                                              {"\u00b5s", 1e-6},
                                              {"\u03bcs", 1e-6},
                                              {"ms", 1e-3},
                                              {"s", 1},
                                              {"m", 60},
                                              {"h", 3600}}};
  constexpr std::string_view numeric = "0123456789.";
  const auto take = [&text](std::size_t length) {
    const std::string_view front = text.substr(0, length);
    text.remove_prefix(front.size());
    return front;
  };

  take(text.starts_with('+') ? 1 : 0);
  std::chrono::duration<double> total{};
  if (text == "0") {
    return total;
  }
  do {
    const std::string_view digits = take(text.find_first_not_of(numeric));
    const auto unit = std::ranges::find(units, take(text.find_first_of(numeric)), &Unit::first);
    double count = 0;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (fault != std::errc() || end != digits.data() + digits.size() || unit == units.end()) {
      return std::nullopt;
    }
    total += std::chrono::duration<double>(count * unit->second);
  } while (!text.empty());
  return total < std::chrono::nanoseconds::max() ? std::optional(total) : std::nullopt;
}

}  // namespace costack
