#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <ostream>

#include <costack/value/number.hpp>

namespace costack {
namespace {

constexpr std::int64_t max_exponent = 999'999'999;
// Whole numbers of up to this many digits are written in full, and a whole double among them stands for itself.
constexpr std::int64_t max_plain_digits = 21;
constexpr double least_abbreviated = 1e21;
constexpr std::int64_t max_leading_zeros = 5;
// The longest exact expansion of a double has this many significant digits.
constexpr int max_double_digits = 767;
constexpr double infinity = std::numeric_limits<double>::infinity();

// The number 0.DIGITS times ten to the power `point`. The digits neither start nor end with a zero.
struct Decimal {
  bool negative = false;
  std::string digits;
  std::int64_t point = 0;
};

template <class T>
std::optional<T> read_whole_text(std::string_view text) noexcept {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool take(std::string_view& text, char letter) noexcept {
  const bool found = text.starts_with(letter);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

// True for a minus.
bool take_sign(std::string_view& text) noexcept { return !take(text, '+') && take(text, '-'); }

std::string_view take_digits(std::string_view& text) noexcept {
  const auto* const end = std::find_if(text.begin(), text.end(), [](char c) { return c < '0' || c > '9'; });
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

Result<Decimal> scan(std::string_view text) {
  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  const bool has_exponent = take(text, 'e') || take(text, 'E');
  const bool exponent_negative = has_exponent && take_sign(text);
  const std::string_view exponent_digits = has_exponent ? take_digits(text) : "0";
  if ((whole.empty() && fraction.empty()) || exponent_digits.empty() || !text.empty()) {
    return Error::disclosed(Errc::invalid_argument, "expected a decimal number");
  }

  std::string digits = std::string(whole).append(fraction);
  const std::size_t zeros = digits.find_first_not_of('0');
  if (zeros == std::string::npos) {
    return Decimal{negative, {}, 0};
  }
  digits.erase(digits.find_last_not_of('0') + 1).erase(0, zeros);
  const std::optional<std::uint32_t> magnitude = read_whole_text<std::uint32_t>(exponent_digits);
  const std::int64_t exponent = magnitude.value_or(0);
  const std::int64_t point =
      std::ssize(whole) - static_cast<std::int64_t>(zeros) + (exponent_negative ? -exponent : exponent);
  if (!magnitude || std::abs(point - 1) > max_exponent) {
    return Error::disclosed(Errc::limit_exceeded, "a number's exponent may have at most nine digits");
  }
  return Decimal{negative, std::move(digits), point};
}

// The one text of each decimal: JavaScript's layout, except that a long number keeps the place of its point.
std::string canonical_text(const Decimal& decimal) {
  const auto& [negative, digits, point] = decimal;
  const std::int64_t count = std::ssize(digits);
  std::string text = negative ? "-" : "";
  if (count == 0) {
    text += '0';
  } else if (point >= count && point <= std::max(count, max_plain_digits)) {
    text.append(digits).append(point - count, '0');
  } else if (point > 0 && point < count) {
    text.append(digits, 0, point).append(".").append(digits, point);
  } else if (point <= 0 && -point <= max_leading_zeros) {
    text.append("0.").append(-point, '0').append(digits);
  } else {
    text.append(digits, 0, 1).append(count > 1 ? "." : "").append(digits, 1);
    text.append(point > 0 ? "e+" : "e").append(std::to_string(point - 1));
  }
  return text;
}

// With no precision, the shortest digits that read back as `real`.
template <class Real, class... Precision>
std::string finite_text(Real real, Precision... precision) {
  std::array<char, max_double_digits + 16> buffer;
  const auto written =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), real, std::chars_format::scientific, precision...);
  return canonical_text(scan({buffer.data(), written.ptr}).value());
}

bool stands_for_itself(double real) noexcept { return std::abs(real) < least_abbreviated && std::trunc(real) == real; }

std::string real_text(double real) {
  if (std::isnan(real)) {
    return "NaN";
  }
  if (std::isinf(real)) {
    return real < 0 ? "-Infinity" : "Infinity";
  }
  return stands_for_itself(real) ? finite_text(real, static_cast<int>(max_plain_digits)) : finite_text(real);
}

}  // namespace

void Number::assign(double number) noexcept {
  const bool negative_zero = number == 0 && std::signbit(number);
  if (number >= -0x1p63 && number < 0x1p63 && std::trunc(number) == number && !negative_zero) {
    held_ = static_cast<std::int64_t>(number);
  } else {
    held_ = number;
  }
}

void Number::assign(float number) {
  if (!std::isfinite(number) || stands_for_itself(number)) {
    assign(static_cast<double>(number));
  } else {
    *this = parse(finite_text(number)).value();
  }
}

void Number::assign(std::uint64_t number) { *this = parse(std::to_string(number)).value(); }

Result<Number> Number::parse(std::string_view text) {
  if (const auto integer = read_whole_text<std::int64_t>(text); integer && (*integer != 0 || text.front() != '-')) {
    return Number(*integer);
  }
  if (text == "NaN") {
    return Number(std::numeric_limits<double>::quiet_NaN());
  }
  if (text == "Infinity" || text == "-Infinity") {
    return Number(text.front() == '-' ? -infinity : infinity);
  }
  BOOST_OUTCOME_TRY(const Decimal decimal, scan(text));
  const std::string canonical = canonical_text(decimal);
  if (const auto integer = read_whole_text<std::int64_t>(canonical); integer && *integer != 0) {
    return Number(*integer);
  }
  if (const auto real = read_whole_text<double>(canonical); real && real_text(*real) == canonical) {
    return Number(*real);
  }
  Number number;
  number.held_ = detail::SharedText({canonical});
  return number;
}

std::string Number::to_string() const {
  if (const auto* integer = std::get_if<std::int64_t>(&held_)) {
    return std::to_string(*integer);
  }
  if (const auto* real = std::get_if<double>(&held_)) {
    return real_text(*real);
  }
  return std::string(std::get<detail::SharedText>(held_).view());
}

bool Number::is_finite() const noexcept {
  const auto* real = std::get_if<double>(&held_);
  return real == nullptr || std::isfinite(*real);
}

std::optional<std::int64_t> Number::to_int64() const noexcept {
  if (const auto* integer = std::get_if<std::int64_t>(&held_)) {
    return *integer;
  }
  const auto* real = std::get_if<double>(&held_);
  return real != nullptr && *real == 0 ? std::optional<std::int64_t>(0) : std::nullopt;
}

std::optional<std::uint64_t> Number::to_uint64() const noexcept {
  if (const auto* text = std::get_if<detail::SharedText>(&held_)) {
    return read_whole_text<std::uint64_t>(text->view());
  }
  if (const auto* real = std::get_if<double>(&held_); real != nullptr && *real >= 0x1p63 && *real < 0x1p64) {
    return static_cast<std::uint64_t>(*real);
  }
  return narrow<std::uint64_t>(to_int64());
}

double Number::nearest_double() const {
  if (const auto* integer = std::get_if<std::int64_t>(&held_)) {
    return static_cast<double>(*integer);
  }
  if (const auto* real = std::get_if<double>(&held_)) {
    return *real;
  }
  const std::string_view text = std::get<detail::SharedText>(held_).view();
  if (const auto real = read_whole_text<double>(text)) {
    return *real;
  }
  const Decimal beyond_range = scan(text).value();
  return std::copysign(beyond_range.point > 0 ? infinity : 0.0, beyond_range.negative ? -1.0 : 1.0);
}

std::optional<double> Number::to_double() const {
  const double nearest = nearest_double();
  bool exact = true;
  if (const auto* integer = std::get_if<std::int64_t>(&held_)) {
    exact = nearest < 0x1p63 && static_cast<std::int64_t>(nearest) == *integer;
  } else if (const auto* text = std::get_if<detail::SharedText>(&held_)) {
    exact = std::isfinite(nearest) && finite_text(nearest, max_double_digits) == text->view();
  }
  return exact ? std::optional(nearest) : std::nullopt;
}

std::optional<float> Number::to_float() const {
  // Read from text, because rounding to a double first could give the neighbouring float.
  const std::optional<float> nearest = read_whole_text<float>(to_string());
  const bool exact = nearest && (Number(*nearest) == *this || Number(static_cast<double>(*nearest)) == *this);
  return exact ? nearest : std::nullopt;
}

bool operator==(const Number& left, const Number& right) {
  if (left.held_ == right.held_) {
    return true;
  }
  const std::optional<double> first = left.to_double();
  const std::optional<double> second = right.to_double();
  return first && second && (*first == *second || (std::isnan(*first) && std::isnan(*second)));
}

std::ostream& operator<<(std::ostream& out, const Number& number) { return out << number.to_string(); }

}  // namespace costack
