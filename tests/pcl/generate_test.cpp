// What the generator writes, and what it refuses.

#include <fstream>
#include <sstream>

#include <catch2/catch.hpp>

#include "pcl/harness.hpp"

namespace costack::testing {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using Sources = std::map<std::string, std::string>;

std::string read(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

codegen::GeneratedProgram generate(const std::string& text, bool strict = true) {
  return codegen::generate_program(Sources{{"main.pp", text}, {"part/main.pp", "config size int {}"}},
                                   zoo_options(strict));
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int round = 0; round < count; ++round) {
    all += text;
  }
  return all;
}

TEST_CASE("the golden programs are what the generator writes") {
  const fs::path folder = fs::path(SOURCE_DIR "/tests/pcl/programs") / GENERATE("chain", "zoo");
  const codegen::GeneratedProgram program = codegen::generate_program(folder, zoo_options());
  REQUIRE(program.packages.size() == 1);
  CHECK(program.packages.front()->name == "zoo");
  REQUIRE(program.files.contains("main.cpp"));
  for (const auto& [name, text] : program.files) {
    CHECK(text == read(folder / (name + ".txt")));
  }
}

TEST_CASE("a byte order mark and CRLF change nothing") {
  const std::string text = read(SOURCE_DIR "/tests/pcl/programs/zoo/main.pp");
  std::string saved = "\xef\xbb\xbf// A\r\n";
  for (const char letter : text) {
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  CHECK(generate(saved).files.at("main.cpp") == generate("// A\n" + text).files.at("main.cpp"));
}

TEST_CASE("invalid PCL gets one diagnostic, with its place, and no code") {
  const auto pen = [](const std::string& body) { return "resource p \"zoo:Pen\" {\nname = \"p\"\n" + body + "\n}\n"; };
  const auto option = [&](const std::string& line) { return pen("options {\n" + line + "\n}"); };
  const auto [text, expected] = GENERATE_REF(table<std::string, std::string>({
      {"a = (", "main.pp:1:"},
      {"resourse a b {}", R"(1:1: PCL has no block "resourse". Did you mean "resource"?)"},
      {"resource a {}\nb = a", "1:1: the labels of this block are wrong"},
      {"a = 1\nconfig a {}", R"(2:1: "a" is declared twice)"},
      {"output a { value = 1 }\noutput a { value = 1 }", R"(2:1: the output "a" is declared twice)"},
      {"a = b\nb = a\nc = b", R"(1:1: "a" depends on itself. It needs "b")"},
      {"colour = 1\na = color\nb = a", R"(2:5: "color" is not declared. Did you mean "colour"?)"},
      {"a = lenght([])", R"(1:5: PCL has no function "lenght")"},
      {"a = join(1)", "1:5: join takes 2 arguments, and is given 1"},
      {"a = 1 + [2]", "1:9: expected number, but this is list(int)"},
      {"a = 1e999", "1:5: this number is too large"},
      {"a = { b = 1 }.c", R"(1:14: object has no attribute "c")"},
      {"a = [1, true][2]", "the index is outside this tuple of 2"},
      {"a = [for b in 3 : b]", "1:15: expected a list or a map, but this is int"},
      {"config a \"lsit(int)\" {}", R"x(1:10: "lsit(int)" is no type)x"},
      {"config a int { default = 1.5 }", "1:26: expected int, but this is number"},
      {"resource a \"zoo:Pem\" {}", R"(1:12: the package "zoo" has no resource "zoo:index:Pem". Did you mean)"},
      {"resource a \"no:A\" {}\nresource b \"no:B\" {}", R"(1:12: cannot load the package "no")"},
      {"resource a \"zoo:Pen\" {}", R"(1:1: the argument "name" is required)"},
      {"read a \"zoo:Tour\" { id = \"a\" }", "1:8: only a provider's custom resource can be read"},
      {pen("sise = 1"), R"(3:8: there is no argument "sise" here. Did you mean "size"?)"},
      {pen("size = \"big\""), "3:8: expected int, but this is string"},
      {pen("diet = \"cake\""), R"(3:8: this is no value of the enum "zoo:index:Diet". It has "leaves", "raw meat".)"},
      {pen("gate = { widthCm = 1 }"), R"(3:8: the argument "name" is required)"},
      {pen("animal = { kind = \"dog\" }"), "3:10: this fits none of the types that the argument takes"},
      {pen("gate {}"), "3:1: this block is out of place"},
      {pen("") + "a = p.sise", R"(5:6: resource "zoo:index:Pen" has no attribute "sise")"},
      {pen("") + "a = call(p, \"book\", {})", R"(5:13: resource "zoo:index:Pen" has no method "book")"},
      {option("protec = true"), R"(4:10: there is no option "protec" here. Did you mean "protect"?)"},
      {option("parent = 1"), "4:10: expected resource, but this is int"},
      {option("ignoreChanges = [1 + 1]"), "4:18: this must be the path of a property"},
      {option("hooks = { before = [] }"), R"(4:9: this object takes no attribute "before")"},
      {"component a \"./none\" {}", R"(1:13: the folder "none" holds no .pp file)"},
      {"component a \".\" {}", "1:13: a component cannot contain itself"},
      {"component a \"./part\" {}", R"(1:1: the argument "size" is required)"},
      {"component a \"./part\" {\nsize = 1\nsise = 1\n}", R"(3:1: the component has no config "sise")"},
      {"package {\nbaseProviderName = \"a\"\nbaseProviderVersion = \"x\"\n}", "3:23: this is no version"},
      {"a = " + repeated("[", 200) + "1" + repeated("]", 200), "this nests too deep for a C++ compiler"},
  }));
  CAPTURE(text);
  const codegen::GeneratedProgram program = generate(text);
  CHECK_THAT(diagnostics_of(program), Contains(expected));
  CHECK(program.diagnostics.size() == 1);
  CHECK(program.files.empty());
}

TEST_CASE("a folder without PCL is no empty program") {
  const codegen::GeneratedProgram program = codegen::generate_program(fs::path(SOURCE_DIR "/docs"), zoo_options());
  CHECK_THAT(diagnostics_of(program), Contains("holds no .pp file"));
  CHECK(program.files.empty());
}

TEST_CASE("unless strict, what is missing is a warning and code that throws") {
  const codegen::GeneratedProgram program = generate("resource a \"zoo:Pen\" {\noptions { parent = mother }\n}", false);
  CHECK_THAT(diagnostics_of(program), Contains(R"(1:1: warning: the argument "name" is required)") &&
                                          Contains(R"(2:20: warning: "mother" is not declared)"));
  CHECK_THAT(program.files.at("main.cpp"), Contains(".parent = fn::not_implemented<std::optional<Resource>>("));
}

TEST_CASE("a block of at most one is a list to PCL, and an object to C++") {
  // Only an OpenTofu provider has such blocks, so a copy of the zoo is given one.
  const auto load = [](const std::string& name, const std::string& /*version*/) {
    return zoo_options().loader({.name = name});
  };
  auto zoo = schema::load_pulumi_file(SOURCE_DIR "/tests/sdk/schemas/zoo.json", load).value();
  const schema::Resource& pen = *zoo->find_resource("zoo:index:Pen");
  for (const schema::Properties* properties : {&pen.inputs, &pen.outputs}) {
    const_cast<schema::Property*>(schema::find_property(*properties, "gates"))->max_items = 1;
  }
  const std::string text = R"(
    resource a "zoo:Pen" {
      name = "a"
      gates = [{ name = "front" }]
    }
    resource b "zoo:Pen" {
      name = a.gates[0].name
      gates = a.gates
      size = length(a.gates)
    })";
  const auto program =
      codegen::generate_program(Sources{{"main.pp", text}}, {[&zoo](const Package& /*plugin*/) { return zoo; }});
  CHECK_THAT(program.files.at("main.cpp"),
             Contains(R"(.gates = {.name = "front"})") && Contains(".gates = a.gates(),") &&
                 Contains(".name = a.gates().name(),") && Contains("std::ssize(fn::to_list<"));
}

TEST_CASE("a comment cannot swallow the line after it") {
  const std::string code = generate("# one \\\n/* two\rint x; */\na = 1").files.at("main.cpp");
  CHECK_THAT(code, Contains("// one \\ .\n") && !Contains("\r"));
}

TEST_CASE("a long chain of declarations needs no deep stack, and types that double stay small") {
  std::string chain = "output last { value = v0 }\nv20000 = 1\nw0 = 1\n";
  for (int index = 0; index < 20'000; ++index) {
    chain += fmt::format("v{} = v{}\n", index, index + 1);
  }
  for (int index = 0; index < 50; ++index) {
    chain += fmt::format("w{1} = [w{0}, w{0}, true]\n", index, index + 1);
  }
  const codegen::GeneratedProgram program = generate(chain);
  REQUIRE(diagnostics_of(program).empty());
  CHECK(program.files.at("main.cpp").size() < 2 * chain.size() + 500'000);
}

}  // namespace
}  // namespace costack::testing
