// Secrets, logs, functions and methods.

#include <functional>
#include <stdexcept>

#include "program/harness.hpp"

namespace costack::testing {
namespace {

constexpr const char* lookup = "test:index:lookup";

struct Login {
  std::string password{};
  std::string user{};
};
BOOST_DESCRIBE_STRUCT(Login, (), (password, user))

using Use = std::function<void(Context&, const std::string&)>;

/// A program that has read the canary, and hands it to `use` as a plain string.
Program knowing_canary(Use use) {
  return [use = std::move(use)](Context& ctx) -> Output<void> { use(ctx, co_await secret(canary)); };
}

std::string all_logs(const MockRun& run) {
  std::string text;
  for (const MockLog& log : run.logs) {
    text += log.message + "\n";
  }
  return text;
}

Mocks echoing(std::vector<InvokeRequest>& requests) {
  const auto echo = [&requests](const InvokeRequest& request) { return requests.emplace_back(request).arguments; };
  return {.on_invoke = echo, .on_call = echo};
}

TEST_CASE("A secret that is awaited and passed on as a plain string stays secret wherever it goes") {
  std::vector<InvokeRequest> requests;
  const MockRun run = clean_run(
      knowing_canary([](Context& ctx, const std::string& password) {
        const auto a = thing(ctx, "a", {{"login", Login{.password = password, .user = "u"}}, {"open", unsecret("o")}},
                             {.replacement_trigger = password});
        remote(ctx, "r", {{"keys", Map{{password, 1}}}}).call("test:index:Remote/m", {{"p", password}});
        group(ctx, "g").register_outputs({{"p", password}});
        static_cast<void>(CustomResource::read(ctx, thing_type, "read", "id", {{"p", password}}));
        const StackReference other(ctx, "org/other/prod");
        ctx.output("plain", password);
        ctx.output("formatted", format("<{}>", password));
        ctx.output("result", ctx.invoke(lookup, {{"p", password}}).field("p"));
        a.id().apply(ctx, [&ctx, password](const std::string&) { thing(ctx, "later", {{"p", password}}); });
      }),
      echoing(requests));
  const Value hidden = Value::secret(canary);
  CHECK(run.resource("a").inputs ==
        Map{{"login", Value::secret(Map{{"password", canary}, {"user", "u"}})}, {"open", "o"}});
  CHECK(run.resource("a").options.replacement_trigger == hidden);
  CHECK(run.resource("r").inputs.at("keys").is_concealed());
  CHECK(run.resource("g").outputs.at("p") == hidden);
  CHECK(run.resource("read").inputs.at("p") == hidden);
  CHECK(run.resource("later").inputs.at("p") == hidden);
  CHECK(run.resource("org/other/prod").inputs == Map{{"name", "org/other/prod"}});
  CHECK(run.outputs.at("plain") == hidden);
  CHECK(run.outputs.at("result") == hidden);
  CHECK(run.outputs.at("formatted").is_concealed());
  REQUIRE(requests.size() == 2);
  for (const InvokeRequest& request : requests) {
    CHECK(request.arguments.at("p") == hidden);
    CHECK_FALSE((request.arguments.contains("__self__") && request.arguments.at("__self__").contains_secrets()));
  }
}

TEST_CASE("A secret is refused wherever it would be stored or shown as plain text") {
  using Text = const std::string&;
  const std::vector<Use> uses{
      [](Context& ctx, Text text) { thing(ctx, "db-" + text); },
      [](Context& ctx, Text text) { thing(ctx, "x", {{text, 1}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.additional_secret_outputs = {text}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.aliases = {{.name = text}}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.aliases = {{.parent_urn = text}}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.env_var_mappings = {{"A", text}}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.ignore_changes = {text}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.import_id = text}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.package = {.download_url = "file:///" + text}}); },
      [](Context& ctx, Text text) { thing(ctx, "x", {}, {.timeouts = {.create = text}}); },
      [](Context& ctx, Text text) { static_cast<void>(CustomResource::read(ctx, thing_type, "x", text)); },
      [](Context& ctx, Text text) { static_cast<void>(CustomResource::read(ctx, thing_type, "x", ready(text))); },
      [](Context& ctx, Text text) { const StackReference other(ctx, text); },
      [](Context& ctx, Text text) { const StackReference other(ctx, "x", text); },
      [](Context& ctx, Text text) { const StackReference other(ctx, "x", secret(text)); },
      [](Context& ctx, Text text) { ctx.output(text, 1); },
      [](Context& ctx, Text text) { ctx.invoke("test:index:" + text); },
      [](Context& ctx, Text text) { ctx.invoke(lookup, {{text, 1}}); },
      [](Context& ctx, Text text) { static_cast<void>(ctx.config().require(text)); },
      [](Context& /*ctx*/, Text text) { throw std::runtime_error(text); },
  };
  const std::size_t index = GENERATE_REF(range(std::size_t{0}, uses.size()));
  CAPTURE(index);
  const MockRun run = run_with_mocks(knowing_canary(uses[index]));
  CHECK_FALSE(run.clean);
  CHECK(run.resources.empty());
  CHECK_THAT(run.error_text() + all_logs(run), Contains("secret") && !Contains(canary));
}

TEST_CASE("A secret is found in a name, whatever it was read through") {
  const auto naming = [](auto read) {
    return errors_of([read](Context& ctx) -> Output<void> { thing(ctx, "db-" + co_await read(ctx)); },
                     giving({{"login", Map{{"password", Value::secret(canary)}, {"user", "u"}}}}));
  };
  CHECK_THAT(naming([](Context&) { return format("{}", secret(canary)); }),
             Contains("name contains a secret") && !Contains(canary));
  CHECK_THAT(naming([](Context& ctx) {
               return thing(ctx, "a").output<Login>("login").apply([](const Login& login) { return login.password; });
             }),
             Contains("name contains a secret") && !Contains(canary));
  CHECK_THAT(errors_of([](Context& ctx) -> Output<void> {
               const auto [open, hidden] = co_await all("open", secret(Value(Map{{"pin", 123456}})));
               thing(ctx, open);
               thing(ctx, "pin-" + hidden.as_object().at("pin").to_string());
             }),
             Contains("name contains a secret") && !Contains("123456"));
}

TEST_CASE("unsecret clears a name, and a secret read elsewhere marks nothing") {
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    const Output<std::size_t> size = secret("other").apply([](const std::string& text) { return text.size(); });
    thing(ctx, "plain", {{"open", 1}, {"size", size}});
    const std::string password = co_await secret(canary);
    thing(ctx, co_await unsecret("db-" + password));
  });
  CHECK(run.resource("plain").inputs == Map{{"open", 1}, {"size", Value::secret(5)}});
  CHECK(run.resources.size() == 2);
}

