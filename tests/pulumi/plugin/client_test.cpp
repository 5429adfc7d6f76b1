// Pulumi plugins as providers: the real bridge, a plugin of our own, and an old one that the test plays.

#include <atomic>
#include <csignal>

#include <costack/value/json.hpp>

#include "e2e/project.hpp"
#include "harness.hpp"
#include "provider/process.hpp"
#include "pulumi/plugin/find.hpp"
#include "pulumi/plugin/methods.hpp"
#include "pulumi/plugin/protocol.hpp"
#include "pulumi/wire_value.hpp"
#include "rpc/server.hpp"

namespace costack::pulumi {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using e2e::read_file;

PropertyPath path(std::string_view text) { return PropertyPath::parse(text).value(); }

PluginOptions bridged(const std::string& name) {
  const Map source{{"local", Map{{"path", COSTACK_PEERS_DIR "/bin/terraform-provider-" + name}}}};
  return {.program = find_plugin("terraform-provider", "", {.folders = {COSTACK_PEERS_DIR "/bin"}}).value(),
          .parameterization = Parameterization{name, "0.0.0", to_json(source).value()}};
}

TEST_CASE_METHOD(Launched, "a plugin is found by its path, in a folder or in the cache") {
  const PluginPlaces places{.folders = {folder.path() / "bin"}, .cache = folder.path() / "cache"};
  const fs::path older = script("cache/resource-x-v1.9.0/pulumi-resource-x", "");
  const fs::path newer = script("cache/resource-x-v1.10.0/pulumi-resource-x", "");
  const fs::path unfinished = script("cache/resource-x-v2.0.0/pulumi-resource-x", "");
  e2e::write_file(unfinished.parent_path().string() + ".partial", "");

  CHECK(find_plugin("x", "", places).value() == newer);
  CHECK(find_plugin("x", "v1.9.0", places).value() == older);
  CHECK(find_plugin(older.string(), "", {}).value() == older);
  CHECK_THAT(find_plugin("x", "2.0.0", places).error().what(), Contains(places.folders[0]) && Contains(places.cache) &&
                                                                   Contains("which has 1.9.0 and 1.10.0") &&
                                                                   Contains("pulumi plugin install resource x 2.0.0"));
  CHECK(find_plugin("y", "", places).error().code() == Errc::not_found);
  CHECK(find_plugin(places.cache.string(), "", places).error().code() == Errc::not_found);
  CHECK_FALSE(find_plugin("x", "newest", places));

  const fs::path ambient = script("bin/pulumi-resource-x", "");
  CHECK(find_plugin("x", "1.9.0", places).value() == ambient);
}

TEST_CASE_METHOD(Launched, "a plugin that does not start says why, and leaves nothing running") {
  const auto [body, explanation] = GENERATE(table<std::string, std::string>({
      {"echo no licence >&2; exit 3", "exited with status 3, after printing:\nno licence"},
      {"echo Welcome; sleep 600", "did not print a port as its first line, after printing:\nWelcome"},
      {"sleep 600 & sleep 600", "did not name its port in time"},
  }));
  PluginOptions options{.program = script("pulumi-resource-x", body)};
  if (body.starts_with("sleep")) {
    options.start_limit = std::chrono::milliseconds(50);
  }
  const auto end = try_launch(options);
  CHECK_THAT(end.error().what(), Contains("pulumi-resource-x " + explanation));
  CHECK(eventually([this] { return processes() == 0; }));
}

TEST_CASE_METHOD(Launched, "the bridge manages a real file") {
  launch(bridged("local"));
  const std::string type = "local:index/file:File";
  CHECK_FALSE(call(&Provider::check, {.type = type, .inputs = {{"content", "x"}}}).failures.empty());
  const Map inputs =
      call(&Provider::check, {.type = type, .inputs = {{"content", Value::secret("canary")}, {"filename", "f"}}})
          .inputs;
  CHECK(inputs.at("content") == Value::secret("canary"));

  const DiffReply plan = call(&Provider::diff, {.type = type, .inputs = inputs, .preview = true});
  CHECK(plan.changed);
  CHECK(plan.planned_outputs.value().at("filename") == "f");
  CHECK(plan.planned_outputs.value().at("contentMd5").is_unknown());
  CHECK_FALSE(fs::exists(folder.path() / "f"));

  const ObjectState state = call(&Provider::create, {.type = type, .inputs = inputs}).state.value();
  CHECK(read_file(folder.path() / "f") == "canary");
  CHECK(state.outputs.at("content") == Value::secret("canary"));

  DiffRequest request{.type = type, .prior = state, .prior_inputs = inputs, .inputs = inputs};
  CHECK_FALSE(call(&Provider::diff, request).changed);
  request.inputs.set("filename", "g");
  CHECK(call(&Provider::diff, request).replace == std::vector{path("filename")});
  request.ignore_changes = {path("filename")};
  CHECK_FALSE(call(&Provider::diff, request).changed);

  const FunctionReply source = call(&Provider::invoke, {"local:index/getFile:getFile", {{"filename", "f"}}});
  CHECK(source.result.at("content") == "canary");
  const RefreshRequest refresh{.type = type, .prior = state, .prior_inputs = inputs};
  CHECK(call(&Provider::read, refresh).state.value().outputs.at("content") == Value::secret("canary"));

  const ChangeReply removed = call(&Provider::remove, {.type = type, .prior = state, .prior_inputs = inputs});
  CHECK((!removed.state && !removed.error && !fs::exists(folder.path() / "f")));
  CHECK_FALSE(call(&Provider::read, refresh).state);

  CHECK(processes() == 2);
  close();
  CHECK(eventually([this] { return processes() == 0; }));
  CHECK(wait(start(&Provider::read, refresh)).error().code() == Errc::unavailable);
}

TEST_CASE_METHOD(Launched, "the bridge imports, and serves runtimes on several threads at once") {
  launch(bridged("random"));
  const std::string type = "random:index/integer:Integer";
  const ObjectReply found = call(&Provider::import_object, {.type = type, .id = "15,1,50"});
  CHECK(found.state.value().outputs.at("result") == 15);
  CHECK(found.inputs.value().at("max") == 50);

  constexpr int callers = 3;
  constexpr int calls = 20;
  std::atomic<int> right = 0;
  std::atomic<int> finished = 0;
  std::vector<std::jthread> threads;
  threads.reserve(callers);
  for (int caller = 0; caller < callers; ++caller) {
    threads.emplace_back([&, caller] {
      boost::asio::io_context own;
      Runtime other(own);
      for (int number = caller * calls; number < (caller + 1) * calls; ++number) {
        const CreateRequest request{.type = type, .inputs = {{"min", number}, {"max", number}}};
        other.spawn([this, request] { return provider->create(request); })
            .async_wait([&right, number](const Resolution<ChangeReply>& end) {
              right += end.known() && end.value().state->outputs.at("result") == number ? 1 : 0;
            });
      }
      own.run();
      ++finished;
    });
  }
  std::jthread helper([&] {
    while (finished < callers) {
      io.run_for(std::chrono::milliseconds(10));
    }
  });
  while (finished < callers) {
    io.run_for(std::chrono::milliseconds(10));
  }
  helper.join();
  CHECK(right == callers * calls);

  provider.reset();
  CHECK(eventually([this] { return processes() == 0; }));
}

struct OwnPlugin : Launched {
  OwnPlugin() { launch({.program = FILES_PLUGIN}); }

