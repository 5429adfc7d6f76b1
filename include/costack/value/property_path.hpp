#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <costack/async/result.hpp>
#include <costack/value/value.hpp>

namespace costack {

/// A place inside a value, in Pulumi's syntax: `rules[0].ports`, `tags["a.b"]`, `rules[*].name`.
///
/// The key `*` is a wildcard to `contains` and `expand`, and an ordinary key to the rest. Paths lead through secrets
/// and known outputs.
class PropertyPath {
 public:
  /// A key or an index.
  using Segment = std::variant<std::string, std::size_t>;

  /// The whole value.
  PropertyPath() = default;
  explicit PropertyPath(std::vector<Segment> segments) noexcept : segments_(std::move(segments)) {}

  [[nodiscard]] static Result<PropertyPath> parse(std::string_view text);
  /// Text that `parse` and Pulumi read as this path. The syntax has no way to write a key that both ends in a backslash
  /// and contains `.` or `[`.
  [[nodiscard]] std::string to_string() const;

  [[nodiscard]] const std::vector<Segment>& segments() const noexcept { return segments_; }
  [[nodiscard]] bool empty() const noexcept { return segments_.empty(); }
  [[nodiscard]] PropertyPath child(Segment segment) const;

  /// Whether `other` is this place or lies inside it.
  [[nodiscard]] bool contains(const PropertyPath& other) const noexcept;
  /// The places in `root` that exist and match this path.
  [[nodiscard]] std::vector<PropertyPath> expand(const Value& root) const;

  /// The value here, with the marks of the wrappers on the way. What lies inside an unknown is unknown.
  [[nodiscard]] std::optional<Value> get(const Value& root) const;
  /// `root` with `value` here. Makes the objects and arrays that are missing or null, and pads arrays with nulls.
  [[nodiscard]] Result<Value> set(const Value& root, const Value& value) const;
  /// `root` without this key, or with null for this element so that others keep their place. Unchanged if it is absent.
  [[nodiscard]] Value erase(const Value& root) const;

  friend bool operator==(const PropertyPath&, const PropertyPath&) = default;

 private:
  std::vector<Segment> segments_;
};

}  // namespace costack
