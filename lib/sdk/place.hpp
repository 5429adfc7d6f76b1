#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <costack/sdk/output.hpp>

namespace costack::sdk::detail {

struct Step {
  PropertyPath::Segment segment{};
  bool is_field = false;  // A name from the schema, and no index or key from the program.
  bool single = false;
  bool may_be_null = false;
  bool secret = false;
};

struct Location {
  costack::detail::NodeRef source{};
  costack::detail::NodeRef outer{};  // The output that this is a part of, if that is not `source`.
  // With neither of these, `source` is any output, and `encode` gives its value.
  std::shared_ptr<costack::detail::ResourceState> resource{};
  std::shared_ptr<costack::detail::Session> session{};
  Value (*encode)(const Node& settled) = nullptr;
  std::string token{};  // Of the function that gave it.
  bool only_entry = false;
  bool may_be_null = false;  // As for a step, but of the source itself.
  const Table* secrets = nullptr;
  std::vector<Step> steps{};
};

/// `value` with what the schema calls secret marked so, whether or not its provider marked it.
[[nodiscard]] Value conceal(const Table& secrets, const Value& value);

}  // namespace costack::sdk::detail
