#include <filesystem>
#include <set>
#include <unordered_map>

#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <costack/value/codec.hpp>
#include <costack/value/json.hpp>

#include "checks.hpp"

namespace costack::testing {
namespace {

using namespace std::string_literals;

BOOST_DEFINE_ENUM_CLASS(Protocol, tcp, udp)

struct Named {
  std::string name;

  friend bool operator==(const Named&, const Named&) = default;
};
BOOST_DESCRIBE_STRUCT(Named, (), (name))

struct Rule : Named {
  std::uint16_t from_port = 0;
  Protocol protocol = Protocol::tcp;
  std::optional<std::string> note;
  std::map<std::string, std::optional<std::int64_t>> limits;
  std::vector<Rule> children;

  friend bool operator==(const Rule&, const Rule&) = default;
};
BOOST_DESCRIBE_STRUCT(Rule, (Named), (from_port, protocol, note, limits, children))

struct Camel {
  static constexpr auto wire_names = WireNames::camel_case;
  int file_permission = 1;
  int default_ = 2;
  int ipv6_cidr_2 = 3;
};
BOOST_DESCRIBE_STRUCT(Camel, (), (file_permission, default_, ipv6_cidr_2))

// Stands for a type of the program layer: it can be unset, and it needs more from the decoder.
struct Handle {
  std::string name;
  bool secret = false;
};

struct Tabled {
  Handle target;
  Value extra;

  static void wire_fields(auto& field) {
    field("$ref", &Tabled::target);
    field("__extra", &Tabled::extra);
  }
};

struct PrefixingDecoder final : Decoder {
  std::string prefix = "pre-";
};

}  // namespace
}  // namespace costack::testing

template <>
struct costack::Codec<costack::testing::Handle> {
  using Handle = testing::Handle;
  static bool is_unset(const Handle& handle) { return handle.name.empty(); }
  static Value encode(const Handle& handle) { return handle.name; }
  static Result<Handle> decode(const Value& value, Decoder& decoder) {
    BOOST_OUTCOME_TRY(const std::string name, from_value<std::string>(value, decoder));
    return Handle{dynamic_cast<testing::PrefixingDecoder&>(decoder).prefix + name, decoder.inside_secret()};
  }
};

namespace costack::testing {
namespace {

Value json(std::string_view text) { return parse_json(text).value(); }

template <class T>
bool round_trips(const T& source) {
  return from_value<T>(to_value(source)).value() == source;
}

Rule random_rule(std::mt19937_64& random, int depth) {
  RandomValues values(random);
  Rule rule;
  rule.name = values.text();
  rule.from_port = static_cast<std::uint16_t>(random());
  rule.protocol = random() % 2 == 0 ? Protocol::tcp : Protocol::udp;
  rule.note = random() % 2 == 0 ? std::optional(values.text()) : std::nullopt;
  for (std::size_t count = random() % 3; count > 0; --count) {
    rule.limits[values.text()] = random() % 2 == 0 ? std::optional<std::int64_t>(random()) : std::nullopt;
  }
  for (std::size_t count = depth > 0 ? random() % 3 : 0; count > 0; --count) {
    rule.children.push_back(random_rule(random, depth - 1));
  }
  return rule;
}

TEST_CASE("anything with a codec converts to a value") {
  const Value value = Map{{"n", 3},
                          {"tags", std::map<std::string, const char*>{{"k", "v"}}},
                          {"list", Array{1, "a", Protocol::udp, std::optional<int>()}},
                          {"flags", std::vector<bool>{true, false}},
                          {"pair", std::pair("a", 1.5F)}};
  CHECK(value == json(R"({"n":3,"tags":{"k":"v"},"list":[1,"a","udp",null],"flags":[true,false],"pair":["a",1.5]})"));
  STATIC_REQUIRE_FALSE(std::is_convertible_v<std::filesystem::path, Value>);
  STATIC_REQUIRE_FALSE(std::is_convertible_v<std::byte, Value>);
}

TEST_CASE("a view encodes, even one that changes as it is read") {
  const auto squares = ranges::views::iota(0, 5) | ranges::views::filter([](int n) { return n % 2 == 0; }) |
                       ranges::views::transform([](int n) { return n * n; });
  CHECK(to_value(squares) == json("[0,4,16]"));
}

TEST_CASE("library types round-trip") {
  CHECK(round_trips(std::set<std::string>{"b", "a"}));
  CHECK(round_trips(std::array<int, 2>{1, 2}));
  CHECK(round_trips(std::vector<bool>{true, false}));
  CHECK(round_trips(std::tuple<int, std::string, bool>{1, "a", true}));
  CHECK(round_trips(std::tuple<>()));
  CHECK(round_trips(std::unordered_map<std::string, double>{{"a", 0.1}, {"b", INFINITY}}));
  CHECK(round_trips(std::vector<std::variant<std::monostate, int, double, std::string>>{1, 1.5, "a", {}}));
  CHECK(round_trips(std::vector<AssetOrArchive>{Asset::from_uri("file:///a"), Archive::from_path("b")}));
  CHECK(round_trips(std::vector<Urn>{urn_of("a"), Urn()}));
  CHECK(round_trips(ResourceReference{.urn = urn_of("a"), .id = Value::computed()}));
  CHECK(round_trips(Number::parse("1e400").value()));
  CHECK(round_trips(Map{{"a", Value::secret(1)}}));
  CHECK(round_trips(UINT64_MAX));
}

TEST_CASE("random structs round-trip through values and JSON") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    const Rule rule = random_rule(random, 2);
    RC_ASSERT(from_value<Rule>(json(to_json(rule).value())).value() == rule);
  });
}

