// What needs no process: typed values, and the defaults of a provider written in C++.

#include <random>

#include <costack/provider/diff.hpp>

#include "support/random_value.hpp"
#include "tofu/change.hpp"
#include "tofu/consistency.hpp"
#include "tofu/convert.hpp"
#include "tofu/harness.hpp"
#include "tofu/msgpack.hpp"

namespace costack::testing {
namespace {

using namespace std::string_literals;
using namespace tofu;

Type type_of(std::string_view json) { return parse_type(parse_json(json).value()); }

Value typed(const Type& type, const Value& inputs) {
  std::vector<CheckFailure> failures;
  Value value = to_typed(type, inputs, failures);
  INFO((failures.empty() ? "" : failures[0].path.to_string() + ": " + failures[0].reason));
  REQUIRE(failures.empty());
  return value;
}

class Shapes {
 public:
  Value type(int depth) {
    static constexpr std::array names{"string", "number", "bool", "dynamic", "list", "set", "map", "tuple", "object"};
    const std::string name = names.at(below(depth == 0 ? 4 : names.size()));
    if (name == "tuple") {
      return array_of(name, array_of(type(depth - 1), type(depth - 1)));
    }
    if (name == "object") {
      return array_of(name, Map{{values_.text(), type(depth - 1)}, {values_.text(), type(depth - 1)}});
    }
    return name == "list" || name == "set" || name == "map" ? Value(array_of(name, type(depth - 1))) : Value(name);
  }

