#include <random>

#include <catch2/catch.hpp>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <costack/value/json.hpp>

#include "pulumi/wire_text.hpp"
#include "pulumi/wire_value.hpp"
#include "support/random_value.hpp"
#include "value/secret_filter.hpp"
#include "value/signatures.hpp"

namespace costack::pulumi {
namespace {

using Catch::Contains;
using google::protobuf::Struct;

constexpr WireOptions modern{.byte_strings = true};

/// JSON in which `@` stands for the signature key, written out so that a wrong constant cannot agree with itself.
std::string signed_json(std::string json) {
  for (std::size_t at = json.find('@'); at != std::string::npos; at = json.find('@')) {
    json.replace(at, 1, "4dabf18193072939515e22adb298388d");
  }
  return R"({"p":)" + json + "}";
}

/// What protobuf's own `Struct` makes of the encoding.
Value as_protobuf_reads(const Value& value, WireOptions options = modern) {
  Struct message;
  std::string json;
  REQUIRE(message.ParseFromString(encode_struct({{"p", value}}, options).value()));
  REQUIRE(google::protobuf::util::MessageToJsonString(message, &json).ok());
  return parse_json(json).value();
}

Result<Map> decode_json(const std::string& json) {
  Struct message;
  REQUIRE(google::protobuf::util::JsonStringToMessage(signed_json(json), &message).ok());
  return decode_struct(message.SerializeAsString());
}

std::string refusal(const Value& value, WireOptions options = modern) {
  return encode_struct({{"p", value}}, options).error().what();
}

TEST_CASE("each kind of value has Pulumi's form, in both directions") {
  const Urn urn("urn:pulumi:s::p::t::n");
  const std::vector<std::pair<Value, std::string>> forms{
      {Array{nullptr, false, 1.5, "", Array{}, Map{}}, R"([null,false,1.5,"",[],{}])"},
      {Map{{"", nullptr}, {"__x", 0}}, R"({"":null,"__x":0})"},
      {Value::computed(), R"("04da6b54-80e4-46f7-96ec-b56ff0331ba9")"},
      {Value::secret(nullptr), R"({"@":"1b47061264138c4ac30d75fd1eb44270","value":null})"},
      {Value::secret(Value::computed()),
       R"({"@":"1b47061264138c4ac30d75fd1eb44270","value":"04da6b54-80e4-46f7-96ec-b56ff0331ba9"})"},
      {"\x1f\x8b", R"({"@":"803fd3297a5875dc03ca845dda5d2a98","value":"H4s="})"},
      {Asset::from_path("a").with_hash("h"), R"({"@":"c44067f5952c0a294b673a41bacd8c17","path":"a","hash":"h"})"},
      {Archive::from_assets({{"f", Asset::from_text("t")}}),
       R"({"@":"0def7320c3a5731c473e5ecbe6d01bc7","assets":{"f":{"@":"c44067f5952c0a294b673a41bacd8c17","text":"t"}}})"},
      {Archive::from_uri("u"), R"({"@":"0def7320c3a5731c473e5ecbe6d01bc7","uri":"u"})"},
      {ResourceReference{.urn = urn, .package_version = "1.0.0"},
       R"({"@":"5cf8f73096256a8f31e491e813e4eb8e","urn":"urn:pulumi:s::p::t::n","packageVersion":"1.0.0"})"},
      {ResourceReference{.urn = urn, .id = Value::computed()},
       R"({"@":"5cf8f73096256a8f31e491e813e4eb8e","urn":"urn:pulumi:s::p::t::n",
           "id":"04da6b54-80e4-46f7-96ec-b56ff0331ba9"})"},
      {Value::output({.secret = true, .dependencies = {urn}}),
       R"({"@":"d0e6a833031e9bbcd3f4e8bde6ca49a4","secret":true,"dependencies":["urn:pulumi:s::p::t::n"]})"},
      {Value::output({.value = Value()}), R"({"@":"d0e6a833031e9bbcd3f4e8bde6ca49a4","value":null})"},
  };
  for (const auto& [value, json] : forms) {
    CHECK(as_protobuf_reads(value) == parse_json(signed_json(json)).value());
    CHECK(decode_json(json).value().at("p") == value);
  }
}

TEST_CASE("every spelling of an unknown is read as one") {
  for (const std::string_view unknown : signature::unknowns) {
    CHECK(decode_json('"' + std::string(unknown) + '"').value().at("p").is_computed());
  }
  const Map empty_id = decode_json(R"({"@":"5cf8f73096256a8f31e491e813e4eb8e","urn":"u","id":""})").value();
  CHECK(empty_id.at("p").as_resource().id.is_computed());
}

TEST_CASE("an output that must be sent plain keeps its secrecy") {
  const auto plain = [](OutputValue output) {
    return decode_struct(encode_struct({{"p", Value::output(std::move(output))}}, {.output_values = false}).value())
        .value()
        .at("p");
  };
  CHECK(plain({.value = Value(1), .dependencies = {Urn("u")}}) == Value(1));
  CHECK(plain({.value = Value(1), .secret = true}) == Value::secret(1));
  CHECK(plain({.secret = true}) == Value::secret(Value::computed()));
}

TEST_CASE("random values survive the wire, also when protobuf writes them out again") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const Map map = testing::random_map(random, {.wide_numbers = false, .raw_bytes = true});
    const std::string bytes = encode_struct(map, modern).value();
    REQUIRE(decode_struct(bytes).value() == map);
    Struct message;
    REQUIRE(message.ParseFromString(bytes));
    REQUIRE(decode_struct(message.SerializeAsString()).value() == map);
  }
}

