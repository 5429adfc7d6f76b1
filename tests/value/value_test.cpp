#include <thread>

#include <costack/value/property_path.hpp>
#include <costack/value/rewrite.hpp>

#include "checks.hpp"

namespace costack::testing {
namespace {

using namespace std::string_literals;

struct Pending final : Deferred {};

PropertyPath path(std::string_view text) { return PropertyPath::parse(text).value(); }

TEST_CASE("braces and conversions give what they look like") {
  const Value one = 1;
  const Array none;
  CHECK(Value{one}.is_number());
  CHECK(Value(nullptr).is_null());
  CHECK(Value(static_cast<const char*>(nullptr)).is_null());
  CHECK(Value(0).is_number());
  CHECK(Value(Array{Array{}, Array{1}}).to_string() == "[[], [1]]");
  CHECK(Value(array_of(Array{1, 2})).to_string() == "[[1, 2]]");
  CHECK(Value(array_of(none)).to_string() == "[[]]");
  CHECK(Value(Array{Map{}}).to_string() == "[{}]");
  CHECK(Value(Array{"a", "b"}).to_string() == R"(["a", "b"])");
  CHECK(Value(Map{{"a", "b"}}).to_string() == R"({"a": "b"})");
  CHECK(Value(Map{{"c", "d"}, {"a", "b"}}).to_string() == R"({"a": "b", "c": "d"})");
  CHECK(Value(Map{{"a", 0}, {"b", false}, {"c", Map{}}}).to_string() == R"({"a": 0, "b": false, "c": {}})");
  STATIC_REQUIRE_FALSE(std::is_convertible_v<int*, Value>);
  STATIC_REQUIRE_FALSE(std::is_convertible_v<void (*)(), Value>);
  STATIC_REQUIRE_FALSE(std::is_convertible_v<char, Value>);
}

TEST_CASE("a string of any length keeps its bytes, and claims no contents") {
  for (std::size_t size = 0; size < 40; ++size) {
    const std::string text = std::string(size, '\xff') + '\0';
    const Value value = text;
    CHECK(value.as_string() == text);
    CHECK(value == Value(text));
    CHECK(Value(Array{value}).depth() == 1);
    CHECK_FALSE(Value(Array{value}).contains_secrets());
  }
}

TEST_CASE("reading the wrong kind names both types and no value") {
  CHECK(thrown_code([] { return Value(1).as_bool(); }) == Errc::type_mismatch);
  CHECK_THROWS_WITH(Value::secret("hunter2").as_string(), "expected string, got secret<string>");
}

TEST_CASE("a map is sorted, keeps any key, and lets the last of equal keys win") {
  Map map(Map::Entries{{"b", 1}, {"", 2}, {"__x", nullptr}, {"a\0z"s, 4}, {"b", 5}, {"a", 6}, {"é", 7}});
  CHECK(Value(map).to_string() == R"({"": 2, "__x": null, "a": 6, "a\u0000z": 4, "b": 5, "é": 7})");
  map.set("b", true);
  map.set("aa", 1);
  CHECK(map.at("b").as_bool());
  CHECK(map.erase("aa"));
  CHECK_FALSE(map.erase("aa"));
  CHECK(map.find("aa") == nullptr);
  CHECK(thrown_code([&map] { return map.at("aa"); }) == Errc::not_found);
}

TEST_CASE("bulk construction agrees with setting one key at a time") {
  check_property([](const std::vector<std::pair<std::string, int>>& pairs) {
    Map one_by_one;
    for (const auto& [key, number] : pairs) {
      one_by_one.set(key, number);
    }
    RC_ASSERT(Map(Map::Entries(pairs.begin(), pairs.end())) == one_by_one);
  });
}

TEST_CASE("deep checks enter every wrapper") {
  const Value known = Value::output({.value = Array{Value::computed(), Value::secret(1)}});
  CHECK(known.contains_unknowns());
  CHECK(known.contains_secrets());
  CHECK_FALSE(known.is_unknown());
  CHECK_FALSE(known.is_concealed());
  for (const Value& both : {Value::secret(Value::computed()), Value::output({.secret = true})}) {
    CHECK(both.is_unknown());
    CHECK(both.is_concealed());
    CHECK(both.type_string() == "secret<unknown>");
  }
  CHECK(Value::secret(Map{{"a", Value::deferred(std::make_shared<Pending>())}}).contains_deferred());
  CHECK(Value::computed().has_value());
  CHECK_FALSE(Value::output({}).has_value());
}

TEST_CASE("the cached checks agree with a walk") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    const Value value = random_value(random);
    bool unknowns = false;
    bool secrets = false;
    bool outputs = false;
    bool resources = false;
    walk(value, [&](const Value& node) {
      unknowns |= node.is_computed() || (node.is_output() && !node.as_output().value);
      secrets |= node.is_secret() || (node.is_output() && node.as_output().secret);
      outputs |= node.is_output();
      resources |= node.is_resource();
      return !node.is_resource();
    });
    RC_ASSERT(value.contains_unknowns() == unknowns);
    RC_ASSERT(value.contains_secrets() == secrets);
    RC_ASSERT(value.contains_outputs() == outputs);
    RC_ASSERT(value.contains_resources() == resources);
    const Value stripped = strip_wrappers(value);
    RC_ASSERT((!stripped.contains_secrets() && !stripped.contains_outputs()));
    RC_ASSERT(stripped.contains_unknowns() == unknowns);
  });
}

