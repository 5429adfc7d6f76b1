// A pack under the real Pulumi CLI. The conformance suite has the rest.

#include "e2e/project.hpp"

namespace costack::e2e {
namespace {

TEST_CASE_METHOD(Project, "Pulumi enforces a pack, as its configuration file says") {
  const Strings policed{"--policy-pack", PACK, "--policy-pack-config", folder() / "policy.json"};
  write_file(folder() / "policy.json", R"({"named": {"name": "ordered"}})");
  CHECK_THAT(fails(up("relations", policed)), Contains("mandatory") && Contains("not ordered"));
  CHECK(std::ranges::count(journal(), "create ordered") == 0);

  write_file(folder() / "policy.json", R"({"named": {"name": "ordered", "enforcementLevel": "advisory"}})");
  CHECK_THAT(succeeds(up("relations", policed)), Contains("advisory") && Contains("not ordered"));
  CHECK(std::ranges::count(journal(), "create ordered") == 1);
}

}  // namespace
}  // namespace costack::e2e