TEST_CASE("An error names neither a secret value, nor a key inside one, nor a key made from one") {
  const Mocks mocks = giving({{"map", Value::secret(Map{{canary, canary}})}});
  CHECK_THAT(errors_of([](Context& ctx) { ctx.output("x", thing(ctx, "a").output<std::string>("map")); }, mocks),
             Contains("map: expected string, got object") && !Contains(canary));
  CHECK_THAT(errors_of([](Context& ctx) { ctx.output("x", thing(ctx, "a").output<std::map<std::string, int>>("map")); },
                       mocks),
             Contains("got string") && !Contains(canary));
  CHECK_THAT(errors_of(knowing_canary(
                 [](Context& ctx, const std::string& key) { ctx.output("x", thing(ctx, "a").output<int>(key)); })),
             Contains("got null") && !Contains(canary));
  CHECK_THAT(errors_of([](Context& ctx) { ctx.invoke(lookup, {{"p", secret(canary)}}); },
                       {.on_invoke = [](const InvokeRequest&) -> Map {
                         throw std::runtime_error(std::string("bad key ") + canary);
                       }}),
             Contains("bad key [secret]"));
}

TEST_CASE("Exporting a whole resource exports a reference, and none of its properties") {
  const MockRun run = clean_run([](Context& ctx) { ctx.output("a", thing(ctx, "a", {{"key", secret(canary)}})); });
  CHECK(run.outputs.at("a") == Value(ResourceReference{.urn = urn_of("a"), .id = "a-id"}));
}