TEST_CASE("values built alike are equal, and others are not") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    std::mt19937_64 again = random;
    const Value value = random_value(random, {.raw_bytes = true});
    RC_ASSERT(value == random_value(again, {.raw_bytes = true}));
    const Value other = random_value(random);
    RC_ASSERT((value.to_string() == other.to_string() || value != other));
  });
  CHECK(Value::secret(1) != Value(1));
  CHECK(Value::secret(Value::secret(1)) == Value::secret(1));
  CHECK(Value(Map{{"a", nullptr}}) != Value(Map{}));
  CHECK(Value(Asset::from_text("a")) != Value(Asset::from_path("a")));
  CHECK(Value(Archive()) == Value(Archive::from_assets({})));
  CHECK(Value::output({.dependencies = {urn_of("b"), urn_of("a"), urn_of("b")}}) ==
        Value::output({.dependencies = {urn_of("a"), urn_of("b")}}));
}

TEST_CASE("a reference with no id differs from one whose id is unknown") {
  const Value component = ResourceReference{.urn = urn_of("a")};
  const Value pending = ResourceReference{.urn = urn_of("a"), .id = Value::computed()};
  CHECK(component != pending);
  CHECK(component == Value(ResourceReference{.urn = urn_of("a"), .package_version = "2.0.0"}));
  CHECK_FALSE(pending.contains_unknowns());
  CHECK(Value(ResourceReference{.urn = urn_of("a"), .id = Value::secret("id")}).contains_secrets());
}

TEST_CASE("printing shows no secret and no control character") {
  const Value value = Array{Value::secret(Map{{"canary", 1}}),
                            Value::output({.value = "canary", .secret = true}),
                            Value::output({.value = Array{Value::secret("canary")}}),
                            ResourceReference{.urn = Urn("u"), .id = Value::secret("canary")},
                            Value::computed(),
                            "\x1b[2J\n\xc2\x9b\xff\"",
                            Archive::from_assets({{"f", Asset::from_path("p")}})};
  std::ostringstream out;
  out << value;
  CHECK(out.str() == R"x([[secret], [secret], [[secret]], resource("u", [secret]), [unknown], )x"
                     R"x("\u001b[2J\n\u009b\xff\"", archive({"f": asset(path "p")})])x");
}

TEST_CASE("a map 300 deep with a secret at each level works") {
  const auto build = [] {
    Value value = "leaf";
    for (int level = 0; level < 300; ++level) {
      value = Value::secret(Map{{"k", value}});
    }
    return value;
  };
  CHECK(build().depth() == 600);
  CHECK(build() == build());
  CHECK(strip_wrappers(build()).depth() == 300);
}

TEST_CASE("nesting past the limit is refused") {
  const Value deepest = nested_arrays(max_value_depth);
  CHECK(deepest == nested_arrays(max_value_depth));
  CHECK(deepest.to_string().size() == 2 * max_value_depth + 1);
  CHECK(rewrite_bottom_up(deepest, [](const Value&) { return std::nullopt; }).same_as(deepest));
  CHECK(thrown_code([&] { return Value(Array{deepest}); }) == Errc::limit_exceeded);
  CHECK(thrown_code([&] { return Value::secret(deepest); }) == Errc::limit_exceeded);
  CHECK(thrown_code([&] { return Value::output({.value = deepest}); }) == Errc::limit_exceeded);
  Archive archive;
  while (archive.depth() < max_value_depth) {
    archive = Archive::from_assets({{"a", archive}});
  }
  CHECK(thrown_code([&] { return Archive::from_assets({{"a", archive}}); }) == Errc::limit_exceeded);
}

