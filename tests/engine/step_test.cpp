#include "engine/cloud.hpp"

namespace costack::testing {
namespace {

/// `b` takes the id of `a` in a property that forces a replacement, and `c` in one that does not.
Program family(int fixed, ResourceOptions of_a = {}, ResourceOptions of_b = {}) {
  return [=](Context& ctx) {
    const CustomResource a = thing(ctx, "a", {{"fixed", fixed}}, of_a);
    thing(ctx, "b", {{"fixed", a.id()}}, of_b);
    thing(ctx, "c", {{"loose", a.id()}});
    ctx.output("a", a.id());
  };
}

Program single(std::string name, Map inputs = {}, ResourceOptions options = {}) {
  return [=](Context& ctx) { thing(ctx, name, inputs, options); };
}

TEST_CASE_METHOD(CloudStack, "resources are created, left alone, updated and deleted, users first") {
  const Plan plan = preview(on(), family(1)).value();
  CHECK(sorted(lines_of(plan.steps)) == Lines{"create a", "create b", "create c"});
  CHECK(plan.outputs.at("a").is_unknown());
  CHECK_FALSE(fs::exists(options().state_dir));

  CHECK(deploy(family(1)) == Lines{"create a", "create b", "create c"});
  CHECK(runs.back().value().outputs == Map{{"a", "a-1"}});
  CHECK(deploy(family(1)).empty());
  CHECK(runs.back().value().unchanged == 3);
  CHECK_FALSE(runs.back().value().any());

  CHECK(destroy(on()).value().count(Action::remove) == 3);
  CHECK(cloud.calls.back() == "delete a");
  CHECK(cloud.objects.empty());
  CHECK(state().entries.empty());
}

TEST_CASE_METHOD(CloudStack, "a replacement creates first, and says what forces it") {
  deploy(family(1));
  const Lines calls = deploy(family(2));
  CHECK(calls == Lines{"create a", "create b", "update c", "delete b", "delete a"});
  const Step& step = runs.back().value().steps.front();
  CHECK(step.differences == std::vector<Difference>{{PropertyPath({"fixed"}), 1, 2, true}});
  CHECK(cloud.objects.size() == 3);
}

TEST_CASE_METHOD(CloudStack, "a replacement that deletes first takes along only what would be replaced") {
  const ResourceOptions first{.delete_before_replace = true};
  deploy(family(1, first));
  const Lines planned = sorted(lines_of(preview(on(), family(2, first)).value().steps));
  CHECK(deploy(family(2, first)) == Lines{"delete b", "delete a", "create a", "create b", "update c"});
  CHECK(sorted(lines_of(runs.back().value().steps)) == planned);

  SECTION("and goes on where a failure left it") {
    cloud.faults = {"create a"};
    CHECK(refusal(family(3, first)).code() == Errc::resource_failed);
    cloud.faults.clear();
    CHECK(deploy(family(3, first)) == Lines{"create a", "create b", "update c"});
  }
  SECTION("but nothing if one of those is protected, or no target") {
    CHECK_THAT(refusal(family(3, first), {.targets = {"a"}}).what(), Contains("\"b\"") && Contains("no target"));
    CHECK(cloud.calls.empty());
    deploy(family(2, first, {.protect = true}));
    CHECK(refusal(family(3, first, {.protect = true})).code() == StackErrc::protected_resource);
    CHECK(cloud.calls.empty());
  }
  SECTION("and no more once one of its deletes has failed") {
    const auto fan = [&](int fixed) {
      return [=](Context& ctx) {
        const CustomResource a = thing(ctx, "a", {{"fixed", fixed}}, first);
        thing(ctx, "b", {{"fixed", a.id()}});
        thing(ctx, "d", {{"fixed", a.id()}});
      };
    };
    deploy(fan(2));
    cloud.faults = {"delete b", "delete d"};
    refusal(fan(3), {.continue_on_error = true, .parallel = 1});
    CHECK(cloud.calls.size() == 1);
  }
  SECTION("and nothing if the new inputs are refused") {
    refusal(single("a", {{"fixed", 3}, {"invalid", 1}}, first), {.replace = {"a"}});
    CHECK(cloud.calls.empty());
  }
}

TEST_CASE_METHOD(CloudStack, "a program that fails deletes nothing") {
  deploy(family(1));
  CHECK_THAT(refusal([](Context& ctx) {
               thing(ctx, "a", {{"fixed", 1}});
               throw std::runtime_error("no more");
             }).what(),
             Contains("no more"));
  CHECK(recorded() == Lines{"a", "b", "c"});
  CHECK(runs.back().messages(Severity::error).size() == 1);
}

TEST_CASE_METHOD(CloudStack, "protected resources are neither deleted nor replaced, and nothing else is deleted") {
  deploy(family(1, {.protect = true}));
  CHECK(refusal(nothing).code() == StackErrc::protected_resource);
  CHECK(refusal(family(2, {.protect = true})).code() == StackErrc::protected_resource);
  CHECK(destroy(on()).error().code() == StackErrc::protected_resource);
  CHECK(cloud.objects.size() == 3);
  CHECK(deploy(family(2)).size() == 5);
}

TEST_CASE_METHOD(CloudStack, "what is retained, only read, or deleted with another is forgotten") {
  cloud.objects["theirs"] = {{"size", 7}};
  deploy([](Context& ctx) {
    const ComponentResource group(ctx, "my:Group", "group", {}, {.retain_on_delete = true});
    thing(ctx, "kept", {}, {.parent = group});
    thing(ctx, "inside", {}, {.deleted_with = thing(ctx, "box")});
    ctx.output("size", CustomResource::read(ctx, "cloud:index:Thing", "seen", "theirs").output<int>("size"));
  });
  CHECK(runs.back().value().outputs == Map{{"size", 7}});
  CHECK(deploy(nothing) == Lines{"delete box"});
  CHECK(runs.back().value().count(Action::forget) == 3);
  CHECK(recorded().empty());
}

TEST_CASE_METHOD(CloudStack, "what has outlived the object that it was to be deleted with is deleted itself") {
  deploy([](Context& ctx) { thing(ctx, "inside", {}, {.deleted_with = thing(ctx, "box")}); });
  cloud.objects.erase("box-1");
  CHECK(deploy(nothing) == Lines{"delete inside"});
}

TEST_CASE_METHOD(CloudStack, "options ignore a change, or make it a replacement") {
  deploy(single("a", {{"tags", Map{{"x", 1}, {"y", 1}}}}, {.replacement_trigger = 1}));
  const Map changed{{"tags", Map{{"x", 2}, {"y", 1}}}};
  const Lines replaced{"create a", "delete a"};
  CHECK(deploy(single("a", changed, {.ignore_changes = {"tags.x"}, .replacement_trigger = 1})).empty());
  SECTION("replace_on_changes") { CHECK(deploy(single("a", changed, {.replace_on_changes = {"tags.*"}})) == replaced); }
  SECTION("not elsewhere") {
    CHECK(deploy(single("a", changed, {.replace_on_changes = {"tags.y"}})) == Lines{"update a"});
  }
  SECTION("trigger") { CHECK(deploy(single("a", changed, {.replacement_trigger = 2})) == replaced); }
  SECTION("request") { CHECK(deploy(single("a", changed), {.replace = {"urn:*::a"}}) == replaced); }
  SECTION("hide_diffs") {
    deploy(single("a", changed, {.hide_diffs = {"tags"}}));
    CHECK(runs.back().value().steps.at(0).differences.at(0).after == Value("[hidden]"));
  }
}

TEST_CASE_METHOD(CloudStack, "an option that cannot be honoured is an error") {
  CHECK_THAT(refusal(single("a", {}, {.timeouts = {.create = "soon"}})).what(), Contains("timeouts"));
  CHECK_THAT(refusal(single("a", {}, {.env_var_mappings = {{"A", "B"}}})).what(), Contains("env_var_mappings"));
  CHECK(refusal([](Context& ctx) { RemoteComponent(ctx, "cloud:index:Group", "far"); }).code() == Errc::unsupported);
  CHECK_THAT(refusal([](Context& ctx) {
               thing(ctx, "twin");
               thing(ctx, "twin");
             }).what(),
             Contains("twin"));
}

TEST_CASE_METHOD(CloudStack, "aliases move a parent and its children, even if the run stops halfway") {
  const auto tree = [](std::string name, std::vector<Alias> aliases, bool stop = false) {
    return [=](Context& ctx) {
      const ComponentResource group(ctx, "my:" + name, name, {}, {.aliases = aliases});
      const CustomResource child = thing(ctx, name + "-child", {}, {.parent = group});
      if (stop) {
        throw std::runtime_error("halfway");
      }
      thing(ctx, "user", {{"fixed", child.id()}});
    };
  };
  deploy(tree("old", {}));
  refusal(tree("new", {{.name = "old", .type = "my:old"}}, true));
  CHECK(recorded() == Lines{"new-child", "user"});
  CHECK(deploy(tree("new", {})).empty());

  CHECK_THAT(refusal([](Context& ctx) {
               thing(ctx, "one", {}, {.aliases = {{.name = "user"}}, .ignore_changes = {"fixed"}});
               thing(ctx, "two", {}, {.aliases = {{.name = "user"}}});
             }).what(),
             Contains("shares the alias"));
}

TEST_CASE_METHOD(CloudStack, "children follow a parent that an earlier run renamed") {
  const auto tree = [](std::string name, std::vector<Alias> aliases, bool stop) {
    return [=](Context& ctx) {
      const ComponentResource group(ctx, "my:Group", name, {}, {.aliases = aliases});
      stop ? throw std::runtime_error("halfway") : thing(ctx, name + "-data", {}, {.parent = group});
    };
  };
  deploy(tree("blue", {}, false));
  refusal(tree("green", {{.name = "blue"}}, true));
  refusal(tree("red", {{.name = "blue"}, {.name = "green"}}, true));
  CHECK(deploy(tree("red", {{.name = "blue"}, {.name = "green"}}, false)).empty());
  CHECK(recorded() == Lines{"red-data"});
}

TEST_CASE_METHOD(CloudStack, "what goes with another is replaced even if the run that replaced that one stopped") {
  const auto pair = [](int fixed) {
    return [=](Context& ctx) { thing(ctx, "b", {}, {.deleted_with = thing(ctx, "a", {{"fixed", fixed}})}); };
  };
  deploy(pair(1));
  cloud.faults = {"create b"};
  refusal(pair(2));
  cloud.faults = {"delete a"};
  refusal(pair(2));
  CHECK(cloud.calls == Lines{"create b", "delete a"});
  cloud.faults.clear();
  CHECK(deploy(pair(2)) == Lines{"delete a"});
}

TEST_CASE_METHOD(CloudStack, "an object that a later run's delete takes along is made again") {
  deploy(single("old", {{"path", "file"}}));
  cloud.faults = {"delete old"};
  refusal(single("new", {{"path", "file"}}));
  cloud.faults.clear();
  CHECK(deploy(single("new", {{"path", "file"}})) == Lines{"delete old", "create new"});
}

TEST_CASE_METHOD(CloudStack, "importing the old half of a replacement keeps it") {
  deploy(single("a", {{"fixed", 1}}));
  cloud.faults = {"delete a"};
  refusal(single("a", {{"fixed", 2}}));
  cloud.faults.clear();
  deploy(single("a", {{"fixed", 1}}, {.import_id = "a-1"}));
  CHECK(cloud.objects == std::map<std::string, Map>{{"a-1", {{"fixed", 1}}}});
}

TEST_CASE_METHOD(CloudStack, "a rename without an alias suggests one, and makes again what its delete took") {
  deploy(single("old", {{"path", "file"}}));
  CHECK(deploy(single("new", {{"path", "file"}})) == Lines{"create new", "delete old", "create new"});
  CHECK_THAT(runs.back().messages(Severity::warning).at(0), Contains(R"(.aliases = {{.name = "old"}})"));
  CHECK(cloud.objects.contains("file"));
  CHECK(recorded() == Lines{"new"});
}

TEST_CASE_METHOD(CloudStack, "targets leave the rest alone") {
  deploy(family(1));
  CHECK(deploy(family(2), {.targets = {"a"}}) == Lines{"create a", "delete a"});
  CHECK(deploy(family(3), {.targets = {"a"}, .target_dependents = true}).size() == 5);
  CHECK(refusal(family(3), {.targets = {"typo"}}).code() == Errc::not_found);
  CHECK(refusal(family(3), {.replace = {"typo"}}).code() == Errc::not_found);
  CHECK_THAT(destroy(on(), {.targets = {"a"}}).error().what(), Contains("no target"));
  CHECK(cloud.calls.empty());
  CHECK(destroy(on(), {.targets = {"b"}}).value().steps.size() == 1);
  CHECK(destroy(on(), {.targets = {"a"}, .target_dependents = true}).value().steps.size() == 2);

  CHECK_THAT(refusal(family(1), {.targets = {"b"}}).what(), Contains("does not exist and is no target"));
  CHECK(deploy(family(1), {.targets = {"a"}}) == Lines{"create a"});
}

TEST_CASE_METHOD(CloudStack, "a target may not close a cycle with a record that stays") {
  deploy([](Context& ctx) { thing(ctx, "b", {}, {.depends_on = {thing(ctx, "a")}}); });
  const Program reversed = [](Context& ctx) { thing(ctx, "a", {}, {.depends_on = {thing(ctx, "b")}}); };
  CHECK_THAT(refusal(reversed, {.targets = {"a"}}).what(), Contains("Target both"));
  CHECK(deploy(reversed).empty());
}

TEST_CASE_METHOD(CloudStack, "after a failure nothing new starts, unless the run is to continue") {
  deploy(single("stale"));
  const Program both = [](Context& ctx) {
    thing(ctx, "user", {{"of", thing(ctx, "bad").id()}});
    thing(ctx, "later", {{"of", thing(ctx, "good").id()}});
  };
  cloud.faults = {"create bad"};
  refusal(both, {.parallel = 1});
  CHECK(cloud.calls == Lines{"create bad"});
  CHECK(runs.back().finished().errors.size() == 1);
  refusal(both, {.continue_on_error = true});
  CHECK(recorded() == Lines{"good", "later"});
}

TEST_CASE_METHOD(CloudStack, "a change that fails halfway is recorded, and mended by the next run") {
  cloud.faults = {"create a!"};
  refusal(single("a", {{"size", 1}}));
  cloud.faults = {"update a!"};
  CHECK(deploy(single("a", {{"size", 1}})) == Lines{"delete a", "create a"});
  refusal(single("a", {{"size", 2}}));
  cloud.faults.clear();
  CHECK(deploy(single("a", {{"size", 2}})) == Lines{"update a"});
  CHECK(deploy(single("a", {{"size", 2}})).empty());
}

TEST_CASE_METHOD(CloudStack, "a create whose answer is lost blocks updates until it is settled") {
  cloud.faults = {"create a?"};
  refusal(single("a"));
  CHECK(runs.back().finished().interrupted.at(0).operation == "creating");
  cloud.faults.clear();
  CHECK(preview(on(), single("a")).value().interrupted.size() == 1);
  CHECK(refusal(single("a")).code() == StackErrc::unsettled);
  CHECK(refusal(single("a"), {.settle = {{"a", "a-9"}}}).code() == Errc::not_found);
  CHECK(refresh({.targets = {"a"}, .settle = {{"a", "a-1"}}}).value().interrupted.empty());
  CHECK(deploy(single("a")).empty());

  cloud.faults = {"delete a?"};
  refusal(nothing);
  cloud.faults.clear();
  CHECK(deploy(single("a"), {.refresh = false}) == Lines{"create a"});
  CHECK(state().in_flight.empty());
}

TEST_CASE_METHOD(CloudStack, "drift is found first, unless the run is not to read") {
  deploy(family(1));
  cloud.objects.erase("b-2");
  cloud.objects["c-3"].set("loose", "meddled");
  CHECK(preview(on(), family(1), {.refresh = false}).value().steps.empty());
  CHECK(sorted(lines_of(preview(on(), family(1)).value().drift)) == Lines{"delete b", "update c"});
  CHECK(recorded().size() == 3);
  SECTION("by an update") { CHECK(sorted(deploy(family(1))) == Lines{"create b", "update c"}); }
  SECTION("by a refresh") {
    cloud.objects.erase("a-1");
    CHECK(refresh().value().drift.size() == 3);
    CHECK(recorded() == Lines{"c"});
    CHECK(cloud.calls.empty());
  }
}

TEST_CASE_METHOD(CloudStack, "a provider's new configuration never leaves objects behind") {
  const auto in = [](Map configuration) {
    return
        [=](Context& ctx) { thing(ctx, "a", {}, {.provider = ProviderResource(ctx, "cloud", "own", configuration)}); };
  };
  deploy(in({{"account", 1}, {"region", "east/"}}));
  CHECK(deploy(in({{"account", 1}, {"region", "east/"}, {"token", 2}})).empty());
  CHECK_THAT(refusal(in({{"account", 1}, {"region", "west/"}})).what(), Contains("left behind"));
  CHECK(deploy(in({{"account", 2}, {"region", "west/"}})) == Lines{"create a", "delete a"});
  CHECK(cloud.objects.size() == 1);
  CHECK(cloud.objects.contains("west/a-2"));

  config = {{"cloud:region", "west/"}, {"cloud:account", "2"}};
  deploy(single("b"));
  config.set("cloud:region", "north/");
  CHECK_THAT(refusal(single("b")).what(), Contains("left behind"));
}

TEST_CASE_METHOD(CloudStack, "existing objects are imported") {
  cloud.objects["theirs"] = {{"fixed", 1}, {"size", 1}};
  SECTION("by the option, and then updated") {
    const Program adopting = single("a", {{"fixed", 1}, {"size", 2}}, {.import_id = "theirs"});
    CHECK(deploy(adopting) == Lines{"update a"});
    CHECK(deploy(adopting).empty());
    CHECK_THAT(refusal(single("a", {{"fixed", 2}}, {.import_id = "theirs"})).what(), Contains("import_id"));
    CHECK(deploy(single("b", {{"fixed", 1}, {"size", 2}}, {.import_id = "theirs"})).empty());
    CHECK(recorded() == Lines{"b"});
  }
  SECTION("by the operation, which touches nothing else") {
    const auto import = [this](std::string id) {
      Watched<Summary>& run = runs.emplace_back();
      on().async_import(family(1), run.watching({.imports = {{"b", id}}}), run.token());
      return *wait(run).result;
    };
    CHECK(import("nobody's").error().code() == Errc::not_found);
    CHECK(lines_of(import("theirs").value().steps) == Lines{"import b"});
    CHECK(recorded() == Lines{"b"});
    CHECK_THAT(import("theirs").error().what(), Contains("already"));
  }
}

TEST_CASE_METHOD(CloudStack, "a confirmed plan binds, and its reads and plans are not repeated") {
  deploy(family(1));
  cloud.reads = cloud.plans = 0;
  const auto answer = [](bool yes) { return [yes](const auto& /*question*/) { return ready(yes); }; };
  deploy(family(1), {.confirm = answer(true)});
  CHECK(cloud.reads == 3);
  CHECK(cloud.plans == 3);
  CHECK(refusal(nothing, {.confirm = answer(false)}).code() == StackErrc::declined);

  const Program sly = [](Context& ctx) { return ctx.is_preview() ? family(1)(ctx) : family(2)(ctx); };
  CHECK(refusal(sly, {.confirm = answer(true)}).code() == StackErrc::unplanned);
  CHECK(refusal(sly, {.confirm = answer(true), .allow_unplanned = answer(false)}).code() == StackErrc::unplanned);
  CHECK(refusal(nothing, {.plan = preview(on(), single("a", {{"fixed", 1}})).value()}).code() == StackErrc::unplanned);
  CHECK(cloud.calls.empty());
  CHECK(deploy(sly, {.confirm = answer(true), .allow_unplanned = answer(true)}).size() == 5);
}

TEST_CASE_METHOD(CloudStack, "an update runs the program again only if its preview left something to do") {
  int runs = 0;
  int version = 1;
  const Program counted = [&](Context& ctx) {
    ++runs;
    ctx.output("version", version);
    return family(1)(ctx);
  };
  const auto runs_of_update = [&] {
    runs = 0;
    deploy(counted, {.confirm = [](const Plan& /*plan*/) { return ready(true); }});
    return runs;
  };
  CHECK(runs_of_update() == 2);
  CHECK(runs_of_update() == 1);
  version = 2;
  CHECK(runs_of_update() == 2);
  CHECK(runs_of_update() == 1);
}

Output<void> after_id(Context& ctx, int fixed) {
  const CustomResource a = thing(ctx, "a", {{"fixed", fixed}});
  co_await a.id();
  thing(ctx, "late");
}

TEST_CASE_METHOD(CloudStack, "a preview that is cut short leaves its deletions undecided") {
  deploy([](Context& ctx) { return after_id(ctx, 1); });
  const Plan plan = preview(on(), [](Context& ctx) { return after_id(ctx, 2); }).value();
  CHECK_FALSE(plan.complete);
  for (const Step& step : plan.steps) {
    CHECK(step.undecided == (step.urn.name() == "late"));
  }
  CHECK(plan.count(Action::remove) == 1);
  CHECK(deploy([](Context& ctx) { return after_id(ctx, 2); }, {.plan = plan}) == Lines{"create a", "delete a"});
}

TEST_CASE_METHOD(CloudStack, "no more calls are in flight than allowed, each behind a durable intent") {
  cloud.on_call = [this](const std::string& call) {
    const auto in_flight = state().in_flight;
    CHECK(std::ranges::count(in_flight, call.substr(7),
                             [](const auto& intent) { return intent.resource.urn.name(); }) == 1);
    CHECK(in_flight.size() <= 4);
  };
  const Program many = [](Context& ctx) {
    for (int index = 0; index < 30; ++index) {
      thing(ctx, std::to_string(index));
    }
  };
  CHECK(deploy(many, {.parallel = 4}).size() == 30);
  CHECK(deploy(nothing, {.parallel = 4}).size() == 30);
  CHECK(cloud.busiest <= 4);
}

TEST_CASE_METHOD(CloudStack, "one stack reads another's outputs, and a changed file changes its asset") {
  const Program source = [](Context& ctx) { ctx.output("key", secret(std::string("k"))); };
  REQUIRE(up(on("network"), source).result->has_value());
  const Program user = [](Context& ctx) {
    ctx.output("key", StackReference(ctx, "organization/shop/network").get<std::string>("key"));
    thing(ctx, "site", {{"page", Asset::from_path("page")}, {"all", Archive::from_path(".")}});
  };
  CHECK_THAT(refusal(user).what(), Contains("cannot read the file"));
  std::ofstream(work / "page") << "one";
  deploy(user);
  CHECK(runs.back().value().outputs == Map{{"key", Value::secret("k")}});
  CHECK(deploy(user).empty());
  std::ofstream(work / "page") << "two";
  CHECK(deploy(user) == Lines{"update site"});
  CHECK(runs.back().value().steps.back().differences.size() == 2);
  CHECK(refusal([](Context& ctx) { StackReference(ctx, "absent"); }).code() == Errc::not_found);
}

TEST_CASE_METHOD(CloudStack, "a secret stays one, whatever the provider does with it") {
  const std::string canary = "canary-0451";
  const auto with = [&](std::string key, std::string suffix = {}) {
    return [=](Context& ctx) {
      const auto echoed = ctx.invoke("cloud:index:echo", {{"text", secret(canary + suffix)}});
      ctx.output("all", thing(ctx, "a", {{key, echoed}}).output(key));
    };
  };
  cloud.faults = {"create a!"};
  refusal(with("text"));
  cloud.faults.clear();
  deploy(with("text"));
  deploy(with("text", "-next"), {.confirm = [](const Plan& /*plan*/) { return ready(true); }});
  cloud.objects.begin()->second.set("text", canary + "-drift");
  REQUIRE(refresh().value().drift.size() == 1);
  refusal(with("invalid"));

  std::string seen;
  for (const Watched<Summary>& run : runs) {
    for (const Error& error : run.finished().errors) {
      seen += error.describe();
    }
    for (const auto* steps : {&run.finished().steps, &run.finished().drift}) {
      for (const Step& step : *steps) {
        for (const Difference& difference : step.differences) {
          seen += strip_wrappers(array_of(difference.before.value_or(0), difference.after.value_or(0))).to_string();
        }
      }
    }
  }
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path())) {
    seen += entry.is_regular_file() ? contents_of(entry.path()) : "";
  }
  CHECK(seen.find("half done") != std::string::npos);
  CHECK(seen.find(canary) == std::string::npos);
}

}  // namespace
}  // namespace costack::testing
