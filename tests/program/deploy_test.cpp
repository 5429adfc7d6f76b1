// A program against a monitor of the test's own, on the test's executor.

#include <atomic>
#include <functional>
#include <thread>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <costack/async/operation.hpp>
#include <costack/program/deploy.hpp>

#include "program/harness.hpp"

namespace costack::testing {
namespace {

namespace asio = boost::asio;

/// Answers from the context's threads, outside the runtime.
class Engine final : public Monitor {
 public:
  Engine(asio::io_context& io, Runtime& runtime) : io_(&io), runtime_(&runtime) {}

  Output<Deployment> start() override { return later("start", deployment); }
  Output<std::string> register_package(Package /*package*/) override { return later("package", package_ref); }
  Output<ResourceReply> register_resource(RegisterRequest request) override {
    registered.push_back(request);
    return later(request.name, ResourceReply{.urn = urn_of(request.name, request.type),
                                             .id = request.custom && !deployment.preview ? request.name + "-id" : ""});
  }
  Output<ResourceReply> read_resource(ReadRequest request) override {
    return later(request.name, ResourceReply{.urn = urn_of(request.name, request.type)});
  }
  Output<void> register_outputs(Urn /*urn*/, Map /*outputs*/) override {
    return later("outputs", 0).apply([](int) {});
  }
  Output<InvokeReply> invoke(InvokeRequest request) override {
    return later("invoke", answer.value_or(InvokeReply{.result = invoked.emplace_back(std::move(request)).arguments}));
  }
  Output<InvokeReply> call(InvokeRequest request) override { return invoke(std::move(request)); }
  Output<void> log(Severity /*severity*/, std::string /*message*/, Urn /*urn*/) override { return ready(); }
  Output<void> finish() override {
    return later("finish", 0).apply([](int) {});
  }

  [[nodiscard]] auto count(std::string_view event) const { return std::ranges::count(events, event); }
  [[nodiscard]] const RegisterRequest& last() const { return registered.back(); }

  Deployment deployment;
  std::string package_ref = "ref";
  std::optional<InvokeReply> answer;
  std::string refused;
  std::map<std::string, std::function<void()>> before_answering;
  Names events;
  std::vector<RegisterRequest> registered;
  std::vector<InvokeRequest> invoked;

 private:
  template <class T>
  Output<T> later(const std::string& event, T reply) {
    events.push_back(event);
    const Promise<T> promise(*runtime_);
    asio::post(*io_, [this, event, promise, reply = std::move(reply)] {
      if (const auto action = before_answering.find(event); action != before_answering.end()) {
        action->second();
      }
      event == refused ? promise.reject(Error("refused " + event)) : promise.resolve(reply);
    });
    return promise.output();
  }

  asio::io_context* io_;
  Runtime* runtime_;
};

struct Bench {
  void start(Program program) {
    async_deploy(runtime, engine, std::move(program),
                 asio::bind_cancellation_slot(signal.slot(), [this](RunReport ended) { report = std::move(ended); }));
  }

  const RunReport& deploy(Program program) {
    start(std::move(program));
    io.restart();
    io.run();
    return report;
  }

  void cancel_at(const std::string& event) {
    engine.before_answering[event] = [this] {
      signal.emit(asio::cancellation_type::terminal);
      io.poll();  // So that the signal arrives before the answer.
    };
  }

  [[nodiscard]] std::string errors() const { return MockRun{report}.error_text(); }