TEST_CASE("damaged bytes give an error, or a value that protobuf reads too") {
  std::mt19937_64 random(2);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = encode_struct({{"p", testing::random_value(random, {.wide_numbers = false})}}, modern).value();
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (const Result<Map> map = decode_struct(bytes)) {
      REQUIRE(Struct().ParseFromString(bytes));
    } else {
      ++refused;
    }
    REQUIRE_FALSE(decode_struct(encode_struct({{"p", round}}, modern).value().substr(0, 1 + random() % 15)));
  }
  CHECK(refused > 500);
}

TEST_CASE("the deepest value and a string of 100 MiB make the round trip") {
  Value deep = std::string(std::size_t{100} << 20U, 'x');
  Archive archive;
  while (deep.depth() < max_value_depth) {
    deep = deep.depth() % 3 == 0 ? Value::secret(deep) : Value(Map{{"k", deep}});
  }
  while (archive.depth() < max_value_depth) {
    archive = Archive::from_assets({{"k", archive}});
  }
  const Map map{{"archive", archive}, {"deep", deep}};
  CHECK((decode_struct(encode_struct(map, modern).value()).value() == map));
}

TEST_CASE("a reply that nests past the limit is refused") {
  const auto wrap = [](char tag, const std::string& inside) {
    std::array<std::uint8_t, 5> length{};
    std::uint8_t* const end = google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(
        static_cast<std::uint32_t>(inside.size()), length.data());
    return tag + std::string(length.data(), end) + inside;
  };
  std::string lists;
  for (int depth = GENERATE(1025, 10'000); depth > 0; --depth) {
    lists = wrap('\x32', wrap('\x0a', lists));
  }
  CHECK(decode_struct(wrap('\x0a', wrap('\x12', lists))).error().code() == Errc::limit_exceeded);
}

TEST_CASE("what would change on the wire is refused by name, without its value") {
  CHECK(refusal(Map{{"ids", Array{1, 9007199254740993}}}) ==
        "the property p.ids[1] is a number that Pulumi's 64-bit floats would round; pass it as a string");
  CHECK_THAT(refusal("\xff", {}), Contains("property p is not UTF-8"));
  CHECK_THAT(refusal(Asset::from_text("\xff")), Contains("property p holds text that is not UTF-8"));
  CHECK_THAT(refusal(Map{{"\xff", 1}}), Contains("property p has a key that is not UTF-8"));
  CHECK_THAT(refusal(Map{{std::string(signature::key), signature::secret}, {"value", 1}}),
             Contains("p has a key that"));
  for (const std::string_view unknown : signature::unknowns) {
    CHECK_THAT(refusal(unknown), Contains("property p is a string that Pulumi reserves"));
  }
  const Value hidden = Map{{"canary", 9007199254740993}};
  for (const Value& secret : {Value::secret(hidden), Value::output({.value = hidden, .secret = true})}) {
    CHECK_THAT(refusal(Array{secret}), Contains("a part of the secret property p[0] is") && !Contains("canary"));
  }
}

TEST_CASE("a malformed special value is refused by name") {
  for (const char* json :
       {R"({"@":"new"})", R"({"@":1})", R"({"@":"1b47061264138c4ac30d75fd1eb44270"})",
        R"({"@":"5cf8f73096256a8f31e491e813e4eb8e"})", R"({"@":"803fd3297a5875dc03ca845dda5d2a98","value":"!"})",
        R"({"@":"d0e6a833031e9bbcd3f4e8bde6ca49a4","secret":"yes"})",
        R"({"@":"0def7320c3a5731c473e5ecbe6d01bc7","assets":{"a":1}})"}) {
    CHECK_THAT(decode_json(json).error().what(), Contains("in the property p: "));
  }
}

TEST_CASE("text for people is made UTF-8, and keeps its lines") {
  CHECK(to_wire_text("é\t\n\xff!\n") == "é\t\n\\xff!\n");
}

TEST_CASE("a request's secrets are masked in a message that quotes them") {
  const SecretFilter filter({{"a", Array{"public", Value::secret(Map{{"k", "hunter2"}, {"n", 4711}})}},
                             {"b", Value::secret("first\nsecond")}});
  CHECK(filter(R"(public hunter2hunter2, 4711 and "first\nsecond")") ==
        R"(public [secret], [secret] and "[secret]\n[secret]")");
}

}  // namespace
}  // namespace costack::pulumi
