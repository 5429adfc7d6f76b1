// What no packaged provider has, in schemas that are put together here.

#include "schema/harness.hpp"
#include "schema/tofu_read.hpp"

namespace costack::schema::testing {
namespace {

/// A length-delimited field of a protobuf message.
std::string field(int number, const std::string& bytes) {
  std::string encoded(1, static_cast<char>(number * 8 + 2));
  std::size_t size = bytes.size();
  for (; size >= 128; size /= 128) {
    encoded += static_cast<char>(128 + size % 128);
  }
  return encoded + static_cast<char>(size) + bytes;
}

std::string attribute(const std::string& name, const std::string& type, const std::string& description = "") {
  const std::string optional = "\x28\x01";
  return field(2, field(1, name) + field(2, type) + field(3, description) + optional);
}

std::string list_block(const std::string& name, const std::string& members) {
  const std::string list = "\x18\x02";
  return field(3, field(1, name) + field(2, members) + list);
}

std::string resource(const std::string& name, const std::string& members) {
  return field(2, field(1, name) + field(2, field(2, members)));
}

Loaded read(const std::string& reply) {
  Loaded package = to_package(
      tofu::Schema(tofu::Protocol::v6, reply),
      {.plugin = {.name = "costack", .version = "1.0.0", .parameterization = Parameterization{"p", "1.0.0"}}});
  check_invariants(*package);
  return package;
}

const std::string text = attribute("text", R"("string")");

TEST_CASE("equal nested types are one, and different ones get different names") {
  const std::string shared = list_block("leaf", text);
  const std::string other = list_block("leaf", attribute("count", R"("number")"));
  const Loaded package =
      read(resource("p_tree", list_block("a", shared) + list_block("b", shared) + list_block("c", other) +
                                  list_block("d", other) + list_block("c_leaf", text)));
  Types leaves;
  for (const Object* object : package->objects) {
    const Property* leaf = find_property(object->properties, "leaf");
    leaves.emplace(object->local_name, leaf != nullptr ? leaf->type->element->object->local_name : "");
  }
  CHECK(leaves == Types{{"a", "leaf"},
                        {"b", "leaf"},
                        {"c", "c_leaf_2"},
                        {"d", "c_leaf_2"},
                        {"c_leaf", ""},
                        {"c_leaf_2", ""},
                        {"leaf", ""}});
}

TEST_CASE("tuples, the objects of attributes and stray bytes can be written for Pulumi") {
  const Loaded package =
      read(resource("p_odd", attribute("pair", R"(["tuple", ["bool", ["object", {"x": "number"}]]])", "caf\xe9")));
  CHECK(types_of(package->resources.at(0)->outputs) == Types{{"pair", "Optional<Tuple<boolean, p:p_odd:pair>>"}});
  CHECK(types_of(package->objects.at(0)->properties) == Types{{"x", "number"}});
  CHECK(types_of(package->objects.at(0)->input_shape->properties) == Types{{"x", "Optional<Input<number>>"}});
  const Loaded written = load_pulumi_json(to_pulumi_json(*package).value()).value();
  CHECK(types_of(written->resources.at(0)->outputs) == Types{{"pair", "Optional<Array<Any>>"}});
  CHECK_THAT(written->resources.at(0)->outputs.at(0).description, StartsWith("caf"));
}

TEST_CASE("what the engine would refuse is left out with its reason, and what is malformed is an error") {
  const Loaded package = read(resource("p_fine", text) + resource("p:colon", text) +
                              resource("p_loose", list_block("item", attribute("any", R"("dynamic")"))));
  CHECK((package->resources.size() == 1 && package->objects.empty() && package->omitted.size() == 2));
  CHECK_THAT(package->omitted.at("p:index:p_loose"), Contains("dynamic type"));
  CHECK_THROWS_WITH(read(resource("p_bad", attribute("x", R"("text")"))),
                    Contains("p:index:p_bad") && Contains("malformed"));
}

}  // namespace
}  // namespace costack::schema::testing
