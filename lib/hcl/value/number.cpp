#include "hcl/value/number.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>

#include "hcl/value/float.hpp"

namespace costack::hcl {
namespace {

constexpr std::uint32_t integer_precision = 64;
constexpr std::uint32_t double_precision = 53;
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();

using Operation = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
using Rounding = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

Attempt<Number> compute(Operation operation, const Number& left, const Number& right) {
  Float result(std::max(left.precision(), right.precision()));
  operation(result.get(), Float(left).get(), Float(right).get(), MPFR_RNDN);
  return result.take_checked();
}

Number changed(const Number& number, Rounding change, mpfr_rnd_t direction = MPFR_RNDN) {
  Float result(number);
  change(result.get(), result.get(), direction);
  return result.take();
}

/// OpenTofu rounds by way of an integer, which has no negative zero.
Number whole(const Number& number, mpfr_rnd_t direction) {
  const Number result = changed(number, mpfr_rint, direction);
  return result.sign() == 0 ? result.absolute() : result;
}

}  // namespace

Float::Float(const Number& number) : Float(number.precision_) {
  if (number.big_) {
    mpfr_set(value_, number.big_.as<Float>().value_, MPFR_RNDN);
  } else {
    mpfr_set_si(value_, number.small_, MPFR_RNDN);
  }
}

Number Float::take() {
  Number number;
  number.precision_ = static_cast<std::uint32_t>(mpfr_get_prec(value_));
  const bool negative_zero = mpfr_zero_p(value_) != 0 && mpfr_signbit(value_) != 0;
  if (mpfr_integer_p(value_) != 0 && mpfr_fits_slong_p(value_, MPFR_RNDZ) != 0 && !negative_zero) {
    number.small_ = mpfr_get_si(value_, MPFR_RNDZ);
  } else {
    auto kept = std::make_unique<Float>(MPFR_PREC_MIN);
    mpfr_swap(kept->value_, value_);
    number.big_ = detail::Shared(kept.release());
  }
  return number;
}

Attempt<Number> Float::take_checked() {
  if (mpfr_nan_p(value_) != 0) {
    return Problem{"the result is not a number"};
  }
  if (mpfr_regular_p(value_) != 0 && std::abs(mpfr_get_exp(value_)) > max_exponent) {
    return out_of_range();
  }
  return take();
}

Number Number::from_unsigned(std::uint64_t whole) {
  Float number(integer_precision);
  mpfr_set_ui(number.get(), whole, MPFR_RNDN);
  return number.take();
}

Attempt<Number> Number::from_double(double number) {
  Float result(double_precision);
  mpfr_set_d(result.get(), number, MPFR_RNDN);
  return result.take_checked();
}

Number Number::infinity(bool negative) {
  Float result(double_precision);
  mpfr_set_inf(result.get(), negative ? -1 : 1);
  return result.take();
}

std::optional<std::int64_t> Number::to_int64() const noexcept {
  return !big_ || sign() == 0 ? std::optional(small_) : std::nullopt;
}

double Number::nearest_double() const noexcept {
  return big_ ? mpfr_get_d(big_.as<Float>().get(), MPFR_RNDN) : static_cast<double>(small_);
}

bool Number::is_integer() const noexcept { return !big_ || mpfr_integer_p(big_.as<Float>().get()) != 0; }

bool Number::is_infinite() const noexcept { return big_ && mpfr_inf_p(big_.as<Float>().get()) != 0; }

int Number::sign() const noexcept {
  const std::int64_t signum = big_ ? mpfr_sgn(big_.as<Float>().get()) : small_;
  return static_cast<int>(std::clamp<std::int64_t>(signum, -1, 1));
}

Number Number::with_precision(std::uint32_t bits) const {
  if (!big_ && bits >= integer_precision) {
    Number result = *this;
    result.precision_ = bits;
    return result;
  }
  Float result(bits);
  mpfr_set(result.get(), Float(*this).get(), MPFR_RNDN);
  return result.take();
}

// Each fast path below is taken only where 64 bits make the answer exact, and it is not a negative zero.

Attempt<Number> Number::plus(const Number& other) const {
  const std::uint32_t bits = std::max(precision_, other.precision_);
  std::int64_t sum = 0;
  if (!big_ && !other.big_ && bits >= integer_precision && !__builtin_add_overflow(small_, other.small_, &sum)) {
    return Number(sum).with_precision(bits);
  }
  return compute(mpfr_add, *this, other);
}

Attempt<Number> Number::minus(const Number& other) const {
  const std::uint32_t bits = std::max(precision_, other.precision_);
  std::int64_t rest = 0;
  if (!big_ && !other.big_ && bits >= integer_precision && !__builtin_sub_overflow(small_, other.small_, &rest)) {
    return Number(rest).with_precision(bits);
  }
  return compute(mpfr_sub, *this, other);
}

Attempt<Number> Number::times(const Number& other) const {
  const std::uint32_t bits = std::max(precision_, other.precision_);
  std::int64_t exact = 0;
  if (!big_ && !other.big_ && bits >= integer_precision && !__builtin_mul_overflow(small_, other.small_, &exact) &&
      (exact != 0 || (small_ >= 0 && other.small_ >= 0))) {
    return Number(exact).with_precision(bits);
  }
  // A product grows to the precision that it needs, up to a point.
  Float product(parsed_precision);
  mpfr_mul(product.get(), Float(*this).get(), Float(other).get(), MPFR_RNDN);
  mpfr_prec_round(product.get(), std::max<mpfr_prec_t>(bits, mpfr_min_prec(product.get())), MPFR_RNDN);
  return product.take_checked();
}

Attempt<Number> Number::divided_by(const Number& other) const {
  const std::uint32_t bits = std::max(precision_, other.precision_);
  if (!big_ && !other.big_ && bits >= integer_precision && other.small_ > 0 && small_ % other.small_ == 0) {
    return Number(small_ / other.small_).with_precision(bits);
  }
  return compute(mpfr_div, *this, other);
}

Attempt<Number> Number::modulo(const Number& other) const {
  if (other.sign() == 0) {
    return *this;
  }
  if (!big_ && !other.big_ && precision_ >= integer_precision && small_ != lowest) {
    return Number(small_ % other.small_).with_precision(precision_);
  }
  if (is_infinite() || other.is_infinite()) {
    return Problem{"an infinity has no remainder"};
  }
  // Not the exact remainder: OpenTofu rounds each step to the precision of the dividend.
  BOOST_OUTCOME_TRY(const Number ratio, divided_by(other));
  Float work(ratio.truncated().with_precision(precision_));
  mpfr_mul(work.get(), Float(other).get(), work.get(), MPFR_RNDN);
  mpfr_sub(work.get(), Float(*this).get(), work.get(), MPFR_RNDN);
  return work.take_checked();
}

Number Number::negated() const {
  if (big_ || small_ == 0 || small_ == lowest) {
    return changed(*this, mpfr_neg);
  }
  Number result = *this;
  result.small_ = -small_;
  return result;
}

Number Number::absolute() const { return big_ || small_ < 0 ? changed(*this, mpfr_abs) : *this; }

Number Number::floor() const { return big_ ? whole(*this, MPFR_RNDD) : *this; }

Number Number::ceil() const { return big_ ? whole(*this, MPFR_RNDU) : *this; }

Number Number::truncated() const { return big_ ? whole(*this, MPFR_RNDZ) : *this; }

bool operator==(const Number& left, const Number& right) {
  if (left.precision_ == right.precision_ || left.is_integer() || right.is_integer()) {
    return std::is_eq(left <=> right);
  }
  return left.to_string() == right.to_string();
}

std::weak_ordering operator<=>(const Number& left, const Number& right) noexcept {
  if (!left.big_) {
    return right.big_ ? 0 <=> mpfr_cmp_si(right.big_.as<Float>().get(), left.small_) : left.small_ <=> right.small_;
  }
  const mpfr_srcptr big = left.big_.as<Float>().get();
  return (right.big_ ? mpfr_cmp(big, right.big_.as<Float>().get()) : mpfr_cmp_si(big, right.small_)) <=> 0;
}

}  // namespace costack::hcl
