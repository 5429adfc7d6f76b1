#pragma once

#include <cstdint>

// Its macros would keep a pointer into a temporary past the end of a statement.
#define MPFR_USE_NO_MACRO
#include <mpfr.h>

#include "hcl/value/number.hpp"

// For the sources of `Number` alone.

namespace costack::hcl {

/// The largest binary exponent, either way. It bounds the cost of printing a number, at about 315,000 digits.
inline constexpr std::int64_t max_exponent = std::int64_t{1} << 20U;
/// Of a number read from text, and the most that a product keeps.
inline constexpr std::uint32_t parsed_precision = 512;

[[nodiscard]] inline Problem out_of_range() { return {"the number is too large, or too close to zero"}; }

class Integer {
 public:
  Integer() { mpz_init(value_); }
  Integer(const Integer&) = delete;
  Integer& operator=(const Integer&) = delete;
  ~Integer() { mpz_clear(value_); }

  [[nodiscard]] mpz_ptr get() noexcept { return value_; }

 private:
  mpz_t value_;
};

/// A number to compute with.
class Float final : public detail::Counted {
 public:
  explicit Float(std::size_t precision) { mpfr_init2(value_, static_cast<mpfr_prec_t>(precision)); }
  explicit Float(const Number& number);
  ~Float() override { mpfr_clear(value_); }

  [[nodiscard]] mpfr_ptr get() noexcept { return value_; }
  [[nodiscard]] mpfr_srcptr get() const noexcept { return value_; }

  /// Gives up the value, which must not be NaN.
  [[nodiscard]] Number take();
  /// The same for a value that could be NaN or out of range.
  [[nodiscard]] Attempt<Number> take_checked();

 private:
  mpfr_t value_;
};

}  // namespace costack::hcl