TEST_CASE("Logs carry their resource, drop unknowns and withhold secrets") {
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    ctx.log().debug("plain");
    ctx.log().info(unknown<std::string>());
    ctx.log().info(secret(canary));
    const std::string password = co_await secret(canary);
    ctx.log().info(password);
    ctx.log().warn(unsecret("cleared"), thing(ctx, "a"));
  });
  REQUIRE(run.logs.size() == 4);
  CHECK((run.logs[0].severity == Severity::debug && run.logs[0].message == "plain"));
  CHECK_THAT(run.logs[2].message, Contains("withheld") && Contains("secret_test.cpp"));
  CHECK((run.logs[3].severity == Severity::warning && run.logs[3].message == "cleared" &&
         run.logs[3].urn == urn_of("a")));
  CHECK_THAT(all_logs(run), !Contains(canary));
}

TEST_CASE("A logged error fails the run, and arrives even if its resource does not") {
  const MockRun run = run_with_mocks(
      [](Context& ctx) { ctx.log().error("too small", thing(ctx, "a", {{"size", failed<int>(Error("no size"))}})); });
  CHECK_FALSE(run.clean);
  CHECK_THAT(all_logs(run), Contains("too small") && Contains("no size") && Contains("logged an error"));
}

TEST_CASE("A function's result is typed, and takes the marks of its arguments") {
  std::vector<InvokeRequest> requests;
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto top = group(ctx, "top", {.providers = {ProviderResource(ctx, "test", "p")}});
        const Returned<Login> login =
            ctx.invoke<Login>(lookup, {{"password", secret("p")}, {"user", thing(ctx, "a").id()}},
                              {.depends_on = {thing(ctx, "b")}, .package = {.version = "1.0.0"}, .parent = top});
        thing(ctx, "x", {{"user", login.field(&Login::user)}});
        ctx.output("keys", ctx.invoke(lookup, {{"__keys", Array{1, 2}}}).field("__keys").at<int>(1));
      },
      echoing(requests));
  CHECK(run.resource("x").inputs.at("user") == Value::secret("a-id"));
  CHECK(edges(run, "x", "user") == Names{"a", "b"});
  CHECK(run.outputs.at("keys") == Value(2));
  REQUIRE(requests.size() == 2);
  CHECK(names(requests[1].depends_on) == Names{"a", "b"});
  CHECK(requests[1].parent == run.resource("top").urn);
  CHECK(requests[1].routing.version == "1.0.0");
  CHECK_THAT(requests[1].routing.provider, Contains("::p::p-id"));
}

TEST_CASE("A function's result serves wherever an output does") {
  std::vector<InvokeRequest> requests;
  const MockRun run = clean_run(
      [](Context& ctx) -> Output<void> {
        Returned<int> size = ctx.invoke(lookup, {{"size", 2}}).field<int>("size");
        ctx.output("input", Input<int>(size));
        ctx.output("formatted", format("{}", size));
        ctx.output("secret", secret(size));
        ctx.output("flattened", ready(0).apply([size](int) { return size; }));
        const auto [first, second] = co_await all(size, size);
        ctx.output("sum", first + second + co_await size);
      },
      echoing(requests));
  CHECK(run.outputs ==
        Map{{"flattened", 2}, {"formatted", "2"}, {"input", 2}, {"secret", Value::secret(2)}, {"sum", 6}});
}

TEST_CASE("A preview calls no function with an unknown, or with what a resource yet to be made will have") {
  std::vector<InvokeRequest> requests;
  const auto program = [](Context& ctx) -> Output<void> {
    const auto a = thing(ctx, "a", {{"name", "n"}}, {.parent = group(ctx, "top")});
    ctx.output("unknown", ctx.invoke(lookup, {{"id", unknown<int>()}}));
    ctx.output("name", ctx.invoke(lookup, {{"name", a.output("name")}}));
    ctx.output("reference", ctx.invoke(lookup, {{"of", a}}));
    ctx.output("ordered", ctx.invoke(lookup, {}, {.depends_on = {a}}));
    ctx.output("unsure", ctx.invoke(lookup, {}, {.depends_on = {unknown<Resource>()}}));
    const std::string name = co_await a.output<std::string>("name");
    ctx.output("awaited", ctx.invoke(lookup, {{"name", name}}));
  };
  const MockRun run = clean_run(program, preview(echoing(requests)));
  CHECK(requests.empty());
  CHECK(run.outputs.size() == 6);
  CHECK(std::ranges::all_of(run.outputs, [](const auto& entry) { return entry.second.is_computed(); }));

  Mocks existing = preview(echoing(requests));
  existing.on_resource = [](MockResource& resource) { resource.id = "exists"; };
  clean_run(program, existing);
  CHECK(requests.size() == 4);
}

