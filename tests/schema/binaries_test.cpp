#include <algorithm>
#include <sstream>

#include "e2e/session.hpp"
#include "schema/harness.hpp"
#include "schema/plugin.hpp"
#include "schema/tofu_read.hpp"
#include "tofu/convert.hpp"
#include "tofu/schema_cache.hpp"

namespace costack::schema::testing {
namespace {

using Kind = Type::Kind;
using Strings = std::vector<std::string>;

const fs::path peers = COSTACK_PEERS_DIR "/bin";

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

struct Binaries : Folder {
  [[nodiscard]] TofuSource source(const std::string& name) const {
    return {.plugin = {.name = "costack",
                       .version = "1.0.0",
                       .parameterization = Parameterization{name, "2.0.0", "{}"},
                       .deletes_first = true},
            .binary = peers / ("terraform-provider-" + name),
            .schema_cache = path / "cache"};
  }

  [[nodiscard]] fs::path script(const std::string& name, const std::string& text) const {
    const fs::path file = write(name, "#!/bin/sh\n" + text + "\n");
    fs::permissions(file, fs::perms::owner_all);
    return file;
  }

  /// Gives all that the CLI prints.
  [[nodiscard]] std::string pulumi(Strings arguments) const {
    arguments.insert(arguments.begin(), {peers / "pulumi", "--non-interactive"});
    const int status = e2e::run_in_session(
        {.arguments = std::move(arguments),
         .environment = {"HOME=" + path.string(), "PATH=/usr/bin", "USER=tester",
                         "PULUMI_BACKEND_URL=file://" + path.string(), "PULUMI_SKIP_UPDATE_CHECK=true",
                         "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true", "CHECKPOINT_DISABLE=1"},
         .directory = path,
         .output = path / "output",
         .limit = std::chrono::minutes(10)});
    std::string printed = contents(path / "output");
    INFO(printed.substr(0, 4000));
    REQUIRE(status == 0);
    return printed;
  }
};

const Object& object_in(const Type& type) {
  return type.object != nullptr ? *type.object : object_in(found(type.element));
}

TEST_CASE_METHOD(Binaries, "an OpenTofu provider keeps its names and shapes, in both protocols") {
  const std::string protocol = GENERATE("5", "6");
  TofuSource probe = source("probe");
  probe.binary = script("probe", "PROBE_PROTOCOL=" + protocol + " exec '" + probe.binary.string() + "'");
  const Loaded package = load_tofu_provider(probe).value();
  check_invariants(*package);
  CHECK((package->name == "probe" && package->version == "2.0.0" && package->plugin == probe.plugin));
  CHECK(at(package->provider->inputs, "api_key").secret);

  const Resource& thing = found(package->find_resource("probe:index:probe_thing"));
  const Types inputs = types_of(thing.inputs);
  const Types outputs = types_of(thing.outputs);
  CHECK((inputs.at("name") == "Input<string>" && outputs.at("name") == "string"));
  CHECK((inputs.at("anything") == "Optional<Input<Any>>" && outputs.at("tags") == "Optional<Map<string>>"));
  CHECK((!inputs.contains("next") && outputs.at("next") == "number" && at(thing.outputs, "next").may_be_null));
  CHECK((at(thing.inputs, "token").write_only && at(thing.inputs, "token").secret && !outputs.contains("token")));
  CHECK(at(thing.outputs, "password").secret);
  CHECK(inputs.at("rule") == "Optional<Input<Set<Input<probe:probe_thing:rule•Input>>>>");
  CHECK(outputs.at("rule") == "Set<probe:probe_thing:rule>");
  CHECK(outputs.at("timeouts") == "Optional<probe:probe_thing:timeouts>");
  const Object& rule = object_in(*at(thing.outputs, "rule").type);
  CHECK((rule.owner == thing.token && rule.local_name == "rule"));
  CHECK(types_of(rule.properties) == Types{{"label", "string"}, {"port", "number"}});
  CHECK(types_of(rule.input_shape->properties) == Types{{"port", "Input<number>"}});
  if (protocol == "6") {
    CHECK(outputs.at("links") == "Optional<Map<probe:probe_thing:links>>");
    CHECK(types_of(object_in(*at(thing.outputs, "settings").type).properties) ==
          Types{{"key", "Optional<string>"}, {"level", "number"}});
  }

  CHECK(types_of(found(package->find_function("probe:data:probe_echo")).inputs) == Types{{"text", "Input<string>"}});
  const Function& lease = found(package->find_function("probe:ephemeral:probe_lease"));
  CHECK((lease.kind == Function::Kind::ephemeral && at(lease.outputs, "key").secret));
  const Function& join = found(package->find_function("probe:function:join"));
  CHECK((join.kind == Function::Kind::pure && package->modules.at(join.token) == "function"));
  CHECK(join.positional == Strings{"separator", "parts"});
  CHECK(types_of(join.inputs) ==
        Types{{"parts", "Optional<Input<Array<Input<string>>>>"}, {"separator", "Input<string>"}});
  CHECK(types_of(join.outputs) == Types{{"result", "string"}});
}

TEST_CASE_METHOD(Binaries, "a cached schema is read without starting the provider, documentation and all") {
  TofuSource local = source("local");
  local.binary =
      script("local", "echo started >>'" + (path / "log").string() + "'; exec '" + local.binary.string() + "'");
  const Loaded first = load_tofu_provider(local).value();
  const Resource& file = found(first->find_resource("local:index:local_file"));
  CHECK_THAT(file.description, Contains("local file"));
  CHECK_THAT(at(file.inputs, "filename").description, Contains("path"));
  CHECK((at(file.inputs, "sensitive_content").deprecation && !at(file.inputs, "content").deprecation));
  CHECK_THAT(found(first->find_function("local:function:direxists")).description, Contains("directory"));
  CHECK(dump(*load_tofu_provider(local).value()) == dump(*first));
  CHECK(contents(path / "log") == "started\n");

  local.wanted = [&file](std::string_view token) { return token == file.token; };
  const Loaded part = load_tofu_provider(local).value();
  CHECK((part->resources.size() == 1 && part->functions.empty()));
  CHECK(types_of(part->resources.at(0)->inputs) == types_of(file.inputs));
}

TEST_CASE_METHOD(Binaries, "a program that is no provider is refused by name") {
  TofuSource broken = source("broken");
  CHECK_THAT(refusal(load_tofu_provider(broken)), Contains("terraform-provider-broken"));
  broken.binary = script("talker", "echo hello; exec sleep 600");
  CHECK_THAT(refusal(load_tofu_provider(broken)), Contains("talker"));
  CHECK_THAT(refusal(load_pulumi_plugin({.binary = script("quitter", "exit 3")})), Contains("quitter"));
}

Map sample(const Properties& properties, bool with_optional);

Value sample(const Type& wrapped, std::size_t count, bool with_optional) {
  const Type& type = unwrapped(wrapped);
  switch (type.kind) {
    case Kind::boolean:
      return true;
    case Kind::number:
      return 1;
    case Kind::map:
      return Map{{"key", sample(*type.element, 1, with_optional)}};
    case Kind::object:
      return sample(type.object->properties, with_optional);
    case Kind::array:
      return Array(count, sample(*type.element, 1, with_optional));
    default:
      return "text";
  }
}

Map sample(const Properties& properties, bool with_optional) {
  Map::Entries entries;
  for (const Property& one : properties) {
    if (with_optional || one.required()) {
      entries.emplace_back(one.name, sample(*one.type, std::max<std::size_t>(one.min_items, 1), with_optional));
    }
  }
  return Map(std::move(entries));
}

std::vector<CheckFailure> failures_of(const tofu::Type& type, const Map& inputs) {
  std::vector<CheckFailure> failures;
  std::ignore = tofu::to_typed(type, inputs, failures);
  // The sample's elements are equal, so a set of them has one.
  std::erase_if(failures, [](const CheckFailure& failure) { return failure.reason.ends_with(", got 1"); });
  return failures;
}

/// Whether the engine takes all the inputs, and needs exactly the required ones.
bool suits(const tofu::Type& type, const Properties& inputs) {
  const auto required = static_cast<std::size_t>(std::ranges::count_if(inputs, &Property::required));
  return failures_of(type, sample(inputs, true)).empty() && failures_of(type, sample(inputs, false)).empty() &&
         failures_of(type, {}).size() == required;
}

TEST_CASE_METHOD(Binaries, "all of the AWS provider is read, in few types, and the engine takes what they describe") {
  const TofuSource aws = source("aws");
  const Loaded package = load_tofu_provider(aws).value();
  check_invariants(*package);
  CHECK(package->omitted.empty());
  CHECK(package->resources.size() > 1500);
  CHECK(package->functions.size() > 600);
  CHECK(std::ranges::count(package->objects, "aws:index:aws_wafv2_web_acl", &Object::owner) < 300);
  const Property& versioning =
      at(found(package->find_resource("aws:index:aws_s3_bucket_versioning")).inputs, "versioning_configuration");
  CHECK((versioning.required() && versioning.min_items == 1 && versioning.max_items == 1));
  CHECK(at(found(package->find_resource("aws:index:aws_s3_bucket")).inputs, "website").deprecation);

  const tofu::Schema engine(tofu::Protocol::v5,
                            tofu::SchemaCache(aws.schema_cache, aws.binary).load(tofu::Protocol::v5).value());
  CHECK(package->resources.size() == engine.names(tofu::Category::resource).size());
  CHECK(suits(engine.config(), package->provider->inputs));
  Strings unsuited;
  for (const Resource* one : package->resources) {
    if (!suits(engine.find(tofu::Category::resource, one->token).type, one->inputs)) {
      unsuited.push_back(one->token);
    }
  }
  for (const Function* one : package->functions) {
    if (one->kind != Function::Kind::pure &&
        !suits(engine.find(*tofu::category_of(one->token), one->token).type, one->inputs)) {
      unsuited.push_back(one->token);
    }
  }
  CHECK(unsuited == Strings());
  check_invariants(*load_pulumi_json(to_pulumi_json(*package).value()).value());
}

TEST_CASE_METHOD(Binaries, "a Pulumi plugin gives its schema, with or without parameters") {
  fs::create_symlink(peers / "test-providers", path / "pulumi-resource-component");
  const Loaded component = load_pulumi_plugin({.binary = path / "pulumi-resource-component"}).value();
  CHECK(found(component->find_resource("component:index:ComponentCallable")).is_component);

  const fs::path plugin =
      script("pulumi-resource-costack", "XDG_CACHE_HOME='" + path.string() + "' exec '" TOFU_PLUGIN "' \"$@\"");
  const Loaded tls = load_pulumi_plugin({plugin, {"hashicorp/tls", "4.3.0", peers / "terraform-provider-tls"}}).value();
  CHECK((tls->plugin.name == "costack" && tls->plugin.parameterization->name == "tls" && tls->plugin.deletes_first));
  CHECK(at(found(tls->find_resource("tls:index:tls_private_key")).outputs, "private_key_pem").secret);
  CHECK_THAT(refusal(load_pulumi_plugin({plugin, {"hashicorp/tls"}})), Contains("SOURCE VERSION [PATH]"));
  CHECK_THAT(refusal(load_pulumi_plugin({plugin})), Contains("SOURCE VERSION [PATH]"));
}

TEST_CASE_METHOD(Binaries, "Pulumi accepts the schema that is served for an OpenTofu provider") {
  const std::string name = GENERATE("probe", "tls");
  const std::string printed =
      pulumi({"package", "get-schema", TOFU_PLUGIN, "--", "acme/" + name, "2.0.0", source(name).binary});
  const Loaded bound = load_pulumi_json(printed.substr(printed.find("{\n"))).value();
  const Loaded direct = load_tofu_provider(source(name)).value();
  CHECK((bound->name == name && bound->plugin.deletes_first));
  CHECK(std::ranges::equal(bound->resources, direct->resources, {}, &Resource::token, &Resource::token));
}

}  // namespace
}  // namespace costack::schema::testing
