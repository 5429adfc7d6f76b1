#include "pulumi/wire_text.hpp"

#include "value/text.hpp"

namespace costack::pulumi {

std::string to_wire_text(std::string_view text) {
  std::string repaired;
  while (true) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (detail::is_utf8(line)) {
      repaired += line;
    } else {
      detail::append_printable(repaired, line);
    }
    if (line.size() == text.size()) {
      return repaired;
    }
    repaired += '\n';
    text.remove_prefix(line.size() + 1);
  }
}

}  // namespace costack::pulumi
