#include "sandbox.hpp"

namespace costack::packaging {
namespace {

namespace fs = std::filesystem;

const Strings build{"cmake", "--build", "build"};
const Strings pulumi_up{"pulumi", "up", "--yes", "--skip-preview", "--non-interactive"};
const Strings pulumi_destroy{"pulumi", "destroy", "--yes", "--skip-preview", "--non-interactive"};

TEST_CASE_METHOD(Sandbox, "a new project deploys on both engines, and takes a package from Pulumi", "[new]") {
  run({"cmake", "--install", BINARY_DIR, "--prefix", root / "a prefix"});
  run({root / "a prefix/bin/costack", "new", "my app"});
  folder /= "my app";
  run({"cmake", "-B", "build", "-G", "Ninja"});
  CHECK_THAT(read("build/CMakeCache.txt"), Contains("costack_DIR:PATH=" + root.string()));
  CHECK_THAT(run(build), !Contains("warning"));
  CHECK_THAT(run({"build/app", "up", "--yes"}), Contains("Hello from my-app"));
  environment["PATH"] = (root / "a prefix/bin:").string() + environment["PATH"];
  run({"pulumi", "stack", "init", "other"});
  CHECK_THAT(run(pulumi_up), Contains("Hello from my-app"));

  link("component/pulumi-resource-component", "test-providers");
  const std::string project = read("Pulumi.yaml");
  const std::string script = read("CMakeLists.txt");
  for (int round = 0; round < 2; ++round) {
    CHECK_THAT(run({"pulumi", "package", "add", "./component/pulumi-resource-component"}),
               Contains("costack::pkg::component"));
    CHECK(read("CMakeLists.txt") == script + "costack_add_package(app \"./sdks/component\")\n");
    // Pulumi has noted the package by name alone, which it might then look up online.
    write("Pulumi.yaml", project);
  }
  link(root / "bin/pulumi-resource-component", "test-providers");
  CHECK_THAT(run({"pulumi", "about"}), Contains("costack (Pulumi SDK)") && Contains("13.3.7") && Contains("clang"));
  write("main.cpp", R"(
    #include <costack/costack.hpp>
    #include <costack/pkg/component/custom.hpp>
    void program(costack::Context& ctx) {
      ctx.output("echo", costack::pkg::component::Custom(ctx, "one", {.value = "typed"}).value());
    }
    int main(int argc, char** argv) { return costack::run(argc, argv, program); })");
  CHECK_THAT(run(pulumi_up), Contains("\"typed\""));

  // Generating from a plugin also tells the embedded engine where it is.
  fs::remove(root / "bin/pulumi-resource-component");
  CHECK_THAT(run({"build/app", "up", "--yes"}, 1), Contains("cannot find the Pulumi plugin component"));
  run({"costack", "gen", "component/pulumi-resource-component", "--out", root / "unused"});
  CHECK_THAT(run({"build/app", "up", "--yes"}), Contains("\"typed\""));
}

TEST_CASE_METHOD(Sandbox, "the README's example deploys on both engines", "[example]") {
  for (const char* name : {"CMakeLists.txt", "Pulumi.yaml", "main.cpp"}) {
    write(name, read(fs::path(SOURCE_DIR) / "examples/files" / name));
  }
  CHECK_THAT(read(SOURCE_DIR "/README.md"), Contains("```cpp\n" + read("main.cpp") + "```\n"));
  environment["CXX"] = COMPILER;
  environment["CXXFLAGS"] = "-Wall -Wextra -Werror";
  run({"cmake", "-B", "build", "-G", "Ninja", std::string("-Dcostack_DIR=") + BINARY_DIR "/lib/cmake/costack"});
  CHECK_THAT(run(build, 1),
             Contains("cannot find the provider hashicorp/") && Contains("Looked in:") && Contains("To get it"));

  // Only the build is told where the providers are.
  link(root / "plugins/terraform-provider-local_v2.9.0", "terraform-provider-local");
  link(root / "plugins/terraform-provider-random_v3.9.0", "terraform-provider-random");
  environment["COSTACK_PLUGIN_DIR"] = root / "plugins";
  run(build);
  environment.erase("COSTACK_PLUGIN_DIR");
  CHECK_THAT(run(build), Contains("no work to do"));

  const auto check_deployed = [this](const Strings& exporting) {
    const std::string env = read("app.env");
    REQUIRE_THAT(env, Catch::Matches("HOST=[a-z]+-[a-z]+\nPASSWORD=.{24}\n"));
    CHECK(fs::status(folder / "app.env").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    run(exporting);
    CHECK_THAT(read("state.json"), Contains("local:index:local_sensitive_file") && !Contains("PASSWORD=") &&
                                       !Contains(root.string()) && !Contains(peers.string()));
  };
  run({"build/files", "up", "--yes"});
  check_deployed({"sh", "-c", "build/files state export >state.json"});
  run({"build/files", "preview", "--expect-no-changes"});
  run({"build/files", "destroy", "--yes"});
  CHECK_FALSE(has("app.env"));

  run({"pulumi", "stack", "init", "other"});
  run(pulumi_up);
  check_deployed({"pulumi", "stack", "export", "--file", "state.json"});
  run({"pulumi", "preview", "--expect-no-changes", "--non-interactive"});
  run(pulumi_destroy);
  CHECK_FALSE(has("app.env"));
}

TEST_CASE_METHOD(Sandbox, "an installed costack makes a class of a module, and follows its files", "[module]") {
  run({"cmake", "--install", BINARY_DIR, "--prefix", root / "prefix"});
  write("app [1]/modules/greeter/main.tf", R"(
    variable "name" { type = string }
    resource "terraform_data" "text" { input = "Hello, ${upper(var.name)}" })");
  folder /= "app [1]";
  write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.25)
    project(app CXX)
    find_package(costack REQUIRED)
    add_executable(app main.cpp)
    target_link_libraries(app PRIVATE costack::costack)
    costack_add_package(app modules/greeter))");
  write("main.cpp", R"(
    #include <costack/costack.hpp>
    #include <costack/pkg/greeter/module.hpp>
    void program(costack::Context& ctx) {
      const costack::Output<std::string> text = costack::pkg::greeter::Module(ctx, "hi", {.name = "you"}).text();
      ctx.output("text", text);
    }
    int main(int argc, char** argv) { return costack::run(argc, argv, program); })");
  environment["CXX"] = COMPILER;
  run({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + (root / "prefix").string()});
  CHECK_THAT(run(build, 1), Contains("main.cpp:5:") && Contains("text"));
  write("modules/greeter/outputs.tf", R"(output "text" { value = "${terraform_data.text.output}!" })");
  run(build);
  CHECK_THAT(run({"build/app", "up", "--yes"}), Contains("Hello, YOU!"));
}

TEST_CASE_METHOD(Sandbox, "the first build after a schema changes compiles against the new one", "[schema]") {
  folder /= "a project";
  write("shop.json", shop_schema({"index:Cart"}));
  write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.25)
    project(shop CXX)
    find_package(costack REQUIRED)
    add_library(packages INTERFACE)
    costack_add_package(packages shop.json)
    add_library(user OBJECT user.cpp)
    target_link_libraries(user PRIVATE packages costack::costack))");
  write("user.cpp",
        "#include <costack/pkg/shop/cart.hpp>\nvoid f(costack::Context& c) { costack::pkg::shop::Cart(c, \"a\", {.size "
        "= \"big\"}); }\n");
  environment["CXX"] = COMPILER;
  run({"cmake", "-B", "build", "-G", GENERATE("Ninja", "Unix Makefiles")});
  run(build);
  CHECK_THAT(run(build), !Contains("Generating the package") && !Contains("Building"));
  write("shop.json", read("shop.json") + "\n");
  CHECK_THAT(run(build), Contains("(0 written") && !Contains("Building"));
  write("shop.json", shop_schema({"index:Cart"}, "colour"));
  CHECK_THAT(run({"sh", "-c", "! cmake --build build"}), Contains("user.cpp:2:") && Contains("CartArgs"));
}

