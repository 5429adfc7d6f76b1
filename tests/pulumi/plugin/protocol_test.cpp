#include "pulumi/plugin/protocol.hpp"

#include <random>

#include <catch2/catch.hpp>

#include <costack/provider/diff.hpp>
#include <costack/value/rewrite.hpp>

#include "pulumi/plugin/stored_object.hpp"
#include "value/secrecy.hpp"

namespace costack::pulumi {
namespace {

constexpr std::int64_t inexact = (std::int64_t{1} << 53U) + 1;

std::string some_bytes(std::mt19937_64& random) {
  std::string bytes(random() % 5, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>(random());
  }
  return bytes;
}

/// From so few keys and values that two maps have much in common.
Map some_map(std::mt19937_64& random, int depth = 2) {
  Map map;
  for (const char* key : {"a", "b.c", "d e"}) {
    const auto choice = random() % (depth > 0 ? 6 : 3);
    Value value = random() % 2;
    if (choice >= 3) {
      value = choice == 3 ? Value(array_of(some_map(random, depth - 1))) : Value(some_map(random, depth - 1));
    }
    if (choice != 0) {
      map.set(key, random() % 5 == 0 ? Value::secret(value) : value);
    }
  }
  return map;
}

TEST_CASE("any object comes back from Pulumi's state as it went in") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    KnownObject object{{.outputs = some_map(random), .opaque = some_bytes(random)}, random() % 2 == 0};
    if (random() % 3 != 0) {
      object.state.id = some_bytes(random);
    }
    const bool fits = random() % 3 != 0;
    if (!fits) {
      object.state.outputs.set("big", random() % 2 == 0 ? Value(inexact) : Value::secret(array_of(inexact)));
    }
    const StoredObject stored = to_stored(object, random() % 2 == 0 ? "" : "earlier", {});
    const Map outputs = decode_struct(stored.outputs).value();
    REQUIRE(stored.refusal.has_value() != fits);
    REQUIRE((!stored.id.empty() && outputs.at(own_output).is_secret() && !outputs.contains("big")));
    const KnownObject back = from_stored(stored.id, outputs).value();
    REQUIRE(back.state == object.state);
    REQUIRE(back.tainted == object.tainted);
  }
}

TEST_CASE("an output that Pulumi would reject is left out, and a damaged record is refused") {
  const Map::value_type bad = GENERATE(Map::value_type{"later", Value::computed()}, Map::value_type{"raw", "\xff"},
                                       Map::value_type{"__costack", 1});
  const StoredObject stored = to_stored({{.id = "i", .outputs = {bad, {"good", 1}}}}, "", {});
  CHECK_THAT(stored.refusal.value().what(), Catch::Contains(bad.first));
  CHECK(from_stored("i", decode_struct(stored.outputs).value()).value().state.outputs.at("good") == 1);

  for (const Value& own : {Value(1), Value(Map{{"version", 2}}), Value(Map{{"version", 1}, {"opaque", "!"}})}) {
    CHECK_THAT(from_stored("i", {{"__costack", own}}).error().what(), Catch::Contains("__costack"));
  }
}

TEST_CASE("a partial state is read with or without the padding that Go leaves off") {
  proto::ErrorResourceInitFailed partial;
  partial.set_id(GENERATE("a", "ab", "abc"));
  partial.add_reasons("it broke");
  rpc::Status status = partial_failure(partial);
  CHECK(partial_state_in(status).value().id() == partial.id());
  std::erase(status.details, '=');
  CHECK(partial_state_in(status).value().id() == partial.id());
  CHECK_THAT(explanation_of(status), Catch::EndsWith(": it broke"));
}

TEST_CASE("a diff crosses the wire unchanged") {
  std::mt19937_64 random(2);
  for (int round = 0; round < 500; ++round) {
    const Map before = some_map(random);
    const Map after = some_map(random);
    DiffReply sent{.changes = changes_between(before, after), .delete_first = random() % 2 == 0};
    sent.changed = !sent.changes.empty();
    for (PropertyChange& change : sent.changes) {
      change.in_inputs = random() % 2 == 0;
      if (random() % 3 == 0) {
        sent.replace.push_back(change.path);
      }
    }
    const DiffReply received = diff_from_wire(diff_to_wire(sent), {}, before, after);
    REQUIRE((received.changed == sent.changed && received.delete_first == sent.delete_first));
    REQUIRE(received.changes == sent.changes);
    REQUIRE(received.replace == sent.replace);
  }
}

TEST_CASE("a plugin's diff names no key inside a secret") {
  const PropertyPath inside = PropertyPath::parse("tags.private").value();
  const DiffReply sent{.changed = true, .changes = {{inside, PropertyChange::Kind::added}}, .replace = {inside}};
  const DiffReply received = diff_from_wire(diff_to_wire(sent), {}, {}, {{"tags", Value::secret(Map{{"private", 1}})}});
  CHECK(received.changes == std::vector<PropertyChange>{{PropertyPath().child("tags")}});
  CHECK(received.replace == std::vector{PropertyPath().child("tags")});
}

TEST_CASE("an echo that lost its secrets gets them all back, and is otherwise the same") {
  std::mt19937_64 random(3);
  for (int round = 0; round < 500; ++round) {
    const Map source = some_map(random);
    const Value echo = strip_wrappers(source);
    const Map restored = with_secrets_of(source, echo.as_object());
    REQUIRE(strip_wrappers(restored) == echo);
    REQUIRE(with_secrets_of(source, restored) == restored);
    for (const PropertyChange& leaf : changes_between({}, source)) {
      for (const char* below : {"", "[\"*\"]", "[\"*\"][\"*\"]", "[\"*\"][\"*\"][\"*\"]"}) {
        for (const PropertyPath& place : PropertyPath::parse(leaf.path.to_string() + below).value().expand(source)) {
          REQUIRE((!place.get(source)->is_concealed() || place.get(restored)->is_concealed()));
        }
      }
    }
  }
}

}  // namespace
}  // namespace costack::pulumi
