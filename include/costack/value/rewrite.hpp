#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/value/value.hpp>

// The children of a value are an array's elements, an object's values in key order, what a secret or a known output
// wraps, and the id of a resource reference. A rewrite shares every part that it leaves alone. It throws
// `limit_exceeded` if the result would nest too deep.

namespace costack {

/// Gives a node's replacement, or nothing to keep it.
using ValueReplacer = std::function<std::optional<Value>(const Value&)>;
using KeyReplacer = std::function<std::optional<std::string>(std::string_view)>;

/// Calls `visitor` on `value` and, wherever it returns true, on the children.
void walk(const Value& value, const std::function<bool(const Value&)>& visitor);

/// `value` with each of its own children replaced by what `change` gives for it.
[[nodiscard]] Value map_children(const Value& value, const std::function<Value(const Value&)>& change);

/// Offers a node before its children. A replacement is final, so returning the node itself skips its children.
[[nodiscard]] Value rewrite_top_down(const Value& value, const ValueReplacer& replacer);
/// Offers a node after its children have been rewritten.
[[nodiscard]] Value rewrite_bottom_up(const Value& value, const ValueReplacer& replacer);

/// `value` with no secret or output wrapper at any depth. An unknown output becomes computed.
[[nodiscard]] Value strip_wrappers(const Value& value);

/// Either may be empty.
struct Replacers {
  KeyReplacer key{};
  ValueReplacer value{};
};

/// Rewrites top down, and renames the keys of the objects that were not replaced. Fails if two keys become one.
/// For structs, write `replace(to_value(x), replacers)`, or decode what this gives.
[[nodiscard]] Result<Value> replace(const Value& value, const Replacers& replacers);

}  // namespace costack
