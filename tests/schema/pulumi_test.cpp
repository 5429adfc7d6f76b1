#include <random>

#include "schema/files.hpp"
#include "schema/harness.hpp"

namespace costack::schema::testing {
namespace {

using Strings = std::vector<std::string>;

PackageLoader folder_loader(const fs::path& folder) {
  return remembering([folder](const std::string& name, const std::string& version, const PackageLoader& self) {
    const std::optional<fs::path> file = find_schema_file(folder, name, version);
    return file ? load_pulumi_file(*file, self) : Error("no file");
  });
}

void check_round_trip(const Package& package, const PackageLoader& loader = {}) {
  check_invariants(package);
  const Loaded again = load_pulumi_json(to_pulumi_json(package).value(), loader).value();
  CHECK(dump(*again) == dump(package));
  CHECK(again->plugin == package.plugin);
}

std::string object_with(const std::string& property) {
  return R"("types": {"p:m:T": {"type": "object", "properties": {"x": )" + property + "}}}";
}

TEST_CASE("plain holds for its own level alone, and a plain shape has no inputs") {
  const Loaded package = load(R"("types": {"p:m:T": {"type": "object", "required": ["a", "e"], "properties": {
    "a": {"type": "string"},
    "b": {"type": "string", "plain": true},
    "c": {"type": "array", "plain": true, "items": {"type": "integer"}},
    "d": {"type": "object", "additionalProperties": {"type": "array", "plain": true, "items": {"$ref": "#/types/p:m:T"}}},
    "e": {"type": "object"},
    "f": {"$ref": "#/types/p:m:T", "plain": true},
    "g": {"oneOf": [{"type": "boolean", "plain": true}, {"type": "number"}]}}}})");
  const Object& object = found(package->find_object("p:m:T"));
  CHECK(types_of(object.properties) == Types{{"a", "string"},
                                             {"b", "Optional<string>"},
                                             {"c", "Optional<Array<integer>>"},
                                             {"d", "Optional<Map<Array<p:m:T>>>"},
                                             {"e", "Map<string>"},
                                             {"f", "Optional<p:m:T>"},
                                             {"g", "Optional<Union<boolean, number>>"}});
  CHECK(types_of(object.input_shape->properties) == Types{{"a", "Input<string>"},
                                                          {"b", "Optional<string>"},
                                                          {"c", "Optional<Array<Input<integer>>>"},
                                                          {"d", "Optional<Input<Map<Array<Input<p:m:T•Input>>>>>"},
                                                          {"e", "Input<Map<Input<string>>>"},
                                                          {"f", "Optional<p:m:T•Input>"},
                                                          {"g", "Optional<Input<Union<boolean, Input<number>>>>"}});
  CHECK(at(object.properties, "b").type == at(object.input_shape->properties, "b").type);
  check_round_trip(*package);
}

