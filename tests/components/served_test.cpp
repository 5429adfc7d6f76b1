// Components written in C++, as Pulumi and a program in another language see them.

#include "e2e/project.hpp"

namespace costack::e2e {
namespace {

TEST_CASE("a TypeScript program uses a component written in C++") {
  const Project project;
  write_file(project.folder() / "Pulumi.yaml", "name: e2e\nruntime: nodejs\n");
  write_file(project.folder() / "program.mts", read_file(E2E_SOURCE_DIR "/program.mts"));
  std::filesystem::create_symlink(COSTACK_PEERS_DIR "/bench/node/node_modules", project.folder() / "node_modules");
  const std::string node = COSTACK_PEERS_DIR "/tools/nodejs/bin/node";
  project.run_other({node, "program.mts", "preview"});
  project.run_other({node, "program.mts", "up"});

  const State state = project.state();
  CHECK(state.output("address") == "id-corner-front/premium");
  CHECK(state.output("code") == Value::secret("canary-7f3a"));
  CHECK(state.output("front") == "id-corner-front");
  CHECK(state.output("greeting") == "Welcome, id-sign");
  CHECK(state.output("place") == "id-corner-front/premium");
  CHECK(state.names("corner", "parent") == Strings{"street"});
  CHECK(state.names("corner-front", "parent") == Strings{"corner"});
  CHECK(state.of("corner-front", "inputs.title") == "id-sign");
  CHECK(state.names("corner-front", "propertyDependencies.title") == Strings{"sign"});
  CHECK(state.names("corner-front", "propertyDependencies.code").empty());
  CHECK(state.of("corner-shelf0", "inputs") == json(R"({"label": "top", "goods": ["tea", "id-sign"]})"));
  CHECK(state.names("corner-shelf0", "propertyDependencies.label").empty());
  CHECK(state.provider("corner-front") == "chosen");
  CHECK(state.of("corner-front", "retainOnDelete") == true);

  // The plugin has long since answered, and still runs its hook.
  project.run_other({node, "program.mts", "destroy"});
  CHECK_THAT(project.journal(), Catch::VectorContains<std::string>("closing id-corner-front"));
}

TEST_CASE("Pulumi takes the schema that follows from the C++ types") {
  const Project project;
  const std::string printed = project.succeeds({"package", "get-schema", SHOP_PLUGIN});
  const Value schema = json(printed.substr(printed.find('{')));
  const Value store = at(schema, R"(resources["shop:index:Store"])");
  CHECK(at(store, "isComponent") == true);
  CHECK(at(store, "requiredInputs") == array_of("title", "shelves"));
  CHECK(at(store, "inputProperties") == json(R"({
    "title": {"type": "string"},
    "safeCode": {"type": "string"},
    "shelves": {"type": "array", "plain": true, "items": {"$ref": "#/types/shop:index:Shelf", "plain": true}},
    "tier": {"$ref": "#/types/shop:index:Tier", "plain": true}})"));
  CHECK(at(store, "required") == array_of("address"));
  CHECK(at(schema, R"(types["shop:index:Tier"].enum[1].value)") == "premium");
  CHECK(at(schema, R"(types["shop:index:Shelf"].properties.goods.items)") == json(R"({"type": "string"})"));
  CHECK(at(store, "methods.greet") == "shop:index:Store/greet");
  CHECK(at(schema, R"(functions["shop:index:Store/greet"].inputs.required)") == array_of("name", "__self__"));
  project.succeeds({"package", "gen-sdk", SHOP_PLUGIN, "--language", "cpp"});
  CHECK_THAT(read_file(project.folder() / "sdk/cpp/costack/pkg/shop/store.hpp"), Contains("greet("));
}

TEST_CASE("a component that fails or stops early fails the update, and its children stay") {
  const Project project;
  project.succeeds(up("faulty", {"--config=fault=none"}));
  for (const auto& [setting, cause] : {std::pair("fault=throws", "the shutters are stuck"),
                                       {"fault=stops", "stopped early"},
                                       {"fault=forgets", "options that it was given"},
                                       {"size=1", "fault: expected string, got number"}}) {
    CHECK_THAT(project.fails(up("faulty", {std::string("--config=") + setting})), Contains(cause));
    CHECK(project.journal().empty());
  }
}

}  // namespace
}  // namespace costack::e2e
