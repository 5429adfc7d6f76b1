#include "pulumi/monitor_client.hpp"

#include <catch2/catch.hpp>

#include <costack/async/runtime.hpp>

#include "pulumi/fake_engine.hpp"
#include "rpc/loop.hpp"
#include "value/signatures.hpp"

namespace costack::pulumi {
namespace {

using Catch::Contains;
using testing::run_until;

std::source_location elsewhere();

struct Client {
  /// How the output that `ask` gives ends.
  template <class Ask>
  auto end_of(Ask ask) {
    const auto output = runtime.spawn(std::move(ask));
    std::optional<Resolution<typename decltype(output)::value_type>> end;
    output.async_wait([&end](auto resolution) { end = std::move(resolution); });
    run_until(io, [&end] { return end.has_value(); });
    return *end;
  }

  Resolution<Deployment> start() {
    return end_of([this] { return client->start(); });
  }

  Resolution<ResourceReply> register_resource(const RegisterRequest& request) {
    return end_of([&] { return client->register_resource(request); });
  }

  /// Answers the next call of a method with `reply`, and keeps its request.
  template <class Request, class Reply>
  void expect(std::string_view name, Request& request, const Reply& reply) {
    engine.on(name, [&request, &reply](const std::string& bytes) {
      request = parse_reply<Request>(bytes);
      return reply.SerializeAsString();
    });
  }

