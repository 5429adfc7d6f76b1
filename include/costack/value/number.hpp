#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <costack/async/result.hpp>
#include <costack/value/detail/shared.hpp>

namespace costack {
namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
concept Integer = std::integral<T> && !OneOf<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

template <class T>
concept Arithmetic = Integer<T> || OneOf<T, float, double>;

}  // namespace detail

/// An exact decimal number, an infinity or NaN. What fits an `int64_t` or a `double` needs no allocation.
///
/// A `double` or `float` stands for the shortest decimal that reads back as it, so 0.1 is one tenth. Whole ones below
/// 1e21 stand for their exact value, so 2^60 is not confused with an integer near it.
class Number {
 public:
  Number() noexcept = default;

  template <detail::Arithmetic T>
  Number(T number) {
    if constexpr (std::floating_point<T>) {
      assign(number);
    } else if (std::in_range<std::int64_t>(number)) {
      held_ = static_cast<std::int64_t>(number);
    } else {
      assign(static_cast<std::uint64_t>(number));
    }
  }

  /// Reads a decimal with an optional sign, fraction and exponent, or `NaN`, `Infinity` or `-Infinity`.
  [[nodiscard]] static Result<Number> parse(std::string_view text);
  /// The shortest text that `parse` reads as this number. A finite number's is valid JSON.
  [[nodiscard]] std::string to_string() const;

  [[nodiscard]] bool is_finite() const noexcept;

  /// This number as a `T`, or nothing if that would round it or it is out of range.
  template <detail::Arithmetic T>
  [[nodiscard]] std::optional<T> to() const {
    if constexpr (std::same_as<T, double>) {
      return to_double();
    } else if constexpr (std::same_as<T, float>) {
      return to_float();
    } else if constexpr (std::signed_integral<T>) {
      return narrow<T>(to_int64());
    } else {
      return narrow<T>(to_uint64());
    }
  }
  [[nodiscard]] std::optional<std::int64_t> to_int64() const noexcept;
  [[nodiscard]] std::optional<std::uint64_t> to_uint64() const noexcept;
  [[nodiscard]] std::optional<double> to_double() const;
  /// The one conversion that rounds.
  [[nodiscard]] double nearest_double() const;

  /// By value: 1 equals 1.0, 0 equals -0.0, and NaN equals NaN.
  friend bool operator==(const Number& left, const Number& right);
  friend std::ostream& operator<<(std::ostream& out, const Number& number);

 private:
  friend class Value;

  template <class T, class Wide>
  static std::optional<T> narrow(std::optional<Wide> wide) noexcept {
    return wide && std::in_range<T>(*wide) ? std::optional<T>(static_cast<T>(*wide)) : std::nullopt;
  }

  void assign(double number) noexcept;
  void assign(float number);
  void assign(std::uint64_t number);
  [[nodiscard]] std::optional<float> to_float() const;

  // The first form that stands for the number. The last is its canonical text.
  std::variant<std::int64_t, double, detail::SharedText> held_;
};

}  // namespace costack