TEST_CASE("copies can be made and dropped on many threads") {
  std::array<bool, 4> intact{};
  std::vector<std::jthread> threads;
  {
    const std::string text(100, 'x');
    const Value shared = Map{{"text", text}};
    for (bool& result : intact) {
      threads.emplace_back([shared, text, &result] {
        result = Array(10'000, shared.as_object().at("text")).back().as_string() == text;
      });
    }
  }
  threads.clear();
  CHECK(intact == std::array{true, true, true, true});
}

TEST_CASE("a rewrite keeps wrappers and shares what it leaves alone") {
  const Value untouched = Array{"x", "y"};
  const auto build = [&untouched](const Value& leaf) -> Value {
    return Map{{"a", untouched},
               {"b", Value::output({Value::secret(Array{"z", leaf}), true, {urn_of("r")}})},
               {"c", ResourceReference{.urn = urn_of("r"), .id = leaf}}};
  };
  const Value rewritten = rewrite_top_down(build(Value::deferred(std::make_shared<Pending>())), [](const Value& node) {
    return node.is_deferred() ? std::optional<Value>("done") : std::nullopt;
  });
  CHECK(rewritten == build("done"));
  CHECK(rewritten.as_object().at("a").same_as(untouched));
  CHECK_FALSE(rewritten.contains_deferred());
}

TEST_CASE("rewrites go in the order that they name") {
  const ValueReplacer first_element = [](const Value& node) {
    return node.is_array() ? std::optional(node.as_array().front()) : std::nullopt;
  };
  CHECK(rewrite_top_down(nested_arrays(3), first_element) == nested_arrays(2));
  CHECK(rewrite_bottom_up(nested_arrays(3), first_element) == nested_arrays(0));
}

TEST_CASE("property paths parse as Pulumi's do") {
  using Segments = std::vector<PropertyPath::Segment>;
  CHECK(path("").empty());
  CHECK(path("a.b[2][0].c-d").segments() == Segments{"a", "b", 2U, 0U, "c-d"});
  CHECK(path(R"(["x.y"]["say \"hi\""][""])").segments() == Segments{"x.y", "say \"hi\"", ""});
  CHECK(path("a.[1]") == path("a[1]"));
  CHECK(path("a.*") == path("a[*]"));
  CHECK(path(R"(a["*"])").to_string() == "a[*]");
  CHECK(path(R"(["a"]["b-c"].d)").to_string() == R"(a["b-c"].d)");
  CHECK(error_text(PropertyPath::parse("a[1")) == "expected a closing bracket at position 4 of a property path");
  const std::string text = GENERATE(".", ".a", "a.", "[", "[]", "[x]", "[-1]", "[1x]", R"(["a)", R"(["a")", R"(["a\"])",
                                    "[99999999999999999999]");
  CHECK(PropertyPath::parse(text).error().code() == Errc::invalid_argument);
}

TEST_CASE("a printed path parses as itself, and finds what was set there") {
  check_property([] {
    std::mt19937_64 random = drawn_engine();
    RandomValues values(random);
    PropertyPath place;
    for (std::size_t count = 1 + random() % 4; count > 0; --count) {
      const std::string key = values.text();
      const bool writable = !key.ends_with('\\') || key.find_first_of(".[") == std::string::npos;
      place = writable && random() % 3 != 0 ? place.child(key) : place.child(random() % 5);
    }
    RC_ASSERT(path(place.to_string()) == place);
    const Value leaf = values.value();
    const Value root = place.set({}, leaf).value();
    RC_ASSERT(place.get(root).value() == leaf);
    RC_ASSERT(place.get(place.erase(root)).value_or(nullptr).is_null());
  });
}

TEST_CASE("a path keeps the marks of what it leads through") {
  const Value root = Map{{"db", Value::secret(Map{{"password", "p"}})},
                         {"net", Value::output({.value = Array{"a"}, .dependencies = {urn_of("r")}})},
                         {"later", Value::secret(Value::computed())}};
  CHECK(path("db.password").get(root).value() == Value::secret("p"));
  CHECK(path("net[0]").get(root).value() == Value::output({.value = "a", .dependencies = {urn_of("r")}}));
  CHECK(path("later.x[3]").get(root).value() == Value::secret(Value::computed()));
  CHECK_FALSE(path("net[1]").get(root));
  CHECK_FALSE(path("db[0]").get(root));
  CHECK(path("db.user").set(root, "u").value().as_object().at("db") ==
        Value::secret(Map{{"password", "p"}, {"user", "u"}}));
  CHECK(path("db.password").erase(root).as_object().at("db") == Value::secret(Map{}));
}

TEST_CASE("setting and erasing keep elements in their places") {
  const Value root = Map{{"a", Array{1, 2}}};
  CHECK(path("a[3].b").set(root, 4).value().to_string() == R"({"a": [1, 2, null, {"b": 4}]})");
  CHECK(path("a[0]").erase(root).to_string() == R"({"a": [null, 2]})");
  CHECK(path("a[0].x").erase(root).same_as(root));
  CHECK(error_text(path("a[1].b").set(root, 4)) == "a[1]: expected object, got number");
  CHECK(path("a[18446744073709551615]").set(root, 4).error().code() == Errc::limit_exceeded);
  const PropertyPath long_path(std::vector<PropertyPath::Segment>(100'000, "a"));
  CHECK(long_path.set({}, 1).error().code() == Errc::limit_exceeded);
}

TEST_CASE("a wildcard matches any key or index") {
  CHECK(path("a[*].b").contains(path("a[2].b.c")));
  CHECK(path("*").contains(path("x")));
  CHECK_FALSE(path("a.b").contains(path("a")));
  CHECK_FALSE(path("a[0]").contains(path("a[*]")));
  CHECK_FALSE(path("a[0]").contains(path("a.0")));
  const Value root = Map{{"x", Array{Map{{"b", 1}}, 2}}, {"y", Value::secret(Map{{"k", Map{{"b", 3}}}})}};
  CHECK(path("*[*].b").expand(root) == std::vector{path("x[0].b"), path("y.k.b")});
}

}  // namespace
}  // namespace costack::testing