TEST_CASE_METHOD(Sandbox, "pulumi package add follows `main`, and a clone builds once it has the SDK", "[schema]") {
  write("Pulumi.yaml", "name: app\nmain: src/\nruntime:\n  name: cpp\n  options:\n    target: app\n");
  write("shop.json", shop_schema({"index:Cart"}));
  write("CMakeLists.txt", "# Another project.\n");
  const std::string script =
      "cmake_minimum_required(VERSION 3.25)\r\nproject(app CXX)\r\nfind_package(costack REQUIRED)\r\n"
      "add_executable(app main.cpp)";
  write("src/CMakeLists.txt", script);
  write("src/main.cpp", "#if __has_include(<costack/pkg/shop/cart.hpp>)\nint main() {}\n#endif\n");
  run({"pulumi", "package", "add", "./shop.json"});
  CHECK(read("CMakeLists.txt") == "# Another project.\n");
  CHECK(read("src/CMakeLists.txt") == script + "\r\ncostack_add_package(app \"../sdks/shop\")\r\n");

  fs::rename(folder / "sdks", folder / "aside");
  run({"cmake", "-S", "src", "-B", "build"});
  CHECK_THAT(run(build, 1), Contains("\"../sdks/shop\": No such file"));
  fs::rename(folder / "aside", folder / "sdks");
  run(build);
}

