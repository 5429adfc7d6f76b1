#include <bit>
#include <cmath>
#include <limits>
#include <unordered_set>

#include <costack/value/version.hpp>

#include "checks.hpp"
#include "value/base64.hpp"

namespace costack::testing {
namespace {

Number number(std::string_view text) { return Number::parse(text).value(); }
Version version(std::string_view text) { return Version::parse(text).value(); }

TEST_CASE("base64 makes the round trip, with or without padding, and refuses other text") {
  CHECK(costack::to_base64("any") == "YW55");
  std::string bytes;
  for (int size = 0; size < 300; ++size) {
    const std::string text = costack::to_base64(bytes);
    CHECK(costack::from_base64(text) == bytes);
    CHECK(costack::from_base64(text.substr(0, text.find('='))) == bytes);
    bytes += static_cast<char>(size * 37);
  }
  for (const char* bad : {"Y", "YW5!", "YQ=", "YQ===", "YW55=", "YQ==YQ==", " YW55"}) {
    CHECK_FALSE(costack::from_base64(bad).has_value());
  }
}

TEST_CASE("a number has one text, however it was written") {
  const auto [written, canonical] = GENERATE(table<std::string, std::string>({
      {"0", "0"},
      {"-0", "-0"},
      {"0.000e7", "0"},
      {"+007", "7"},
      {"1.50", "1.5"},
      {".5", "0.5"},
      {"5.", "5"},
      {"12E2", "1200"},
      {"1e20", "100000000000000000000"},
      {"1e21", "1e+21"},
      {"1e23", "1e+23"},
      {"0.000001", "0.000001"},
      {"0.0000001", "1e-7"},
      {"5e-324", "5e-324"},
      {"1e400", "1e+400"},
      {"-1.25e-400", "-1.25e-400"},
      {"-9223372036854775808", "-9223372036854775808"},
      {"9223372036854775808", "9223372036854775808"},
      {"18446744073709551615", "18446744073709551615"},
      {"123456789012345678901234567891", "123456789012345678901234567891"},
      {"3.14159265358979323846264338327950", "3.1415926535897932384626433832795"},
      {"NaN", "NaN"},
      {"-Infinity", "-Infinity"},
  }));
  CHECK(number(written).to_string() == canonical);
  CHECK(number(written) == number(canonical));
}

TEST_CASE("text that is no number is refused") {
  const std::string text = GENERATE("", "-", ".", "e5", "1e", "1e+", "1 ", " 1", "0x10", "1.2.3", "+-1", "inf", "1_0");
  CHECK(Number::parse(text).error().code() == Errc::invalid_argument);
}

TEST_CASE("a huge exponent is refused") {
  CHECK(number("1e999999999").to_string() == "1e+999999999");
  CHECK(Number::parse("10e999999999").error().code() == Errc::limit_exceeded);
  CHECK(Number::parse("1e-99999999999999999999999").error().code() == Errc::limit_exceeded);
}

TEST_CASE("numbers are equal across representations") {
  CHECK(Number(1) == Number(1.0));
  CHECK(Number(0) == Number(-0.0));
  CHECK(number("0.1") == Number(0.1));
  CHECK(Number(0.1F) == Number(0.1));
  CHECK(Number(0x1p63) == Number(std::uint64_t{1} << 63U));
  CHECK(Number(0x1p70) == number("1180591620717411303424"));
  CHECK(Number(NAN) == number("NaN"));
  CHECK(Number(0x1p53) != Number((std::int64_t{1} << 53) + 1));
  CHECK(number("0.10000000000000001") != Number(0.1));
}

TEST_CASE("a conversion never rounds") {
  CHECK(number("9007199254740992").to<double>() == 0x1p53);
  CHECK(number("1.7976931348623157e308").to<double>() == std::numeric_limits<double>::max());
  const std::string inexact = GENERATE("9007199254740993", "1152921504606847000", "9223372036854775807",
                                       "18446744073709551615", "0.10000000000000001", "1e400", "1e-400");
  CHECK_FALSE(number(inexact).to<double>());
}

TEST_CASE("a conversion checks its range") {
  CHECK(Number(255).to<std::uint8_t>() == 255);
  CHECK(Number(-0.0).to<unsigned>() == 0U);
  CHECK(Number(0.1).to<float>() == 0.1F);
  CHECK(Number(static_cast<double>(0.1F)).to<float>() == 0.1F);
  CHECK(Number(INFINITY).to<float>() == INFINITY);
  CHECK_FALSE(Number(256).to<std::uint8_t>());
  CHECK_FALSE(Number(-1).to<std::uint64_t>());
  CHECK_FALSE(Number(1.5).to<int>());
  CHECK_FALSE(Number(NAN).to<int>());
  CHECK_FALSE(Number(0x1p63).to<std::int64_t>());
  CHECK_FALSE(Number(0x1p64).to<std::uint64_t>());
  CHECK_FALSE(Number(16777217).to<float>());
  CHECK_FALSE(Number(1e300).to<float>());
  CHECK(number("0.10000000000000001").nearest_double() == 0.1);
  CHECK(number("-1e400").nearest_double() == -INFINITY);
  CHECK(number("1e-400").nearest_double() == 0);
}

TEST_CASE("every machine number survives its text") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    const std::uint64_t bits = random();
    const auto through_text = [](auto source) { return number(Number(source).to_string()).to<decltype(source)>(); };
    RC_ASSERT(through_text(bits) == bits);
    RC_ASSERT(through_text(static_cast<std::int64_t>(bits)) == static_cast<std::int64_t>(bits));
    const double whole = std::ldexp(static_cast<double>(bits >> 11U), static_cast<int>(random() % 30));
    for (const double real : {std::bit_cast<double>(bits), whole}) {
      RC_ASSERT((std::isnan(real) || through_text(real) == real));
    }
    const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    RC_ASSERT((std::isnan(single) || through_text(single) == single));
  });
}