TEST_CASE("only an unset field is left out") {
  Rule rule;
  rule.limits = {{"__x", std::nullopt}, {"", 1}, {"a\0b"s, 2}};
  CHECK(to_value(rule) == json(R"({"name":"","from_port":0,"protocol":"tcp","children":[],
                                   "limits":{"__x":null,"":1,"a\u0000b":2}})"));
  CHECK(round_trips(rule));
  CHECK(to_value(std::vector<std::optional<int>>{{}, 1}) == json("[null,1]"));
  CHECK(to_value(Tabled{}) == json(R"({"__extra":null})"));
}

TEST_CASE("a struct can ask for camel case") {
  CHECK(to_value(Camel{}) == json(R"({"filePermission":1,"default":2,"ipv6Cidr2":3})"));
  CHECK(from_value<Camel>(json(R"({"filePermission":7,"default":8,"ipv6Cidr2":9,"other":0})")).value().default_ == 8);
}

TEST_CASE("a codec gets the derived decoder, and learns of an enclosing secret") {
  PrefixingDecoder decoder;
  const Value object = Map{{"$ref", "a"}, {"__extra", Value::secret(Value::computed())}};
  const Tabled tabled = from_value<Tabled>(object, decoder).value();
  CHECK(tabled.target.name == "pre-a");
  CHECK(tabled.extra == Value::secret(Value::computed()));
  CHECK_FALSE(tabled.target.secret);
  CHECK(from_value<Tabled>(Value::secret(object), decoder).value().target.secret);
}

TEST_CASE("typed targets look through wrappers and refuse unknowns") {
  const Value wrapped = Value::output({.value = Value::secret(Array{Value::secret(1)})});
  CHECK(from_value<std::vector<int>>(wrapped).value() == std::vector{1});
  CHECK(from_value<Value>(wrapped).value() == wrapped);
  CHECK_FALSE(from_value<std::optional<int>>(Value::output({.value = nullptr, .secret = true})).value());
  CHECK(from_value<std::optional<Value>>(Value::secret(nullptr)).value().value().is_secret());
  CHECK(error_text(from_value<std::vector<int>>(Array{1, Value::computed()})) == "[1]: expected number, got unknown");
  CHECK(error_text(from_value<std::optional<int>>(Value::output({}))) == "expected number, got unknown");
}

