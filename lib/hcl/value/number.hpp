#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <costack/value/number.hpp>

#include "hcl/value/problem.hpp"
#include "hcl/value/shared.hpp"

namespace costack::hcl {

/// A binary floating-point number with a precision of its own, or an infinity; never NaN.
///
/// As in OpenTofu, the precision depends on where a number came from, and shows in what is computed from it: 512 bits
/// from text, 64 from an integer and 53 from a `double`. Whole numbers that fit an `int64_t` need no allocation.
class Number {
 public:
  Number() noexcept = default;
  template <costack::detail::Integer T>
  Number(T whole) {
    if (std::in_range<std::int64_t>(whole)) {
      small_ = static_cast<std::int64_t>(whole);
    } else {
      *this = from_unsigned(static_cast<std::uint64_t>(whole));
    }
  }

  /// Fails on NaN.
  [[nodiscard]] static Attempt<Number> from_double(double number);
  [[nodiscard]] static Number infinity(bool negative = false);
  /// Reads what `tonumber` does: a decimal with an optional sign, fraction and exponent, or `Inf`.
  [[nodiscard]] static Attempt<Number> parse(std::string_view text);
  /// Reads what `parseint` does, exactly: an optional sign, and digits of a base from 2 to 62.
  [[nodiscard]] static Attempt<Number> parse_integer(std::string_view text, int base);
  /// As if parsed from its text. Fails on NaN.
  [[nodiscard]] static Attempt<Number> from_decimal(const costack::Number& number);

  /// The fewest digits that read back as this number at its precision, with no exponent; or `+Inf` or `-Inf`.
  [[nodiscard]] std::string to_string() const;
  /// As Go formats a `big.Float`. `verb` is one of `eEfgG`; with no `digits`, the fewest that read back.
  [[nodiscard]] std::string format(char verb, std::optional<int> digits = {}) const;
  /// Every digit of the whole part of a finite number, in lower case, in a base from 2 to 36.
  [[nodiscard]] std::string integer_digits(int base = 10) const;
  /// Exact if whole, else the number that `to_string` spells.
  [[nodiscard]] costack::Number to_decimal() const;
  /// Nothing unless it is whole and in range.
  [[nodiscard]] std::optional<std::int64_t> to_int64() const noexcept;
  [[nodiscard]] double nearest_double() const noexcept;

  [[nodiscard]] bool is_integer() const noexcept;
  [[nodiscard]] bool is_infinite() const noexcept;
  /// -1, 0 or 1.
  [[nodiscard]] int sign() const noexcept;
  /// In bits.
  [[nodiscard]] std::uint32_t precision() const noexcept { return precision_; }
  /// Rounded to that many bits.
  [[nodiscard]] Number with_precision(std::uint32_t bits) const;

  // These fail where the answer would be NaN, or its exponent is past the limit.
  [[nodiscard]] Attempt<Number> plus(const Number& other) const;
  [[nodiscard]] Attempt<Number> minus(const Number& other) const;
  [[nodiscard]] Attempt<Number> times(const Number& other) const;
  [[nodiscard]] Attempt<Number> divided_by(const Number& other) const;
  [[nodiscard]] Attempt<Number> modulo(const Number& other) const;

  // These keep the precision.
  [[nodiscard]] Number negated() const;
  [[nodiscard]] Number absolute() const;
  [[nodiscard]] Number floor() const;
  [[nodiscard]] Number ceil() const;
  [[nodiscard]] Number truncated() const;

  /// HCL's `==`: whole numbers by value, and others by `to_string`.
  friend bool operator==(const Number& left, const Number& right);
  /// By exact value, so two numbers of unlike precision can be equal and ordered at once.
  friend std::weak_ordering operator<=>(const Number& left, const Number& right) noexcept;

 private:
  friend class Value;
  friend class Float;

  [[nodiscard]] static Number from_unsigned(std::uint64_t whole);

  detail::Shared big_;  // Empty if the number is `small_`.
  std::int64_t small_ = 0;
  std::uint32_t precision_ = 64;
};

}  // namespace costack::hcl
