#include "project.hpp"

namespace costack::e2e {
namespace {

TEST_CASE("a remote component gets its inputs' dependencies leaf by leaf, its providers, and method calls") {
  const Project project;
  project.succeeds(up("remote-components"));
  const State state = project.state();

  CHECK(state.of("splitter-child", "inputs") == json(R"({"foo": "A", "bar": "B"})"));
  CHECK(state.names("splitter-child", "propertyDependencies.foo") == Strings{"a"});
  CHECK(state.names("splitter-child", "propertyDependencies.bar") == Strings{"b"});
  CHECK(state.names("after-splitter", "dependencies") == Strings{"splitter"});

  CHECK(state.names("e2e-dev", "outputs.told.data") == Strings{"a"});
  CHECK(state.names("e2e-dev", "outputs.told.reference").empty());
  CHECK(state.names("uses-teller", "propertyDependencies.value") == Strings{"teller"});

  CHECK(state.provider("callable-child") == "chosen");
  CHECK(state.output("prefixed.result") == "hello world");
}

TEST_CASE("each leaf of a method's or a function's result has its own marks") {
  const Project project;
  project.succeeds(up("leaf-marks"));
  const State state = project.state();

  CHECK(state.of("call-a", "inputs.value") == "A");
  CHECK(state.names("call-a", "propertyDependencies.value") == Strings{"a", "picker"});
  CHECK(state.of("call-b", "inputs.value") == Value::secret("B"));
  CHECK(state.names("call-b", "propertyDependencies.value") == Strings{"b", "picker"});
  CHECK(state.of("call-whole", "inputs.value") == Value::secret(2));
  CHECK(state.names("call-whole", "propertyDependencies.value") == Strings{"a", "b", "picker"});

  CHECK(state.of("invoke-a", "inputs.value") == json(R"({"result": "A"})"));
  CHECK(state.names("invoke-a", "propertyDependencies.value") == Strings{"a"});
}

TEST_CASE("resource references come back as handles") {
  const Project project;
  CHECK_THAT(project.succeeds(preview("references")), Contains(R"("mine")"));
  project.succeeds(up("references"));
  const State state = project.state();

  CHECK(state.output("id") == "id-made");
  CHECK(state.of("uses-reference", "inputs.value") == "made");
  CHECK(state.names("uses-reference", "propertyDependencies.value") == Strings{"maker", "maker-child"});
  CHECK(state.output("copied") == "mine");

  CHECK(state.names("holder", "inputs.component.urn") == Strings{"maker"});
  CHECK(state.of("holder", "inputs.component.id").is_null());
  CHECK(state.of("holder", "inputs.custom.id") == "id-held");
  CHECK(state.output("component") == "made");
  CHECK(state.output("custom") == "id-held");
}

}  // namespace
}  // namespace costack::e2e
