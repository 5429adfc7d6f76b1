// Timeouts, and when a plan is made again.

#include <fmt/core.h>

#include "provider/duration.hpp"
#include "tofu/probe.hpp"
#include "value/checks.hpp"

namespace costack::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("durations are read as Go reads them") {
  CHECK(parse_go_duration("+1.5h.5m2.s") == 5432s);
  CHECK(parse_go_duration("0") == 0s);
  CHECK(parse_go_duration("250ms") == 0.25s);
  for (const char* text : {"", "+", "5", "m", "-1s", "1d", "1 s", "1s ", "1.2.3s", ".s", "1e3s", "1h5", "3000000h"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_go_duration(text));
  }
  check_property([](std::uint16_t hours, std::uint16_t minutes, std::uint16_t seconds) {
    const bool equal = parse_go_duration(fmt::format("{}h{}m{}s", hours, minutes, seconds)) ==
                       (1h * hours) + (1min * minutes) + (1s * seconds);
    RC_ASSERT(equal);
  });
}

TEST_CASE_METHOD(Probe, "a check puts timeouts in the type's block, or says why it cannot") {
  const auto check = [this](const Value& block, const Timeouts& timeouts) {
    return ask(&Provider::check, {.type = thing, .inputs = {{"name", "a"}, {"timeouts", block}}, .timeouts = timeouts});
  };
  CHECK(at(check({}, {.create = "5m", .remove = "1h"}).inputs, "timeouts") == Map{{"create", "5m"}, {"delete", "1h"}});
  CHECK(at(check(Map{{"create", "300s"}}, {.create = "5m", .update = "1s"}).inputs, "timeouts") ==
        Map{{"create", "300s"}, {"update", "1s"}});
  CHECK(check({}, {.create = "0s", .read = "0"}).inputs == Map{{"name", "a"}});
  CHECK(at(check(Value::computed(), {.create = "5m"}).inputs, "timeouts").is_unknown());

  CHECK(check(Map{{"create", "4m"}}, {.create = "5m", .update = "soon", .read = "1m"}).failures ==
        std::vector<CheckFailure>{
            {path("timeouts.create"), "this input contradicts the option `timeouts`"},
            {path("timeouts.update"), "the option `timeouts` needs a duration such as 5m30s"},
            {path("timeouts.read"), "this type has no read timeout, so the option `timeouts` cannot set one"}});
}

TEST_CASE_METHOD(Probe, "a change takes the timeout that its inputs carry, and a removal takes any") {
  const Map inputs = with(in_mode("stuck"), "timeouts", Map{{"create", "1.5s"}, {"update", "1m"}});
  CHECK_THAT(refusal(&Provider::create, {.type = thing, .inputs = inputs, .timeout = 3s}).what(),
             Contains("give the timeout as the input timeouts.create"));
  const ObjectState made = state_from(ask(&Provider::create, {.type = thing, .inputs = inputs, .timeout = 2s}));

  UpdateRequest update{.type = thing, .prior = made, .inputs = with(inputs, "name", "b"), .timeout = 2s};
  CHECK(refusal(&Provider::update, update).code() == Errc::unsupported);
  update.timeout = 60s;
  CHECK(at(state_from(ask(&Provider::update, update)).outputs, "name") == "b");

  CHECK_THAT(ask(&Provider::remove, {.type = thing, .prior = made, .timeout = 7s}).error.value().what(),
             Contains("after 7s"));
}

TEST_CASE_METHOD(Host, "a type without timeouts refuses them") {
  launch({.binary = peer("random")});
  const std::string type = "random:index:random_pet";
  CHECK(ask(&Provider::check, {.type = type, .timeouts = {.remove = "1m"}}).failures.at(0).path ==
        path("timeouts.delete"));
  CHECK_THAT(refusal(&Provider::create, {.type = type, .timeout = 1s}).what(), Contains("has no create timeout"));
  CHECK_THAT(refusal(&Provider::remove, {.type = type, .prior = make(type, {}), .timeout = 1s}).what(),
             Contains("has no delete timeout"));
}

// In this mode, `seen` counts the plans that the process has made.
TEST_CASE_METHOD(Probe, "a plan is carried out as it is, only by its own process and for the very same question") {
  const char* const protocol = GENERATE("5", "6");
  start(protocol);
  Map inputs = in_mode("waver");
  const ObjectState made = make(thing, inputs);
  CHECK(at(made.outputs, "seen") == "1");

  inputs.set("name", "b");
  const UpdateRequest update{.type = thing, .prior = made, .inputs = inputs, .plan = diff(made, inputs).plan};
  const ObjectState updated = state_from(ask(&Provider::update, update));
  CHECK(at(updated.outputs, "seen") == "2");

  const auto plans_again = Contains("seen: the provider now plans");
  const auto create_from = [&](const Map& planned_from) {
    return CreateRequest{
        .type = thing, .inputs = inputs, .plan = ask(&Provider::diff, {.type = thing, .inputs = planned_from}).plan};
  };
  SECTION("another process") {
    const CreateRequest create = create_from(inputs);
    start(protocol);
    CHECK_THAT(refusal(&Provider::create, create).what(), plans_again);
  }
  SECTION("inputs that were unknown") {
    CHECK_THAT(refusal(&Provider::create, create_from(with(inputs, "name", Value::computed()))).what(), plans_again);
  }
  SECTION("a write-only value") {
    inputs.set("token", "t");
    CHECK_THAT(refusal(&Provider::create, create_from(inputs)).what(), plans_again);
  }
  SECTION("another prior state") {
    UpdateRequest stale = update;
    stale.prior = updated;
    CHECK_THAT(refusal(&Provider::update, stale).what(), plans_again);
  }
}

}  // namespace
}  // namespace costack::testing
