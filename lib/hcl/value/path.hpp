#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "hcl/value/problem.hpp"
#include "hcl/value/type.hpp"
#include "value/text.hpp"

// The problems of conversion. A path is built from the inside out, as a failure unwinds.

namespace costack::hcl {

[[nodiscard]] inline std::string quoted(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string text;
  costack::detail::append_quoted(text, name.substr(0, longest));
  return name.size() > longest ? text + "..." : text;
}

/// Puts a problem under an attribute that the wanted type names.
inline void inside_attribute(Problem& problem, std::string_view name) {
  problem.path.insert(0, "." + std::string(name));
}

/// Puts a problem under an element. `keys` is empty for a sequence.
inline void inside_element(Problem& problem, std::span<const Text> keys, std::size_t position, bool concealed) {
  const std::string key = concealed ? "*" : keys.empty() ? std::to_string(position) : quoted(keys[position]);
  problem.path.insert(0, "[" + key + "]");
}

[[nodiscard]] inline std::string with_article(const std::string& noun) {
  return (noun.starts_with('a') || noun.starts_with('o') ? "an " : "a ") + noun;
}

[[nodiscard]] inline Problem wrong_type(const Type& wanted, const std::string& found) {
  return {with_article(wanted.describe()) + " is required, not " + with_article(found)};
}

}  // namespace costack::hcl
