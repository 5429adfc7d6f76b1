#include <catch2/catch.hpp>

#include "codegen/identifiers.hpp"
#include "codegen/sdk.hpp"
#include "codegen/source_text.hpp"
#include "schema/pulumi_json.hpp"

namespace costack::codegen {
namespace {

using Catch::Contains;
using Texts = std::vector<std::string>;

TEST_CASE("names are split into words as people read them") {
  CHECK(snake_case("podIPs") == "pod_ips");
  CHECK(snake_case("HTTPServer") == "http_server");
  CHECK(snake_case("assignIPv6Address") == "assign_ipv6_address");
  CHECK(snake_case("S3Bucket") == "s3_bucket");
  CHECK(snake_case("$ref") == "ref");
  CHECK(snake_case("../..") == "unnamed");
  CHECK(camel_case("s3_bucket") == "S3Bucket");
  CHECK(camel_case("CSIDriver") == "CSIDriver");
  CHECK(camel_case("EOF") == "Eof");
}

TEST_CASE("a description's references become C++ names") {
  const auto package = schema::load_pulumi_json(R"({"name": "shop", "resources": {"shop:web/v1:Cart": {"description":
    "A {{% ref #/resources/shop:web%2Fv1:Cart %}} of {{% ref #/provider %}}, {{% ref #/types/shop:a:Gone %}} and {{% ref #/provider/properties/maxSize %}}."}}})");
  CHECK_THAT(Sdk(*package.value()).file("costack/pkg/shop/web/v1/cart.hpp").value().text,
             Contains("/// A `shop::web::v1::Cart` of `shop::Provider`, `shop:a:Gone` and `max_size`.\n"));
}

TEST_CASE("a readable literal keeps what shows, and escapes the rest") {
  CHECK(readable_literal("caf\u00e9\t\"?\?/\u200b\x7f") == "\"caf\u00e9\\t\\\"?\\?/\\342\\200\\213\\177\"");
  CHECK(readable_literal("\xc3(") == R"("\303(")");
}

TEST_CASE("a scope escapes keywords and macros, and numbers what is taken") {
  NameScope scope{"apply"};
  Texts given;
  for (const char* name : {"class", "class_", "errno", "apply", "fooBar", "foo_bar", "2fa"}) {
    given.push_back(scope.lower(name));
  }
  CHECK(given == Texts{"class_", "class_2", "errno_", "apply_", "foo_bar", "foo_bar_2", "_2fa"});
  CHECK(scope.upper("e_o_f") == "EOF_");
  CHECK(scope.upper("PetArgs") == "PetArgs");
  CHECK(scope.upper("pet", {"", "Args"}, "Type") == "PetType");
}

TEST_CASE("a comment cannot end, continue or reorder itself") {
  CHECK(comment("one \\\r\n\r\n\r\ntwo\rthree?\?/", "") == "/// one \\ .\n///\n/// two\\rthree?\?/ .\n");
  CHECK(comment(std::string{'a', '\xe2', '\x80', '\xae', 'b', '\xff'}, "") ==
        "/// a\xef\xbf\xbd"
        "b\\xff\n");
  CHECK(comment("Text.\n{{% examples %}}\nconst a = 1\n{{% /examples %}}\n", "  ") == "  /// Text.\n");
}

TEST_CASE("a header brings only what it needs, and a wrong name gets suggestions") {
  const auto package = schema::load_pulumi_json(R"({"name": "std",
    "types": {"std:m:A": {"type": "object"}, "std:m:B": {"type": "object"}},
    "resources": {"std:m:A": {"inputProperties": {"a": {"$ref": "#/types/std:m:A"}}}, "std:m:Other": {}}})")
                           .value();
  const Sdk sdk(*package);
  CHECK(sdk.name() == "std_");
  Texts paths;
  const std::vector<Sdk::File> files = sdk.files({"costack/pkg/std_/m/a.hpp"}).value();
  for (const Sdk::File& file : files) {
    paths.push_back(file.path);
  }
  CHECK(paths == Texts{"costack/pkg/std_/m/a.hpp", "costack/pkg/std_/m/types/a.hpp", "costack/pkg/std_/package.hpp"});
  CHECK_THAT(sdk.file("costack/pkg/std_/m/otter.hpp").error().message(),
             Contains("The nearest are <costack/pkg/std_/m/other.hpp>"));
}

}  // namespace
}  // namespace costack::codegen
