#include "engine/state/deployment.hpp"

#include <costack/value/json.hpp>

#include "engine/site.hpp"
#include "provider/process.hpp"

namespace costack::testing {
namespace {

constexpr const char* passphrase = "pass phrase";

// The real CLI, with the stack app/dev in a file backend.
class PulumiStack : public Site {
 public:
  PulumiStack() {
    save(root / "Pulumi.yaml", "name: app\nruntime: cpp\n");
    pulumi({"stack", "init", "dev"});
  }

  std::string pulumi(Strings arguments) {
    std::string output;
    std::string errors;
    std::optional<Exit> end;
    arguments.emplace_back("--non-interactive");
    Command command{.program = COSTACK_PEERS_DIR "/bin/pulumi",
                    .arguments = std::move(arguments),
                    .environment = {{"PULUMI_HOME", root / "home"},
                                    {"PULUMI_BACKEND_URL", "file://" + root.native()},
                                    {"PULUMI_CONFIG_PASSPHRASE", passphrase},
                                    {"PULUMI_SKIP_UPDATE_CHECK", "true"},
                                    {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                                    {"AWS_EC2_METADATA_DISABLED", "true"},
                                    {"CHECKPOINT_DISABLE", "1"},
                                    {"USER", "tester"}},
                    .directory = root,
                    .pipes = {{1, [&](std::string_view bytes) { output += bytes; }},
                              {2, [&](std::string_view bytes) { errors += bytes; }}}};
    const Process process = Process::spawn(io.get_executor(), command, [&](Exit exit) { end = exit; }).value();
    io.restart();
    while (!end) {
      io.run_one();
    }
    INFO(errors);
    REQUIRE(end->ok());
    last_warnings = errors;
    return output;
  }

  void give(const Snapshot& state, const ExportOptions& options) {
    save(root / "export.json", export_deployment(state, options).value());
    pulumi({"stack", "import", "--file", "export.json"});
  }

  std::string last_warnings;
};

// Values of every kind that Pulumi's state holds.
Snapshot varied_state() {
  Snapshot state = rich_state();
  std::mt19937_64 random(4);
  for (EntryId id = 6; id < 100; ++id) {
    ResourceRecord record = thing(std::to_string(id));
    record.inputs = random_map(random, {.outputs = false, .wide_numbers = false, .raw_bytes = true});
    state.entries.push_back({id, record});
  }
  state.entries[10].resource.id.reset();
  state.entries[11].resource.id = "\xff";
  state.entries.back().resource.outputs.set("deep", nested(1000, Value::secret("core")));
  return state;
}

void check_same(const Snapshot& actual, const Snapshot& expected) {
  REQUIRE(actual.entries.size() == expected.entries.size());
  for (std::size_t index = 0; index < actual.entries.size(); ++index) {
    CAPTURE(index);
    CHECK(actual.entries[index].resource.inputs == expected.entries[index].resource.inputs);
    CHECK(actual.entries[index] == expected.entries[index]);
  }
  CHECK(actual == expected);
}

std::string export_complaint(const Value& input) {
  ResourceRecord record = thing("a");
  record.inputs = {{"x", input}};
  return complaint(export_deployment({.entries = {{1, record}}}, {.passphrase = passphrase, .show_secrets = true}));
}

std::string import_complaint(const std::string& fields) {
  return complaint(import_deployment(R"({"version": 3, "deployment": {"resources": [)"
                                     R"({"urn": "urn:pulumi:dev::app::a:b:C::c", "type": "a:b:C", )" +
                                         fields + "}]}}",
                                     std::nullopt));
}

}  // namespace

TEST_CASE_METHOD(PulumiStack, "Pulumi takes an encrypted export and gives the same state back") {
  const Snapshot state = varied_state();
  give(state, {.passphrase = passphrase});
  CHECK_THAT(contents(root / "export.json"), !Contains("hunter2") && !Contains("token of"));

  const std::string encrypted = pulumi({"stack", "export"});
  check_same(import_deployment(encrypted, passphrase).value(), state);
  CHECK_THAT(complaint(import_deployment(encrypted, "guess")), Contains("passphrase is wrong"));
  CHECK_THAT(complaint(import_deployment(encrypted, std::nullopt)), Contains("no passphrase"));
  check_same(import_deployment(pulumi({"stack", "export", "--show-secrets"}), std::nullopt).value(), state);
}

TEST_CASE_METHOD(PulumiStack, "Pulumi takes shown secrets, and reads pending operations") {
  Snapshot state = rich_state();
  state.in_flight = {{6, Operation::Kind::creating, 0, thing("half-made")}};
  give(state, {.passphrase = passphrase, .show_secrets = true});
  CHECK_THAT(last_warnings, Contains("pending operation 'creating'") && Contains("half-made"));
  const std::string encrypted = pulumi({"stack", "export"});
  CHECK_THAT(encrypted, !Contains("hunter2"));
  check_same(import_deployment(encrypted, passphrase).value(), rich_state());
}

TEST_CASE("operations and fields that only Pulumi uses survive a round trip") {
  Snapshot state = rich_state();
  state.in_flight = {{6, Operation::Kind::deleting, 5, state.entries[4].resource},
                     {7, Operation::Kind::importing, 0, thing("new")}};
  state.pulumi_fields = {{"extensions", Map{{"ref", Map{{"name", "more"}}}}}};
  const std::string json = export_deployment(state, {.passphrase = passphrase, .show_secrets = true}).value();
  check_same(import_deployment("\xef\xbb\xbf" + json + "\r\n", std::nullopt).value(), state);
  CHECK(parse_json(json).value().as_object().at("features") ==
        Value(Array{"byteString", "refreshBeforeUpdate", "replaceWith", "taint"}));
  CHECK(parse_json(export_deployment({}, {}).value()).value().as_object().at("version") == Value(3));
}

TEST_CASE("an import takes back what a served provider kept out of Pulumi's sight") {
  const Snapshot state = import_deployment(R"({"version": 3, "deployment": {"resources": [{
    "urn": "urn:pulumi:dev::app::a:b:C::c", "type": "a:b:C", "custom": true, "id": "costack-1",
    "outputs": {"__costack": {"version": 1, "id": false, "opaque": "YWJj", "tainted": true,
      "withheld": ["{\"key\": \"big\", \"secret\": true, \"value\": 1152921504606846977}"]}}}]}})",
                                           std::nullopt)
                             .value();
  const ResourceRecord& record = state.entries.at(0).resource;
  CHECK(record.outputs == Map{{"big", Value::secret((std::int64_t{1} << 60) + 1)}});
  CHECK(record.opaque == "abc");
  CHECK(record.tainted);
  CHECK_FALSE(record.id.has_value());
}