TEST_CASE("all that a schema says of a resource is kept") {
  const Loaded package = load(R"json(
    "meta": {"moduleFormat": "(.*)(?:/[^/]*)"}, "pluginDownloadURL": "file:///plugins",
    "config": {"variables": {"region": {"type": "string"}}, "defaults": ["region"]},
    "provider": {"inputProperties": {"retries": {"type": "integer"}},
                 "properties": {"region": {"type": "string"}, "retries": {"type": "integer"}}},
    "types": {"p:index/size:Size": {"type": "integer", "enum": [{"value": 0, "name": "None"},
                                                                {"value": 2, "deprecationMessage": "Too big."}]},
              "p:pets/cat:Cat": {"type": "object"}, "p:pets/dog:Dog": {"type": "object"}},
    "resources": {"p:a/b/box:Box": {
      "description": "A box.", "deprecationMessage": "Use a bag.", "isComponent": true,
      "aliases": ["p:old:Box", {"type": "p:older:Box"}], "methods": {"open": "p:a/b/box:Box/open"},
      "stateInputs": {"properties": {"label": {"type": "string"}}},
      "properties": {"key": {"type": "string", "secret": true}}, "required": ["key"],
      "inputProperties": {
        "arn": {"type": "string", "$ref": "#/types/p:index:NotHere"},
        "code": {"$ref": "pulumi.json#/Archive"},
        "kind": {"type": "boolean", "const": false, "willReplaceOnChanges": true},
        "owner": {"$ref": "#/provider"},
        "parent": {"$ref": "#/resources/p:a%2Fb%2Fbox:Box", "replaceOnChanges": true},
        "pet": {"oneOf": [{"$ref": "#/types/p:pets/cat:Cat"}, {"$ref": "#/types/p:pets%2Fdog:Dog"}],
                "discriminator": {"propertyName": "is", "mapping": {"dog": "#/types/p:pets%2Fdog:Dog"}}},
        "size": {"$ref": "#/types/p:index/size:Size", "default": 0, "defaultInfo": {"environment": ["A", "B"]}}}}},
    "functions": {
      "p:a/b/box:Box/open": {"inputs": {"properties": {"__self__": {"$ref": "#/resources/p:a/b/box:Box"}}},
                             "outputs": {"type": "number", "plain": true}},
      "p:index/add:add": {"inputs": {"properties": {"x": {"type": "number"}, "y": {"type": "number"}}},
                          "multiArgumentInputs": ["y", "x"], "outputs": {"properties": {"sum": {"type": "number"}}}}})json");
  const Resource& box = found(package->find_resource("p:a/b/box:Box"));
  CHECK(types_of(box.inputs) ==
        Types{{"arn", "Optional<Input<string>>"},
              {"code", "Optional<Input<Archive>>"},
              {"kind", "Optional<Input<boolean>>"},
              {"owner", "Optional<Input<Resource<pulumi:providers:p>>>"},
              {"parent", "Optional<Input<Resource<p:a/b/box:Box>>>"},
              {"pet", "Optional<Input<Union<Input<p:pets/cat:Cat•Input>, Input<p:pets/dog:Dog•Input>>>>"},
              {"size", "Optional<Input<p:index/size:Size>>"}});
  CHECK((box.description == "A box." && box.deprecation == "Use a bag." && box.is_component));
  CHECK(box.aliases == Strings{"p:old:Box", "p:older:Box"});
  CHECK(types_of(box.state_inputs) == Types{{"label", "Optional<Input<string>>"}});
  CHECK((at(box.outputs, "key").secret && at(box.outputs, "key").required()));
  CHECK((at(box.inputs, "kind").constant == false && at(box.inputs, "kind").will_replace_on_changes));
  CHECK(at(box.inputs, "parent").replace_on_changes);
  CHECK(at(box.inputs, "size").default_value == 0);
  CHECK(at(box.inputs, "size").default_environment == Strings{"A", "B"});
  CHECK(unwrapped(*at(box.inputs, "pet").type).discriminator == "is");
  CHECK(unwrapped(*at(box.inputs, "pet").type).mapping == Types{{"dog", "p:pets/dog:Dog"}});
  CHECK(found(package->find_enum("p:index/size:Size")).values.at(1).deprecation == "Too big.");

  const Function& open = *box.methods.at(0).function;
  CHECK((open.kind == Function::Kind::method && open.returns_plain && to_string(found(open.return_type)) == "number"));
  const Function& add = found(package->find_function("p:index/add:add"));
  CHECK(add.positional == Strings{"y", "x"});
  CHECK(types_of(add.outputs) == Types{{"sum", "Optional<number>"}});

  CHECK((package->modules.at(box.token) == "a/b" && package->modules.at(add.token).empty()));
  CHECK(types_of(package->config) == Types{{"region", "string"}});
  CHECK(types_of(package->provider->outputs) == Types{{"region", "Optional<string>"}});
  CHECK(package->plugin == costack::Package{.name = "p", .version = "1.0.0", .download_url = "file:///plugins"});
  check_round_trip(*package);
}