  asio::io_context io;
  asio::cancellation_signal signal;
  Runtime runtime{io};
  Engine engine{io, runtime};
  RunReport report;
};

void one_thing(Context& ctx) { thing(ctx, "a"); }

asio::awaitable<void> bare(Context& ctx) {
  CHECK_THROWS_AS(thing(ctx, "a"), Error);
  co_return;
}

TEST_CASE_METHOD(Bench, "Registrations overlap, and the engine is told to finish once, last") {
  engine.before_answering["a"] = [this] { CHECK(engine.count("c") == 1); };
  CHECK(deploy([](Context& ctx) { thing(ctx, "a"), thing(ctx, "b"), thing(ctx, "c"); }).clean);
  CHECK(engine.events == Names{"start", "project-stack", "a", "b", "c", "outputs", "finish"});
}

TEST_CASE_METHOD(Bench, "A refusal at any step is reported, and no later step is taken") {
  engine.refused = GENERATE("start", "project-stack", "package", "a", "outputs", "finish");
  deploy([](Context& ctx) {
    thing(ctx, "a", {}, {.package = {.name = "base", .version = "1.0.0", .parameterization = Parameterization{}}});
    ctx.output("x", 1);
  });
  CHECK_FALSE(report.clean);
  CHECK(report.outputs.empty());
  CHECK(report.errors.size() == 1);
  CHECK_THAT(errors(), Contains("refused " + engine.refused));
  CHECK(engine.count("finish") == (engine.refused == "finish" ? 1 : 0));
}

TEST_CASE_METHOD(Bench, "A cancelled deployment starts no new request, and never tells the engine to finish") {
  const std::string moment = GENERATE("start", "project-stack", "a", "outputs");
  cancel_at(moment);
  CHECK_FALSE(deploy([](Context& ctx) { thing(ctx, "b", {{"a", thing(ctx, "a").id()}}); }).clean);
  CHECK(engine.events.back() == moment);
  CHECK_THAT(errors(), Contains("the deployment was cancelled"));
}

TEST_CASE_METHOD(Bench, "Cancellation ends a program that answers it with another wait") {
  cancel_at("a");
  deploy([](Context& ctx) -> Output<void> {
    thing(ctx, "a");
    const Promise<void> never;
    static_cast<void>(co_await never.output().resolution());
    asio::steady_timer timer(ctx.runtime().get_executor(), std::chrono::hours(1));
    co_await timer.async_wait(asio::deferred);
  });
  CHECK_FALSE(report.clean);
  CHECK_THAT(errors(), Contains("the deployment was cancelled"));
}

TEST_CASE_METHOD(Bench, "A program may wait for Asio and then register") {
  deploy([](Context& ctx) -> Output<void> {
    asio::steady_timer timer(ctx.runtime().get_executor(), std::chrono::milliseconds(1));
    co_await timer.async_wait(asio::deferred);
    thing(ctx, "a");
  });
  CHECK(report.clean);
  CHECK(engine.count("a") == 1);
}

TEST_CASE_METHOD(Bench, "A bare awaitable and another thread may not register, even if they catch the refusal") {
  SECTION("awaitable") {
    deploy([](Context& ctx) -> Output<void> { co_await bare(ctx); });
  }
  SECTION("thread") {
    deploy([](Context& ctx) { std::thread([&ctx] { CHECK_THROWS_AS(thing(ctx, "a"), Error); }).join(); });
  }
  CHECK_THAT(errors(), Contains("outside the program's output coroutines"));
  CHECK(engine.count("finish") == 0);
}

TEST_CASE_METHOD(Bench, "Work that comes from outside after the program has ended is refused, and stops the deletes") {
  deploy([this](Context& ctx) {
    engine.before_answering["outputs"] = [this, &ctx] { runtime.spawn([&ctx] { thing(ctx, "late"); }); };
  });
  CHECK_THAT(errors(), Contains("after the program's work has ended"));
  CHECK(engine.count("late") + engine.count("finish") == 0);
}

TEST_CASE_METHOD(Bench, "With per-value marks, each leaf of a function's result has only its own") {
  deploy([](Context& ctx) {
    const auto result =
        ctx.invoke("test:index:f", {{"a", thing(ctx, "a").id()}, {"b", array_of(secret(thing(ctx, "b").id()))}});
    thing(ctx, "x", {{"a", result.field("a")}, {"b", result.field("b").at(0)}, {"whole", result}});
  });
  REQUIRE(errors() == "");
  CHECK(engine.invoked.at(0).accept_output_values);
  CHECK(engine.last().inputs.at("a") == Value("a-id"));
  CHECK(engine.last().inputs.at("b") == Value::secret("b-id"));
  CHECK(edges(engine.last().property_dependencies, "a") == Names{"a"});
  CHECK(edges(engine.last().property_dependencies, "b") == Names{"b"});
  CHECK(edges(engine.last().property_dependencies, "whole") == Names{"a", "b"});
}

TEST_CASE_METHOD(Bench, "With per-value marks, a function still waits for a resource that it is given to exist") {
  engine.deployment.preview = true;
  deploy([](Context& ctx) { ctx.output("x", ctx.invoke("test:index:f", {{"of", thing(ctx, "a")}})); });
  CHECK(engine.invoked.empty());
  CHECK(report.outputs == Map{{"x", Value::computed()}});
}

TEST_CASE_METHOD(Bench, "A result that the engine holds back is unknown, with the marks of the arguments") {
  engine.answer = InvokeReply{.unknown = true};
  deploy([](Context& ctx) {
    thing(ctx, "x", {{"v", ctx.invoke("test:index:f", {{"a", secret(thing(ctx, "a").id())}}).field<int>("v")}});
  });
  CHECK(engine.last().inputs.at("v") == Value::secret(Value::computed()));
  CHECK(names(engine.last().dependencies) == Names{"a"});
}

TEST_CASE_METHOD(Bench, "Without per-value marks, a method's result has dependencies by top-level key") {
  engine.deployment.features.call_output_values = false;
  engine.answer = InvokeReply{.result = {{"one", 1}, {"two", 2}}, .result_dependencies = {{"one", {urn_of("far")}}}};
  deploy([](Context& ctx) {
    const auto result = remote(ctx, "r").call("test:index:Remote/m", {{"a", thing(ctx, "a").id()}});
    thing(ctx, "x", {{"one", result.field("one")}, {"two", result.field("two")}});
  });
  CHECK_FALSE(engine.invoked.at(0).accept_output_values);
  CHECK(edges(engine.last().property_dependencies, "one") == Names{"far", "r"});
  CHECK(edges(engine.last().property_dependencies, "two") == Names{"r"});
}

TEST_CASE_METHOD(Bench, "A parameterized package is registered once in each deployment") {
  const auto program = [](Context& ctx) {
    const Package package{
        .name = "base", .version = "1.0.0", .parameterization = Parameterization{"test", "2.0.0", "x"}};
    thing(ctx, "a", {}, {.package = package});
    thing(ctx, "b", {}, {.package = package});
    ctx.invoke("test:index:f", {}, {.package = package});
  };
  for (const char* reference : {"first", "second"}) {
    engine.package_ref = reference;
    engine.events.clear();
    CHECK(deploy(program).clean);
    CHECK(engine.count("package") == 1);
    CHECK(engine.last().routing.package_ref == reference);
    CHECK(engine.invoked.back().routing.package_ref == reference);
  }
}

TEST_CASE_METHOD(Bench, "A deployment takes neither errors nor edges from the one before it on its runtime") {
  Output<std::string> old;
  deploy([&](Context& ctx) {
    old = thing(ctx, "old").id();
    throw Error("first");
  });
  CHECK_FALSE(report.clean);
  deploy([&](Context& ctx) {
    thing(ctx, "unrelated");
    thing(ctx, "new", {{"old", old}});
  });
  CHECK(errors() == "");
  CHECK(engine.last().inputs.at("old") == Value("old-id"));
  CHECK(engine.last().dependencies.empty());
}

TEST_CASE_METHOD(Bench, "A runtime refuses a second deployment while it serves one") {
  Engine other(io, runtime);
  RunReport second;
  start(one_thing);
  async_deploy(runtime, other, one_thing, [&](RunReport ended) { second = std::move(ended); });
  io.run();
  CHECK(report.clean);
  CHECK_THAT(MockRun{second}.error_text(), Contains("one deployment at a time"));
  CHECK(other.events == Names{"start"});
}

TEST_CASE("Deployments run side by side on a context with several threads") {
  constexpr int count = 200;
  asio::io_context io;
  Runtime first(io);
  Runtime second(io);
  Engine one(io, first);
  Engine two(io, second);
  const Value shared = secret(std::vector<std::string>{"made outside any runtime"});
  const auto program = [&shared](Context& ctx) -> Output<void> {
    for (int index = 0; index < count; ++index) {
      const auto a = thing(ctx, "a" + std::to_string(index), {{"shared", shared}});
      co_await thing(ctx, "b" + std::to_string(index), {{"a", a.id()}}).done();
    }
  };
  std::atomic<int> clean = 0;
  const auto done = [&clean](const RunReport& report) { clean += report.clean ? 1 : 0; };
  async_deploy(first, one, program, done);
  async_deploy(second, two, program, done);
  {
    const std::jthread helper([&io] { io.run(); });
    const std::jthread another([&io] { io.run(); });
  }
  CHECK(clean == 2);
  CHECK(one.events == two.events);
  CHECK(one.registered.size() == 2 * count + 1);
}

TEST_CASE("A deployment whose executor is stopped never finishes, and frees all that it held") {
  const std::string moment = GENERATE("start", "project-stack", "a", "outputs");
  std::weak_ptr<void> state;
  {
    Bench bench;
    bench.engine.before_answering[moment] = [&bench] { bench.io.stop(); };
    bench.deploy([&state](Context& ctx) -> Output<void> {
      const auto a = ctx.keep<CustomResource>(thing(ctx, "a"));
      state = a.state();
      ctx.output("b", thing(ctx, "b", {{"a", a}}));
      co_await a.id();
    });
    CHECK_FALSE(bench.report.clean);
    CHECK(bench.engine.count("finish") == 0);
  }
  CHECK(state.expired());
}

TEST_CASE("A handler that throws ends a mocked run with its exception") {
  const auto program = [](Context& ctx) -> Output<void> {
    asio::post(ctx.runtime().get_executor(), [] { throw std::runtime_error("from a handler"); });
    co_await thing(ctx, "a").id();
  };
  CHECK_THROWS_WITH(run_with_mocks(program), "from a handler");
}

}  // namespace
}  // namespace costack::testing
