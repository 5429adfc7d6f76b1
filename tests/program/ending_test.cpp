// When a run is clean, and so lets an engine delete.

#include <memory>
#include <stdexcept>

#include "program/harness.hpp"

namespace costack::testing {
namespace {

Mocks breaking(std::string name, bool MockResource::* how) {
  return {
      .on_resource = [name = std::move(name), how](MockResource& resource) { resource.*how = resource.name == name; }};
}

Output<void> make_after(Context& ctx, Output<std::string> id) {
  co_await id;
  thing(ctx, "late");
}

Output<void> make_with_hidden_context(std::reference_wrapper<Context> ctx, Output<std::string> id) {
  thing(ctx, "early");
  co_await id;
  CHECK_THROWS_AS(thing(ctx, "late"), Error);
}

Output<void> delegate_with_hidden_context(std::reference_wrapper<Context> ctx, Output<std::string> id) {
  co_await id;
  co_await make_after(ctx, id).recover([](const Error&) {});
}

TEST_CASE("A program that throws after its first resource is unclean") {
  const MockRun run = run_with_mocks([](Context& ctx) {
    thing(ctx, "first");
    throw std::runtime_error("out of luck");
  });
  CHECK_FALSE(run.clean);
  CHECK(run.errors.size() == 1);
  CHECK(run.resources.size() == 1);
  REQUIRE(run.logs.size() == 1);
  CHECK(run.logs[0].severity == Severity::error);
  CHECK_THAT(run.logs[0].message, Contains("out of luck"));
}

TEST_CASE("A slow callback that nobody consumes is joined, and its error fails the run") {
  CHECK_THAT(errors_of([](Context& ctx) {
               thing(ctx, "b", {{"a", thing(ctx, "a").id()}}).id().apply([](const std::string&) {
                 throw std::runtime_error("late");
               });
             }),
             Contains("late"));
}

TEST_CASE("A failed value settles the chain of resources that it feeds, and is reported once") {
  const MockRun run = run_with_mocks([](Context& ctx) {
    const auto a = thing(ctx, "a", {{"v", failed<int>(Error("no value"))}});
    ctx.output("b", thing(ctx, "b", {{"a", a.id()}}).id());
    thing(ctx, "apart");
  });
  CHECK_FALSE(run.clean);
  CHECK(run.errors.size() == 1);
  CHECK(run.resources.size() == 1);
}

TEST_CASE("Handling the error that kept a resource or an output from the engine does not make the run clean") {
  CHECK_THAT(errors_of([](Context& ctx) {
               thing(ctx, "a", {{"v", failed<int>(Error("no value"))}}).done().recover([](const Error&) {});
             }),
             Contains("cannot register test:index:Thing \"a\": no value"));
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "a").done().recover([](const Error&) {}); },
                       {.on_resource = [](MockResource&) { throw std::runtime_error("refused"); }}),
             Contains("refused"));
  CHECK_THAT(errors_of([](Context& ctx) {
               const Output<int> broken = failed<int>(Error("no value"));
               broken.recover([](const Error&) { return 0; });
               ctx.output("x", broken);
             }),
             Contains("the stack output \"x\""));
}

TEST_CASE("A dropped promise, a promise that nobody resolves and a name used twice each fail the run") {
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "a", {{"v", Promise<int>().output()}}); }),
             Contains("dropped unresolved"));
  CHECK_THAT(
      errors_of(
          [](Context& ctx) { thing(ctx, "a", {{"v", ctx.keep<Promise<int>>(ctx.runtime(), "approval").output()}}); },
          {.patience = std::chrono::milliseconds(5)}),
      Contains("the wait for the approval") && Contains("the deployment was cancelled"));
  CHECK_THAT(errors_of([](Context& ctx) { thing(ctx, "a"), thing(ctx, "a"); }), Contains("two resources have the URN"));
}

TEST_CASE("A failed resource keeps its URN, has unknown outputs, and gives its error only through done") {
  const MockRun run = clean_run(
      [](Context& ctx) -> Output<void> {
        const auto a = thing(ctx, "a", {{"size", 1}});
        const auto b = thing(ctx, "b", {{"a", a.id()}});
        ctx.output("size", a.output("size"));
        ctx.output("urn", a.urn());
        const Resolution<void> first = co_await a.done().resolution();
        CHECK((first.failed() && first.error().code() == Errc::resource_failed));
        const Resolution<void> second = co_await b.done().resolution();
        CHECK((!second.known() && !second.failed()));
      },
      breaking("a", &MockResource::failed));
  CHECK_FALSE(run.succeeded());
  CHECK(names(run.failed_resources) == Names{"a"});
  CHECK(run.resource("b").skipped);
  CHECK(run.outputs == Map{{"size", Value::computed()}, {"urn", urn_of("a")}});
}

TEST_CASE("A computation on a skipped resource stops quietly in an update") {
  const MockRun run = clean_run(
      [](Context& ctx) {
        ctx.output("first",
                   thing(ctx, "a", {{"name", "n"}}).output<std::string>("name").apply([](const std::string& name) {
                     return name.substr(1);
                   }));
        ctx.output("result", ctx.invoke("test:index:f", {}, {.provider = ProviderResource(ctx, "test", "a")}));
      },
      breaking("a", &MockResource::skipped));
  CHECK(run.succeeded());
  CHECK(run.outputs == Map{{"first", Value::computed()}, {"result", Value::computed()}});
}