TEST_CASE("a parameterized package names its base plugin") {
  const Loaded replaced =
      load(R"("parameterization": {"baseProvider": {"name": "b", "version": "2.0.0"}, "parameter": "AP8="})");
  CHECK(replaced->plugin == costack::Package{.name = "b",
                                             .version = "2.0.0",
                                             .parameterization = Parameterization{"p", "1.0.0", {"\0\xff", 2}}});
  check_round_trip(*replaced);

  const Loaded extension = load(R"("extensionParameterization": {"parameter": "eA==", "baseProvider": {
    "name": "mid", "version": "3.0.0",
    "parameterization": {"basePlugin": {"name": "b", "version": "2.0.0"}, "parameter": "eQ=="}}})");
  CHECK(extension->plugin == costack::Package{.name = "b",
                                              .version = "2.0.0",
                                              .parameterization = Parameterization{"mid", "3.0.0", "y"},
                                              .extension = Parameterization{"p", "1.0.0", "x"}});
  CHECK(extension->provider->is_overlay);
  check_round_trip(*extension);
}

TEST_CASE_METHOD(Folder, "other packages are loaded once, kept alive, and may not form a circle") {
  const std::string uses_q = object_with(R"({"$ref": "/q/v2.0.0/schema.json#/types/q:m:U"})");
  CHECK_THAT(refusal(load_pulumi_json(schema_with(uses_q), folder_loader(path))),
             StartsWith("#/types/p:m:T/properties/x/$ref: cannot load the package q 2.0.0: no file"));

  write("q.json", R"({"name": "other"})");
  CHECK_THAT(refusal(load_pulumi_json(schema_with(uses_q), folder_loader(path))), Contains("that of other"));

  write("q-2.0.0.json", R"({"name": "q", "version": "2.0.0", "types": {"q:m:U": {"type": "object"}}})");
  const Loaded alone = load(uses_q, folder_loader(path));
  const Object& input = *alone->objects.at(0)->input_shape;
  CHECK(unwrapped(*at(input.properties, "x").type).object == alone->dependencies.at(0)->objects.at(0)->input_shape);
  const PackageLoader loader = folder_loader(path);
  CHECK(load(uses_q, loader)->dependencies == load(uses_q, loader)->dependencies);
  check_round_trip(*alone, loader);

  write("q-2.0.0.json",
        R"({"name": "q", "config": {"variables": {"v": {"$ref": "/p/v1.0.0/schema.json#/provider"}}}})");
  CHECK_THAT(refusal(load_pulumi_file(write("p.json", schema_with(uses_q)), folder_loader(path))),
             Contains("in a circle"));
}

TEST_CASE("a bad schema is refused with the place and the cause") {
  const std::string x = "#/types/p:m:T/properties/x";
  const std::string self = R"({"inputs": {"properties": {"__self__": {"type": "string"}}}})";
  for (
      const auto& [members, message] : std::initializer_list<std::pair<std::string, std::string>>{
          {R"("name": null)", "#/name: a value is required"},
          {R"("name": "../p")", "#/name: a package's name holds only"},
          {R"("version": "one")", "#/version: expected a semantic version"},
          {R"("types": [])", "#/types: expected object, got array"},
          {R"("meta": {"moduleFormat": "(a"})", "#/meta/moduleFormat: this is not a regular expression"},
          {R"("resources": {"p:a/b~\u001b": {}})", "#/resources/p:a~1b~0\\u001b: a token is"},
          {R"("resources": {"q:m:R": {}})", "#/resources/q:m:R: a token must begin with"},
          {R"("resources": {"p:m:R": {"requiredInputs": ["y"]}})",
           "#/resources/p:m:R/requiredInputs/0: there is no property \"y\""},
          {R"("resources": {"p:m:R": {"plainInputs": ["y"]}})",
           "#/resources/p:m:R/plainInputs: this list is no longer read"},
          {R"("resources": {"p:m:R": {"methods": {"f": "p:m:f"}}})",
           "#/resources/p:m:R/methods/f: there is no function"},
          {R"("resources": {"p:m:R": {"methods": {"f": "p:m:f"}}}, "functions": {"p:m:f": {}})",
           "#/resources/p:m:R/methods/f: a method's function needs"},
          {R"("resources": {"p:m:R": {"methods": {"f": "p:m:f", "g": "p:m:f"}}}, "functions": {"p:m:f": )" + self + "}",
           "#/resources/p:m:R/methods/g: that function is a method already"},
          {R"("functions": {"p:m:f": {"multiArgumentInputs": ["a"]}})",
           "#/functions/p:m:f/multiArgumentInputs: this must name"},
          {R"("types": {"p:m:E": {"type": "string"}})", "#/types/p:m:E/enum: an enum needs a value"},
          {R"("types": {"p:m:E": {"type": "array"}})", "#/types/p:m:E/type: expected object or"},
          {R"("types": {"p:m:E": {"type": "integer", "enum": [{"value": 1.5}]}})",
           "#/types/p:m:E/enum/0/value: this number cannot be"},
          {R"("types": {"p:m:T": {"type": "object", "required": ["x"], "properties": {"x": {"$ref": "#/types/p:m:T"}}}})",
           x + ": this required property makes the type hold itself"},
          {R"("parameterization": {"baseProvider": {"name": "b"}})",
           "#/parameterization/baseProvider/version: a value is required"},
          {R"("parameterization": {"baseProvider": {"name": "b", "version": "1.0.0"}, "parameter": "?"})",
           "#/parameterization/parameter: expected base64"},
          {object_with("{}"), x + ": a type is required"},
          {object_with(R"({"type": "text"})"), x + "/type: expected boolean,"},
          {object_with(R"({"type": "array"})"), x + "/items: a type is required"},
          {object_with(R"({"type": "string", "plain": "yes"})"), x + "/plain: expected bool, got string"},
          {object_with(R"({"type": "string", "default": 1})"), x + "/default: this number cannot be"},
          {object_with(R"({"oneOf": [{"type": "string"}]})"), x + "/oneOf: a union needs two"},
          {object_with(R"({"$ref": "#/types/p:m:U"})"), x + "/$ref: the package p has no type \"p:m:U\""},
          {object_with(R"({"$ref": "#/resources/p:m:T"})"), x + "/$ref: the package p has no resource"},
          {object_with(R"({"$ref": "#/things/p:m:T"})"), x + "/$ref: a reference ends in"},
          {object_with(R"({"$ref": "#/types/p%2"})"), x + "/$ref: a % must be followed"},
          {object_with(R"({"$ref": "/../v1.0.0/schema.json#/provider"})"), x + "/$ref: another package is named as"},
          {object_with(R"({"$ref": "/q/v1.0.0/schema.json#/provider"})"), x + "/$ref: cannot load the package q"}}) {
    CHECK_THAT(refusal(load_pulumi_json(schema_with(members))), StartsWith(message));
  }
}

TEST_CASE_METHOD(Folder, "a file is read as people save it, or the cause is named") {
  const std::string members = object_with(R"({"type": "string"})");
  const fs::path saved = write("saved.json", "\xef\xbb\xbf\r\n" + schema_with("\r\n" + members + "\r\n") + "\r\n\r\n");
  CHECK(dump(*load_pulumi_file(saved).value()) == dump(*load(members)));
  CHECK_THAT(refusal(load_pulumi_file(write("a.json", "\xff\xfe{"))), Contains("a.json") && Contains("UTF-16"));
  CHECK_THAT(refusal(load_pulumi_file(write("a.json.gz", "\x1f\x8b"))), Contains("gunzip"));
  CHECK_THAT(refusal(load_pulumi_file(write("cut.json", "{\n\"name\":"))), Contains("line 2"));
  CHECK_THAT(refusal(load_pulumi_file(write("list.json", "[]"))), Contains("#: expected object, got array"));
  CHECK_THAT(refusal(load_pulumi_file(path / "absent.json")), Contains("absent.json: No such file"));
  CHECK_THAT(refusal(load_pulumi_file(path)), Contains("directory"));
  fs::resize_file(saved, max_schema_bytes + 1);
  CHECK(load_pulumi_file(saved).error().code() == Errc::limit_exceeded);
}

TEST_CASE("nesting has a limit, and a chain of named types has none") {
  std::string nested = R"({"type": "string"})";
  for (std::size_t depth = 0; depth < max_type_depth; ++depth) {
    nested.insert(0, R"({"type": "array", "items": )") += "}";
  }
  check_invariants(*load(object_with(nested)));
  nested = R"({"type": "array", "items": )" + nested + "}";
  CHECK(load_pulumi_json(schema_with(object_with(nested))).error().code() == Errc::limit_exceeded);

  constexpr int length = 30'000;
  std::string chain = R"("types": {)";
  for (int i = 0; i < length; ++i) {
    chain += "\"p:m:T" + std::to_string(i) +
             R"(": {"type": "object", "required": ["x"], "properties": {"x": {"$ref": "#/types/p:m:T)" +
             std::to_string(i + 1) + "\"}}},";
  }
  CHECK(load(chain + "\"p:m:T" + std::to_string(length) + R"(": {"type": "object"}})")->objects.size() == length + 1);
}

struct Drawn {
  Map spec;
  std::string plain;
  std::string input;
};

Drawn draw_type(std::mt19937& random, int depth) {
  Drawn type{{{"type", "string"}}, "string", "string"};
  const auto choice = random() % (depth == 0 ? 2 : 5);
  if (choice == 1) {
    type = {{{"$ref", "#/types/p:m:T"}}, "p:m:T", "p:m:T•Input"};
  } else if (choice > 1) {
    const Drawn inner = draw_type(random, depth - 1);
    const std::array<Map, 3> specs{Map{{"type", "array"}, {"items", inner.spec}},
                                   Map{{"type", "object"}, {"additionalProperties", inner.spec}},
                                   Map{{"oneOf", array_of(Map{{"type", "number"}, {"plain", true}}, inner.spec)}}};
    const std::string opening = std::array{"Array<", "Map<", "Union<number, "}.at(choice - 2);
    type = {specs.at(choice - 2), opening + inner.plain + ">", opening + inner.input + ">"};
  }
  if (random() % 2 == 0) {
    type.spec.set("plain", true);
  } else {
    type.input = "Input<" + type.input + ">";
  }
  return type;
}

TEST_CASE("any mix of plain and input types gives both shapes, and survives writing") {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    const Drawn type = draw_type(random, 5);
    const Loaded package = load(object_with(to_json(type.spec).value()));
    CHECK(to_string(*package->objects.at(0)->properties.at(0).type) == "Optional<" + type.plain + ">");
    CHECK(to_string(*package->objects.at(0)->input_shape->properties.at(0).type) == "Optional<" + type.input + ">");
    check_round_trip(*package);
  }
}

std::vector<fs::path> conformance_files() {
  INFO("scripts/peers writes these");
  std::vector<fs::path> files(fs::directory_iterator(COSTACK_PEERS_DIR "/schemas"), {});
  std::ranges::sort(files);
  REQUIRE(files.size() > 60);
  return files;
}

TEST_CASE("Pulumi's conformance schemas load, and survive writing") {
  const PackageLoader loader = folder_loader(COSTACK_PEERS_DIR "/schemas");
  for (const fs::path& file : conformance_files()) {
    INFO(file);
    check_round_trip(*load_pulumi_file(file, loader).value(), loader);
  }
}

/// `value` with one part, at a random depth, replaced.
Value damaged(const Value& value, std::mt19937& random) {
  if (value.is_object() && !value.as_object().empty() && random() % 8 != 0) {
    Map::Entries entries = Map(value.as_object()).take();
    Value& part = entries[random() % entries.size()].second;
    part = damaged(part, random);
    return Map(std::move(entries));
  }
  const Array junk{nullptr, true, 1, "", "object", "#/types/", Array(), array_of(nullptr), Map(), Map{{"", Map()}}};
  return junk[random() % junk.size()];
}

TEST_CASE("a damaged schema is sound or is refused with a place") {
  const PackageLoader loader = folder_loader(COSTACK_PEERS_DIR "/schemas");
  std::mt19937 random(5);
  for (const fs::path& file : conformance_files()) {
    const Value document = parse_json(to_pulumi_json(*load_pulumi_file(file, loader).value()).value()).value();
    for (int round = 0; round < 40; ++round) {
      const std::string text = to_json(damaged(document, random)).value();
      INFO(text);
      if (const Result<Loaded> package = load_pulumi_json(text, loader)) {
        check_invariants(*package.value());
      } else {
        CHECK_THAT(package.error().what(), StartsWith("#"));
      }
    }
  }
}

}  // namespace
}  // namespace costack::schema::testing