TEST_CASE_METHOD(Sandbox, "projects share a precompiled header, which follows their flags and its own sources",
                 "[shared]") {
  run({"cmake", "--install", BINARY_DIR, "--prefix", root / "prefix"});
  const auto builds = [this](const std::string& name, const std::string& setting) {
    write(name + "/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\nfind_package(costack REQUIRED)\n"
          "add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE costack::costack)\n"
          "costack_fast_rebuilds(app)\n" +
              setting);
    write(name + "/main.cpp",
          "#ifndef EDITION\n#define EDITION 0\n#endif\n"
          "int main() { return costack::Value(EDITION).as_number().nearest_double(); }");
    run({"cmake", "-S", name, "-B", name + "/build", "-GNinja", "-DCMAKE_PREFIX_PATH=" + (root / "prefix").string()});
    run({"cmake", "--build", name + "/build"});
    return std::distance(fs::directory_iterator(root / "cache/costack/headers"), {});
  };
  environment["CXX"] = COMPILER;
  environment["XDG_CACHE_HOME"] = root / "cache";
  CHECK(builds("one", "") == 1);
  CHECK(builds("an other", "target_compile_options(app PRIVATE -Wall)") == 1);
  CHECK(builds("optimised", "target_compile_options(app PRIVATE -O1)") == 2);

  const fs::path header = root / "prefix/include/costack/run.hpp";
  write(header, read(header) + "#define EDITION 7\n");
  run({"cmake", "--build", "one/build"});
  run({"one/build/app"}, 7);
}

TEST_CASE_METHOD(Sandbox, "pulumi package add says what to write where it cannot tell the target", "[schema]") {
  write("Pulumi.yaml", "name: app\nruntime:\n  name: cpp\n  options:\n    binary: app\n");
  write("shop.json", shop_schema({"index:Cart"}));
  CHECK_THAT(run({"pulumi", "package", "add", "./shop.json"}), Contains("costack_add_package(TARGET \"./sdks/shop\")"));
  CHECK(has("sdks/shop/costack/pkg/shop/cart.hpp"));
  CHECK_FALSE(has("CMakeLists.txt"));
}

}  // namespace
}  // namespace costack::packaging