TEST_CASE("an export keeps the secrecy of outputs, and of secrets in secrets") {
  ResourceRecord record = thing("a");
  Value onion = "core";
  for (int layer = 0; layer < 100; ++layer) {
    onion = Value::secret(array_of(onion));
  }
  record.inputs = {{"output", Value::output({.value = "x", .secret = true})}, {"onion", onion}};
  const std::string json =
      export_deployment({.entries = {{1, record}}}, {.passphrase = passphrase, .show_secrets = true}).value();
  const Map inputs = import_deployment(json, std::nullopt).value().entries.at(0).resource.inputs;
  CHECK(inputs.at("output") == Value::secret("x"));
  CHECK(inputs.at("onion").is_secret());
  CHECK(strip_wrappers(inputs.at("onion")) == strip_wrappers(onion));
}

TEST_CASE("an export refuses what Pulumi would change, and names the place") {
  CHECK_THAT(export_complaint(Array{1, (std::int64_t{1} << 60) + 1}),
             Contains("deployment.resources[0].inputs.x[1]: ") && Contains("round"));
  CHECK_THAT(export_complaint("04da6b54-80e4-46f7-96ec-b56ff0331ba9"), Contains("as an unknown"));
  CHECK_THAT(export_complaint(Map{{"4dabf18193072939515e22adb298388d", 1}}), Contains("reserves"));
  CHECK_THAT(export_complaint(Value::secret(Map{{"hunter2", Asset::from_text("\xff")}})),
             Contains("inputs.x[secret].text") && !Contains("hunter2"));
  CHECK_THAT(complaint(export_deployment(rich_state(), {.show_secrets = true})), Contains("needs a passphrase"));
  CHECK_THAT(complaint(export_deployment({.secrets_withheld = true}, {})), Contains("without its key"));
}

TEST_CASE("an import names the place of what it cannot read") {
  const std::string secret = R"("inputs": {"x": {"4dabf18193072939515e22adb298388d": )"
                             R"("1b47061264138c4ac30d75fd1eb44270", )";
  CHECK(import_complaint(R"("dependencies": null, "custom": false)") == "no error");
  CHECK(import_complaint(R"("dependencies": [1])") ==
        "deployment.resources[0].dependencies[0]: expected string, got number");
  CHECK_THAT(import_complaint(R"("parent": "urn:pulumi:dev::app::a:b:C::p")"), Contains("not in the state"));
  CHECK_THAT(import_complaint(R"("inputs": {"x": 1e999})"), Contains("inputs.x: the number is too large"));
  CHECK_THAT(import_complaint(R"("inputs": {"x": {"4dabf18193072939515e22adb298388d": "new"}})"),
             Contains("inputs.x: the signature"));
  CHECK_THAT(import_complaint(secret + R"("plaintext": "hunter2"}})"), Contains("inputs.x: ") && !Contains("hunter2"));
  CHECK_THAT(import_complaint(secret + R"("ciphertext": "AAAA"}})"), Contains("--show-secrets"));
  CHECK_THAT(import_complaint(R"("outputs": {"__costack": {"version": 2}})"),
             Contains("outputs.__costack: it was written by a newer"));
  CHECK_THAT(import_complaint(R"("inputs": )" + std::string(100'000, '[')), Contains("levels deep"));

  const auto whole = [](const char* json) { return complaint(import_deployment(json, std::nullopt)); };
  CHECK_THAT(whole(R"({"version": 5, "deployment": {}})"), Contains("version 3 or 4"));
  CHECK_THAT(whole(R"({"version": 4, "resources": []})"), Contains("pulumi stack export"));
  CHECK_THAT(whole(R"({"version": 3, "deployment": null})"), Contains("pulumi stack export"));
  CHECK_THAT(whole(R"({"version": 4, "features": ["magic"], "deployment": {}})"), Contains("\"magic\""));
  CHECK_THAT(whole("{\n]"), Contains("line 2"));
}

}  // namespace costack::testing