  static CreateRequest file(const std::string& quirk) {
    return {.type = "files:index:File",
            .inputs = {{"content", Value::secret("canary")}, {"path", "f"}, {"quirk", quirk}}};
  }
};

TEST_CASE_METHOD(OwnPlugin, "an update is previewed and made, and what a plugin logs is masked") {
  const CreateRequest first = file("warn");
  call(&Provider::check, {.type = first.type, .inputs = first.inputs});
  CHECK(logs == std::vector<std::string>{"think twice about [secret]"});

  const ObjectState state = call(&Provider::create, first).state.value();
  Map inputs = first.inputs;
  inputs.set("content", "longer text");
  const DiffReply plan = call(&Provider::diff, {first.type, {}, state, first.inputs, inputs, {}, true});
  CHECK(plan.changes == std::vector<PropertyChange>{{path("content"), PropertyChange::Kind::updated, true}});
  CHECK((plan.replace.empty() && plan.delete_first && plan.planned_outputs.value().at("size").is_unknown()));
  CHECK(call(&Provider::update, {first.type, {}, state, first.inputs, inputs}).state.value().outputs.at("size") == 11);
}

TEST_CASE_METHOD(OwnPlugin, "an input that becomes secret makes its output secret, with no change to the object") {
  const CreateRequest later = file("");
  Map plain = later.inputs;
  plain.set("content", "canary");
  const ObjectState state = call(&Provider::create, {.type = later.type, .inputs = plain}).state.value();
  REQUIRE(call(&Provider::diff, {later.type, {}, state, plain, later.inputs}).changed);

  fs::remove(folder.path() / "f");
  const ObjectState updated = call(&Provider::update, {later.type, {}, state, plain, later.inputs}).state.value();
  CHECK(updated.outputs.at("content") == Value::secret("canary"));
  CHECK_FALSE(fs::exists(folder.path() / "f"));
  CHECK_FALSE(call(&Provider::diff, {later.type, {}, updated, later.inputs, later.inputs}).changed);
}

TEST_CASE_METHOD(OwnPlugin, "stopping ends a create with its partial state and its error") {
  const Output<ChangeReply> creating = start(&Provider::create, file("wait"));
  REQUIRE(eventually([this] { return fs::exists(folder.path() / "f"); }));
  CHECK(wait(runtime.spawn([this] { return provider->stop(); })).known());
  const Resolution<ChangeReply> end = wait(creating);
  CHECK(end.value().state.value().id == "f");
  CHECK(end.value().state.value().outputs.at("content") == Value::secret("canary"));
  CHECK_THAT(end.value().error.value().what(), Contains("stopped early"));
}

TEST_CASE_METHOD(OwnPlugin, "a failed create gives its partial state, however large") {
  CreateRequest request = file("");
  request.inputs.set("content", std::string(1'000'000, '~'));
  e2e::write_file(folder.path() / "f.obstacle", "");
  const Resolution<ChangeReply> end = wait(start(&Provider::create, request));
  CHECK(end.value().error);
  CHECK((end.value().state.value().outputs.at("content") == request.inputs.at("content")));
  CHECK(end.value().state.value().opaque == "\xff\xfe" + std::string("f"));
}

TEST_CASE_METHOD(OwnPlugin, "a plugin that dies in a call is reported with its last words, but no secret") {
  const Resolution<ChangeReply> end = wait(start(&Provider::create, file("crash")));
  CHECK(end.error().code() == Errc::unavailable);
  CHECK_THAT(end.error().what(), Contains("exited with status 7") && Contains("giving up on [secret]"));
  close();
}

TEST_CASE_METHOD(Launched, "a served provider leaves when it is interrupted or its engine goes") {
  rpc::Server engine = rpc::Server::listen(io.get_executor()).value();
  std::string printed;
  std::optional<Exit> exit;
  const Command command{.program = FILES_PLUGIN,
                        .arguments = {"--logtostderr", "-v=9", engine.address()},
                        .pipes = {{1, [&](std::string_view bytes) { printed += bytes; }}}};
  const Process plugin = Process::spawn(io.get_executor(), command, [&](Exit ended) { exit = ended; }).value();
  testing::run_until(io, [&] { return printed.ends_with('\n'); });
  if (GENERATE(true, false)) {
    plugin.signal(SIGINT);
  } else {
    engine.close();
  }
  testing::run_until(io, [&] { return exit.has_value(); });
  CHECK(exit->ok());
}

/// A plugin with no handshake, check, diff, preview or secrets, which echoes what it is sent.
struct OldPlugin : Launched {
  OldPlugin() {
    serve(provider_method::configure, [this](const std::string& bytes) {
      configuration = parse_message<proto::ConfigureRequest>(bytes);
      return std::string();
    });
    serve(provider_method::create, [this](const std::string& bytes) {
      proto::CreateResponse response;
      response.set_id("made");
      response.set_properties(parse_message<proto::CreateRequest>(bytes).properties());
      seen = decode_struct(response.properties()).value();
      return response.SerializeAsString();
    });
    serve(provider_method::invoke, [](const std::string& /*bytes*/) {
      proto::InvokeResponse response;
      response.set_return_(encode_struct({{"digest", "abc"}}, {}).value());
      return response.SerializeAsString();
    });
    server.handle(std::string(provider_method::remove), [](const std::string& /*bytes*/, const rpc::ServerCall& sent) {
      sent.finish({rpc::Code::unknown, "hunter2 cannot delete canary"});
    });
  }

