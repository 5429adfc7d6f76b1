#include <algorithm>

#include "project.hpp"

namespace costack::e2e {
namespace {

TEST_CASE("configuration arrives typed, secret, and larger than an environment variable may be") {
  const Project project;
  const std::string large(200'000, 'x');
  const std::filesystem::path file = project.folder() / "Pulumi.dev.yaml";
  write_file(file, read_file(file) + R"(config:
  e2e:text: "say \"$HOME\"\n"
  e2e:count: 41
  e2e:flag: true
  e2e:server:
    host: example
    ports: [80, 443]
  other:key: theirs
  e2e:large: )" + large +
                       "\n");
  project.succeeds({"config", "set", "--secret", "pin", "86420975"});
  project.succeeds(up("configured"));

  const State state = project.state();
  CHECK(state.output("where") == "organization/e2e/dev");
  CHECK(state.output("root") == project.folder().string());
  CHECK(state.output("text") == "say \"$HOME\"\n");
  CHECK(state.output("next") == 42);
  CHECK(state.output("negated") == false);
  CHECK(state.output("address") == "example:443");
  CHECK(state.output("foreign") == "theirs");
  CHECK(state.output("absent") == -1);
  CHECK((state.output("large") == large));
  CHECK(state.output("pin") == Value::secret(86420975));

  CHECK_THAT(project.fails(preview("secret-as-plain")), Contains("e2e:pin is secret") && !Contains("86420975"));
}

TEST_CASE("a stack reference keeps a secret output secret, and a plain one plain") {
  const Project project;
  project.succeeds({"stack", "init", "producer", "--no-select"});
  project.succeeds(up("producer", {"--stack=producer"}));
  CHECK_THAT(project.succeeds(up("consumer")), !Contains("between stacks"));

  const State state = project.state();
  CHECK(state.output("plain") == json(R"({"list": [1, "two"]})"));
  CHECK(state.output("hidden") == Value::secret("between stacks"));
  CHECK(state.output("lacksOne") == true);
}

TEST_CASE("logs reach the engine with their severity and resource") {
  const Project project;
  const std::filesystem::path log = project.folder() / "events";
  project.succeeds(up("logs", {"--debug", "--event-log", log}));
  const auto logged = [events = lines_of(log)](const std::string& text) {
    const auto found =
        std::ranges::find_if(events, [&](const std::string& event) { return Contains(text).match(event); });
    return found != events.end() ? at(json(*found), "diagnosticEvent") : Value();
  };
  CHECK(at(logged("for debugging"), "severity") == "debug");
  CHECK(at(logged("100% of {braces} and %s"), "severity") == "info");
  CHECK(at(logged("not text: "), "severity") == "info");
  CHECK(at(logged("about id-subject"), "severity") == "warning");
  CHECK(at(logged("about id-subject"), "urn") == "urn:pulumi:dev::e2e::probe:index:Thing::subject");
}

TEST_CASE("nulls, odd keys, raw bytes, NaN and infinities make the round trip") {
  const Project project;
  project.succeeds(up("awkward"));
  const State state = project.state();
  CHECK(state.output("viaResource") == true);
  CHECK(state.output("viaInvoke") == true);
  CHECK(state.output("unreal") == true);
  CHECK(state.of("awkward", "inputs.value.nulls") == json(R"({"key": null, "list": [null, 1, null]})"));
  CHECK(state.of("awkward", "inputs.value.keys") == json(R"({"__internal": 1, "__": 2, "": 3, "a.b[0]": 4})"));
  CHECK(state.of("awkward", "inputs.value.bytes.value") == "H4sA/w==");
  CHECK(state.of("unreal", "inputs.value[0].value") == "7ff8000000000000");
  CHECK(state.of("unreal", "inputs.value[1].value") == "7ff0000000000000");
  CHECK(state.of("unreal", "inputs.value[2].value") == "fff0000000000000");

  // This time they come from the stored state.
  project.succeeds(up("awkward"));
  CHECK(project.journal() == Strings{"invoke echo"});
  CHECK(project.state().output("viaResource") == true);
}

TEST_CASE("an integer that Pulumi would round is refused by its path") {
  const Project project;
  CHECK_THAT(project.fails(up("inexact")), Contains("ids[1]") && !Contains("900719925474099"));
  CHECK(project.journal().empty());
}

TEST_CASE("a map 300 deep makes the round trip, also from the stored state") {
  const Project project;
  for (int update = 0; update < 2; ++update) {
    project.succeeds(up("deep"));
    CHECK(project.state().output("survived") == true);
  }
}

TEST_CASE("a resource takes and gives 5 MB") {
  const Project project;
  project.succeeds(up("5-mb"));
  CHECK(project.state().output("survived") == true);
}

TEST_CASE("a string of 100 MiB goes to a provider and back") {
  const Project project;
  project.succeeds(up("100-mib"));
  CHECK(project.state().output("length") == 100 << 20);
}

TEST_CASE("a string of 100 MiB goes into the state and back", "[slow]") {
  const Project project;
  project.succeeds(up("100-mib-stored"));
  CHECK(project.succeeds({"stack", "output", "survived"}) == "true\n");
}

}  // namespace
}  // namespace costack::e2e