TEST_CASE("a reference reads as its id, or else its URN") {
  const Urn urn = urn_of("a");
  CHECK(from_value<std::string>(ResourceReference{.urn = urn, .id = "i-1"}).value() == "i-1");
  CHECK(from_value<std::string>(ResourceReference{.urn = urn, .id = Value::secret("i-1")}).value() == "i-1");
  CHECK(from_value<std::string>(ResourceReference{.urn = urn}).value() == urn.str());
  CHECK(from_value<Urn>(ResourceReference{.urn = urn, .id = "i-1"}).value() == urn);
  CHECK(error_text(from_value<std::string>(ResourceReference{.urn = urn, .id = Value::computed()})) ==
        "expected string, got unknown");
}

TEST_CASE("a mismatch names the path and the types, never the value") {
  const auto with = [](const std::string& key, const Value& value) {
    Map rule = to_value(Rule{}).as_object();
    rule.set(key, value);
    Decoder decoder("rules");
    return error_text(from_value<std::vector<Rule>>(Array{rule}, decoder));
  };
  CHECK(with("name", Value::secret(Map{{"canary", 1}})) == "rules[0].name: expected string, got secret<object>");
  CHECK(with("from_port", 70000) == "rules[0].from_port: expected an integer from 0 to 65535, got another number");
  CHECK(with("protocol", "canary") == R"(rules[0].protocol: expected one of "tcp", "udp", got another string)");
  CHECK(with("limits", Map{{"a.b\x1b", "x"}}) == R"(rules[0].limits["a.b\u001b"]: expected number, got string)");
  CHECK(with("limits", Value::secret(Map{{"canary", "x"}})) == "rules[0].limits[secret]: expected number, got string");
  CHECK(with("children", Value::secret(Array{Map{}})) == "rules[0].children[0].name: a required property is missing");
  CHECK(error_text(from_value<double>(INT64_MAX)) == "expected a number that a double holds, got another number");
  CHECK(error_text(from_value<std::array<int, 2>>(Array{1})) == "expected an array of length 2, got another length");
  CHECK(error_text(from_value<std::pair<int, int>>(Array{"a", true})) == "[0]: expected number, got string");
  CHECK(error_text(from_value<Urn>("canary")) == "expected a URN, got string");
  CHECK(thrown_code([] { return to_value(static_cast<Protocol>(9)); }) == Errc::invalid_argument);
}

TEST_CASE("an error that shows a map's key can still be redacted") {
  const Error error = from_value<std::map<std::string, int>>(Map{{"canary", "x"}}).error();
  CHECK_THAT(error.what(), Catch::Contains("canary"));
  CHECK_THAT(error.redacted().what(), !Catch::Contains("canary"));
}

TEST_CASE("a decoder can put defaults in the place of what is absent") {
  Decoder decoder({}, Decoder::Absent::use_default);
  CHECK(from_value<Camel>(Map{}, decoder).value().default_ == 2);
  CHECK(from_value<std::vector<int>>(Array{nullptr, 1}, decoder).value() == std::vector{0, 1});
  CHECK(from_value<std::variant<int, std::monostate>>(nullptr, decoder).value().index() == 1);
  CHECK(from_value<int>(Value::computed(), decoder).has_error());
  CHECK(error_text(from_value<int>(nullptr)) == "expected number, got null");
}

TEST_CASE("JSON is written in key order, compact or indented") {
  const Value value = Map{{"b", Array{1, Map{}, Array{}}}, {"a", Value::output({.value = "\"\n\x01é"})}};
  CHECK(to_json(value).value() == R"({"a":"\"\n\u0001é","b":[1,{},[]]})");
  CHECK(to_json(Map{{"b", Array{1, Map{}}}}, {.indent = 2}).value() == "{\n  \"b\": [\n    1,\n    {}\n  ]\n}");
}

TEST_CASE("JSON numbers are exact") {
  const std::string text = GENERATE("9007199254740993", "18446744073709551617", "0.1", "-0", "1e+400", "5e-324",
                                    "2.2250738585072014e-308", "0.12345678901234567890123456789");
  CHECK(to_json(json(text)).value() == text);
  CHECK(to_json(json("[" + text + "," + text + "]")).value() == "[" + text + "," + text + "]");
}

TEST_CASE("JSON is read as people save it") {
  CHECK(json("\xef\xbb\xbf\r\n{\"a\": 1,\r\n \"a\": \"\\ud83d\\ude00\"}\r\n\r\n") == Value(Map{{"a", "😀"}}));
  CHECK_THAT(error_text(parse_json("\xff\xfe{")), Catch::Contains("UTF-16"));
}

