#include <cmath>
#include <cstring>
#include <random>

#include <costack/value/json.hpp>

#include "harness.hpp"
#include "hcl/value/operations.hpp"
#include "hcl/value/property.hpp"

namespace costack::hcl::testing {
namespace {

Number number(std::string_view text) { return Number::parse(text).value(); }

/// Reads "VALUE -> TYPE".
std::string conformed(const std::string& text) {
  const std::size_t arrow = text.find(" -> ");
  const Attempt<Value> result = conform(constant(text.substr(0, arrow)), constraint(text.substr(arrow + 4)).value());
  return result ? result.value().to_string() : "error: " + result.error().describe();
}

TEST_CASE("numbers keep the precision of where they came from") {
  check_values(World(), {
                            {"0.1 + 0.2 == 0.3", "true"},
                            {"1 / 3", "0." + std::string(154, '3') + "5"},
                            {"length([1]) / length([1, 2, 3])", "0.33333333333333333334"},
                            {"9223372036854775807 + 1", "9223372036854775808"},
                            {"-9223372036854775808 / -1", "9223372036854775808"},
                            {"-9223372036854775808 % -1", "0"},
                            {"4294967296 * 4294967296 * 4294967296", "79228162514264337593543950336"},
                            {"1e30", "1000000000000000000000000000000"},
                            {"1.5e-7", "0.00000015"},
                            {"0 * -1", "-0"},
                            {"-7 % 3", "-1"},
                            {"7.5 % 2", "1.5"},
                            {"7 % 0", "7"},
                            {"1 / 0", "+Inf"},
                            {"0 / 0", "error: the result is not a number"},
                            {"1 / 0 - 1 / 0", "error: the result is not a number"},
                            {"pow(10, -1) == 0.1", "true"},
                            {"1e300000 * 1e300000", "error: the number is too large"},
                        });
}

TEST_CASE("text that is a number") {
  check_rows({{"+5", "5"},
              {".5", "0.5"},
              {"5.", "5"},
              {"007", "7"},
              {"1p4", "16"},
              {"-inf", "-Inf"},
              {"0e999999999", "0"},
              {"", "error"},
              {".", "error"},
              {" 1", "error"},
              {"1e", "error"},
              {"0x10", "error"},
              {"1_000", "error"},
              {"NaN", "error"},
              {"1e999999999", "error"},
              {"1e-999999999", "error"}},
             [](const std::string& text) {
               const Attempt<Number> parsed = Number::parse(text);
               return parsed ? parsed.value().to_string() : "error";
             });
  CHECK(Number::parse_integer("-ff", 16).value() == -255);
  CHECK(Number::parse_integer("aA", 62).value() == 10 * 62 + 36);
  CHECK_FALSE(Number::parse_integer("1 1", 10));
  CHECK_FALSE(Number::parse_integer("", 10));
  CHECK(number("255.9").integer_digits(16) == "ff");
}

TEST_CASE("numbers are formatted as in Go") {
  CHECK(number("2.5").format('f', 0) == "2");
  CHECK(number("3.5").format('f', 0) == "4");
  CHECK(number("999.99").format('f', 1) == "1000.0");
  CHECK(number("0.004").format('f', 1) == "0.0");
  CHECK(number("1234.5").format('e', 2) == "1.23e+03");
  CHECK(number("0").format('e') == "0e+00");
  CHECK(number("1234567").format('g') == "1.234567e+06");
  CHECK(number("0.00001").format('G') == "1E-05");
  CHECK(number("100").format('g', 10) == "100");
  CHECK(number("12345678901").format('g', 10) == "1.23456789e+10");
}

TEST_CASE("a double prints as digits that read back as it, and whole arithmetic agrees with the general kind") {
  std::mt19937_64 random(6);
  for (int round = 0; round < 2000; ++round) {
    const double real = std::ldexp(static_cast<double>(random() >> 11U | 1U), static_cast<int>(random() % 300) - 200);
    CHECK(std::stod(Number::from_double(real).value().to_string()) == real);

    const auto draw = [&] {
      return Number(static_cast<std::int64_t>(random()) >> (random() % 64)).with_precision(512);
    };
    const Number left = draw();
    const Number right = draw();
    const Number half = number("0.5");
    CHECK(left.plus(right).value() == left.plus(half).value().plus(right).value().minus(half).value());
    CHECK(left.times(right).value() == left.times(half).value().times(right).value().times(2).value());
    CHECK(Number::from_decimal(left.times(right).value().to_decimal()).value() == left.times(right).value());
  }
}

TEST_CASE("strings and keys are in normal form C") {
  CHECK(Value::string("e\u0301").as_string() == "\u00E9");
  CHECK(Value::string("\xFF\xCC").as_string() == "\xFF\xCC");
  CHECK(World().show("{\"e\\u0301\" = 1}[\"\\u00e9\"]") == "1");
  CHECK(World().show(R"("e${"\u0301"}" == "\u00e9")") == "true");
  CHECK(stable_prefix("abc") == "ab");
  CHECK(stable_prefix("ami-") == "ami-");

  std::string accents = "a";
  for (int i = 0; i < 100'000; ++i) {
    accents += "\u0301\u0323";
  }
  CHECK(Text(accents).view().size() > accents.size());
}

TEST_CASE("sets are sorted and without repeats") {
  check_values(
      World(),
      {
          {R"(toset(["b", "B", null, "a", "b"]))", R"(toset(["B", "a", "b", null]))"},
          {"toset([10, 9, 10.0, -1])", "toset([-1, 9, 10])"},
          {"length(toset([pow(10, -1), 0.1, 0, -0]))", "3"},
          {"toset([[9], [10], [1]])", "toset([[10], [1], [9]])"},
          {R"(toset([{a = "x"}, {a = "x y"}, {a = "x\n"}]))", R"(toset([{a = "x y"}, {a = "x"}, {a = "x\n"}]))"},
          {"toset([[12345678902], [12345678901], [12345678902]])", "toset([[12345678902], [12345678901]])"},
          {"toset([[12345678902], [12345678901]]) == toset([[12345678901], [12345678902]])", "true"},
          {R"(toset(["a", sensitive("b")]))", "(sensitive)"},
      });
  const Value unknown = Value::unknown(Type::string());
  const Value set = Value::set({unknown, Value::string("a"), unknown});
  CHECK(set.to_string() == R"(toset(["a", (unknown), (unknown)]))");
  CHECK(length(set).refinements().upper->number == 3);
  CHECK(set_contains(set, Value::string("a")) == Value::boolean(true));
  CHECK(set_contains(set, Value::string("b")).is_unknown());
}

TEST_CASE("an unknown with one possibility is known") {
  CHECK(Value::unknown(Type::number(), {.not_null = true, .lower = Bound{2}, .upper = Bound{2}}) == Value::number(2));
  CHECK(Value::unknown(Type::number(), {.lower = Bound{2}, .upper = Bound{2}}).is_unknown());
  CHECK(Value::unknown(type("list(bool)"), {.not_null = true, .min_length = 2, .max_length = 2}).size() == 2);
  CHECK(Value::unknown(type("set(bool)"), {.not_null = true, .min_length = 2, .max_length = 2}).is_unknown());
  CHECK(Value::unknown().not_null().could_be_null());
}

TEST_CASE("conversion") {
  check_rows(
      {
          {R"("1.50" -> number)", "1.5"},
          {R"("1" -> bool)", "true"},
          {R"("True" -> bool)", "error: a bool is required"},
          {"1 -> bool", "error: a bool is required, not a number"},
          {R"([1, "a", true] -> list(any))", R"(tolist(["1", "a", "true"]))"},
          {"[1, true] -> list(any)", "error: all the elements of a list must have the same type"},
          {"[[1], null] -> list(any)", "error: all the elements"},
          {R"([{a = 1}, {a = "x"}] -> list(object({a = any})))", R"(tolist([{a = "1"}, {a = "x"}]))"},
          {"[{a = 1}, {b = 2}] -> list(any)", "tolist([tomap({a = 1}), tomap({b = 2})])"},
          {"{a = 1, b = 2} -> object({a = string})", R"({a = "1"})"},
          {"{} -> object({a = string})", R"(error: a required attribute is missing: "a")"},
          {"tomap({b = 1}) -> object({a = optional(list(string)), b = string})", R"({a = null, b = "1"})"},
          {R"({k = [{n = "x"}]} -> map(list(object({n = number}))))", R"(error: at ["k"][0].n, a number is required)"},
          {"[1] -> tuple([number, number])", "error: a tuple of length 2 is required"},
          {"tolist([1]) -> tuple([number])", "error: a tuple is required, not a list of number"},
          {R"([1, sensitive(2)] -> list(string))", R"(tolist(["1", (sensitive)]))"},
          {R"(sensitive({canary = "x"}) -> map(number))", "error: at [*], a number is required"},
          {R"(sensitive({canary = []}) -> map(number))", "error: at [*], a number is required"},
      },
      conformed);
  CHECK(convert(Value::null(type("tuple([number, string])")), type("list(any)")).value().type() ==
        type("list(string)"));
  CHECK(convert(Value::unknown(type("tuple([bool])")).not_null(), type("list(string)")).value().size() == 1);
}

TEST_CASE("defaults fill what is missing or null, from the outside in") {
  check_rows(
      {
          {"{} -> object({a = optional(number, 1), b = optional(string)})", "{a = 1, b = null}"},
          {"{a = null} -> object({a = optional(number, 1)})", "{a = 1}"},
          {"null -> object({a = optional(number, 1)})", "null"},
          {"{} -> object({a = optional(object({b = optional(bool, true)}), {})})", "{a = {b = true}}"},
          {"{} -> object({a = optional(object({b = optional(bool, true)}))})", "{a = null}"},
          {"[{}, {a = 2}] -> set(object({a = optional(number, 1)}))", "toset([{a = 1}, {a = 2}])"},
          {"{k = {}} -> map(object({a = optional(list(string), [])}))", "tomap({k = {a = tolist([])}})"},
          {R"(tomap({b = "x"}) -> object({a = optional(list(number), [1]), b = string}))",
           R"({a = tolist([1]), b = "x"})"},
      },
      conformed);
}

TEST_CASE("unification") {
  check_rows(
      {
          {"number, string", "string"},
          {"number, bool", "none"},
          {"number, any", "number"},
          {"list(number), any", "any"},
          {"list(number), set(string)", "list(number)"},
          {"tuple([string]), tuple([])", "list(string)"},
          {"tuple([string]), list(number)", "list(string)"},
          {"tuple([string]), set(string)", "set(string)"},
          {"object({a = number}), object({a = string})", "object({a = string})"},
          {"object({a = number}), object({b = string})", "map(string)"},
          {"object({a = number}), map(string)", "map(string)"},
          {"object({}), tuple([])", "none"},
      },
      [](const std::string& types) {
        const std::optional<Type> common = unify(type("tuple([" + types + "])").parts());
        return common ? common->to_string() : "none";
      });
}

TEST_CASE("type expressions") {
  const std::string full = "map(object({a = optional(list(number)), b = tuple([bool, any]), c = set(string)}))";
  check_rows(
      {
          {full, full},
          {"list", "error: the type list is written like this: list(string)"},
          {"string()", "error: the type string is written"},
          {"strng", "error: there is no type \"strng\""},
          {"\"string\"", "error: a type is required"},
          {"optional(string)", "error: only an attribute"},
          {"object({\"a\" = string})", "error: an attribute of an object type needs a plain name"},
          {"object({a = string, a = bool})", "error: the object type has this attribute already"},
          {"object({a = optional(number, \"x\")})", "error: the value is of the wrong type"},
          {"object({a = optional(number, var.x)})", "error: a constant is required"},
      },
      [](const std::string& text) {
        const Checked<Constraint> read = constraint(text);
        return read ? read.value().type.to_string() : "error: " + read.error().front().message;
      });
  CHECK(type_from_json(type_to_json(type(full))).value() == type(full));
  CHECK(to_json(type_to_json(type("object({a = optional(list(any))})"))).value() ==
        R"(["object",{"a":["list","dynamic"]},["a"]])");
  CHECK_FALSE(type_from_json(parse_json(R"(["list"])").value()));
}

TEST_CASE("values cross to properties and back") {
  const Type declared = type("object({big = number, free = any, later = set(string), secret = map(string)})");
  World world;
  bind_unknowns(world, {{"later", "set(string)"}});
  const Value value = world
                          .run(R"({big = 1e30 + 0.5, free = toset([1]), later = later,
                                    secret = tomap({k = sensitive("v")})})")
                          .value();
  const costack::Value property = to_property(value, declared, DynamicSlots::typed);
  CHECK(to_json(property, {.secrets = JsonSecrets::mask, .unknowns = JsonUnknowns::mask}).value() ==
        R"({"big":)" + costack::Number::parse("1000000000000000000000000000000.5").value().to_string() +
            R"(,"free":{"type":["set","number"],"value":[1]},"later":"[unknown]","secret":{"k":"[secret]"}})");
  CHECK(from_property(property, declared, DynamicSlots::typed).value() == value);
  CHECK(from_property(to_property(value)).value().find("free")->is(Kind::tuple));

  const costack::Value hidden = costack::Value::secret(Map{{"canary", "x"}});
  CHECK(from_property(hidden, type("map(number)")).error().describe() == "at [*], a number is required");
  CHECK(from_property(hidden, type("object({})")).error().describe() == "there is no such attribute");
  CHECK_FALSE(from_property(std::nan("")));
}

TEST_CASE("values that are too deep or too large cannot be built") {
  const auto grow = [](std::size_t copies) {
    Value value = Value::string("x");
    for (std::size_t level = 0; level <= max_depth; ++level) {
      value = Value::list(std::vector(copies, value));
    }
  };
  CHECK_THROWS_WITH(grow(1), Catch::Contains("500 levels"));
  CHECK_THROWS_WITH(grow(2), Catch::Contains("512 MiB"));

  costack::Value deep;
  for (std::size_t level = 0; level <= max_depth; ++level) {
    deep = array_of(deep);
  }
  CHECK_THAT(from_property(deep).error().message, Catch::Contains("500 levels"));
}

}  // namespace
}  // namespace costack::hcl::testing
