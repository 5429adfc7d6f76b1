// Edges, options and providers.

#include "program/harness.hpp"

namespace costack::testing {
namespace {

Output<void> make_after(Context& ctx, Output<std::string> id, std::string name) {
  co_await id;
  thing(ctx, std::move(name));
}

Package parameterized(std::string value) {
  return {.name = "base", .version = "1.0.0", .parameterization = Parameterization{"test", "2.0.0", std::move(value)}};
}

std::string reference(const MockRun& run, std::string_view provider) {
  return std::string(run.resource(provider).urn.str()) + "::" + run.resource(provider).id;
}

TEST_CASE("Each property has its own dependencies, and depends_on adds to none of them") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto a = thing(ctx, "a");
    const auto b = thing(ctx, "b");
    const std::vector others{thing(ctx, "c"), thing(ctx, "d")};
    const Output<Resource> later =
        thing(ctx, "e").id().apply([f = thing(ctx, "f")](const std::string&) { return Resource(f); });
    thing(ctx, "x", {{"both", format("{}/{}", a.id(), b.id())}, {"one", b.id()}, {"plain", 1}},
          {.depends_on = {others, later}});
  });
  CHECK(edges(run, "x") == Names{"a", "b", "c", "d", "e", "f"});
  CHECK(edges(run, "x", "both") == Names{"a", "b"});
  CHECK(edges(run, "x", "one") == Names{"b"});
  CHECK(edges(run, "x", "plain").empty());
  CHECK(run.resource("x").parent == urn_of("project-stack", root_stack_type));
}

TEST_CASE("A callback on a known output that returns an unknown one depends on both") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        const auto b = thing(ctx, "b");
        thing(ctx, "x",
              {{"v", thing(ctx, "a").urn().apply([b](const Urn&) { return b.id(); }).apply([](const std::string& id) {
                  return id.at(0) == 'b';
                })}});
      },
      preview());
  CHECK(run.resource("x").inputs.at("v") == Value::computed());
  CHECK(edges(run, "x", "v") == Names{"a", "b"});
}

TEST_CASE("A resource made after a look at another is ordered after it, with no property dependency") {
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    const auto a = thing(ctx, "a", {{"size", 1}});
    thing(ctx, "before");
    const int size = co_await a.output<int>("size");
    thing(ctx, "after", {{"size", size}});
    make_after(ctx, thing(ctx, "b").id(), "child");
    make_after(ctx, ready("x"), "heir");
    thing(ctx, "sibling");
  });
  CHECK(edges(run, "before").empty());
  CHECK(edges(run, "after") == Names{"a"});
  CHECK(edges(run, "after", "size").empty());
  CHECK(edges(run, "child") == Names{"b"});
  CHECK(edges(run, "heir") == Names{"a"});
  CHECK(edges(run, "sibling") == Names{"a"});
}

TEST_CASE("An awaited id that is passed on is a property dependency, and an id that was not awaited is none") {
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    thing(ctx, "unread");
    const std::string a = co_await thing(ctx, "a").id();
    co_await thing(ctx, "b").id();
    thing(ctx, "x", {{"deep", Map{{"ids", array_of(a)}}}, {"literal", "unread-id"}});
  });
  CHECK(edges(run, "x") == Names{"a", "b"});
  CHECK(edges(run, "x", "deep") == Names{"a"});
  CHECK(edges(run, "x", "literal").empty());
}

TEST_CASE("N awaits and N resources in turn send about N edges") {
  constexpr std::size_t count = 3000;
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    const auto shared = thing(ctx, "shared");
    std::string previous;
    for (std::size_t index = 0; index < count; ++index) {
      previous = co_await thing(ctx, std::to_string(index), {{"previous", previous}, {"shared", shared.id()}}).id();
    }
  });
  std::size_t sent = 0;
  for (const MockResource& resource : run.resources) {
    sent += resource.dependencies.size();
  }
  CHECK(sent == 2 * count - 1);
  CHECK(edges(run, "2999", "previous") == Names{"2998"});
}

TEST_CASE("An id counts as awaited from its await on, and only in the code that awaited it") {
  const MockRun run = clean_run([](Context& ctx) -> Output<void> {
    const auto shared = thing(ctx, "shared");
    const Promise<void> go;
    go.output().apply(ctx, [&ctx] { thing(ctx, "apart", {{"v", "shared-id"}}, {}); });
    for (int index = 0; index < 60; ++index) {
      if (index == 30) {
        co_await shared.id();
      }
      co_await thing(ctx, std::to_string(index), {{"v", "shared-id"}}).id();
    }
    go.resolve({}, {.dependencies = (co_await thing(ctx, "other").id().resolution()).dependencies()});
  });
  for (int index = 0; index < 60; ++index) {
    CHECK(edges(run, std::to_string(index), "v") == (index < 30 ? Names{} : Names{"shared"}));
  }
  CHECK(edges(run, "apart") == Names{"other"});
}

