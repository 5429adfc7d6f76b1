// The records of providers.

#include <catch2/catch.hpp>

#include <costack/value/json.hpp>

#include "engine/provider_record.hpp"
#include "value/checks.hpp"

namespace costack::engine {
namespace {

using Catch::Contains;

Map object(std::string_view json) {
  const Value parsed = parse_json(json).value();
  return parsed.as_object();
}

TEST_CASE("a provider's inputs say which code it is, where Pulumi looks for that") {
  ProviderInputs parts{.spec = {.package = "db"}, .config = {{"host", "h"}}};
  CHECK(join_provider_inputs(parts) == object(R"({"host": "h"})"));

  parts.spec.source.version = "v1.2";
  CHECK(join_provider_inputs(parts) == object(R"({"host": "h", "version": "1.2.0", "__internal": {}})"));

  parts.spec.source = {.name = "base",
                       .version = "0.5.0",
                       .download_url = "https://example.com/p/",
                       .checksums = {{"linux-amd64", "\x01\xAB"}},
                       .parameterization = Parameterization{"db", "2.0.0", "abc"}};
  parts.spec.env_var_mappings = {{"MINE", "THEIRS"}};
  CHECK(join_provider_inputs(parts) == object(R"({"host": "h", "version": "2.0.0", "__internal": {
      "name": "base", "version": "0.5.0", "parameterization": "YWJj", "pluginDownloadURL": "https://example.com/p",
      "pluginChecksums": {"linux-amd64": "01ab"}, "envVarMappings": {"MINE": "THEIRS"}}})"));
}

TEST_CASE("splitting a provider's inputs undoes joining them") {
  testing::check_property(
      [](const std::string& bytes, const std::map<std::string, std::string>& texts, bool parameterized) {
        ProviderInputs parts{.spec = {"db", {.version = "1.0.0-rc.1", .checksums = texts}, texts},
                             .config = {{"name", Value::secret(bytes)}}};
        if (parameterized) {
          parts.spec.source.name = "base";
          parts.spec.source.parameterization = Parameterization{"db", "3.0.0", bytes};
        }
        const ProviderInputs back = split_provider_inputs("db", join_provider_inputs(parts)).value();
        RC_ASSERT(back.spec == parts.spec && back.config == parts.config);
      });
}

TEST_CASE("malformed inputs of a provider name the key") {
  const auto [json, key] = GENERATE(table<std::string, std::string>({
      {R"({"version": 3})", "version"},
      {R"({"version": "latest"})", "version"},
      {R"({"__internal": []})", "__internal"},
      {R"({"__internal": {"pluginChecksums": {"a": "xyz"}}})", "pluginChecksums"},
      {R"({"__internal": {"envVarMappings": {"a": 1}}})", "envVarMappings"},
      {R"({"__internal": {"parameterization": "YWJj"}})", "parameterization"},
      {R"({"version": "1.0.0", "__internal": {"name": "b", "parameterization": "?"}})", "base64"},
  }));
  CHECK_THAT(split_provider_inputs("db", object(json)).error().what(), Contains(key));
}

TEST_CASE("a default provider is named after its version and address") {
  const auto name = [](Package source) { return default_provider_name({"db", std::move(source)}); };
  CHECK(name({}) == "default");
  CHECK(name({.version = "3.9.0"}) == "default_3_9_0");
  CHECK(name({.version = "1.0.0-alpha.1+a-b.c"}) == "default_1_0_0_alpha_1_a-b_c");
  CHECK(name({.version = "1.0.0", .parameterization = Parameterization{"db", "2.1.0"}}) == "default_2_1_0");
  CHECK(name({.download_url = "https://example.com/a b/"}) == "default_https_/example.com/a_b");
  CHECK(is_default_provider(Urn("urn:pulumi:s::p::pulumi:providers:db::default_3_9_0")));
  CHECK_FALSE(is_default_provider(Urn("urn:pulumi:s::p::db:index:Table::default")));
}

TEST_CASE("a default provider takes its package's configuration, unless it is forbidden") {
  Deployment deployment{.config = {{"db:host", "h"}, {"db:key", "k"}, {"dbx:host", "x"}},
                        .secret_config_keys = {"db:key"}};
  CHECK(default_provider_config(deployment, "db") == Map{{"host", "h"}, {"key", Value::secret("k")}});
  CHECK_FALSE(default_provider_disabled(deployment, "db").value());

  std::string& setting = deployment.config["pulumi:disable-default-providers"];
  setting = R"([" db "])";
  CHECK(default_provider_disabled(deployment, "db").value());
  CHECK_FALSE(default_provider_disabled(deployment, "dbx").value());
  setting = R"(["*"])";
  CHECK(default_provider_disabled(deployment, "dbx").value());
  CHECK_FALSE(default_provider_disabled(deployment, "pulumi").value());
  setting = "db";
  CHECK_THAT(default_provider_disabled(deployment, "db").error().what(), Contains("must be a list"));
}

}  // namespace
}  // namespace costack::engine
