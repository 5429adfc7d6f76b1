// Options, events and errors of whole runs.

#include <sys/wait.h>

#include <costack/value/json.hpp>

#include "harness.hpp"

namespace costack::testing {
namespace {

template <class T>
void check_refused(const Watched<T>& run, const std::string& reason) {
  CHECK(run.error().code() == Errc::invalid_argument);
  CHECK_THAT(run.error().what(), Contains(reason));
  CHECK(run.messages(Severity::error) == std::vector<std::string>{run.error().what()});
  CHECK(run.finished().errors.size() == 1);
}

TEST_CASE_METHOD(Stacks, "an option that is malformed, or does not apply, is named before anything is made") {
  const auto yes = [](const auto& /*asked*/) { return ready(true); };
  check_refused(preview(stack(), one_note, {.confirm = yes}), "confirm does not apply to a preview");
  check_refused(preview(stack(), one_note, {.plan = Plan()}), "plan does not apply");
  check_refused(preview(stack(), one_note, {.settle = {{"one", "id"}}}), "settle does not apply");
  check_refused(destroy(stack(), {.replace = {"one"}}), "replace does not apply to a destroy");
  check_refused(up(stack(), one_note, {.imports = {{"one", "id"}}}), "imports does not apply to an update");
  check_refused(up(stack(), one_note, {.parallel = 0}), "parallel");
  check_refused(up(stack(), one_note, {.target_dependents = true}), "target_dependents needs targets");
  check_refused(up(stack(), one_note, {.allow_unplanned = yes}), "allow_unplanned needs");
  check_refused(up(stack(), one_note, {.confirm = yes, .plan = Plan()}), "cannot go with confirm");
  check_refused(up(stack(), one_note, {.plan = Plan{{}, "shop", "prod"}}), "shop/prod");
  check_refused(up(stack(), one_note, {.settle = {{"one", ""}}}), "settle has an empty id");
  check_refused(up(stack(), one_note, {.drain_limit = std::chrono::seconds(-1)}), "drain_limit");
  Watched<Summary> refresh;
  stack().async_refresh(refresh.watching({.refresh = false}), refresh.token());
  check_refused(wait(refresh), "refresh does not apply to a refresh");
  Watched<Summary> import;
  stack().async_import(one_note, import.watching({}), import.token());
  check_refused(wait(import), "imports must name");

  const auto with = [this](auto member, const auto& value) -> Watched<Summary>& {
    StackOptions given = options();
    given.*member = value;
    return up({io.get_executor(), given}, one_note);
  };
  check_refused(with(&StackOptions::name, "../dev"), "cannot name a stack");
  check_refused(with(&StackOptions::project, ""), "cannot name a project");
  check_refused(with(&StackOptions::directory, work / "absent"), "directory");
  check_refused(with(&StackOptions::config, Map{{"a:", 1}}), "NAMESPACE:KEY");
  check_refused(with(&StackOptions::config, Map{{"size", 1}, {"shop:size", 2}}), "one key");
  CHECK_FALSE(fs::exists(folder.path() / "state"));
}

TEST_CASE_METHOD(Stacks, "a key without a namespace is the project's, and a package's keys configure its provider") {
  StackOptions given = options();
  given.config = {{"size", 3}, {"probe:region", "north"}};
  const auto program = [](Context& ctx) {
    const CustomResource thing(ctx, "probe:index:probe_thing", "thing", {{"name", "x"}}, {.package = peer("probe")});
    ctx.output("seen", thing.output("seen"));
    ctx.output("size", ctx.config().require<int>("size"));
  };
  CHECK(up({io.get_executor(), given}, program).value().outputs == Map{{"seen", "north//0"}, {"size", 3}});
}

TEST_CASE_METHOD(Stacks, "the state lies beside the project's file by default") {
  std::ofstream(folder.path() / "Pulumi.yaml") << "name: shop\n";
  StackOptions given = options();
  given.state_dir.clear();
  CHECK(up({io.get_executor(), given}, one_note).value().count(Action::create) == 1);
  CHECK(fs::exists(folder.path() / ".costack/stacks/shop/dev.db"));
}

TEST_CASE_METHOD(Stacks, "the error of a run is its first, and counts the others") {
  const auto program = [](Context& ctx) {
    for (const char* const name : {"a", "b", "c"}) {
      note(ctx, name, {{"refused", true}});
    }
  };
  const Watched<Summary>& run = up(stack(), program, {.continue_on_error = true});
  const std::vector<Error>& errors = run.finished().errors;
  REQUIRE(errors.size() == 3);
  CHECK(run.error().code() == errors.front().code());
  CHECK_THAT(run.error().what(), Contains(errors.front().what()) && Contains("2 more"));
}

TEST_CASE_METHOD(Stacks, "an exception from on_event fails the run, and cuts nothing short") {
  const bool only_at_the_end = GENERATE(false, true);
  const Watched<Summary>& run = up(stack(), one_note, {.on_event = [only_at_the_end](const Event& event) {
                                     if (!only_at_the_end || std::holds_alternative<Finished>(event)) {
                                       throw std::runtime_error("the screen is gone");
                                     }
                                   }});
  CHECK(std::string(run.error().what()) == "on_event threw: the screen is gone");
  CHECK(run.finished().count(Action::create) == 1);
  CHECK_FALSE(up(stack(), one_note).value().any());
}

TEST_CASE_METHOD(Stacks, "a second writer is refused at once, and a reader is not") {
  REQUIRE(up(stack(), one_note).value().any());
  Watched<Summary>& first = start_up(stack(), [](Context& ctx) {
    one_note(ctx);
    note(ctx, "slow", {{"held", true}});
  });
  run_until(io, [this] { return !desk.held.empty(); });
  CHECK(destroy(stack()).error().code() == std::errc::device_or_resource_busy);
  Watched<Map> outputs;
  stack().async_outputs(outputs.token());
  CHECK(wait(outputs).value() == Map{{"id", "one"}});
  desk.release();
  CHECK(wait(first).value().count(Action::create) == 1);
}

TEST_CASE_METHOD(Stacks, "a missing provider's error says where we looked, and how to get it") {
  const auto [package, advice] = GENERATE(table<Package, std::string>({
      {tofu_package("example/absent", "1.2.3"), "tofu init"},
      {Package{.version = "1.2.3"}, "pulumi plugin install resource absent 1.2.3"},
  }));
  StackOptions given = options();
  given.plugin_dirs = {work};
  const Watched<Summary>& run = up({io.get_executor(), given}, [wanted = package](Context& ctx) {
    CustomResource(ctx, "absent:index:absent_thing", "thing", {}, {.package = wanted});
  });
  CHECK(run.error().code() == Errc::not_found);
  CHECK_THAT(run.error().what(), Contains(work) && Contains(advice));
  CHECK(run.finished().errors.size() == 1);
}

std::string text_of(const Step& step) {
  std::string text = step.id + step.reason;
  for (const Difference& difference : step.differences) {
    for (const std::optional<Value>& side : {difference.before, difference.after}) {
      text += to_json(side.value_or(Value()), {.secrets = JsonSecrets::reveal, .unknowns = JsonUnknowns::mask}).value();
    }
  }
  return text;
}

/// All that events hold, with secrets revealed.
std::string text_of(const std::vector<Event>& events) {
  std::string text;
  const auto add = [&text]<class Kind>(const Kind& event) {
    if constexpr (requires { event.step; }) {
      text += text_of(event.step);
    }
    if constexpr (std::is_same_v<Kind, StepEnded>) {
      text += event.error ? event.error->describe() : "";
    } else if constexpr (std::is_same_v<Kind, Message>) {
      text += event.text;
    } else if constexpr (std::is_same_v<Kind, Finished>) {
      const Summary& summary = event.summary;
      text += text_of(Step{.differences = {{.before = summary.prior_outputs, .after = summary.outputs}}});
      std::ranges::for_each(summary.steps, [&text](const Step& step) { text += text_of(step); });
      std::ranges::for_each(summary.errors, [&text](const Error& error) { text += error.describe(); });
    }
  };
  for (const Event& event : events) {
    std::visit(add, event);
  }
  return text;
}

TEST_CASE_METHOD(Stacks, "a secret is in no event, error or file, unless the run shows secrets") {
  const std::string canary = "canary-8d1f";
  StackOptions given = options();
  given.config = {{"password", Value::secret(canary)}, {"probe:api_key", Value::secret(canary + "-key")}};
  const Stack guarded(io.get_executor(), given);
  const auto with_mode = [](const std::string& mode) {
    return [mode](Context& ctx) {
      const Output<std::string> password = ctx.config().require_secret("password");
      const CustomResource thing(ctx, "probe:index:probe_thing", mode,
                                 {{"mode", mode}, {"name", "x"}, {"password", password}}, {.package = peer("probe")});
      ctx.output("password", password);
    };
  };

  CHECK(up(guarded, with_mode("plain")).value().outputs.at("password") == Value::secret(canary));
  CHECK(runs.back().finished().outputs.at("password") == Value::secret(nullptr));
  for (const char* const mode : {"invalid", "fail", "crash"}) {
    CHECK_THAT(up(guarded, with_mode(mode)).error().describe(), Contains("[secret]") && !Contains(canary));
  }
  for (const Watched<Summary>& run : runs) {
    CHECK_THAT(text_of(run.events), !Contains(canary));
  }
  for (const fs::path& file : fs::recursive_directory_iterator(folder.path())) {
    CHECK_FALSE((fs::is_regular_file(file) && contents_of(file).find(canary) != std::string::npos));
  }
  given.name = "shown";
  const Watched<Summary>& shown = up({io.get_executor(), given}, with_mode("plain"), {.show_secrets = true});
  CHECK(shown.finished().outputs.at("password") == Value::secret(canary));
}

TEST_CASE_METHOD(Stacks, "the crash of a shared provider tells one stack nothing of another's secret") {
  const auto program = [](Context& ctx) {
    const Value password = Value::secret(ctx.stack() == "crash" ? "canary" : "other");
    CustomResource(ctx, "probe:index:probe_thing", "thing",
                   {{"mode", ctx.stack()}, {"name", "begun"}, {"password", password}}, {.package = peer("probe")});
  };
  Watched<Summary>& bystander = start_up(stack("hang"), program);
  REQUIRE(eventually(io, [this] { return fs::exists(work / "begun"); }));
  CHECK(up(stack("crash"), program).result->has_error());
  CHECK_THAT(text_of(wait(bystander).events), Contains("boom with [secret]") && !Contains("canary"));
}

CustomResource bridged_file(Context& ctx, const std::string& name, const std::string& content) {
  const Map source{{"local", Map{{"path", COSTACK_PEERS_DIR "/bin/terraform-provider-local"}}}};
  const Package package{.name = "terraform-provider",
                        .version = "0.0.0-dev",
                        .parameterization = Parameterization{"local", "0.0.0", to_json(source).value()},
                        .deletes_first = true};
  return {ctx, "local:index/file:File", "file", {{"content", content}, {"filename", name}}, {.package = package}};
}

TEST_CASE_METHOD(Stacks, "Pulumi's bridge serves the embedded engine, and two stacks share it") {
  StackOptions given = options();
  given.plugin_dirs = {COSTACK_PEERS_DIR "/bin"};
  const Stack bridged(io.get_executor(), given);
  const auto writing = [](const std::string& content) {
    return [content](Context& ctx) { bridged_file(ctx, "file.txt", content); };
  };
  given.name = "holding";
  Watched<Summary>& holding = start_up({io.get_executor(), given}, [](Context& ctx) {
    note(ctx, "note", {{"held", bridged_file(ctx, "other.txt", "other").id()}});
  });
  run_until(io, [this] { return !desk.held.empty(); });
  const std::vector<int> shared = processes_in(work);
  const RunOptions looking{.on_event = [&](const Event& /*event*/) { CHECK(processes_in(work) == shared); }};
  CHECK(up(bridged, writing("one"), looking).value().count(Action::create) == 1);
  desk.release();
  CHECK(wait(holding).value().count(Action::create) == 2);

  CHECK_FALSE(preview(bridged, writing("one")).value().any());
  CHECK(up(bridged, writing("two")).value().count(Action::replace) == 1);
  CHECK(contents_of(work / "file.txt") == "two");
  CHECK(destroy(bridged).value().count(Action::remove) == 1);
  CHECK_FALSE(fs::exists(work / "file.txt"));
  CHECK(eventually(io, [this] { return processes() == 0; }));
}

std::size_t entries_in(const fs::path& folder) {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator(folder), {}));
}

