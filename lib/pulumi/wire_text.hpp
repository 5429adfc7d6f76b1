#pragma once

#include <string>
#include <string_view>

namespace costack::pulumi {

/// `text`, with escapes in each line that is not UTF-8: a peer refuses a whole message for one such string field.
/// For what people read, never for data.
[[nodiscard]] std::string to_wire_text(std::string_view text);

}  // namespace costack::pulumi