TEST_CASE("A component stands for its descendants, down to the first custom or remote resource on each branch") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto top = group(ctx, "top");
    const auto inner = group(ctx, "inner", {.parent = top});
    thing(ctx, "first", {}, {.parent = top});
    thing(ctx, "second", {}, {.parent = inner});
    thing(ctx, "below", {}, {.parent = thing(ctx, "third", {}, {.parent = inner})});
    thing(ctx, "beyond", {}, {.parent = remote(ctx, "remote", {}, {.parent = top})});
    thing(ctx, "x", {{"group", inner}}, {.depends_on = {top}});
  });
  CHECK(edges(run, "x") == Names{"first", "remote", "second", "third"});
  CHECK(edges(run, "x", "group") == Names{"second", "third"});
  CHECK(run.resource("second").urn.qualified_type() == "test:index:Group$test:index:Group$test:index:Thing");
}

TEST_CASE("Depending on one's own parent finishes, without the edge to oneself") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto top = group(ctx, "top");
    thing(ctx, "a", {}, {.depends_on = {top}, .parent = top});
    thing(ctx, "b", {{"owner", top.urn()}}, {.parent = top});
    thing(ctx, "c", {}, {.parent = group(ctx, "inner", {.depends_on = {top}, .parent = top})});
    const auto far = remote(ctx, "remote", {{"size", 1}});
    thing(ctx, "d", {{"size", far.output("size")}}, {.parent = far});
  });
  CHECK(edges(run, "a").empty());
  CHECK(edges(run, "b") == Names{"a"});
  CHECK(edges(run, "inner") == Names{"a", "b"});
  CHECK(edges(run, "d") == Names{"remote"});
}

TEST_CASE("A chain through empty components holds") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto first = group(ctx, "first", {.depends_on = {thing(ctx, "a")}});
    thing(ctx, "c", {}, {.depends_on = {group(ctx, "second", {.depends_on = {first}})}});
  });
  CHECK(edges(run, "c") == Names{"a"});
}

TEST_CASE("A true cycle lists its resources with their files and lines") {
  std::string place;
  const MockRun run = run_with_mocks([&](Context& ctx) {
    const Promise<std::string> id;
    const auto a = (place = here(), thing(ctx, "a", {{"peer", id.output()}}));
    id.resolve_from(thing(ctx, "b", {{"peer", a.id()}}).id());
  });
  CHECK_FALSE(run.clean);
  REQUIRE(run.errors.size() == 1);
  CHECK(run.errors[0].code() == Errc::cycle);
  CHECK_THAT(run.error_text(), Contains("test:index:Thing \"a\" at " + place) && Contains("test:index:Thing \"b\" at"));
  CHECK(run.resources.empty());
}

TEST_CASE("Every option reaches the engine") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto a = thing(ctx, "a");
    thing(ctx, "x", {},
          {.additional_secret_outputs = {"key"},
           .delete_before_replace = false,
           .deleted_with = a,
           .env_var_mappings = {{"HERE", "THERE"}},
           .hide_diffs = {"body"},
           .ignore_changes = {"tags[\"a.b\"]"},
           .import_id = "old-id",
           .package = {.version = "1.2.3", .download_url = "file:///plugins", .checksums = {{"linux-amd64", "sum"}}},
           .protect = true,
           .replace_on_changes = {"rules[*].port"},
           .replace_with = {thing(ctx, "b")},
           .replacement_trigger = array_of(a.id()),
           .retain_on_delete = false,
           .timeouts = {.create = "5m", .remove = "1h"}});
  });
  const MockResource& x = run.resource("x");
  CHECK(x.options.additional_secret_outputs == Names{"key"});
  CHECK(x.options.delete_before_replace == false);
  CHECK(x.options.deleted_with == urn_of("a"));
  CHECK(x.options.env_var_mappings.at("HERE") == "THERE");
  CHECK(x.options.hide_diffs == Names{"body"});
  CHECK(x.options.ignore_changes == Names{"tags[\"a.b\"]"});
  CHECK(x.options.import_id == "old-id");
  CHECK(x.options.protect == true);
  CHECK(x.options.replace_on_changes == Names{"rules[*].port"});
  CHECK(names(x.options.replace_with) == Names{"b"});
  CHECK(x.options.replacement_trigger == Value(array_of("a-id")));
  CHECK(x.options.retain_on_delete == false);
  CHECK(x.options.timeouts == Timeouts{.create = "5m", .remove = "1h"});
  CHECK(x.routing.version == "1.2.3");
  CHECK(x.routing.download_url == "file:///plugins");
  CHECK(x.routing.checksums.at("linux-amd64") == "sum");
  CHECK(run.resource("a").options.protect == std::nullopt);
}

