#include <random>

#include "codegen/disk/sdk_folder.hpp"
#include "sandbox.hpp"

namespace costack::packaging {
namespace {

namespace fs = std::filesystem;

const Strings gen_shop{"costack", "gen", "shop.json", "--out", "out"};
const fs::path cart = "out/costack/pkg/shop/cart.hpp";
const fs::path till = "out/costack/pkg/shop/front/till.hpp";
const std::string foreign_type = R"("$ref": "/component/v13.3.7/schema.json#/resources/component:index:Custom")";

TEST_CASE_METHOD(Sandbox, "gen rewrites only what changed, and removes only what it made") {
  write("shop.json", shop_schema({"index:Cart", "front:Till"}));
  CHECK_THAT(run(gen_shop), Contains("shop 1.0.0: ") && Contains(" 0 unchanged, 0 removed"));
  REQUIRE(has(till));
  const fs::file_time_type long_ago = fs::last_write_time(folder / cart) - std::chrono::hours(1);
  fs::last_write_time(folder / cart, long_ago);
  CHECK_THAT(run(gen_shop), Contains("(0 written"));

  write("out/costack/pkg/shop/mine.hpp", "mine");
  run({"costack", "gen", peers / "terraform-provider-random", "--out", "out"});
  write("shop.json", shop_schema({"index:Cart"}));
  CHECK_THAT(run(gen_shop), Contains("1 removed"));
  CHECK_FALSE(has(till.parent_path()));
  CHECK(fs::last_write_time(folder / cart) == long_ago);
  CHECK(read("out/costack/pkg/shop/mine.hpp") == "mine");
  CHECK(has("out/costack/pkg/random/pet.hpp"));
}

TEST_CASE_METHOD(Sandbox, "gen writes nothing if a user's file is in the way") {
  write("shop.json", shop_schema({"index:Cart"}));
  run(gen_shop);
  const fs::path mine = GENERATE(as<fs::path>{}, cart, till, till.parent_path(), cart.parent_path() / "generated.txt");
  write(mine, "mine");
  const std::string before = read(cart);
  write("shop.json", shop_schema({"index:Cart", "front:Till"}, "colour"));
  CHECK_THAT(run(gen_shop, 1), Contains(mine.string() + "\" is in the way"));
  CHECK(read(mine) == "mine");
  CHECK(read(cart) == before);
}

TEST_CASE_METHOD(Sandbox, "generated files are still ours with other line endings") {
  write("shop.json", shop_schema({"index:Cart"}));
  run(gen_shop);
  run({"sed", "-i", "s/$/\r/", cart, cart.parent_path() / "generated.txt"});
  write("shop.json", shop_schema({"index:Cart"}, "colour"));
  run(gen_shop);
  CHECK_THAT(read(cart), Contains("colour"));
}

TEST_CASE_METHOD(Sandbox, "no history of generating and editing loses a user's text or keeps a stale header") {
  std::mt19937 random(5);
  const Strings paths{"costack/pkg/p/a.hpp", "costack/pkg/p/b.hpp", "costack/pkg/p/m/c.hpp", "costack/pkg/p/m/n/d.hpp"};
  std::map<std::string, std::string> ours;
  std::map<std::string, std::string> theirs;
  for (int step = 0; step < 400; ++step) {
    const std::string& chosen = paths[random() % paths.size()];
    if (const auto action = random() % 8; action == 0) {
      write(chosen, theirs[chosen] = "edit " + std::to_string(step));
    } else if (action < 4) {
      fs::remove(folder / chosen);
      theirs.erase(chosen);
      ours.erase(chosen);
    } else {
      std::vector<codegen::Sdk::File> files;
      std::map<std::string, std::string> next;
      bool blocked = false;
      for (const std::string& path : paths) {
        if (random() % 2 == 0) {
          files.push_back({path, next[path] = "version " + std::to_string(random() % 2)});
          blocked = blocked || theirs.contains(path);
        }
      }
      if (blocked) {
        REQUIRE_THROWS_WITH(codegen::write_sdk(folder, "p", files), Contains("in the way"));
      } else {
        codegen::write_sdk(folder, "p", files);
        ours = next;
      }
    }
    for (const std::string& path : paths) {
      CAPTURE(step, path);
      REQUIRE(read(path) == (theirs.contains(path) ? theirs.at(path) : ours.contains(path) ? ours.at(path) : ""));
    }
  }
}

TEST_CASE_METHOD(Sandbox, "gen finds a provider by its source, and puts no path in the code") {
  link("plugins/terraform-provider-random_v3.9.0", "terraform-provider-random");
  environment["COSTACK_PLUGIN_DIR"] = folder / "plugins";
  CHECK_THAT(run({"costack", "gen", "random", "--out", "out"}), Contains("random 3.9.0: "));
  for (const char* source : {"hashicorp/random@3.9.0", "plugins/terraform-provider-random_v3.9.0"}) {
    CHECK_THAT(run({"costack", "gen", source, "--out", "out"}), Contains("(0 written"));
  }
  run({"grep", "-rF", "-e", root, "-e", peers, "out"}, 1);
  CHECK_THAT(run({"costack", "gen", "random@3.8.0", "--out", "out"}, 1), Contains("These are of another version"));
  CHECK_THAT(run({"costack", "gen", "plugins/terraform-provider-random_v3.9.0", "--version", "3.8.0", "-o", "out"}, 1),
             Contains("this is version 3.9.0, not 3.8.0"));
}

TEST_CASE_METHOD(Sandbox, "a binary without a version is known by its content, wherever it is") {
  const std::string report = run({"costack", "gen", peers / "terraform-provider-random", "--out", "out"});
  REQUIRE_THAT(report, Catch::StartsWith("random 0.0.0-build.x"));
  const std::string version = report.substr(7, report.find(':') - 7);

  environment["HOME"] = root / "another";
  environment["COSTACK_PLUGIN_DIR"] = folder / "wrong";
  link("wrong/terraform-provider-random", "terraform-provider-local");
  run({"costack", "gen", "hashicorp/random@" + version, "--out", "out"}, 1);
  environment["COSTACK_PLUGIN_DIR"] = peers;
  CHECK_THAT(run({"costack", "gen", "hashicorp/random@" + version, "--out", "out"}), Contains("(0 written"));
}

TEST_CASE_METHOD(Sandbox, "gen reads Pulumi plugins, also for the packages that a schema refers to") {
  write("shop.json", shop_schema({"index:Cart"}, "owner", foreign_type));
  CHECK_THAT(run(gen_shop, 1), Contains("pulumi-resource-component") && Contains("component.json"));
  link(root / "bin/pulumi-resource-component", "test-providers");
  CHECK_THAT(run(gen_shop), Contains("uses types of the package component"));
  for (const std::string& source :
       Strings{"component", "pulumi:component@13.3.7", root / "bin/pulumi-resource-component"}) {
    CHECK_THAT(run({"costack", "gen", source, "--out", "out"}), Contains("component 13.3.7: "));
  }
  CHECK_THAT(run({"costack", "gen", "pulumi:component@1.0.0", "--out", "out"}, 1), Contains("has version \"13.3.7\""));
}

TEST_CASE_METHOD(Sandbox, "gen says what is wrong with a source, and makes no folder") {
  write("broken.json", R"({"name": "shop", "resources": 3})");
  write("terraform-provider-zipped", "PK");
  link("program", "terraform-provider-random");
  for (const auto& [source, message] :
       std::map<std::string, std::string>{{"absent", "Looked in:"},
                                          {"acme/absent", "To get it"},
                                          {"absent.json", "No such file"},
                                          {"broken.json", "#/resources"},
                                          {".", "is not a file"},
                                          {"program", "is not named"},
                                          {"random@", "give the version once"},
                                          {"terraform-provider-zipped", "not executable"},
                                          {"a\x1b[2Jb", "a provider's source is"}}) {
    CHECK_THAT(run({"costack", "gen", source, "--out", "out"}, 1), Contains(message) && !Contains("\x1b"));
  }
  CHECK_THAT(run({"costack", "gen", "random", "--out", ""}, 2), Contains("--out"));
  CHECK_THAT(run({"costack"}, 2), Contains("gen") && Contains("new"));
  CHECK_FALSE(has("out"));
}

// By way of Pulumi, an SDK also has a file that tells the language host which plugin it needs.
const Strings same_headers{"diff", "-r", "-x", "package.json", "-x", "generated.txt", "sdk/cpp", "out"};

TEST_CASE_METHOD(Sandbox, "pulumi package gen-sdk gives the same headers, and asks Pulumi for other packages") {
  write("shop.json", shop_schema({"index:Cart"}, "owner", foreign_type));
  link(root / "bin/pulumi-resource-component", "test-providers");
  run({"pulumi", "package", "gen-sdk", "./shop.json", "--language", "cpp", "--out", "sdk"});
  run(gen_shop);
  CHECK_THAT(read(cart), Contains("#include <costack/pkg/component/custom.hpp>"));
  run(same_headers);
}

TEST_CASE_METHOD(Sandbox, "an OpenTofu provider has the same SDK by way of Pulumi") {
  link("plugins/terraform-provider-local_v2.9.0", "terraform-provider-local");
  environment["COSTACK_PLUGIN_DIR"] = folder / "plugins";
  run({"pulumi", "package", "gen-sdk", std::string(BINARY_DIR) + "/bin/pulumi-resource-costack", "--language", "cpp",
       "--", "hashicorp/local", "2.9.0"});
  run({"costack", "gen", "local", "--out", "out"});
  run(same_headers);
}

TEST_CASE_METHOD(Sandbox, "new refuses what would lose or break something") {
  write("taken/.hidden", "mine");
  CHECK_THAT(run({"costack", "new", "taken"}, 1), Contains("is not empty"));
  CHECK_THAT(run({"costack", "new", "taken/.hidden"}, 1), Contains("is a file"));
  CHECK(read("taken/.hidden") == "mine");
  CHECK_FALSE(has("taken/main.cpp"));
  CHECK_THAT(run({"costack", "new", "a;b"}, 1), Contains("CMake cannot build in"));
  CHECK_THAT(run({"costack", "new", "日本"}, 1), Contains("--name"));
  CHECK_THAT(run({"costack", "new", "app", "--name", "x\")\nmessage(y"}, 1), Contains("cannot name a project"));
  CHECK(std::distance(fs::directory_iterator(folder), {}) == 1);
}

TEST_CASE_METHOD(Sandbox, "a project's name stays text") {
  const auto [given, name] = GENERATE(table<std::string, std::string>(
      {{"null", "null"}, {"1.10", "1.10"}, {"install/", "install"}, {"${x} #it's: (new)", "x-it-s-new"}}));
  CHECK_THAT(run({"costack", "new", given}), Contains("the project " + name + " in"));
  folder /= given;
  CHECK_THAT(read("CMakeLists.txt"), Contains("project(\"" + name + "\" "));
  run({"pulumi", "stack", "init", "dev"});
  CHECK(has(root / "backend/.pulumi/stacks" / name / "dev.json"));
}

}  // namespace
}  // namespace costack::packaging
