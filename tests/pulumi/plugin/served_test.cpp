// Providers served as plugins, under the real Pulumi CLI.

#include "e2e/project.hpp"

namespace costack::e2e {
namespace {

namespace fs = std::filesystem;

struct Files : Project {
  void declare(std::string_view files) const { write_file(folder() / "files.json", files); }
  [[nodiscard]] std::string file(std::string_view name) const { return read_file(folder() / name); }
  [[nodiscard]] bool has(std::string_view name) const { return fs::exists(folder() / name); }

  /// Every byte that Pulumi has stored, with its history and backups.
  [[nodiscard]] std::string stored() const {
    std::string bytes;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(backend())) {
      bytes += entry.is_regular_file() ? read_file(entry.path()) : "";
    }
    return bytes;
  }
};

TEST_CASE_METHOD(Files, "a provider in C++ takes files through their whole life, and keeps their secrets") {
  const auto declare_with = [this](const std::string& changing) {
    declare(R"({"hidden": {"path": "h", "content": "canary-one", "secret": true, "quirk": "warn"},
                "locked": {"path": "l", "content": "", "passcode": "canary-two"},)" +
            changing + "}");
  };
  declare_with(R"("a": {"path": "a", "content": "one"}, "b": {"path": "b", "content": "two", "quirk": "no-id"})");
  std::string printed = succeeds(preview("files", {"--diff"}));
  CHECK_THAT(printed, Contains("5 to create") && Contains("think twice about [secret]"));
  CHECK(journal().empty());

  printed += succeeds(up("files"));
  CHECK(sorted_journal() == Strings{"create a", "create b", "create h", "create l"});
  CHECK(file("h") == "canary-one");
  CHECK(file("l.passcode") == "canary-two");

  printed += succeeds(up("files", {"--expect-no-changes"}));
  CHECK(journal().empty());

  // An update, a replacement at the same path, and an import.
  write_file(folder() / "c", "found");
  const std::string later = R"("a": {"path": "a", "content": "uno"}, "b": {"path": "b", "content": "two"},
                               "c": {"path": "c", "content": "found", "import": true})";
  declare_with(later);
  printed += succeeds(up("files", {"--diff"}));
  CHECK(sorted_journal() == Strings{"create b", "remove b", "update a"});
  CHECK(file("a") == "uno");
  CHECK(file("b") == "two");

  write_file(folder() / "a", "drifted");
  write_file(folder() / "h", "canary-three");
  fs::remove(folder() / "b");
  printed += succeeds({"refresh", "--yes", "--skip-preview", "--diff"});
  const State refreshed = state();
  CHECK(refreshed.all("files:index:File") == Strings{"a", "c", "hidden", "locked"});
  CHECK(refreshed.of("a", "outputs.content") == "drifted");
  CHECK(refreshed.of("c", "id") == "c");
  CHECK(refreshed.of("c", "outputs.size") == 5);
  CHECK(refreshed.of("hidden", "outputs.content") == Value::secret("canary-three"));
  CHECK(refreshed.of("hidden", "outputs.__costack").is_secret());
  CHECK(refreshed.of("locked", "inputs.passcode").is_null());
  CHECK(refreshed.output("reversed.text") == Value::secret("eno-yranac"));

  // A change to the provider's configuration replaces nothing.
  printed += succeeds(up("files", {"--config=files:note=new"}));
  CHECK(sorted_journal() == Strings{"create b", "update a", "update h"});

  printed += succeeds({"destroy", "--yes", "--skip-preview"});
  CHECK(sorted_journal() == Strings{"remove a", "remove b", "remove c", "remove h", "remove l"});
  CHECK_THAT(printed + stored(), !Contains("canary-") && !Contains("-yranac"));
}

TEST_CASE_METHOD(Files, "what a failed operation leaves is recorded, and put right by the next update") {
  // More state than fits the headers that HTTP/2 libraries send by default.
  const std::string half = R"("half": {"path": "half", "content": ")" + std::string(100'000, 'x') + R"("},
                              "quoted": {"path": "quoted", "content": "canary-one", "secret": true})";
  declare("{" + half + R"(, "big": {"path": "big", "quirk": "inexact"}, "pathless": {"content": ""}})");
  write_file(folder() / "half.obstacle", "");
  write_file(folder() / "quoted.obstacle", "");
  CHECK_THAT(fails(preview("files")), Contains("a file needs a path"));

  declare("{" + half + R"(, "big": {"path": "big", "quirk": "inexact"}})");
  const std::string printed = fails(up("files", {"--continue-on-error"}));
  CHECK_THAT(printed, Contains("cannot finish writing [secret]") && Contains("the property serial is a number"));
  const State partial = state();
  CHECK(partial.of("half", "outputs.size") == 100'000);
  CHECK(partial.of("big", "id") == "big");
  CHECK(partial.of("big", "outputs.serial").is_null());

  succeeds({"refresh", "--yes", "--skip-preview", "--target", "**::half"});
  fs::remove(folder() / "half.obstacle");
  fs::remove(folder() / "quoted.obstacle");
  declare("{" + half + "}");
  succeeds(up("files"));
  CHECK(sorted_journal() == Strings{"create half", "create quoted", "remove big", "remove half", "remove quoted"});
  CHECK(has("half"));
  CHECK_FALSE(has("big"));

  write_file(folder() / "half.obstacle", "");
  declare(R"({"half": {"path": "half", "content": "whole"}})");
  CHECK_THAT(fails(up("files")), Contains("cannot update it"));
  fs::remove(folder() / "half.obstacle");
  succeeds(up("files"));
  CHECK(sorted_journal() == Strings{"remove quoted", "update half"});
  CHECK_THAT(printed + stored(), !Contains("canary-"));
}

TEST_CASE_METHOD(Files, "OpenTofu providers run under Pulumi, and a file that is replaced stays in place") {
  fs::create_directory_symlink(COSTACK_PEERS_DIR "/bin", folder() / "bin");
  CHECK_THAT(fails(preview("tofu")), Contains("cannot find the provider hashicorp/random 3.9.0"));
  fs::create_directories(folder() / "terraform.d/plugins");
  fs::create_symlink(COSTACK_PEERS_DIR "/bin/terraform-provider-random",
                     folder() / "terraform.d/plugins/terraform-provider-random_v3.9.0");

  std::string printed = succeeds({"up", "--yes", "--diff", "--config=scenario=tofu"});
  const std::string first_name = file("name");
  const std::string password = file("key");
  REQUIRE(password.size() == 24);
  printed += succeeds(up("tofu", {"--refresh", "--expect-no-changes"}));

  printed += succeeds(up("tofu", {edited, "--diff"}));
  const State later = state();
  CHECK(file("edition") == "second");
  CHECK(file("name") != first_name);
  CHECK(later.output("pet") == file("name"));
  CHECK(later.output("number") == 15);
  CHECK(later.output("read.content") == file("Pulumi.yaml"));
  CHECK(later.of("password", "outputs.result") == Value::secret(password));

  // Pulumi does not ask the provider about this kind of replacement.
  CHECK_THAT(succeeds(up("tofu", {edited, "--replace=**::edition"})), Contains("1 replaced"));
  CHECK(file("edition") == "second");

  printed += succeeds({"destroy", "--yes", "--skip-preview"});
  CHECK_FALSE((has("name") || has("edition") || has("key")));
  CHECK_THAT(printed + stored(), !Contains(password));
}

}  // namespace
}  // namespace costack::e2e