  void serve(std::string_view method, std::function<std::string(const std::string&)> answer) {
    server.handle(std::string(method),
                  [answer = std::move(answer)](const std::string& bytes, const rpc::ServerCall& sent) {
                    sent.reply(answer(bytes));
                  });
  }

  void launch_with(Map config) {
    const std::string body = "printf '" + std::to_string(server.port()) + "\\r\\n'; exec sleep 600";
    launch({.program = script("pulumi-resource-old", body)}, std::move(config));
  }

  rpc::Server server = rpc::Server::listen(io.get_executor()).value();
  std::optional<proto::ConfigureRequest> configuration;
  Map seen;
  const std::string type = "old:index:Thing";
};

TEST_CASE_METHOD(OldPlugin, "an old plugin gets plain values, and what it gives back is secret again") {
  launch_with({{"password", Value::secret("hunter2")}, {"zones", array_of(1, 2)}});
  CHECK(configuration.value().variables(0).key() == "old:config:password");
  CHECK(configuration.value().variables(0).value() == "hunter2");
  CHECK(configuration.value().variables(1).value() == "[1,2]");

  const Map inputs{{"login", Map{{"key", Value::secret("canary")}, {"user", "me"}}},
                   {"peer", ResourceReference{.urn = Urn::make("s", "p", {}, type, "peer"), .id = "peer-id"}}};
  const ObjectState state = call(&Provider::create, {.type = type, .inputs = inputs}).state.value();
  CHECK(seen == Map{{"login", Map{{"key", "canary"}, {"user", "me"}}}, {"peer", "peer-id"}});
  CHECK(state.outputs.at("login") == inputs.at("login"));
  CHECK(call(&Provider::invoke, {"old:index:hash", inputs}).result.at("digest") == Value::secret("abc"));

  DiffRequest request{.type = type, .prior = state, .prior_inputs = inputs, .inputs = inputs, .preview = true};
  CHECK_FALSE(call(&Provider::diff, request).changed);
  request.inputs.set("size", 2);
  const DiffReply plan = call(&Provider::diff, request);
  CHECK(plan.changes == std::vector<PropertyChange>{{path("size"), PropertyChange::Kind::added, true}});
  CHECK_FALSE(plan.planned_outputs);

  const auto refused = wait(start(&Provider::remove, {.type = type, .prior = state}));
  CHECK(refused.error().message() == "[secret] cannot delete [secret]");
  const auto inexact = wait(start(&Provider::create, {.type = type, .inputs = {{"n", (1LL << 53U) + 1}}}));
  CHECK_THAT(inexact.error().what(), Contains("the property n is a number"));
}

TEST_CASE_METHOD(OldPlugin, "a plugin whose configuration is unknown is asked nothing") {
  launch_with({{"region", Value::computed()}});
  CHECK_FALSE(configuration);
  const DiffReply plan = call(&Provider::diff, {.type = type, .inputs = {{"a", 1}}, .preview = true});
  CHECK((plan.changed && !plan.planned_outputs && plan.warnings.size() == 1));
  CHECK(call(&Provider::invoke, {.token = "old:index:hash"}).result.empty());
  CHECK(wait(start(&Provider::create, {.type = type})).error().code() == Errc::misuse);
}

}  // namespace
}  // namespace costack::pulumi