TEST_CASE("bad JSON is located and not quoted") {
  CHECK(error_text(parse_json("{\n  \"é\": canary\n}")) == "JSON line 2, column 8: syntax error");
  CHECK(error_text(parse_json("1 2")) == "JSON line 1, column 3: extra data");
  const std::string text = GENERATE("", " ", "[1,]", "{\"a\"", "\"\xff\"", "01", "-", "1.", "NaN", "// c\n1");
  CHECK(parse_json(text).error().code() == Errc::invalid_argument);
}

TEST_CASE("JSON may nest as deep as a value, and no deeper") {
  const Value deepest = nested_arrays(max_value_depth);
  const std::string text = to_json(deepest).value();
  CHECK(json(text) == deepest);
  CHECK(parse_json("[" + text + "]").error().code() == Errc::limit_exceeded);
  CHECK(parse_json(std::string(1'000'000, '[')).error().code() == Errc::limit_exceeded);
}

TEST_CASE("random values round-trip through JSON") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    const Value value = random_value(random, ValueShape::json());
    RC_ASSERT(json(to_json(value, {.indent = random() % 3}).value()) == value);
  });
}

TEST_CASE("secrets and unknowns reach JSON only on request") {
  const Value secret = Map{{"a", Value::secret(Map{{"canary", 1}})}};
  CHECK(error_text(to_json(secret)) == "a: a secret is written as JSON only on request");
  CHECK(to_json(Value::output({.value = 1, .secret = true})).has_error());
  CHECK(to_json(secret, {.secrets = JsonSecrets::mask}).value() == R"({"a":"[secret]"})");
  CHECK(to_json(secret, {.secrets = JsonSecrets::reveal}).value() == R"({"a":{"canary":1}})");
  CHECK(error_text(to_json(Array{Value::computed()})) == "[0]: JSON cannot hold an unknown");
  CHECK(to_json(Value::computed(), {.unknowns = JsonUnknowns::mask}).value() == R"("[unknown]")");
  CHECK(error_text(to_json(Value::secret(Map{{"canary", NAN}}), {.secrets = JsonSecrets::reveal})) ==
        "[secret]: JSON cannot hold NaN or an infinity");
}

TEST_CASE("what JSON cannot hold is refused by path") {
  struct Pending final : Deferred {};
  CHECK(error_text(to_json(Map{{"a", Asset()}})) == "a: expected a kind that JSON has, got asset");
  CHECK(error_text(to_json(Value::deferred(std::make_shared<Pending>()))) ==
        "expected a kind that JSON has, got deferred");
  const std::string bytes =
      GENERATE("\x1f\x8b", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82");
  CHECK(error_text(to_json(Map{{"a", bytes}})) == "a: JSON cannot hold text that is not UTF-8");
}

TEST_CASE("replacers work in both directions, and on structs") {
  const Replacers outward{
      .key = [](std::string_view key) { return key == "name" ? std::optional("Name"s) : std::nullopt; },
      .value =
          [](const Value& node) {
            return node.is_secret() ? std::optional<Value>(Map{{"sealed", node.as_secret()}}) : std::nullopt;
          }};
  const Replacers inward{
      .key = [](std::string_view key) { return key == "Name" ? std::optional("name"s) : std::nullopt; },
      .value =
          [](const Value& node) {
            const Value* sealed = node.is_object() ? node.as_object().find("sealed") : nullptr;
            return sealed != nullptr ? std::optional(Value::secret(*sealed)) : std::nullopt;
          }};
  const Value value = Array{Map{{"name", Value::secret("a")}}};
  const std::string text = to_json(value, {.replacers = outward}).value();
  CHECK(text == R"([{"Name":{"sealed":"a"}}])");
  CHECK(parse_json(text, {.replacers = inward}).value() == value);
  CHECK(replace(Named{"a"}, outward).value() == json(R"({"Name":"a"})"));
  CHECK(replace(Map{{"name", 1}, {"Name", 2}}, outward).error().code() == Errc::invalid_argument);
}

}  // namespace
}  // namespace costack::testing