  Value value(const Type& type) {
    if (below(8) == 0) {
      return below(2) == 0 ? Value() : Value::computed();
    }
    switch (type.kind) {
      case Type::Kind::dynamic:
        return values_.value();
      case Type::Kind::string:
        return values_.text() + std::string(below(50) == 0 ? below(70'000) : 0, 'x');
      case Type::Kind::number:
        return below(2) == 0 ? Number(static_cast<std::int64_t>(random_()) >> below(64))
                             : Number::parse(std::to_string(random_()) + "e-" + std::to_string(below(30))).value();
      case Type::Kind::boolean:
        return below(2) == 0;
      default:
        return parts(type);
    }
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  Value parts(const Type& type) {
    const bool fixed = type.kind == Type::Kind::tuple || type.kind == Type::Kind::object;
    Array elements;
    Map entries;
    for (std::size_t i = 0, count = fixed ? type.members.size() : below(20); i < count; ++i) {
      elements.push_back(value(type.part(i).type));
      entries.set(fixed ? type.part(i).name : values_.text(), elements.back());
    }
    return type.is_sequence() ? Value(elements) : Value(entries);
  }

  std::mt19937_64 random_{4};
  RandomValues values_{
      random_,
      {.depth = 2, .secrets = false, .outputs = false, .assets = false, .resources = false, .non_finite = false}};
};

TEST_CASE("random values survive MessagePack and JSON, and damaged bytes only throw") {
  Shapes shapes;
  for (int round = 0; round < 2000; ++round) {
    const Value json = shapes.type(round % 4);
    INFO("round " << round << ", type " << json);
    const Type type = parse_type(json);
    const Value value = typed(type, shapes.value(type));
    std::string bytes = to_msgpack(type, value);
    REQUIRE(from_msgpack(type, bytes) == value);
    REQUIRE(typed(type, to_outputs(type, value)) == value);
    const Value known = without_unknowns(type, value);
    REQUIRE(from_state_json(type, parse_json(to_json(known).value()).value()) == known);
    REQUIRE_FALSE(departure_from_plan(type, value, known));

    REQUIRE_THROWS_AS(from_msgpack(type, bytes.substr(0, shapes.below(bytes.size()))), Error);
    bytes[shapes.below(bytes.size())] = static_cast<char>(shapes.below(256));
    try {
      const Value other = from_msgpack(type, bytes);
      REQUIRE(from_msgpack(type, to_msgpack(type, other)) == other);
    } catch (const Error& error) {
      REQUIRE(error.code() != Errc::failed);
    }
  }
}

TEST_CASE("every form that a provider may write is read") {
  const Type number = type_of(R"("number")");
  CHECK(from_msgpack(number, "\xff") == -1);
  CHECK(from_msgpack(number, "\xd1\xff\x00"s) == -256);
  CHECK(from_msgpack(number, "\xcd\xff\x00"s) == 65280);
  CHECK(from_msgpack(number, "\xcf\xff\xff\xff\xff\xff\xff\xff\xff") == std::numeric_limits<std::uint64_t>::max());
  CHECK(from_msgpack(number, "\xca\x3f\xc0\x00\x00"s) == 1.5);
  CHECK(from_msgpack(number, "\xc7\x03\x0c\x81\x01\xc2").is_computed());
  CHECK(to_msgpack(number, Value::computed()) == "\xd4\x00\x00"s);
  CHECK(to_msgpack(number, 0.1) == "\xa3" + "0.1"s);
  CHECK_THROWS_WITH(from_msgpack(type_of(R"(["list", "bool"])"), "\xdd\xff\xff\xff\xff"), Contains("ends early"));
  std::string endless;
  for (int level = 0; level < 100'000; ++level) {
    endless += "\x92\xc4\x09\"dynamic\"";
  }
  CHECK_THROWS_WITH(from_msgpack({}, endless), Contains("at most 256 levels"));
}

TEST_CASE("inputs are converted as OpenTofu does, and a failure shows nothing of a secret") {
  const Type type = type_of(R"(["object", {"n": "number", "b": "bool", "s": "string", "m": ["map", "number"]}])");
  const ResourceReference reference{.urn = Urn("urn"), .id = "id"};
  CHECK(typed(type, Map{{"n", "1e3"}, {"b", "true"}, {"s", reference}}) ==
        Map{{"n", 1000}, {"b", true}, {"s", "id"}, {"m", nullptr}});
  std::vector<CheckFailure> failures;
  std::ignore =
      to_typed(type, Map{{"m", Value::secret(Map{{"canary", "x"}})}, {"n", std::nan("")}, {"s", "\xff"}}, failures);
  CHECK(failures == std::vector<CheckFailure>{{path("m"), "expected number, got string"},
                                              {path("n"), "NaN cannot be sent to a provider"},
                                              {path("s"), "the text is not UTF-8"}});
}

Type block_of(Type::Kind kind) {
  const Type text{.kind = Type::Kind::string};
  const Type element{.kind = Type::Kind::object,
                     .members = {{.name = "id", .type = text, .optional = true, .computed = true},
                                 {.name = "key", .type = text, .optional = true}},
                     .structured = true};
  return {.kind = kind, .members = {{.type = element}}, .structured = true};
}

Value rows(const Type& type, std::string_view json) { return typed(type, parse_json(json).value()); }

TEST_CASE("a proposed state pairs lists by index, and sets by what is configured") {
  const auto propose = [](Type::Kind kind, const char* prior, const char* config, const char* expected) {
    const Type type = block_of(kind);
    CHECK(proposed_state(type, rows(type, prior), rows(type, config)) == rows(type, expected));
  };
  const char* const prior = R"([{"id": "1", "key": "a"}, {"id": "2", "key": "b"}])";
  const char* const config = R"([{"key": "b"}, {"id": "9", "key": "a"}, {"key": "c"}])";
  propose(Type::Kind::list, prior, config, R"([{"id": "1", "key": "b"}, {"id": "9", "key": "a"}, {"key": "c"}])");
  propose(Type::Kind::set, prior, config, R"([{"id": "2", "key": "b"}, {"id": "9", "key": "a"}, {"key": "c"}])");
  propose(Type::Kind::map, R"({"x": {"id": "1"}})", R"({"x": {}, "y": {}})", R"({"x": {"id": "1"}, "y": {}})");
}

TEST_CASE("changes are ignored inside lists and dynamic values, but not inside sets") {
  const Type list = block_of(Type::Kind::list);
  CHECK(ignore_changes(list, rows(list, R"([{"key": "a"}])"), rows(list, R"([{"key": "b"}, {"key": "c"}])"),
                       {path("[*].key")}) == rows(list, R"([{"key": "a"}, {"key": "c"}])"));
  const Type any;
  CHECK(ignore_changes(any, rows(any, R"({"a": 1, "b": 1})"), rows(any, R"({"a": "x", "b": 2})"), {path("a")}) ==
        rows(any, R"({"a": 1, "b": 2})"));
  CHECK_THROWS_WITH(ignore_changes(block_of(Type::Kind::set), Array(), Array(), {path("[0].key")}),
                    Contains("in a set"));
}

TEST_CASE("a set with unknowns may shrink, but not lose or gain an element") {
  const Type set = type_of(R"(["set", "string"])");
  const Value planned = typed(set, Array{"a", Value::computed()});
  CHECK_FALSE(departure_from_plan(set, planned, Array{"a"}));
  CHECK_FALSE(departure_from_plan(set, planned, Array{"a", "b"}));
  CHECK(departure_from_plan(set, planned, Array{"b", "c"}));
  CHECK(departure_from_plan(set, planned, Array{"a", "b", "c"}));
}

class Notes final : public Provider {
 public:
  Output<ChangeReply> create(CreateRequest request) override {
    co_return ChangeReply{.state = ObjectState{.id = "note", .outputs = request.inputs}};
  }
  Output<ChangeReply> remove(RemoveRequest /*request*/) override { co_return ChangeReply(); }

 private:
  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view property) const override {
    return property == "tags";
  }
};

TEST_CASE_METHOD(Host, "a provider in C++ needs only create and remove") {
  provider = std::make_shared<Notes>();
  const std::string type = "notes:index:Note";
  const Map before = object(R"({"text": "a", "tags": {"x": 1, "y": [1]}, "unset": null})");
  const ObjectState made = make(type, before);
  CHECK(ask(&Provider::read, {.type = type, .prior = made}).state == made);

  const auto diff = [&](const Map& inputs, std::vector<PropertyPath> ignored = {}) {
    return ask(&Provider::diff, {.prior = made, .prior_inputs = before, .inputs = inputs, .ignore_changes = ignored});
  };
  CHECK_FALSE(diff(with(before, "text", Value::secret("a"))).changed);
  CHECK(diff(with(before, "text", Value::computed())).changed);
  const Map after = object(R"({"text": "b", "tags": {"y": [1, 2]}, "more": true})");
  CHECK(summary(diff(after).changes) == "+more -tags.x +tags.y[1] ~text");
  CHECK(diff(after).replace == std::vector{path("more"), path("text")});
  CHECK_FALSE(diff(after, {path("more"), path("tags.*"), path("text")}).changed);
  CHECK(summary(diff(with(before, "tags", Value::secret(Map{{"canary", 1}}))).changes) == "~tags");
  const DiffReply configured = ask(&Provider::diff_config, {.prior_inputs = before, .inputs = after});
  CHECK((configured.changed && configured.replace.empty()));

  CHECK_THAT(refusal(&Provider::update, {.type = type}).what(), Contains("cannot update notes:index:Note"));
  CHECK(refusal(&Provider::import_object, {}).code() == Errc::unsupported);
  CHECK(refusal(&Provider::invoke, {}).code() == Errc::unsupported);
  CHECK(refusal(&Provider::open_ephemeral, {}).code() == Errc::unsupported);
}

}  // namespace
}  // namespace costack::testing