  boost::asio::io_context io;
  FakeEngine engine{io.get_executor()};
  Runtime runtime{io};
  std::unique_ptr<MonitorClient> client =
      MonitorClient::connect(runtime, {.monitor_address = engine.server.address(),
                                       .engine_address = engine.server.address(),
                                       .deployment = {.root_directory = "/root", .config = {{"app:from", "host"}}}})
          .value();
};

TEST_CASE_METHOD(Client, "the engine describes the run") {
  engine.info.set_stack("prod");
  engine.info.set_dry_run(true);
  engine.info.add_config_secret_keys("app:key");
  proto::TextEntry& entry = *engine.info.add_config();
  entry.set_key("app:key");
  entry.set_value("value");
  const Deployment run = start().value();
  CHECK((run.stack == "prod" && run.preview && run.root_directory == "/root" && run.features.call_output_values));
  CHECK(run.config == decltype(run.config){{"app:key", "value"}});
  CHECK(run.secret_config_keys.contains("app:key"));
}

TEST_CASE_METHOD(Client, "an old engine is asked feature by feature, and gets no raw bytes") {
  engine.be_old("replaceWith");
  const Deployment run = start().value();
  CHECK(run.config.at("app:from") == "host");
  CHECK((run.features.deleted_with && !run.features.replace_with && !run.features.invoke_depends_on));
  CHECK_THAT(register_resource({.type = "a:b:C", .name = "n", .inputs = {{"zip", "\x8b"}}}).error().what(),
             Contains("cannot register a:b:C \"n\": the property zip is not UTF-8"));
  CHECK(engine.registered.empty());
}

TEST_CASE_METHOD(Client, "an engine that would drop secrets, references or aliases is refused") {
  const std::string feature = GENERATE("secrets", "resourceReferences", "aliasSpecs");
  engine.be_old(feature);
  CHECK_THAT(start().error().what(), Contains(feature) && Contains("upgrade"));
}

TEST_CASE_METHOD(Client, "a registration carries every option, and opts in to all that is understood") {
  start();
  const Map inputs{{"a", Value::secret("\xff")}, {"b", nullptr}};
  const ResourceReply reply =
      register_resource(
          {.type = "a:b:C",
           .name = "n",
           .parent = Urn("parent"),
           .custom = true,
           .inputs = inputs,
           .dependencies = {Urn("dependency")},
           .property_dependencies = {{"a", {Urn("dependency")}}, {"b", {}}},
           .routing = {"provider", "1.0.0", "url", {{"linux", "\xff"}}, "package"},
           .options = {.protect = false,
                       .delete_before_replace = false,
                       .ignore_changes = {"ignored"},
                       .replace_on_changes = {"replaced"},
                       .hide_diffs = {"hidden"},
                       .additional_secret_outputs = {"concealed"},
                       .aliases = {{.urn = Urn("old")}, {.name = "former"}, {.no_parent = true}, {.parent = Urn("p")}},
                       .import_id = "imported",
                       .timeouts = {.remove = "5m"},
                       .deleted_with = Urn("container"),
                       .replace_with = {Urn("twin")},
                       .replacement_trigger = Value(),
                       .providers = {{"a", "explicit"}},
                       .env_var_mappings = {{"NEW", "OLD"}}},
           .where = elsewhere()})
          .value();
  CHECK((reply.urn.name() == "n" && reply.id == "id" && !reply.failed && !reply.unknown));
  CHECK(reply.outputs == inputs);

  const proto::RegisterResourceRequest& sent = engine.registered.at(0);
  CHECK((sent.accept_secrets() && sent.accept_resources() && sent.accepts_byte_string() && sent.alias_specs() &&
         sent.supports_partial_values() && sent.supports_result_reporting()));
  CHECK((sent.has_protect() && !sent.protect() && !sent.has_retain_on_delete()));
  CHECK((sent.delete_before_replace_defined() && !sent.delete_before_replace()));
  CHECK(sent.property_dependencies(1).has_value());
  CHECK(sent.aliases(1).spec().parent_case() == proto::Alias::Spec::PARENT_NOT_SET);
  CHECK(sent.aliases(2).spec().no_parent());
  CHECK(sent.source_position().line() == 42);
  CHECK(sent.source_position().uri() == "file:///my%20app/c%23/main.cpp");
  const std::vector<std::pair<std::string, std::string>> fields{
      {sent.parent(), "parent"},
      {sent.dependencies(0), "dependency"},
      {sent.property_dependencies(0).value().urns(0), "dependency"},
      {sent.provider(), "provider"},
      {sent.version(), "1.0.0"},
      {sent.plugin_download_url(), "url"},
      {sent.plugin_checksums(0).value(), "\xff"},
      {sent.package_ref(), "package"},
      {sent.ignore_changes(0), "ignored"},
      {sent.replace_on_changes(0), "replaced"},
      {sent.hide_diffs(0), "hidden"},
      {sent.additional_secret_outputs(0), "concealed"},
      {sent.aliases(0).urn(), "old"},
      {sent.aliases(1).spec().name(), "former"},
      {sent.aliases(3).spec().parent_urn(), "p"},
      {sent.import_id(), "imported"},
      {sent.custom_timeouts().delete_(), "5m"},
      {sent.deleted_with(), "container"},
      {sent.replace_with(0), "twin"},
      {sent.replacement_trigger(), {"\x08\0", 2}},
      {sent.providers(0).value(), "explicit"},
      {sent.env_var_mappings(0).value(), "OLD"}};
  for (const auto& [actual, expected] : fields) {
    CHECK(actual == expected);
  }
  CHECK_THAT(register_resource({.name = "\xff"}).error().what(), Contains("the name is not UTF-8"));
}

TEST_CASE_METHOD(Client, "a read sends an unknown id as such, and reports how it went") {
  proto::ReadResourceRequest sent;
  proto::ReadResourceResponse answer;
  answer.set_id(std::string(signature::unknown));
  answer.set_result(proto::FAIL);
  answer.set_unknown(true);
  expect(method::read_resource, sent, answer);
  const ResourceReply reply = end_of([&] { return client->read_resource({.type = "a:b:C", .name = "n"}); }).value();
  CHECK((sent.id() == signature::unknown && sent.accept_secrets() && sent.accept_resources()));
  CHECK((reply.id.empty() && reply.failed && reply.unknown));
}

TEST_CASE_METHOD(Client, "a package is registered with its parameters") {
  proto::RegisterPackageRequest sent;
  proto::RegisterPackageResponse answer;
  answer.set_ref("ref");
  expect(method::register_package, sent, answer);
  const Package package{.name = "base", .parameterization = Parameterization{"child", "1.0.0", "\xff"}};
  CHECK(end_of([&] { return client->register_package(package); }).value() == "ref");
  CHECK((sent.name() == "base" && sent.parameterization().value() == "\xff" && !sent.has_extension()));
}

TEST_CASE_METHOD(Client, "a method's result has its dependencies") {
  proto::ResourceCallRequest sent;
  proto::CallResponse answer;
  answer.set_return_(encode_struct({{"r", 1}}, {}).value());
  answer.add_return_dependencies()->mutable_value()->add_urns("source");
  expect(method::call, sent, answer);
  const InvokeRequest request{.token = "a:b:C/m", .argument_dependencies = {{"x", {Urn("u")}}}};
  const InvokeReply reply = end_of([&] { return client->call(request); }).value();
  CHECK(reply.result == Map{{"r", 1}});
  CHECK(reply.result_dependencies.at(0).second.at(0) == Urn("source"));
  CHECK(sent.arg_dependencies(0).key() == "x");

  answer.add_failures()->set_reason("no");
  CHECK(end_of([&] { return client->call(request); }).failed());
}

TEST_CASE_METHOD(Client, "a refusal names the request and the cause, and quotes no secret") {
  proto::ResourceInvokeRequest sent;
  proto::ResourceInvokeResponse answer;
  answer.add_failures()->set_property("password");
  answer.mutable_failures(0)->set_reason("'canary' is too short");
  expect(method::invoke, sent, answer);
  const InvokeRequest request{.token = "a:b:f", .arguments = {{"password", Value::secret("canary")}}};
  const auto failure = [&] { return std::string(end_of([&] { return client->invoke(request); }).error().what()); };
  CHECK(failure() == "cannot invoke a:b:f: the provider refused the arguments: password: '[secret]' is too short");
  engine.refuse(method::invoke, {rpc::Code::unknown, "canary failed"});
  CHECK(failure() == "cannot invoke a:b:f: [secret] failed");
  engine.on(method::invoke, [](const std::string& /*request*/) { return "\xff"; });
  CHECK_THAT(failure(), Contains("malformed"));
}

TEST_CASE_METHOD(Client, "registrations wait behind a window that the engine can widen, and nothing else does") {
  const auto [parallel, window] = GENERATE(std::pair(8, 256U), std::pair(300, 300U), std::pair(INT32_MAX, 400U));
  engine.info.set_parallel(parallel);
  engine.hold(method::register_resource);
  start();
  std::vector<Output<ResourceReply>> replies;
  end_of([&] {
    while (replies.size() < 400) {
      replies.push_back(client->register_resource({.custom = true}));
    }
    replies.push_back(client->register_resource({.remote = true}));
    return client->register_outputs(Urn("u"), {});
  });
  CHECK(engine.held.size() == window + 1);
  for (std::size_t index = 0; index < replies.size(); ++index) {
    run_until(io, [&] { return engine.held.size() > index; });
    engine.held[index].reply("");
  }
  for (const Output<ResourceReply>& reply : replies) {
    REQUIRE(end_of([&] { return reply; }).known());
  }
}

TEST_CASE_METHOD(Client, "a lost engine fails what is in flight and what is queued") {
  engine.hold(method::register_resource);
  std::vector<Output<ResourceReply>> replies;
  end_of([&] {
    while (replies.size() < 300) {
      replies.push_back(client->register_resource({}));
    }
    return client->register_outputs(Urn("u"), {});
  });
  engine.server.close();
  for (const Output<ResourceReply>& reply : replies) {
    REQUIRE(end_of([&] { return reply; }).error().code() == Errc::unavailable);
  }
  CHECK(end_of([&] { return client->finish(); }).failed());
}

TEST_CASE_METHOD(Client, "logs are UTF-8, and an error that the engine does not take is noted") {
  end_of([&] { return client->log(Severity::warning, "a\xff", Urn("u")); });
  const proto::LogRequest& sent = engine.logs.at(0);
  CHECK((sent.severity() == proto::LogRequest::WARNING && sent.message() == "a\\xff" && sent.urn() == "u"));
  CHECK(client->errors_went() == ErrorsWent::nowhere);
  engine.refuse(method::log, {rpc::Code::unavailable});
  CHECK(end_of([&] { return client->log(Severity::error, "this line is expected", {}); }).known());
  CHECK(client->errors_went() == ErrorsWent::to_standard_error);
}

TEST_CASE_METHOD(Client, "finishing signals the engine, if it is new enough to listen") {
  CHECK(end_of([&] { return client->finish(); }).known());
  CHECK(engine.finished);
  engine.refuse(method::signal_shutdown, {rpc::Code::unimplemented});
  CHECK(end_of([&] { return client->finish(); }).known());
}

#line 42 "/my app/c#/main.cpp"
std::source_location elsewhere() { return std::source_location::current(); }

}  // namespace
}  // namespace costack::pulumi
