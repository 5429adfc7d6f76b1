#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hcl/value/shared.hpp"

namespace costack::hcl {
namespace detail {

/// Its characters follow it in memory.
struct TextNode final : Counted {
  std::uint32_t size = 0;

  [[nodiscard]] std::string_view view() const noexcept { return {reinterpret_cast<const char*>(this + 1), size}; }
  static void* operator new(std::size_t bytes, std::string_view text) { return ::operator new(bytes + text.size()); }
  static void operator delete(void* memory) noexcept { ::operator delete(memory); }
};

}  // namespace detail

/// An immutable string in Unicode's normal form C, shared between its copies. Bytes that are not UTF-8 stay as given.
class Text {
 public:
  Text() noexcept = default;
  Text(std::string_view text);
  Text(const std::string& text) : Text(std::string_view(text)) {}
  Text(const char* text) : Text(std::string_view(text)) {}

  /// Lasts as long as any copy of this text.
  [[nodiscard]] std::string_view view() const noexcept {
    return node_ ? node_.as<detail::TextNode>().view() : std::string_view("");
  }
  operator std::string_view() const noexcept { return view(); }
  [[nodiscard]] std::string str() const { return std::string(view()); }

  template <std::convertible_to<std::string_view> T>
  friend bool operator==(const Text& left, const T& right) noexcept {
    return left.view() == std::string_view(right);
  }
  template <std::convertible_to<std::string_view> T>
  friend std::strong_ordering operator<=>(const Text& left, const T& right) noexcept {
    return left.view() <=> std::string_view(right);
  }

 private:
  friend class Value;

  detail::Shared node_;
};

/// The longest start of `prefix`, in normal form, that no appended text can change.
[[nodiscard]] std::string stable_prefix(std::string_view prefix);

}  // namespace costack::hcl
