#include "project.hpp"

namespace costack::e2e {
namespace {

namespace fs = std::filesystem;

/// The base64 digits that `text` alone decides, when `offset` bytes come before it.
std::string base64_core(const std::string& text, std::size_t offset) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string encoded;
  for (std::size_t start = (3 - offset) % 3; start + 3 <= text.size(); start += 3) {
    unsigned group = 0;
    for (const char byte : text.substr(start, 3)) {
      group = group << 8U | static_cast<unsigned char>(byte);
    }
    for (const unsigned shift : {18U, 12U, 6U, 0U}) {
      encoded += digits[(group >> shift) & 63U];
    }
  }
  return encoded;
}

bool reveals(std::string_view bytes, const std::string& secret) {
  const auto has = [bytes](const std::string& text) { return bytes.find(text) != std::string_view::npos; };
  return has(secret) || has(base64_core(secret, 0)) || has(base64_core(secret, 1)) || has(base64_core(secret, 2));
}

std::string all_files(const fs::path& folder) {
  std::string bytes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    bytes += entry.path().string() + (entry.is_regular_file() ? read_file(entry.path()) : "");
  }
  return bytes;
}

TEST_CASE("the search for a secret sees through base64 at any offset") {
  for (const char* encoded : {"b3BlbiBzZXNhbWUh", "eG9wZW4gc2VzYW1lIQ==", "eHhvcGVuIHNlc2FtZSE="}) {
    CHECK(reveals(encoded, "open sesame!"));
    CHECK_FALSE(reveals(encoded, "shut barley!"));
  }
}

TEST_CASE("a secret appears in no byte of the backend or of the output") {
  const std::string given = "canary-4417-in-the-coal-mine";
  const std::string derived(given.rbegin(), given.rend());
  const Project project;
  project.succeeds({"config", "set", "--secret", "canary", given});

  std::string printed = project.succeeds(preview("secrets", {"--diff"}));
  printed += project.succeeds(up("secrets", {"--diff"}));
  CHECK_THAT(printed, Contains("withheld") && Contains(place("values.cpp", "// Withheld.")));

  const State state = project.state();
  const std::string generated(state.of("password", "outputs.result").as_secret().as_string());
  REQUIRE(generated.size() == 32);
  CHECK(read_file(project.folder() / "out/env") == given + " " + generated + " " + derived);
  CHECK(state.names("e2e-dev", "outputs.wholePassword.urn") == Strings{"password"});
  CHECK(state.of("direct", "outputs") == Map{{"open", "in the clear"}, {"value", Value::secret(derived)}});

  printed += project.succeeds(up("secrets", {"--expect-no-changes", "--json"}));
  printed += project.succeeds({"stack", "output", "--json"});
  const std::string failure = project.fails(up("secrets", {edited}));
  CHECK_THAT(failure, Contains("a resource's name") && Contains("the probe refuses") && Contains("result"));
  printed += failure;

  const std::string stored = all_files(project.backend());
  REQUIRE(reveals(stored, "in the clear"));
  for (const auto& [name, secret] :
       {std::pair<std::string, std::string>("given", given), {"generated", generated}, {"derived", derived}}) {
    CAPTURE(name);
    CHECK(state.of(name, "inputs.value").unwrapped() == Map{{"nested", array_of("prefix " + secret)}});
    CHECK(state.output(name) == Value::secret(secret));
    CHECK_FALSE(reveals(stored, secret));
    INFO(printed);
    CHECK_FALSE(reveals(printed, secret));
  }
}

}  // namespace
}  // namespace costack::e2e