TEST_CASE("A preview calls functions until their caller awaits a resource that is yet to be made") {
  std::vector<InvokeRequest> requests;
  Mocks mocks = preview(echoing(requests));
  mocks.on_resource = [](MockResource& resource) {
    resource.id = resource.name == "unread" || resource.name == "30" ? "" : "exists";
  };
  clean_run(
      [](Context& ctx) -> Output<void> {
        thing(ctx, "unread");
        for (int index = 0; index < 60; ++index) {
          co_await thing(ctx, std::to_string(index)).urn();
          ctx.invoke(lookup);
        }
      },
      mocks);
  CHECK(requests.size() == 30);
}

TEST_CASE("The empty answer for a provider whose configuration is unknown is unknown") {
  const auto nothing = [](const InvokeRequest&) { return Map(); };
  const MockRun run = clean_run(
      [](Context& ctx) {
        const ProviderResource provider(ctx, "test", "p", {{"host", thing(ctx, "cluster").id()}});
        ctx.output("function", ctx.invoke<Login>(lookup, {}, {.provider = provider}));
        ctx.output("method", provider.call<Login>("pulumi:providers:test/login"));
      },
      preview({.on_invoke = nothing, .on_call = nothing}));
  CHECK(run.outputs == Map{{"function", Value::computed()}, {"method", Value::computed()}});
}

TEST_CASE("A function that fails fails the run, unless it is recovered") {
  CHECK_THAT(errors_of([](Context& ctx) { ctx.invoke(lookup); }), Contains("nothing mocks test:index:lookup"));
  const MockRun run = clean_run([](Context& ctx) {
    thing(ctx, "a", {{"v", ctx.invoke(lookup).field<int>("v").recover([](const Error&) { return 7; })}});
  });
  CHECK(run.resource("a").inputs.at("v") == Value(7));
}

TEST_CASE("A method is called with unknowns, and each leaf of its result has its own marks and the receiver") {
  std::vector<InvokeRequest> requests;
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto a = thing(ctx, "a", {{"size", 1}});
        const auto result = remote(ctx, "r").call(
            "test:index:Remote/echo",
            {{"in", Map{{"id", thing(ctx, "b").id()}, {"key", secret("k")}, {"size", a.output("size")}}}});
        const auto in = result.field("in");
        thing(ctx, "x",
              {{"id", in.field("id")}, {"key", in.field("key")}, {"size", in.field<int>("size")}, {"whole", result}});
      },
      preview(echoing(requests)));
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].arguments.at("__self__").as_resource().urn == run.resource("r").urn);
  CHECK(edges(requests[0].argument_dependencies, "in") == Names{"a", "b"});
  CHECK(run.resource("x").inputs == Map{{"id", Value::computed()},
                                        {"key", Value::secret("k")},
                                        {"size", 1},
                                        {"whole", Value::secret(Value::computed())}});
  CHECK(edges(run, "x", "id") == Names{"b", "r"});
  CHECK(edges(run, "x", "key") == Names{"r"});
  CHECK(edges(run, "x", "size") == Names{"a", "r"});
  CHECK(edges(run, "x", "whole") == Names{"a", "b", "r"});
}

TEST_CASE("A mocked method's plain result takes the marks of its arguments") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto result = remote(ctx, "r").call("test:index:Remote/m", {{"id", secret(thing(ctx, "a").id())}});
        thing(ctx, "x", {{"v", result.field("v")}});
      },
      {.on_call = [](const InvokeRequest&) { return Map{{"v", 1}}; }});
  CHECK(run.resource("x").inputs.at("v") == Value::secret(1));
  CHECK(edges(run, "x", "v") == Names{"a", "r"});
}

}  // namespace
}  // namespace costack::testing
