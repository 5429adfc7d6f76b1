#include <array>
#include <cmath>
#include <numbers>

#include "hcl/functions/builtin.hpp"
#include "hcl/value/convert.hpp"

// The C library rounds logarithms and powers better than Go does, and the last digit shows: `ceil(log(x, 2))` sizes
// subnets. So these take the steps that OpenTofu takes on x86-64, and the build fuses no other operations.

namespace costack::hcl::functions {
namespace {

constexpr std::size_t longest_range = 1024;

// FDLIBM's method: x = 2^k (1 + f), and a polynomial in s = f / (2 + f).
double natural_log(double x) {
  if (!std::isfinite(x) || x <= 0) {
    return std::log(x);
  }
  int k = 0;
  double f = std::frexp(x, &k);
  if (f <= std::numbers::sqrt2 / 2) {
    f *= 2;
    --k;
  }
  f -= 1;
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double odd =
      z * (0x1.5555555555593p-1 + w * (0x1.2492494229359p-2 + w * (0x1.7466496cb03dep-3 + w * 0x1.2f112df3e5244p-3)));
  const double even = w * (0x1.999999997fa04p-2 + w * (0x1.c71c51d8e78afp-3 + w * 0x1.39a09d078c69fp-3));
  const double half_square = 0.5 * f * f;
  return k * 0x1.62e42feep-1 - ((half_square - (s * (half_square + (odd + even)) + k * 0x1.a39ef35793c76p-33)) - f);
}

// Shibata's method: a Taylor series on a sixteenth of the reduced argument, squared four times.
double exponential(double x) {
  const double k = std::nearbyint(x * std::numbers::log2e);
  x = std::fma(-k, 0.69314718055966295651160180568695068359375, x);
  x = std::fma(-k, 0.28235290563031577122588448175013436025525412068e-12, x) / 16;
  double series = 1.0 / 40320;
  for (const double factorial : {5040, 720, 120, 24, 6, 2, 1}) {
    series = std::fma(series, x, 1 / factorial);
  }
  x *= series;
  for (int i = 0; i < 3; ++i) {
    x *= x + 2;
  }
  return std::ldexp(std::fma(x, x + 2, 1), static_cast<int>(k));
}

// The whole part of the exponent by squaring, with the binary exponents kept apart.
double power(double x, double y) {
  if (std::abs(y) == 0.5 && x > 0) {
    return y > 0 ? std::sqrt(x) : 1 / std::sqrt(x);
  }
  if (const double exact = std::pow(x, y); !std::isfinite(exact) || exact == 0 || std::abs(x) == 1 || y == 0) {
    return exact;
  }
  double whole = 0;
  double fraction = std::modf(std::abs(y), &whole);
  if (fraction > 0.5) {
    --fraction;
    ++whole;
  }
  double result = fraction == 0 ? 1 : exponential(fraction * natural_log(x));
  int result_scale = 0;
  int scale = 0;
  double square = std::frexp(x, &scale);
  for (auto bits = static_cast<std::uint64_t>(whole); bits != 0; bits /= 2) {
    if (bits % 2 == 1) {
      result *= square;
      result_scale += scale;
    }
    int carry = 0;
    square = std::frexp(square * square, &carry);
    scale = 2 * scale + carry;
  }
  return y > 0 ? std::ldexp(result, result_scale) : std::ldexp(1 / result, -result_scale);
}

Run on_doubles(double (*compute)(double, double)) {
  return [compute](const Invocation& call) -> Attempt<Value> {
    std::array<double, 2> operands{};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands[i] = call[i].as_number().nearest_double();
      if (std::isinf(operands[i]) && !call[i].as_number().is_infinite()) {
        return bad(i, "the number is too large");
      }
    }
    BOOST_OUTCOME_TRY(Number result, Number::from_double(compute(operands[0], operands[1])));
    return Value::number(std::move(result));
  };
}

Run on_one_number(Number (Number::*compute)() const) {
  return [compute](const Invocation& call) -> Attempt<Value> {
    return Value::number((call[0].as_number().*compute)()).marked(call[0].marks());
  };
}

Run extreme(std::weak_ordering better) {
  return [better](const Invocation& call) -> Attempt<Value> {
    if (call.size() == 0) {
      return Problem{"at least one number is required"};
    }
    const Value* best = &call[0];
    for (const Value& each : call.arguments) {
      best = (each.as_number() <=> best->as_number()) == better ? &each : best;
    }
    return *best;
  };
}

Attempt<Value> signum(const Invocation& call) {
  BOOST_OUTCOME_TRYV(whole_number(call.arguments, 0));
  return Value::number(call[0].as_number().sign());
}

Attempt<Type> parseint_type(Arguments arguments) {
  if (!arguments[0].is(Kind::string)) {
    return wrong_type(arguments, 0, "a string");
  }
  return Type::number();
}

Attempt<Value> parseint(const Invocation& call) {
  BOOST_OUTCOME_TRY(const std::int64_t base, whole_number(call.arguments, 1));
  if (base < 2 || base > 62) {
    return bad(1, "the base must be from 2 to 62");
  }
  BOOST_OUTCOME_TRY(Number number, Number::parse_integer(call[0].as_string(), static_cast<int>(base)));
  return Value::number(std::move(number));
}

Attempt<Value> range(const Invocation& call) {
  if (call.size() < 1 || call.size() > 3) {
    return Problem{"one, two or three arguments are required"};
  }
  Number next = call.size() == 1 ? Number(0).with_precision(53) : call[0].as_number();
  const Number end = call[call.size() == 1 ? 0 : 1].as_number();
  const Number step = call.size() == 3 ? call[2].as_number() : Number(end < next ? -1 : 1);
  const bool down = step.sign() < 0;
  if (down ? end > next : end < next) {
    return bad(2, "the step must lead from the start towards the end");
  }
  std::vector<Value> numbers;
  while ((down ? next > end : next < end) && next != end) {
    if (numbers.size() == longest_range) {
      return Problem{"a range may have at most " + std::to_string(longest_range) + " numbers"};
    }
    numbers.push_back(Value::number(next));
    BOOST_OUTCOME_TRY(next, next.plus(step));
  }
  return Value::list(std::move(numbers), Type::number());
}

Attempt<Value> sum(const Invocation& call) {
  if (!is_sequence(call[0].kind())) {
    return wrong_type(call.arguments, 0, "a list, a set or a tuple");
  }
  if (!call[0].is_wholly_known()) {
    return Value::unknown(Type::number());
  }
  std::optional<Number> total;
  for (const Value& each : call[0].elements()) {
    const Attempt<Value> term = convert(each, Type::number());
    if (term.has_error() || each.is_null()) {
      return bad(0, "every element must be a number");
    }
    BOOST_OUTCOME_TRY(total, total ? total->plus(term.value().as_number()) : term.value().as_number());
  }
  if (!total) {
    return bad(0, "the list must not be empty");
  }
  return Value::number(*total);
}

}  // namespace

void add_numbers(Table& table) {
  const Parameter number = a_number("number");
  const auto logarithm = [](double x, double base) { return natural_log(x) / natural_log(base); };
  table.add("abs", {a_number("number", with_marks)}, Type::number(), on_one_number(&Number::absolute));
  table.add("ceil", {number}, Type::number(), on_one_number(&Number::ceil));
  table.add("floor", {number}, Type::number(), on_one_number(&Number::floor));
  table.add("log", {number, a_number("base")}, Type::number(), on_doubles(logarithm));
  table.add("max", {}, Type::number(), extreme(std::weak_ordering::greater)).variadic = number;
  table.add("min", {}, Type::number(), extreme(std::weak_ordering::less)).variadic = number;
  table.add("parseint", {a_value("text"), a_number("base")}, parseint_type, parseint);
  table.add("pow", {number, a_number("power")}, Type::number(), on_doubles(power));
  table.add("range", {}, Type::list(Type::number()), range).variadic = number;
  table.add("signum", {number}, Type::number(), signum);
  table.add("sum", {a_value("list")}, Type::number(), sum);
}

}  // namespace costack::hcl::functions
