#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include <costack/program/detail/live.hpp>

namespace costack {

/// The inputs of a resource or the arguments of a function: `{{"name", value}, ...}`, a string-keyed map, or a
/// described struct. Outputs, inputs and resources may stand at any depth.
class Properties {
 public:
  Properties() noexcept = default;
  Properties(std::initializer_list<Map::value_type> entries) : map_(entries) {}
  Properties(Map map) noexcept : map_(std::move(map)) {}

  template <class T>
    requires Record<T> || (detail::Dictionary<T> && !std::is_same_v<T, Map>)
  Properties(const T& source) : map_(to_map(to_value(source))) {}

  [[nodiscard]] Map take() && noexcept { return std::move(map_); }

 private:
  [[nodiscard]] static Map to_map(const Value& object) { return object.as_object(); }

  Map map_;
};

}  // namespace costack
