// The lifecycle, against the provider in tests/peers/tofu.

#include "tofu/probe.hpp"

#include <thread>

#include "tofu/stored.hpp"

namespace costack::testing {
namespace {

Map full_inputs() {
  return object(R"({"name": "a", "big": 123456789012345678901234567890, "tags": {"x": "1"},
      "anything": {"list": [1, "two", null, 0.1], "flag": true}, "rule": [{"port": 443}, {"port": 80}, {"port": 80}],
      "settings": {"key": "k"}, "routes": [{"to": "r"}], "links": {"up": {"to": "l"}}})");
}

TEST_CASE_METHOD(Probe, "an object of every shape is made, found unchanged by another process, updated and removed") {
  const ObjectState made = make(thing, full_inputs());
  CHECK(made.id == "made");
  CHECK(at(made.outputs, "next").to_string() == Number::parse("123456789012345678901234567891").value().to_string());
  CHECK(at(made.outputs, "anything") == at(full_inputs(), "anything"));
  CHECK(at(made.outputs, "rule").to_string() == R"([{"label": "made", "port": 80}, {"label": "made", "port": 443}])");
  CHECK(at(made.outputs, "settings").to_string() == R"({"key": [secret], "level": 3, "pin": null})");

  start("6");
  const DiffReply same = diff(made, full_inputs());
  CHECK_FALSE(same.changed);
  CHECK(same.planned_outputs == made.outputs);
  CHECK(ask(&Provider::read, {.type = thing, .prior = made}).state == made);

  const Map inputs = with(full_inputs(), "tags", Map{{"y", "2"}});
  const DiffReply planned = diff(made, inputs);
  CHECK(planned.changed);
  CHECK(planned.replace.empty());
  CHECK_THAT(summary(planned.changes), Contains("-tags.x +tags.y") && !Contains("name"));
  const ObjectState updated =
      state_from(ask(&Provider::update, {.type = thing, .prior = made, .inputs = inputs, .plan = planned.plan}));
  CHECK(at(updated.outputs, "tags") == Map{{"y", "2"}});

  const ChangeReply removed = ask(&Provider::remove, {.type = thing, .prior = updated});
  CHECK_FALSE(removed.error);
  CHECK_FALSE(removed.state);
}

TEST_CASE_METHOD(Probe, "a plan with unknowns binds the create that follows it") {
  const Value unknown = Value::computed();
  Map inputs = with(with(full_inputs(), "name", unknown), "rule[0].port", unknown);
  inputs = with(with(inputs, "anything.list[1]", unknown), "routes", unknown);
  CHECK(ask(&Provider::check, {.type = thing, .inputs = inputs}).failures.empty());
  const DiffReply planned = ask(&Provider::diff, {.type = thing, .inputs = inputs});
  CHECK(at(*planned.planned_outputs, "id").is_unknown());
  CHECK(at(*planned.planned_outputs, "settings.level") == 3);

  CHECK_THAT(refusal(&Provider::create, {.type = thing, .inputs = inputs}).what(), Contains("not yet known"));
  const Map other = with(full_inputs(), "tags.x", "2");
  CHECK_THAT(refusal(&Provider::create, {.type = thing, .inputs = other, .plan = planned.plan}).what(),
             Contains("tags.x: the provider now plans"));
  CHECK(refusal(&Provider::create, {.type = thing, .inputs = other, .plan = "junk"}).code() == Errc::invalid_argument);
  CHECK(state_from(ask(&Provider::create, {.type = thing, .inputs = full_inputs(), .plan = planned.plan})).id);
}

TEST_CASE_METHOD(Probe, "a replacement is planned afresh, and ignored changes are no changes") {
  const ObjectState made = make(thing, {{"name", Value::secret("one")}, {"zone", "z1"}, {"tags", Map{{"x", "1"}}}});
  const Map inputs{{"name", "two"}, {"zone", "z2"}, {"tags", Map{{"y", "2"}}}};

  const DiffReply replaced = diff(made, inputs, {path("name")});
  CHECK(replaced.replace == std::vector{path("zone")});
  CHECK(replaced.delete_first);
  CHECK(at(*replaced.planned_outputs, "name").unwrapped() == "two");
  CHECK(at(*replaced.planned_outputs, "id").is_unknown());
  CHECK_THAT(refusal(&Provider::update, {.type = thing, .prior = made, .inputs = inputs}).what(),
             Contains("zone: the provider can change this only by replacing"));

  const DiffReply ignored = diff(made, inputs, {path("name"), path("zone"), path("tags.x"), path("tags.y")});
  CHECK_FALSE(ignored.changed);
  CHECK(at(*ignored.planned_outputs, "name") == Value::secret("one"));
  CHECK_FALSE(diff(made, inputs, {path("*")}).changed);
  CHECK_THROWS_WITH(diff(made, inputs, {path("nmae")}), Contains("nmae cannot be ignored"));
}

TEST_CASE_METHOD(Probe, "write-only values and provider_meta reach the provider, and are never kept") {
  const std::string protocol = GENERATE("5", "6");
  start(protocol.c_str());
  Map inputs{{"name", "a"}, {"token", "canary-token"}};
  if (protocol == "6") {
    inputs.set("settings", Map{{"pin", "canary-pin"}});
  }
  const CheckReply checked = ask(&Provider::check, {.type = thing, .inputs = inputs});
  CHECK(at(checked.inputs, "token") == Value::secret("canary-token"));
  const DiffReply planned = ask(&Provider::diff, {.type = thing, .inputs = checked.inputs});
  const ObjectState made =
      state_from(ask(&Provider::create, {.type = thing, .inputs = checked.inputs, .meta = {{"module", "net"}}}));
  CHECK(at(made.outputs, "seen") == "north/net/12");
  const Value kept = array_of(checked.inputs_to_store(), made.outputs);
  CHECK_THAT(to_json(kept, {.secrets = JsonSecrets::reveal}).value() + made.opaque + planned.plan, !Contains("canary"));
  CHECK_FALSE(diff(made, with(inputs, "token", "another")).changed);
}

TEST_CASE_METHOD(Probe, "secrets come back where they went in") {
  Map inputs = with(full_inputs(), "tags.x", Value::secret("1"));
  inputs = with(with(inputs, "rule[0].port", Value::secret(443)), "name", Value::secret("made"));
  const ObjectState made = make(thing, with(inputs, "password", "p"));
  CHECK(at(made.outputs, "tags") == Map{{"x", Value::secret("1")}});
  CHECK(at(made.outputs, "rule").is_secret());
  CHECK(at(made.outputs, "password").is_secret());
  CHECK_FALSE(made.id);  // It equals the secret name.
  CHECK(at(made.outputs, "id").is_secret());
  CHECK(ask(&Provider::read, {.type = thing, .prior = made}).state == made);

  const ObjectState plain = make(thing, {{"name", "a"}, {"tags", Map{{"x", "1"}}}});
  const Map hidden{{"name", "a"}, {"tags", Value::secret(Map{{"x", "1"}})}};
  CHECK_FALSE(diff(plain, hidden).changed);
  CHECK(at(*diff(plain, hidden).planned_outputs, "tags").is_secret());
  CHECK_THAT(summary(diff(plain, with(hidden, "tags.canary", "2")).changes), Contains("~tags") && !Contains("canary"));
}

TEST_CASE_METHOD(Probe, "bad inputs fail by path, and warnings pass") {
  const Map inputs = object(R"({"seen": "x", "big": "many", "rule": [{"prot": 1}], "tags": []})");
  std::string text;
  for (const CheckFailure& failure : ask(&Provider::check, {.type = thing, .inputs = inputs}).failures) {
    text += failure.path.to_string() + ": " + failure.reason + "\n";
  }
  CHECK(text ==
        "big: expected number, got string\nname: a value is required\nrule[0].prot: there is no such property\n"
        "rule[0].port: a value is required\nseen: only the provider can set this\ntags: expected object, got array\n");
  CHECK(ask(&Provider::check, {.type = thing, .inputs = in_mode("invalid")}).failures ==
        std::vector<CheckFailure>{{path("password"), "Too weak: Got [secret]"}});
  CHECK(ask(&Provider::check, {.type = thing, .inputs = in_mode("dated")}).warnings == Warnings{"mode: Dated"});
  CHECK(refusal(&Provider::check, {.type = "probe:index:other"}).code() == Errc::not_found);
  CHECK_THAT(refusal(&Provider::check, {.type = "probe_thing"}).what(), Contains("PACKAGE:index:NAME"));
}

TEST_CASE_METHOD(Probe, "a process takes one configuration, before anything else") {
  CHECK(refusal(&Provider::configure, {}).code() == Errc::misuse);
  provider = try_launch({.binary = peer("probe")}).value();
  CHECK(refusal(&Provider::create, {.type = thing}).code() == Errc::misuse);
  CHECK_THAT(refusal(&Provider::configure, {.config = {{"region", "nowhere"}, {"api_key", "canary"}}}).what(),
             Catch::Equals("cannot configure the provider: region: No such region: Tried with [secret]"));
}

TEST_CASE_METHOD(Probe, "a failed change gives what exists, and an error without secrets") {
  const ChangeReply half = create(with(in_mode("fail"), "token", "canary-token"));
  CHECK(half.state.value().id == "made");
  CHECK_THAT(half.error.value().what(), Contains("Half made") && !Contains("canary"));

  const ChangeReply refused = create(in_mode("refuse"));
  CHECK(refused.error);
  CHECK_FALSE(refused.state);

  const ObjectState stuck = make(thing, in_mode("stuck"));
  const ChangeReply kept = ask(&Provider::remove, {.type = thing, .prior = stuck});
  CHECK(kept.state == stuck);
  CHECK_THAT(kept.error.value().what(), Contains("Stuck: With [secret]"));

  const ObjectState guarded = make(thing, in_mode("guarded"));
  CHECK_THAT(refusal(&Provider::remove, {.type = thing, .prior = guarded}).what(), Contains("Guarded"));
}

TEST_CASE_METHOD(Probe, "a provider is held to its word, unless it has the old type system") {
  CHECK_THROWS_WITH(create(in_mode("misplan")), Contains("name: the provider planned a value other than"));
  const ChangeReply lied = create(in_mode("lie"));
  CHECK(at(lied.state.value().outputs, "name") == "other");
  CHECK_THAT(lied.error.value().what(), Contains("name: the provider gave a value other than"));

  start("5");
  const ObjectState strayed = make(thing, in_mode("misplan"));
  CHECK(at(strayed.outputs, "name") == "other");
  CHECK_FALSE(create(in_mode("lie")).error);
  CHECK(at(*diff(make(thing, in_mode("")), in_mode("misplan"), {path("name")}).planned_outputs, "name") == "a");
}

TEST_CASE_METHOD(Probe, "older states are upgraded, and newer and foreign ones refused") {
  const std::string mark = tofu::Stored::from_opaque(make(thing, in_mode("")).opaque).private_bytes;
  const auto request = [&](std::int64_t version, const char* json) {
    return RefreshRequest{.type = thing, .prior = {.opaque = tofu::Stored{version, json, mark}.to_opaque()}};
  };
  const ObjectState upgraded = ask(&Provider::read, request(0, R"({"id":"i","title":"old"})")).state.value();
  CHECK(at(upgraded.outputs, "name") == "old");
  CHECK(at(upgraded.outputs, "rule") == Array());
  CHECK(tofu::Stored::from_opaque(upgraded.opaque).version == 1);
  CHECK(ask(&Provider::read, request(1, R"({"id":"i","name":"old","lost":1})")).state == upgraded);
  CHECK_FALSE(ask(&Provider::read, request(1, R"({"id":"missing"})")).state);
  CHECK_THAT(refusal(&Provider::read, request(2, "{}")).what(), Contains("a newer provider"));
  CHECK(refusal(&Provider::remove, {.type = thing, .prior = {.id = "i"}}).code() == Errc::invalid_argument);
}

TEST_CASE_METHOD(Probe, "a state that JSON cannot hold is kept all the same") {
  const Map inputs{{"name", "a"}, {"big", std::numeric_limits<double>::infinity()}};
  const ObjectState made = make(thing, inputs);
  CHECK(at(made.outputs, "next") == at(inputs, "big"));
  CHECK_FALSE(diff(made, inputs).changed);
}

TEST_CASE_METHOD(Probe, "an import reads what it finds") {
  const ObjectReply found = ask(&Provider::import_object, {.type = thing, .id = "seven"});
  CHECK(found.state.value().id == "seven");
  CHECK(found.inputs == Map{{"name", "found seven"}});
  CHECK_FALSE(diff(*found.state, *found.inputs).changed);
  CHECK_FALSE(ask(&Provider::import_object, {.type = thing, .id = "missing"}).state);
}

TEST_CASE_METHOD(Probe, "data sources and functions are invoked, or foreseen") {
  start(GENERATE("5", "6"));
  const auto echo = [this](const Value& text) {
    return ask(&Provider::invoke, {"probe:data:probe_echo", {{"text", text}}});
  };
  CHECK(echo(Value::secret("hi")).result == Map{{"region", "north"}, {"text", Value::secret("hi")}});
  CHECK(echo(Value::computed()).result == Map{{"region", Value::computed()}, {"text", Value::computed()}});
  CHECK(echo(nullptr).failures.at(0).path == path("text"));

  const auto join = [this](const Value& separator, const Value& parts) {
    return ask(&Provider::invoke, {"probe:function:join", {{"separator", separator}, {"parts", parts}}});
  };
  CHECK(join("-", Array{"a", 2}).result == Map{{"result", "a-2"}});
  CHECK(join("-", nullptr).result == Map{{"result", ""}});
  CHECK(join("-", Array{"a", Value::secret("b")}).result == Map{{"result", Value::secret("a-b")}});
  CHECK(join("-", Array{"a", Value::computed()}).result == Map{{"result", Value::computed()}});
  CHECK(join("-", Array{"a", nullptr}).failures.at(0).path == path("parts[1]"));
  CHECK(join(Value::secret("canary"), Array()).failures ==
        std::vector<CheckFailure>{{path("separator"), "[secret] is too long"}});
}

TEST_CASE_METHOD(Probe, "an ephemeral resource is opened, renewed and closed") {
  const std::string token = "probe:ephemeral:probe_lease";
  const OpenReply opened = ask(&Provider::open_ephemeral, {token, {{"name", "db"}}});
  CHECK(at(opened.result, "key") == Value::secret("key of db"));
  CHECK(opened.lease.value().renew_at == std::chrono::system_clock::from_time_t(4'000'000'000));
  CHECK_THAT(refusal(&Provider::close_ephemeral, *opened.lease).what(),
             Contains("Not renewed: The lease with the [secret]"));
  const Lease renewed = ask(&Provider::renew_ephemeral, *opened.lease);
  CHECK_FALSE(renewed.renew_at);
  CHECK_NOTHROW(ask(&Provider::close_ephemeral, renewed));
  CHECK_FALSE(ask(&Provider::open_ephemeral, {token, {{"name", Value::computed()}}}).lease);
}

struct Hanging : Probe {
  Output<ChangeReply> hang() {
    const fs::path begun = folder / "begun";
    Output<ChangeReply> change =
        begin(&Provider::create, {.type = thing, .inputs = {{"name", begun.string()}, {"mode", "hang"}}});
    while (!fs::exists(begun)) {
      io.run_for(std::chrono::milliseconds(5));
    }
    return change;
  }
};

TEST_CASE_METHOD(Hanging, "stopping lets a create return what it made, and the provider goes on") {
  const Output<ChangeReply> change = hang();
  ask(&Provider::stop);
  const ChangeReply stopped = wait(change).value();
  CHECK(stopped.state.value().id == "made");
  CHECK_THAT(stopped.error.value().what(), Contains("Stopped"));
  CHECK(make(thing, in_mode("noisy")).id == "made");
}

TEST_CASE_METHOD(Hanging, "a crash fails every call with its report, and with nobody's secret") {
  const Output<ChangeReply> bystander = hang();
  const Error crash = refusal(&Provider::create, {.type = thing, .inputs = in_mode("crash")});
  for (const Error& error : {crash, wait(bystander).error()}) {
    CHECK(error.code() == Errc::unavailable);
    CHECK_THAT(error.what(), Contains("exited with status 2:\npanic: boom with [secret]") && !Contains("canary"));
  }
  CHECK(refusal(&Provider::check, {.type = thing, .inputs = in_mode("")}).code() == Errc::unavailable);
  CHECK_NOTHROW(ask(&Provider::close));
}

TEST_CASE_METHOD(Hanging, "closing fails what is in flight, and leaves no work behind") {
  const Output<ChangeReply> change = hang();
  ask(&Provider::close);
  CHECK(wait(change).error().code() == Errc::unavailable);
  CHECK_THAT(refusal(&Provider::stop).what(), Contains("was closed"));
  work.reset();
  io.run();
}

TEST_CASE_METHOD(Probe, "runtimes on other threads share one process") {
  constexpr int each = 25;
  std::atomic<int> right = 0;
  std::atomic<int> finished = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int number = 0; number < 4; ++number) {
    threads.emplace_back([&, number] {
      asio::io_context own;
      auto busy = asio::make_work_guard(own);
      Runtime stack(own);
      for (int i = 0; i < each; ++i) {
        stack.spawn([&, name = Value(std::to_string((number * each) + i))]() -> Output<void> {
          const ChangeReply made = co_await provider->create({.type = thing, .inputs = {{"name", name}}});
          const ObjectReply read = co_await provider->read({.type = thing, .prior = made.state.value()});
          right += read.state.value().outputs.at("name") == name ? 1 : 0;
        });
      }
      stack.async_join([&busy](const std::vector<Error>& /*errors*/) { busy.reset(); });
      own.run();
      ++finished;
    });
  }
  while (finished < 4) {
    io.run_for(std::chrono::milliseconds(5));
  }
  CHECK(right == 4 * each);
}

}  // namespace
}  // namespace costack::testing