TEST_CASE("A child inherits protection unless it says otherwise") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto top = group(ctx, "top", {.deleted_with = thing(ctx, "a"), .protect = true, .retain_on_delete = true});
    thing(ctx, "heir", {}, {.parent = top});
    thing(ctx, "rebel", {}, {.parent = top, .protect = false});
  });
  CHECK(run.resource("heir").options.protect == true);
  CHECK(run.resource("heir").options.retain_on_delete == true);
  CHECK(run.resource("heir").options.deleted_with == urn_of("a"));
  CHECK(run.resource("rebel").options.protect == false);
}

TEST_CASE("Aliases are sent as given, not multiplied out, and no parent differs from a parent not given") {
  const MockRun run = clean_run([](Context& ctx) {
    const auto top = group(ctx, "top", {.aliases = {{.name = "one"}, {.name = "two"}}});
    thing(ctx, "x", {},
          {.aliases = {{.name = "old"},
                       {.no_parent = true},
                       {.parent = group(ctx, "former")},
                       {.urn = std::string(urn_of("whole").str())}},
           .parent = top});
  });
  const std::vector<AliasSpec>& aliases = run.resource("x").options.aliases;
  REQUIRE(aliases.size() == 4);
  CHECK((aliases[0].name == "old" && !aliases[0].no_parent && aliases[0].parent.empty()));
  CHECK(aliases[1].no_parent);
  CHECK(aliases[2].parent == run.resource("former").urn);
  CHECK(aliases[3].urn == urn_of("whole"));
}

TEST_CASE("A bad declaration is refused, and the run is unclean even if that is caught") {
  const auto refusal = [](auto declare) {
    return errors_of([&](Context& ctx) { CHECK_THROWS_AS(declare(ctx), Error); });
  };
  const auto with = [&](const ResourceOptions& options) {
    return refusal([&](Context& ctx) { thing(ctx, "x", {}, options); });
  };
  CHECK_THAT(refusal([](Context& ctx) { thing(ctx, ""); }), Contains("the name is empty"));
  CHECK_THAT(refusal([](Context& ctx) { return CustomResource(ctx, "Thing", "x"); }), Contains("package:module:Type"));
  CHECK_THAT(refusal([](Context& ctx) { group(ctx, "x", {.import_id = "id"}); }), Contains("cannot be imported"));
  CHECK_THAT(with({.ignore_changes = {"a["}}), Contains("\"x\"") && Contains("ignore_changes"));
  CHECK_THAT(with({.aliases = {{.no_parent = true, .parent_urn = "u"}}}), Contains("only one of"));
  CHECK_THAT(with({.aliases = {{.urn = "not a URN"}}}), Contains("URN"));
  CHECK_THAT(with({.package = {.parameterization = Parameterization{}}}), Contains("base plugin's name"));
  CHECK_THAT(refusal([](Context& ctx) { thing(ctx, "x", {}, {.provider = thing(ctx, "a")}); }),
             Contains("is not a provider"));
  CHECK_THAT(refusal([](Context& ctx) { thing(ctx, "x", {}, {.provider = ProviderResource(ctx, "other", "p")}); }),
             Contains("does not serve the package test"));
  CHECK_THAT(
      refusal([](Context& ctx) { return CustomResource::read(ctx, thing_type, "x", "id", {}, {.protect = true}); }),
      Contains("a read takes only"));
  CHECK_THAT(refusal([](Context& ctx) { ctx.output("x", 1), ctx.output("x", 2); }), Contains("set twice"));
  CHECK_THAT(refusal([](Context& ctx) {
               const auto top = group(ctx, "top");
               top.register_outputs({});
               top.register_outputs({});
             }),
             Contains("registered twice"));
}

TEST_CASE("An option that the engine lacks is an error, and is not dropped") {
  const Mocks old{.deployment = {.features = {.output_values = false,
                                              .deleted_with = false,
                                              .replace_with = false,
                                              .replacement_trigger = false,
                                              .parameterization = false}}};
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "x", {}, {.deleted_with = thing(ctx, "a")}); }, old),
             Contains("too old for the option deleted_with"));
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "x", {}, {.replace_with = {thing(ctx, "a")}}); }, old),
             Contains("replace_with"));
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "x", {}, {.replacement_trigger = 1}); }, old),
             Contains("replacement_trigger"));
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "x", {}, {.package = parameterized("")}); }, old),
             Contains("parameterized"));
  const MockRun run = clean_run([](Context& ctx) { remote(ctx, "r", {{"id", secret(thing(ctx, "a").id())}}); }, old);
  CHECK(run.resource("r").inputs == Map{{"id", Value::secret("a-id")}});
  CHECK(edges(run, "r", "id") == Names{"a"});
}

