#include <algorithm>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/documents.hpp"
#include "hcl/functions/unicode.hpp"
#include "hcl/value/convert.hpp"
#include "hcl/value/operations.hpp"

namespace costack::hcl::functions {
namespace {

constexpr std::size_t widest = 1'000'000;

// `%` FLAGS WIDTH `.`PRECISION `[`ARGUMENT`]` LETTER
struct Verb {
  std::string_view flags;
  std::size_t width = 0;
  std::optional<std::size_t> precision;
  std::size_t argument = 0;  // From 1.
  char letter = 0;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }
};

std::string_view take_all_of(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char wanted) {
  const bool found = text.starts_with(wanted);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

std::size_t take_count(std::string_view& text) {
  std::size_t count = 0;
  for (const char digit : take_all_of(text, "0123456789")) {
    count = count * 10 + (digit - '0');
    if (count > widest) {
      exceed_limit("a width, precision or index in a format is over " + std::to_string(widest));
    }
  }
  return count;
}

// `text` follows a `%`.
std::optional<Verb> take_verb(std::string_view& text, std::size_t next_argument) {
  Verb verb{.flags = take_all_of(text, "0#-+ "), .width = take_count(text), .precision = {}, .argument = next_argument};
  if (take(text, '.')) {
    verb.precision = take_count(text);
  }
  if (take(text, '[')) {
    verb.argument = text.starts_with('0') ? 0 : take_count(text);
    if (verb.argument == 0 || !take(text, ']')) {
      return std::nullopt;
    }
  }
  if (text.empty() || std::string_view("vtbdoxXeEfgGsq").find(text[0]) == std::string_view::npos) {
    return std::nullopt;
  }
  verb.letter = std::exchange(text, text.substr(1)).front();
  return verb;
}

void append_text(std::string& out, const Verb& verb, std::string_view text) {
  const std::size_t padding = verb.width == 0 ? 0 : verb.width - std::min(verb.width, count_clusters(text));
  const char fill = verb.has('0') ? '0' : ' ';
  out.append(verb.has('-') ? 0 : padding, fill).append(text).append(verb.has('-') ? padding : 0, fill);
}

// Zeros go between `lead` and `digits`.
void append_number(std::string& out, const Verb& verb, std::string_view lead, std::string_view digits, bool zeros) {
  const std::size_t padding = verb.width - std::min(verb.width, lead.size() + digits.size());
  out.append(zeros || verb.has('-') ? 0 : padding, ' ').append(lead).append(zeros ? padding : 0, '0');
  out.append(digits).append(!zeros && verb.has('-') ? padding : 0, ' ');
}

std::string sign_for(const Verb& verb, bool negative) {
  return negative ? "-" : verb.has('+') ? "+" : verb.has(' ') ? " " : "";
}

void append_integer(std::string& out, const Verb& verb, const Number& number) {
  const int base = verb.letter == 'b' ? 2 : verb.letter == 'o' ? 8 : verb.letter == 'd' ? 10 : 16;
  if (verb.precision == 0 && number.sign() == 0) {
    return;
  }
  std::string digits = number.absolute().integer_digits(base);
  if (verb.letter == 'X') {
    std::ranges::transform(digits, digits.begin(), [](char digit) { return digit > '9' ? digit - 'a' + 'A' : digit; });
  }
  digits.insert(0, std::max(verb.precision.value_or(0), digits.size()) - digits.size(), '0');
  std::string lead = sign_for(verb, number.sign() < 0);
  if (verb.has('#') && base != 10) {
    lead.append(1, '0').append(base == 8 ? 0 : 1, verb.letter);
  }
  append_number(out, verb, lead, digits, verb.has('0') && !verb.has('-') && !verb.precision);
}

void append_real(std::string& out, const Verb& verb, const Number& number) {
  const bool shortest = !verb.precision && (verb.letter == 'g' || verb.letter == 'G');
  const std::string text =
      number.format(verb.letter, shortest ? std::nullopt : std::optional<int>(verb.precision.value_or(6)));
  std::string_view digits = text;
  const std::string lead = take(digits, '+') ? (verb.has(' ') ? " " : "+") : sign_for(verb, take(digits, '-'));
  append_number(out, verb, lead, digits, verb.has('0') && !number.is_infinite());
}

Attempt<void> append_value(std::string& out, const Verb& verb, const Value& given) {
  const Type wanted = verb.letter == 'v'                         ? Type::dynamic()
                      : verb.letter == 't'                       ? Type::boolean()
                      : verb.letter == 's' || verb.letter == 'q' ? Type::string()
                                                                 : Type::number();
  if (given.is_null() && verb.letter != 'v') {
    return Problem{"only %v can format a null"};
  }
  BOOST_OUTCOME_TRY(Value value, convert(given, wanted));
  if (wanted.is(Kind::string) && verb.precision > 0) {
    value = Value::string(first_clusters(value.as_string(), *verb.precision));
  }
  const bool plain = verb.letter == 'v' && !verb.has('#') && !value.is_null();
  if (verb.letter == 's' || (plain && value.is(Kind::string))) {
    append_text(out, verb, value.as_string());
  } else if (plain && value.is(Kind::number)) {
    append_text(out, verb, value.as_number().format('g'));
  } else if (verb.letter == 't') {
    out += value.as_bool() ? "true" : "false";
  } else if (!wanted.is(Kind::number)) {
    BOOST_OUTCOME_TRY(const std::string json, encode_json(value));
    append_text(out, verb, json);
  } else if (std::string_view("eEfgG").find(verb.letter) != std::string_view::npos) {
    append_real(out, verb, value.as_number());
  } else if (value.as_number().is_integer()) {
    append_integer(out, verb, value.as_number());
  } else {
    return Problem{"a whole number is required"};
  }
  return BOOST_OUTCOME_V2_NAMESPACE::success();
}

// `values` are wholly known.
Attempt<Value> formatted(std::string_view format, Arguments values) {
  std::string out;
  std::size_t last = 0;
  std::size_t highest = 0;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos; check_weight(out.size())) {
    out += format.substr(0, percent);
    const std::string_view spelling = format.substr(percent);
    format.remove_prefix(percent + 1);
    if (take(format, '%')) {
      out += '%';
      continue;
    }
    const std::optional<Verb> verb = take_verb(format, last + 1);
    if (!verb) {
      return bad(0, "a % starts no known verb", "see " + quote(spelling));
    }
    if (verb->argument > values.size()) {
      return bad(0, "there are too few values for the format", "none is left for " + quote(spelling));
    }
    last = verb->argument;
    highest = std::max(highest, last);
    if (Attempt<void> appended = append_value(out, *verb, values[last - 1]); appended.has_error()) {
      appended.error().argument = last;
      return std::move(appended).error();
    }
  }
  if (highest < values.size()) {
    return bad(highest + 1, "the format has no verb for this value");
  }
  return Value::string(out.append(format));
}

Attempt<Value> format(const Invocation& call) {
  const std::string_view text = call[0].as_string();
  if (std::ranges::all_of(call.arguments, &Value::is_wholly_known)) {
    return formatted(text, call.arguments.subspan(1));
  }
  const std::size_t percent = text.find('%');
  return Value::unknown(Type::string(),
                        {.prefix = percent == std::string_view::npos ? "" : stable_prefix(text.substr(0, percent))});
}

Attempt<Value> formatlist(const Invocation& call) {
  const auto is_iterated = [](const Value& value) { return is_sequence(value.kind()) && !value.is_null(); };
  const Arguments values = call.arguments.subspan(1);
  std::optional<std::size_t> count;
  bool open = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    if (!is_iterated(value)) {
      open = open || (value.is_unknown() && value.is(Kind::dynamic));
      continue;
    }
    const bool counted = value.is(Kind::tuple) || (value.is_known() && length(value).is_known());
    open = open || !counted || value.is_unknown();
    const std::size_t size = value.is(Kind::tuple) ? value.type().parts().size() : value.size();
    if (counted && std::exchange(count, size).value_or(size) != size) {
      return bad(i + 1, "all the lists must have the same length");
    }
  }
  if (open) {
    return Value::unknown(call.result_type);
  }
  std::vector<Value> results;
  std::vector<Value> row(values.size());
  for (std::size_t weight = 0; results.size() < count.value_or(1); check_weight(weight += results.back().weight())) {
    std::ranges::transform(values, row.begin(), [&](const Value& value) {
      return is_iterated(value) ? value.elements()[results.size()] : value;
    });
    if (std::ranges::all_of(row, &Value::is_wholly_known)) {
      BOOST_OUTCOME_TRY(Value result, formatted(call[0].as_string(), row));
      results.push_back(std::move(result));
    } else {
      results.push_back(Value::unknown(Type::string()).not_null());
    }
  }
  return Value::list(std::move(results), Type::string());
}

}  // namespace

void add_formats(Table& table) {
  const Parameter values = a_value("values", any_state);
  table.add("format", {a_string("format")}, Type::string(), format).variadic = values;
  table.add("formatlist", {a_string("format")}, Type::list(Type::string()), formatlist).variadic = values;
}

}  // namespace costack::hcl::functions
