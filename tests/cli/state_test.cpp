// state, config, stack and graph, and how a command finds its stack.

#include "cli/harness.hpp"

namespace costack::cli::testing {
namespace {

namespace fs = std::filesystem;

const Strings up{"up", "--yes"};
const Strings unchanged{"preview", "--expect-no-changes"};

std::string family(const std::string& group, const std::string& pet, const std::string& place = {}) {
  return entry("top", "group") + entry(group, "group", place) +
         entry(pet, "random_pet", R"(, "parent": ")" + group + "\"") + file("name", "@" + pet);
}

TEST_CASE_METHOD(Project, "state mv takes children and dependents along") {
  declare(family("group", "pet"));
  run(up);
  CHECK_THAT(run({"state", "list"}), Contains("test:index:Group$random:index:random_pet") && !Contains("default"));
  CHECK_THAT(run({"state", "show", "name"}), Contains("filename = \"name.txt\"") && Contains("random_pet::pet"));
  CHECK_THAT(run({"state", "mv", "group", "top", "-y"}, 1), Contains("already"));
  CHECK_THAT(run({"state", "mv", "group", "--parent", "pet", "-y"}, 1), Contains("its own descendant"));
  CHECK_THAT(run({"state", "mv", "pet", "--parent", "name", "-y"}, 1), Contains("depends on itself"));
  CHECK_THAT(run({"state", "mv", "*", "x", "-y"}, 1), Contains("several"));
  CHECK_THAT(run({"state", "mv", "app-dev", "x", "-y"}, 1), Contains("cannot be moved"));

  run({"state", "mv", "pet", "dog", "-y"});
  CHECK(at(facts({"state", "mv", "group", "pack", "--parent", "top", "-y"}), "moved[1].to") ==
        "urn:pulumi:dev::app::test:index:Group$test:index:Group$random:index:random_pet::dog");
  declare(family("pack", "dog", R"(, "parent": "top")"));
  run(unchanged);
  run({"state", "mv", "pack", "--no-parent", "-y"});
  declare(family("pack", "dog"));
  run(unchanged);
}

TEST_CASE_METHOD(Project, "state rm keeps the state whole, and restore undoes it") {
  declare(family("group", "pet") + file("safe", "@pet", R"(, "protect": true)"));
  run(up);
  CHECK_THAT(run({"state", "rm", "group", "-y"}, 1), Contains("random_pet::pet") && Contains("local_file::name"));
  CHECK_THAT(run({"state", "rm", "*::pulumi:providers:local::*", "-y"}, 1), Contains("local_file::name"));
  CHECK_THAT(run({"state", "rm", "name", "absent", "-y"}, 1), Contains("no resource matches \"absent\""));
  const Strings forget{"state", "rm", "group", "--target-dependents", "-y"};
  CHECK_THAT(run(forget, 1), Contains("protected"));
  CHECK_THAT(run({"destroy", "-y"}, 1), Contains("protect"));
  CHECK_THAT(run({"state", "unprotect", "*", "-y"}), Contains("Unprotected 1 resource."));
  CHECK_THAT(run(forget), Contains("Forgot 4 resources."));
  CHECK(names() == Strings{"top"});
  CHECK(has("safe.txt"));

  CHECK(at(facts({"state", "history"}), "[2].label") == "state rm");
  CHECK_THAT(run({"state", "list", "--revision", "1"}), Contains("protected"));
  CHECK_THAT(run({"state", "restore", "1", "-y"}), Contains("Nothing will be forgotten."));
  run(unchanged);
  CHECK_THAT(run({"state", "restore", "3", "-y"}), Contains("will be forgotten") && Contains("which is protected"));
  run({"state", "restore", "99", "-y"}, 1);

  run({"state", "prune", "99", "-y"}, 1);
  run({"state", "prune", "3", "-y"});
  CHECK(at(facts({"state", "history"}), "[0].label") == "state rm");
  run({"state", "restore", "1", "-y"}, 1);
}

TEST_CASE_METHOD(Project, "state export and import carry a stack with its secrets") {
  const std::string password = entry("password", "random_password", R"(, "length": 8)");
  declare(password);
  run(up);
  CHECK_THAT(run({"state", "export"}, 1), Contains("PULUMI_CONFIG_PASSPHRASE"));
  environment["PULUMI_CONFIG_PASSPHRASE"] = "theirs";
  run({"state", "export", "state.json"});
  CHECK(fs::status(folder / "state.json").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THAT(run({"state", "import", "state.json", "-y", "--stack", "prod"}, 1), Contains("app/dev, not app/prod"));
  CHECK_FALSE(has(".costack/stacks/app/prod.db"));

  run({"state", "import", "-", "-y", "--state-dir", "elsewhere"}, 0, read("state.json"));
  run({"preview", "--expect-no-changes", "--state-dir", "elsewhere"});

  declare(password + file("later", "x"));
  run(up);
  CHECK_THAT(run({"state", "import", "resources.json", "-y"}, 1), Contains("cannot import \"resources.json\""));
  CHECK_THAT(run({"state", "import", "state.json", "-y"}), Contains("manage them:\n  later (local:index:local_file)"));
  CHECK(names() == Strings{"password"});
}

TEST_CASE_METHOD(Project, "config and stack") {
  CHECK_THAT(run({"config", "set", "size", "-3"}), Contains("Made the stack app/dev"));
  run({"config", "set", "aws:region", ""});
  run({"config", "set", "list", "[1,2]"});
  run({"config", "set", "line"}, 0, "\xef\xbb\xbftext\r\n");
  run({"config", "set", "lines"}, 0, "a\nb\n");
  run({"config", "set", "nothing"}, 1);
  CHECK(run({"config", "get", "app:size"}) == "-3\n");
  run({"config", "rm", "size"});
  CHECK_THAT(run({"config", "rm", "size"}, 1), Contains("app:size is not set"));
  CHECK(facts({"config", "list"}) ==
        Value(Map{{"app:line", "text"}, {"app:lines", "a\nb\n"}, {"app:list", "[1,2]"}, {"aws:region", ""}}));
  declare(file("a", "$missing"));
  CHECK_THAT(run({"preview"}, 1), Contains("config set --secret app:missing"));

  declare(file("a", "x"));
  CHECK_THAT(run({"--stack", "prod", "up", "-y"}), Contains("Other stacks there: app/dev."));
  CHECK_THAT(run({"stack", "ls"}), Contains("* dev") && Contains("  prod"));
  CHECK_THAT(run({"destroy", "-y", "--stack", "prd"}, 1), Contains("app/dev, app/prod"));
  CHECK_THAT(run({"stack", "rm", "prod", "-y"}, 1), Contains("Destroy it first"));
  run({"stack", "rm", "prod", "-y", "--force"});
  run({"stack", "rm", "-y"});
  CHECK_THAT(run({"stack", "ls"}), Contains("no stacks"));
  CHECK(has("a.txt"));
}

TEST_CASE_METHOD(Project, "the key comes from a flag, a variable or a passphrase file") {
  run({"config", "set", "--secret", "a", "b", "--key-file", "../own.key"});
  const Strings reveal{"config", "get", "a", "--show-secrets"};
  CHECK_THAT(run(reveal, 1), Contains("own.key") && Contains("--key-file"));
  environment["COSTACK_KEY_FILE"] = "../own.key";
  CHECK(run(reveal) == "b\n");

  write("phrase", "words\r\n");
  environment["COSTACK_STACK"] = "other";
  environment["COSTACK_PASSPHRASE_FILE"] = "phrase";
  run({"config", "set", "--secret", "a", "c"});
  environment["COSTACK_PASSPHRASE"] = "words";
  CHECK_THAT(run(reveal, 2), Contains("unset one"));
  environment.erase("COSTACK_PASSPHRASE_FILE");
  CHECK(run(reveal) == "c\n");
  CHECK_FALSE(fs::exists(scratch / "home/.config"));
}

TEST_CASE_METHOD(Project, "neither a subfolder nor a renamed executable deploys a second copy") {
  const bool project_file = GENERATE(true, false);
  if (!project_file) {
    fs::remove(folder / "Pulumi.yaml");
  }
  declare(file("a", "x"));
  run(up);
  working_folder = folder / "sub";
  CHECK_THAT(run(up, project_file ? 0 : 1), Contains(project_file ? "No changes" : "in a folder above"));
  CHECK(fs::is_empty(folder / "sub"));

  working_folder = folder;
  fs::create_symlink(executable, scratch / "renamed");
  executable = scratch / "renamed";
  CHECK_THAT(run(up, project_file ? 0 : 1), Contains(project_file ? "No changes" : "add --project cli_program"));
  CHECK_THAT(run({"up", "-y", "--project", project_file ? "app" : "cli_program"}), Contains("No changes"));
}

TEST_CASE_METHOD(Project, "the project's name is read from its file as people save it") {
  for (const char* text :
       {"\xef\xbb\xbfname: app\r\n", "# name: x\n---\nruntime: {name: cpp}\nmain: name\n'name': \"app\"",
        "config:\n  - name: x\n\nname: >-\n  app\n", "{\n\t\"name\": \"app\"\n}"}) {
    write("Pulumi.yaml", text);
    CHECK_THAT(run({"output"}, 1), Contains("there is no stack app/dev"));
  }
  for (const std::string& text :
       Strings{"", "Name: app", "name: [app]", "- name\n- app", "a: 'b", std::string(999, '{')}) {
    write("Pulumi.yaml", text);
    CHECK_THAT(run({"output"}, 1), Contains("Pulumi.yaml"));
  }
}

TEST_CASE_METHOD(Project, "names stay text in graphs and on terminals") {
  declare(family("group", "pet") + entry(R"(a\"];x[\\N &lt; \u001b[2J\n#)", "group"));
  run(up);
  run({"state", "list"});
  run({"state", "show", "*"});
  CHECK_THAT(run({"graph", "--format", "mermaid"}),
             Contains("flowchart") && Contains("a#34;#93;#59;x") && Contains("-->|\"content\"|"));
  CHECK(at(facts({"graph"}), "edges").as_array().size() == 2);
  const Launch dot{.words = {"dot", "-Tsvg"}, .folder = folder, .environment = environment, .input = run({"graph"})};
  const Ended drawn = Child(dot).finish();
  CHECK(drawn.status == 0);
  CHECK_THAT(drawn.out, Contains(R"(>a&quot;];x[\N &amp;lt; \u001b[2J\n#<)") && Contains(">content<"));
  CHECK_THAT(transcript, !Contains("\x1b"));
}

}  // namespace
}  // namespace costack::cli::testing
