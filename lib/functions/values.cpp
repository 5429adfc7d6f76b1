#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include <costack/functions.hpp>

namespace costack::fn {
namespace {

constexpr std::uint64_t longest_range = 10'000'000;

[[noreturn]] void mismatch(const Value& value, std::string_view wanted, std::source_location where) {
  throw Error::disclosed(Errc::type_mismatch, fmt::format("cannot convert this {} to {}", value.type_string(), wanted),
                         where);
}

std::optional<Number> number_in(const Value& value) {
  if (value.is_string()) {
    const Result<Number> parsed = Number::parse(value.as_string());
    return parsed && parsed.value().is_finite() ? std::optional(parsed.value()) : std::nullopt;
  }
  return value.is_number() ? std::optional(value.as_number()) : std::nullopt;
}

std::string without_exponent(const Number& number) {
  const std::optional<double> real = number.to_double();
  if (number.to_int64() || !real || !number.is_finite()) {
    return number.to_string();
  }
  std::array<char, 400> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), *real, std::chars_format::fixed).ptr};
}

}  // namespace

void detail::fail(Errc code, const char* message, Where where) { throw Error::disclosed(code, message, where); }

bool detail::to_bool(const Value& value, Where where) {
  if (value == Value(true) || value == Value("true") || value == Value("1")) {
    return true;
  }
  if (value != Value(false) && value != Value("false") && value != Value("0")) {
    mismatch(value, "a boolean", where);
  }
  return false;
}

std::int64_t detail::to_integer(const Value& value, Where where) {
  const std::optional<Number> number = number_in(value);
  if (!number || !number->to_int64()) {
    mismatch(value, "a whole number of 64 bits", where);
  }
  return *number->to_int64();
}

double detail::to_number(const Value& value, Where where) {
  const std::optional<Number> number = number_in(value);
  if (!number) {
    mismatch(value, "a number", where);
  }
  return number->nearest_double();
}

std::string detail::to_text(const Value& value, Where where) {
  if (value.is_bool()) {
    return value.as_bool() ? "true" : "false";
  }
  if (value.is_number()) {
    return without_exponent(value.as_number());
  }
  if (!value.is_string()) {
    mismatch(value, "a string", where);
  }
  return std::string(value.as_string());
}

const Array& detail::to_list(const Value& value, Where where) {
  if (!value.is_array()) {
    mismatch(value, "a list", where);
  }
  return value.as_array();
}

const Map& detail::to_map(const Value& value, Where where) {
  if (!value.is_object()) {
    mismatch(value, "a map", where);
  }
  return value.as_object();
}

std::vector<std::int64_t> range(std::int64_t from, std::int64_t to, std::source_location where) {
  if (to > from && static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from) > longest_range) {
    detail::fail(Errc::limit_exceeded, "a range may have at most ten million numbers", where);
  }
  std::vector<std::int64_t> numbers;
  for (std::int64_t number = from; number < to; ++number) {
    numbers.push_back(number);
  }
  return numbers;
}

std::int64_t remainder(std::int64_t dividend, std::int64_t divisor) noexcept {
  // The least integer over -1 would trap.
  return divisor == 0 ? dividend : (divisor == -1 ? 0 : dividend % divisor);
}

double remainder(double dividend, double divisor) noexcept {
  return divisor == 0 ? dividend : std::fmod(dividend, divisor);
}

Value at(const Value& collection, const Value& key, std::source_location where) {
  if (collection.is_array()) {
    const auto index = static_cast<std::size_t>(detail::to_integer(key, where));
    if (index >= collection.as_array().size()) {
      detail::fail(Errc::not_found, "the index is outside the list", where);
    }
    return collection.as_array()[index];
  }
  const Value* found = detail::to_map(collection, where).find(detail::to_text(key, where));
  if (found == nullptr) {
    detail::fail(Errc::not_found, "the map has no such key", where);
  }
  return *found;
}

Array as_list(const Value& value) {
  if (value.is_array()) {
    return value.as_array();
  }
  return value.is_null() ? Array() : array_of(value);
}

Value instances(const Value& value, std::source_location where) {
  return value.is_array() || value.is_object() ? value : to_value(range(detail::to_integer(value, where), where));
}

std::vector<Entry<Value, Value>> entries(const Value& collection, std::source_location where) {
  std::vector<Entry<Value, Value>> all;
  if (collection.is_array()) {
    for (const Value& element : collection.as_array()) {
      all.push_back({all.size(), element});
    }
  } else {
    for (const auto& [key, value] : detail::to_map(collection, where)) {
      all.push_back({key, value});
    }
  }
  return all;
}

}  // namespace costack::fn