TEST_CASE("Code that takes Context and stops on an unknown makes an update unclean, and a preview warn") {
  const Program program =
      GENERATE(Program([](Context& ctx) { make_after(ctx, thing(ctx, "a").id()); }), Program([](Context& ctx) {
                 thing(ctx, "a").id().apply(ctx, [](Context& same, const std::string&) { thing(same, "late"); });
               }),
               Program([](Context& ctx) -> Output<void> {
                 co_await thing(ctx, "a").id();
                 thing(ctx, "late");
               }));
  CHECK(clean_run(program).resources.size() == 2);
  CHECK_THAT(errors_of(program, breaking("a", &MockResource::skipped)),
             Contains("stopped early on an unknown") && Contains("ending_test.cpp"));
  CHECK_THAT(errors_of(program, breaking("a", &MockResource::failed)), Contains("nothing will be deleted"));
  const MockRun plan = clean_run(program, preview());
  CHECK(plan.cut_short.size() == 1);
  REQUIRE(plan.logs.size() == 1);
  CHECK_THAT(plan.logs[0].message, Contains("the preview is incomplete") && Contains("ending_test.cpp"));
}

TEST_CASE("Code that takes Context and fails makes an update unclean, even if it is recovered") {
  CHECK_THAT(errors_of([](Context& ctx) {
               make_after(ctx, failed<std::string>(Error("no id"))).recover([](const Error&) {});
             }),
             Contains("stopped early on an error"));
  CHECK_THAT(errors_of([](Context& ctx) {
               ready(1).apply(ctx, [](int) -> Result<void> { return Error("gave up"); }).recover([](const Error&) {});
             }),
             Contains("stopped early on an error"));
}

TEST_CASE("Code that has waited without taking Context may not register, nor may what it starts") {
  const std::string rule = "does not take Context&";
  const MockRun run = run_with_mocks([](Context& ctx) { make_with_hidden_context(ctx, ready("at once")); });
  CHECK_FALSE(run.clean);
  CHECK_THAT(run.error_text(), Contains(rule));
  CHECK(run.resources.size() == 1);
  CHECK_THAT(errors_of([](Context& ctx) { delegate_with_hidden_context(ctx, thing(ctx, "a").id()); }), Contains(rule));
  CHECK_THAT(errors_of([](Context& ctx) { ready(1).apply([&ctx](int) { thing(ctx, "a"); }); }), Contains(rule));
  CHECK_THAT(errors_of([](Context& ctx) { ready(1).apply([&ctx](int) { ctx.output("x", 1); }); }), Contains(rule));
  CHECK_THAT(
      errors_of([](Context& ctx) { failed<void>(Error("e")).recover([&ctx](const Error&) { thing(ctx, "a"); }); }),
      Contains(rule));
}

TEST_CASE("A handle outlives its run, and a run holds nothing of the program afterwards") {
  std::optional<CustomResource> survivor;
  const auto token = std::make_shared<int>();
  clean_run([&survivor, token](Context& ctx) {
    const auto a = survivor.emplace(thing(ctx, "a"));
    ctx.keep<std::pair<Resource, std::shared_ptr<int>>>(a, token);
    ctx.types().add_module("test:index", "1.0.0", [a, token](const Resource&) { return std::any(); });
    ctx.output("a", a);
  });
  CHECK(token.use_count() == 1);
  REQUIRE(survivor.has_value());
  const CustomResource old = survivor.value();  // NOLINT(bugprone-unchecked-optional-access)
  CHECK(old.name() == "a");
  CHECK_THROWS_AS(old.call("test:index:Thing/m"), Error);
  CHECK_THAT(errors_of([&](Context& ctx) { thing(ctx, "b", {}, {.parent = old}); }), Contains("another deployment"));
  CHECK_THAT(errors_of([&](Context& ctx) { thing(ctx, "b", {{"a", old}}); }), Contains("another deployment"));
}

TEST_CASE("A run frees its resources, however it ends") {
  const bool fails = GENERATE(false, true);
  std::weak_ptr<void> state;
  const MockRun run = run_with_mocks([&](Context& ctx) {
    const auto a = thing(ctx, "a", {{"v", fails ? failed<int>(Error("no value")) : ready(1)}});
    state = a.state();
    const auto top = group(ctx, "top", {.depends_on = {a}});
    top.register_outputs({{"a", a}});
    ctx.output("a", thing(ctx, "b", {{"a", a}}, {.parent = top}).output<Resource>("a"));
  });
  CHECK(run.clean != fails);
  CHECK(state.expired());
}

TEST_CASE("A kept object may log as it is destroyed") {
  struct Farewell {
    explicit Farewell(Context& ctx) : log(ctx.log()) {}
    Farewell(const Farewell&) = delete;
    Farewell& operator=(const Farewell&) = delete;
    ~Farewell() { log.info("bye"); }  // NOLINT(bugprone-exception-escape)
    Log log;
  };
  CHECK(clean_run([](Context& ctx) { ctx.keep<Farewell>(ctx); }).logs.empty());
}

}  // namespace
}  // namespace costack::testing
