#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "hcl/value/float.hpp"
#include "hcl/value/number.hpp"

namespace costack::hcl {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

Problem not_a_number() { return {"a number is required"}; }

/// Whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::int64_t> read_int64(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string spell(mpz_srcptr integer, int base) {
  std::string digits(mpz_sizeinbase(integer, base) + 2, '\0');
  mpz_get_str(digits.data(), base, integer);
  digits.resize(std::strlen(digits.c_str()));
  return digits;
}

/// 0.DIGITS times ten to the power `point`. The digits never end in a zero, so zero has none.
struct Decimal {
  std::string digits{};
  std::int64_t point = 0;

  /// Exactly `mantissa` times two to the power `exponent`.
  static Decimal of(mpz_srcptr mantissa, std::int64_t exponent) {
    Integer scaled;
    mpz_ui_pow_ui(scaled.get(), exponent < 0 ? 5 : 2, std::abs(exponent));
    mpz_mul(scaled.get(), scaled.get(), mantissa);
    Decimal result{spell(scaled.get(), 10)};
    result.point = result.size() + std::min<std::int64_t>(exponent, 0);
    result.cut(result.size());
    return result;
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(digits); }
  [[nodiscard]] char at(std::int64_t place) const { return place >= 0 && place < size() ? digits[place] : '0'; }

  /// Toward zero.
  void cut(std::int64_t count) {
    digits.resize(count);
    digits.resize(digits.find_last_not_of('0') + 1);
    point = digits.empty() ? 0 : point;
  }

  /// Away from zero.
  void raise(std::int64_t count) {
    if (count >= size()) {
      return;
    }
    digits.resize(count);
    digits.resize(digits.find_last_not_of('9') + 1);
    if (digits.empty()) {
      digits = "1";
      ++point;
    } else {
      ++digits.back();
    }
  }

  /// To the nearest, and a tie to even.
  void round(std::int64_t count) {
    if (count < 0 || count >= size()) {
      return;
    }
    const bool tie = at(count) == '5' && count + 1 == size();
    if (tie ? at(count - 1) % 2 == 1 : at(count) >= '5') {
      raise(count);
    } else {
      cut(count);
    }
  }
};

/// The magnitude of a finite number: all its digits, or as few as stay within half a unit of its last bit.
Decimal digits_of(const Float& number, bool shortest) {
  if (mpfr_zero_p(number.get()) != 0) {
    return {};
  }
  Integer mantissa;
  const std::int64_t exponent = mpfr_get_z_2exp(mantissa.get(), number.get());
  mpz_abs(mantissa.get(), mantissa.get());
  Decimal exact = Decimal::of(mantissa.get(), exponent);
  if (!shortest) {
    return exact;
  }
  const bool edges_count = mpz_tstbit(mantissa.get(), 0) == 0;
  mpz_mul_2exp(mantissa.get(), mantissa.get(), 1);
  mpz_sub_ui(mantissa.get(), mantissa.get(), 1);
  const Decimal below = Decimal::of(mantissa.get(), exponent - 1);
  mpz_add_ui(mantissa.get(), mantissa.get(), 2);
  const Decimal above = Decimal::of(mantissa.get(), exponent - 1);

  for (std::int64_t kept = 1; kept <= exact.size(); ++kept) {
    const char digit = exact.at(kept - 1);
    const char high = above.at(kept - 1);
    const bool may_cut = digit != below.at(kept - 1) || (edges_count && kept == below.size());
    const bool may_raise = digit != high && (edges_count || digit + 1 < high || kept < above.size());
    if (may_cut && may_raise) {
      exact.round(kept);
    } else if (may_cut) {
      exact.cut(kept);
    } else if (may_raise) {
      exact.raise(kept);
    }
    if (may_cut || may_raise) {
      break;
    }
  }
  return exact;
}

void append_places(std::string& out, const Decimal& number, std::int64_t first, std::int64_t count) {
  for (std::int64_t place = first; place < first + count; ++place) {
    out += number.at(place);
  }
}

std::string fixed(const Decimal& number, std::int64_t decimals) {
  std::string out = number.point > 0 ? "" : "0";
  append_places(out, number, 0, number.point);
  out += decimals > 0 ? "." : "";
  append_places(out, number, number.point, decimals);
  return out;
}

std::string scientific(const Decimal& number, std::int64_t decimals, char letter) {
  std::string out(1, number.at(0));
  out += decimals > 0 ? "." : "";
  append_places(out, number, 1, decimals);
  const std::int64_t power = number.digits.empty() ? 0 : number.point - 1;
  return out + letter + (power < 0 ? '-' : '+') + (std::abs(power) < 10 ? "0" : "") + std::to_string(std::abs(power));
}

std::string general(Decimal number, std::optional<int> digits, char letter) {
  std::int64_t widest = 6;
  if (digits) {
    widest = std::max(*digits, 1);
    number.round(widest);
  }
  const std::int64_t power = number.point - 1;
  return power < -4 || power >= widest ? scientific(number, number.size() - 1, letter)
                                       : fixed(number, number.size() - number.point);
}

}  // namespace

