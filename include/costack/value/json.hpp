#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/value/rewrite.hpp>
#include <costack/value/value.hpp>

namespace costack {

struct JsonReadOptions {
  Replacers replacers{};  ///< Applied to what was parsed.
};

/// Parses one JSON document, with or without a byte order mark. Numbers are exact. Of equal keys, the last wins.
/// An error gives a line and a column, and quotes nothing.
[[nodiscard]] Result<Value> parse_json(std::string_view text, const JsonReadOptions& options = {});

enum class JsonSecrets : std::uint8_t {
  refuse,
  mask,  ///< Write "[secret]".
  reveal,
};

enum class JsonUnknowns : std::uint8_t {
  refuse,
  mask,  ///< Write "[unknown]".
};

struct JsonWriteOptions {
  std::size_t indent = 0;  ///< Spaces for each level. With 0 there is no white space at all.
  JsonSecrets secrets = JsonSecrets::refuse;
  JsonUnknowns unknowns = JsonUnknowns::refuse;
  Replacers replacers{};  ///< Applied before anything else.
};

/// Writes keys in order, and a known output as its value. Fails, naming the path, on what JSON cannot hold: NaN, an
/// infinity, text that is not UTF-8, an asset, an archive, a resource reference or a deferred value.
[[nodiscard]] Result<std::string> to_json(const Value& value, const JsonWriteOptions& options = {});

}  // namespace costack
