#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <costack/async/error.hpp>
#include <costack/value/value.hpp>

namespace costack::schema {

/// A place in a JSON document, which must outlive it. Each member throws an `Error` that names the place if what is
/// there is of another kind. What is absent or null reads as empty.
class Node {
 public:
  explicit Node(const Value& document) noexcept : Node(&document, &document, {}) {}

  explicit operator bool() const noexcept { return !value().is_null(); }
  [[nodiscard]] const Value& value() const noexcept;

  /// `key` must outlive the result.
  [[nodiscard]] Node operator[](std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Node>> members() const;
  [[nodiscard]] std::vector<Node> elements() const;

  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  /// Also refuses what is empty.
  [[nodiscard]] std::string required_text() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  /// The place as a JSON pointer, safe on a terminal. It searches the document, so it is for errors only.
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view reason, Errc code = Errc::invalid_argument) const;

 private:
  Node(const Value* document, const Value* value, std::string_view missing) noexcept
      : document_(document), value_(value), missing_(missing) {}

  [[nodiscard]] bool holds(Value::Kind kind) const;

  const Value* document_;
  const Value* value_;        ///< For what is absent, the nearest value around it.
  std::string_view missing_;  ///< The key that this value lacks. Its `data` is null if nothing is absent.
};

/// In quotes, and safe on a terminal.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace costack::schema