TEST_CASE("an integer converts to a double exactly when its significant bits fit") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    const std::uint64_t odd = (random() >> 8U >> (random() % 8)) | 1U;
    const std::uint64_t integer = odd << (random() % 9);
    RC_ASSERT(Number(integer).to_string() == std::to_string(integer));
    RC_ASSERT(Number(integer).to_double().has_value() == (std::bit_width(odd) <= 53));
  });
}

TEST_CASE("a decimal keeps every digit") {
  check_property([] {
    const std::string digits = *rc::gen::container<std::string>(rc::gen::inRange('0', ':'));
    const std::string text = "7." + digits + "3";
    RC_ASSERT(number(text).to_string() == text);
  });
}

TEST_CASE("a URN is made by Pulumi's rule and taken apart again") {
  const Urn root = Urn::make("dev", "app", {}, root_stack_type, "app-dev");
  const Urn site = Urn::make("dev", "app", root, "my:web:Site", "site");
  const Urn file = Urn::make("dev", "app", site, "local:index/file:File", "a::b$c");
  CHECK(site.str() == "urn:pulumi:dev::app::my:web:Site::site");
  CHECK(file.str() == "urn:pulumi:dev::app::my:web:Site$local:index/file:File::a::b$c");
  CHECK(file.stack() == "dev");
  CHECK(file.project() == "app");
  CHECK(file.qualified_type() == "my:web:Site$local:index/file:File");
  CHECK(file.type() == "local:index/file:File");
  CHECK(file.name() == "a::b$c");
  CHECK(Urn::parse(file.str()).value() == file);
  CHECK(Urn::parse("urn:pulumi:s::p::t::").value().name().empty());
}

TEST_CASE("a URN is a small ordered key") {
  STATIC_REQUIRE(sizeof(Urn) == sizeof(void*));
  CHECK(Urn() == Urn(""));
  CHECK(Urn().empty());
  CHECK(urn_of("a") < urn_of("b"));
  CHECK(std::unordered_set<Urn>{urn_of("a"), urn_of("a"), urn_of("b")}.size() == 2);
}

TEST_CASE("a malformed URN is refused, or has empty parts if unchecked") {
  const std::string text = GENERATE("", "name", "urn:pulumi:", "urn:pulumi:s::p::t", "urn:other:s::p::t::n");
  CHECK(Urn::parse(text).error().code() == Errc::invalid_argument);
  CHECK(Urn(text).name().empty());
}

TEST_CASE("versions parse tolerantly") {
  CHECK(version(" v1\r\n").to_string() == "1.0.0");
  CHECK(version("1.02").to_string() == "1.2.0");
  CHECK(version("1.2.3-rc-1.2+a-b.5").to_string() == "1.2.3-rc-1.2+a-b.5");
  CHECK(version("1.2.3+a-b").pre_release.empty());
  const std::string text =
      GENERATE("", "v", "1.", "1..2", "1.2.3.4", "1.x", "-1", "1-", "1+", "1-a..b", "1-a_b", "99999999999999999999");
  CHECK(Version::parse(text).error().code() == Errc::invalid_argument);
}

TEST_CASE("versions sort by number, then by pre-release") {
  const std::array ascending{"0.9.9", "1-2",     "1-10",     "1-99999999999999999999999",
                             "1-dev", "1-dev.3", "1-dev.20", "1-dev.x",
                             "1-rc",  "1",       "1.0.1",    "1.2",
                             "1.10",  "2"};
  for (std::size_t left = 0; left < ascending.size(); ++left) {
    for (std::size_t right = 0; right < ascending.size(); ++right) {
      CAPTURE(ascending[left], ascending[right]);
      CHECK(((version(ascending[left]) <=> version(ascending[right])) == (left <=> right)));
    }
  }
  CHECK(version("1+a") == version("1+b"));
}

}  // namespace
}  // namespace costack::testing