TEST_CASE_METHOD(Stacks, "runs leave no process, thread or descriptor behind, however they end") {
  const auto program = [](Context& ctx) {
    const std::string mode = ctx.stack().substr(ctx.stack().find('-') + 1);
    CustomResource(ctx, "probe:index:probe_thing", "thing", {{"mode", mode}, {"name", "x"}},
                   {.package = peer("probe")});
  };
  const auto round = [&](int number) {
    const std::string prefix = std::to_string(number) + "-";
    Watched<Summary>& plain = start_up(stack(prefix + "plain"), program);
    Watched<Summary>& refused = start_up(stack(prefix + "refuse"), program);
    start_up(stack(prefix + "cancelled"), program).cancel();
    run_out();
    CHECK((plain.result->has_value() && refused.result->has_error()));
    CHECK(up(stack(prefix + "crash"), program).result->has_error());
    CHECK(destroy(stack(prefix + "plain")).result->has_value());
    run_out();
  };
  round(0);
  const std::size_t descriptors = entries_in("/proc/self/fd");
  const std::size_t threads = entries_in("/proc/self/task");
  for (int number = 1; number <= 8; ++number) {
    round(number);
  }
  CHECK(entries_in("/proc/self/fd") == descriptors);
  CHECK(eventually(io, [threads] { return entries_in("/proc/self/task") <= threads; }));
  CHECK(::waitpid(-1, nullptr, WNOHANG) == -1);
  CHECK(processes() == 0);
}

}  // namespace
}  // namespace costack::testing
