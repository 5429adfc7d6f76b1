#include "tofu/redact.hpp"

#include <sstream>

#include "value/secret_filter.hpp"
#include "value/text.hpp"

namespace costack::tofu {

std::string redact(const std::string& text, const Value& secrets) {
  std::istringstream lines(SecretFilter(Map{{"", secrets}})(text));
  std::string safe;
  for (std::string line; std::getline(lines, line);) {
    safe += safe.empty() ? "" : "\n";
    detail::append_printable(safe, line);
  }
  return safe;
}

}  // namespace costack::tofu