TEST_CASE("Providers pass down the tree by package") {
  const MockRun run = clean_run([](Context& ctx) {
    const ProviderResource east(ctx, "test", "east", {{"region", "east"}});
    const ProviderResource west(ctx, "test", "west");
    const ProviderResource other(ctx, "other", "other");
    const auto top = group(ctx, "top", {.providers = {east, other}});
    thing(ctx, "deep", {}, {.parent = group(ctx, "inner", {.parent = top})});
    thing(ctx, "heir", {}, {.parent = thing(ctx, "own", {}, {.parent = top, .provider = west})});
    remote(ctx, "remote", {}, {.parent = top});
    const CustomResource stranger(ctx, "third:index:Thing", "stranger", {}, {.parent = top});
    const CustomResource extended(
        ctx, "more:index:Thing", "extended", {},
        {.package = {.name = "test", .version = "1.0.0", .extension = Parameterization{.name = "more"}},
         .parent = top});
  });
  CHECK(run.resource("east").type == "pulumi:providers:test");
  CHECK(run.resource("deep").routing.provider == reference(run, "east"));
  CHECK(run.resource("own").routing.provider == reference(run, "west"));
  CHECK(run.resource("heir").routing.provider == reference(run, "west"));
  CHECK(run.resource("remote").routing.provider == reference(run, "east"));
  CHECK(run.resource("remote").options.providers.at("other") == reference(run, "other"));
  CHECK(run.resource("stranger").routing.provider.empty());
  CHECK(run.resource("extended").routing.provider == reference(run, "east"));
  CHECK(run.resource("extended").routing.package_ref == "more");
}

TEST_CASE("A provider that is yet to be made is named with the unknown id") {
  const MockRun run =
      clean_run([](Context& ctx) { thing(ctx, "a", {}, {.provider = ProviderResource(ctx, "test", "p")}); }, preview());
  CHECK(run.resource("a").routing.provider == reference(run, "p") + "04da6b54-80e4-46f7-96ec-b56ff0331ba9");
}

TEST_CASE("A read takes the id that the provider gives, and by an unknown id is still a read") {
  const auto program = [](Context& ctx) {
    const auto found = CustomResource::read(ctx, thing_type, "found", thing(ctx, "a").id(), {{"zone", "z"}});
    ctx.output("id", found.id());
    ctx.output("zone", found.output("zone"));
  };
  const MockRun update =
      clean_run(program, {.on_resource = [](MockResource& resource) { resource.id += resource.is_read ? "!" : ""; }});
  CHECK(update.outputs == Map{{"id", "a-id!"}, {"zone", "z"}});
  CHECK(edges(update, "found") == Names{"a"});
  const MockRun plan = clean_run(program, preview());
  CHECK(plan.resource("found").is_read);
  CHECK(plan.outputs == Map{{"id", Value::computed()}, {"zone", Value::computed()}});
  CHECK_THAT(errors_of([](Context& ctx) { return CustomResource::read(ctx, thing_type, "x", "").done(); }),
             Contains("the id is empty"));
}

class Site : public ComponentResource, public OutlivesItsCoroutines {
 public:
  Site(Context& ctx, std::string name, std::vector<std::string>& events)
      : ComponentResource(ctx, "test:index:Site", std::move(name)), events_(&events) {
    url = build(ctx);
    register_outputs({{"url", url}});
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { events_->emplace_back("destroyed"); }

  Output<std::string> url;

 private:
  Output<std::string> build(Context& ctx) {
    const std::string bucket = co_await thing(ctx, name() + "-bucket", {}, {.parent = *this}).id();
    thing(ctx, name() + "-index", {{"bucket", bucket}}, {.parent = *this});
    events_->emplace_back("built");
    co_return "https://" + bucket;
  }

  std::vector<std::string>* events_;
};

TEST_CASE("A kept component outlives its member coroutines") {
  Names events;
  const MockRun run = clean_run([&](Context& ctx) {
    const Site& site = ctx.keep<Site>(ctx, "site", events);
    thing(ctx, "check", {}, {.depends_on = {site.url, site}});
  });
  CHECK(events == Names{"built", "destroyed"});
  CHECK(run.resource("site").outputs == Map{{"url", "https://site-bucket-id"}});
  CHECK(edges(run, "check") == Names{"site-bucket", "site-index"});
}

}  // namespace
}  // namespace costack::testing
