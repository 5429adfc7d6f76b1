#pragma once

#include <string>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/value/value.hpp>

// Property values to and from the bytes of `google.protobuf.Struct` and `Value`, in time linear in their size at any
// depth. An error names the property, as far as that lies outside every secret, and never quotes a value.

namespace costack::pulumi {

/// What the receiver understands.
struct WireOptions {
  bool byte_strings = false;  ///< Otherwise a string that is not UTF-8 is an error.
  bool output_values = true;  ///< Otherwise an output is sent as its value or an unknown, and stays secret.
};

/// Refuses what would arrive as something else: a number that no double holds, a string that Pulumi reads as an
/// unknown, and an object with Pulumi's signature key.
[[nodiscard]] Result<std::string> encode_struct(const Map& map, WireOptions options);
[[nodiscard]] Result<std::string> encode_value(const Value& value, WireOptions options);

[[nodiscard]] Result<Map> decode_struct(std::string_view bytes);
/// No bytes are null.
[[nodiscard]] Result<Value> decode_value(std::string_view bytes);

}  // namespace costack::pulumi
