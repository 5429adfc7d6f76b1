// The class that the build generates from terraform-site, on the embedded engine.

#include <costack/pkg/site/module.hpp>
#include <costack/value/json.hpp>

#include "stack/harness.hpp"

namespace costack::testing {
namespace {

using Site = pkg::site::Module;

static_assert(std::is_same_v<decltype(std::declval<Site>().id()), Output<std::string>>);
static_assert(std::is_same_v<decltype(std::declval<Site>().pair()), Output<std::vector<std::string>>>);
static_assert(std::is_same_v<decltype(std::declval<Site>().weights()), Output<std::map<std::string, double>>>);
static_assert(std::is_same_v<decltype(std::declval<Site>().class_()), Output<Value>>);

std::string shown(const Map& outputs) {
  return to_json(outputs, {.secrets = JsonSecrets::mask, .unknowns = JsonUnknowns::mask}).value();
}

void two_sites(Context& ctx) {
  const Site first(ctx, "first",
                   {.name = "shop",
                    .pages = {{"home", {.title = "Home"}}, {"sale", {.tags = {"new"}, .title = "Sale", .weight = 3}}},
                    .token = "canary"});
  const Site second(ctx, "second", {.create = false, .extra = Array{1}, .name = first.id()});
  ctx.output("absent", second.id().apply([](const std::string& id) { return id.empty(); }));
  ctx.output("extra", second.extra());
  ctx.output("linked", all(first.id(), second.pair().at(0)).apply([](const auto& ids) {
    return !std::get<0>(ids).empty() && std::get<0>(ids) == std::get<1>(ids);
  }));
  ctx.output("login", first.login().user());
  ctx.output("url", first.pages().at("sale").url());
  ctx.output("weights", first.weights());
  ctx.output("words", first.words());
}

TEST_CASE_METHOD(Stacks, "a generated class takes typed variables and gives typed outputs") {
  const auto expected = [](const std::string& linked) {
    return R"({"absent":true,"extra":[1],"linked":)" + linked +
           R"(,"login":"[secret]","url":"https://example.test/sale","weights":{"home":1,"sale":3},)"
           R"("words":["Home","Sale","new"]})";
  };
  CHECK(shown(preview(stack(), two_sites).value().outputs) == expected(R"("[unknown]")"));
  CHECK(shown(up(stack(), two_sites).value().outputs) == expected("true"));
  CHECK_FALSE(preview(stack(), two_sites).value().any());
}

TEST_CASE_METHOD(Stacks, "a generated class can read its module from another folder") {
  fs::copy(Site::source_folder, work / "copy", fs::copy_options::recursive);
  std::ofstream(work / "copy/override.tf") << R"(output "id" { value = "copied" })";
  const auto program = [](Context& ctx) { ctx.output("id", Site("copy", ctx, "site", {.name = "shop"}).id()); };
  CHECK(shown(up(stack(), program).value().outputs) == R"({"id":"copied"})");
}

}  // namespace
}  // namespace costack::testing