Attempt<Number> Number::parse(std::string_view text) {
  const bool negative = take_sign(text);
  if (text == "Inf" || text == "inf") {
    return infinity(negative).with_precision(parsed_precision);
  }
  const std::string_view whole = take_digits(text);
  if (const auto small = text.empty() ? read_int64(whole) : std::nullopt) {
    const Number magnitude = Number(*small).with_precision(parsed_precision);
    return negative ? magnitude.negated() : magnitude;
  }
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  if (whole.empty() && fraction.empty()) {
    return not_a_number();
  }

  // The digits are scaled by two to the power `twos`, and five to the power `fives`.
  std::int64_t twos = -std::ssize(fraction);
  std::int64_t fives = twos;
  if (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    const bool inverse = take_sign(text);
    const std::optional<std::int64_t> power = read_int64(take_digits(text));
    if (!power || !text.empty() || std::string_view("eEpP").find(letter) == std::string_view::npos) {
      return not_a_number();
    }
    const std::int64_t bounded = std::min(*power, 128 * max_exponent) * (inverse ? -1 : 1);
    twos += bounded;
    fives += letter == 'e' || letter == 'E' ? bounded : 0;
  }
  if (whole.size() + fraction.size() > max_exponent) {
    return Problem{"the number has too many digits"};
  }

  Integer digits;
  mpz_set_str(digits.get(), (std::string(whole) += fraction).c_str(), 10);
  Float exact(mpz_sizeinbase(digits.get(), 2));
  mpfr_set_z_2exp(exact.get(), digits.get(), twos, MPFR_RNDN);
  Float scale(parsed_precision + 64);
  mpfr_ui_pow_ui(scale.get(), 5, std::abs(fives), MPFR_RNDN);
  Float result(parsed_precision);
  (fives < 0 ? mpfr_div : mpfr_mul)(result.get(), exact.get(), scale.get(), MPFR_RNDN);
  mpfr_setsign(result.get(), result.get(), negative, MPFR_RNDN);
  return result.take_checked();
}

Attempt<Number> Number::parse_integer(std::string_view text, int base) {
  const bool negative = take_sign(text);
  if (text.size() > max_exponent) {
    return out_of_range();
  }
  // GMP ranks capitals first where case matters. It would also skip white space, and take a second sign.
  std::string swapped(text);
  for (char& letter : swapped) {
    letter ^= letter >= 'A' ? 'a' ^ 'A' : 0;
  }
  Integer digits;
  if (std::ranges::any_of(text, [](char letter) { return letter < '0'; }) ||
      mpz_set_str(digits.get(), swapped.c_str(), base) != 0) {
    return Problem{"the string is not an integer in that base"};
  }
  if (negative) {
    mpz_neg(digits.get(), digits.get());
  }
  Float result(std::max<std::size_t>(mpz_sizeinbase(digits.get(), 2), 64));
  mpfr_set_z(result.get(), digits.get(), MPFR_RNDN);
  return result.take_checked();
}

Attempt<Number> Number::from_decimal(const costack::Number& number) {
  if (const auto small = number.to_int64()) {
    return Number(*small).with_precision(parsed_precision);
  }
  const std::string text = number.to_string();
  return parse(text.ends_with("Infinity") ? text.substr(0, text.find("inity")) : text);
}

costack::Number Number::to_decimal() const {
  if (!big_) {
    return small_;
  }
  if (is_infinite() || sign() == 0) {
    return nearest_double();
  }
  return costack::Number::parse(is_integer() ? integer_digits() : to_string()).value();
}

std::string Number::to_string() const {
  const bool every_digit_counts =
      precision_ >= 64 || std::bit_width(static_cast<std::uint64_t>(small_ < 0 ? ~small_ : small_)) < precision_;
  return !big_ && every_digit_counts ? std::to_string(small_) : format('f');
}

std::string Number::format(char verb, std::optional<int> digits) const {
  if (is_infinite()) {
    return sign() < 0 ? "-Inf" : "+Inf";
  }
  const Float exact(*this);
  const std::string minus = mpfr_signbit(exact.get()) != 0 ? "-" : "";
  Decimal number = digits_of(exact, !digits);
  if (verb == 'g' || verb == 'G') {
    return minus + general(std::move(number), digits, verb == 'g' ? 'e' : 'E');
  }
  const auto before_point = [&] { return verb == 'f' ? number.point : 1; };
  if (digits) {
    number.round(before_point() + *digits);
  }
  const std::int64_t decimals = digits ? *digits : number.size() - before_point();
  return minus + (verb == 'f' ? fixed(number, decimals) : scientific(number, decimals, verb));
}

std::string Number::integer_digits(int base) const {
  Integer whole;
  mpfr_get_z(whole.get(), Float(*this).get(), MPFR_RNDZ);
  return spell(whole.get(), base);
}

}  // namespace costack::hcl
