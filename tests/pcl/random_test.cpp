// Random programs, most of them wrong.

#include <array>
#include <cstdlib>
#include <random>
#include <set>
#include <vector>

#include <catch2/catch.hpp>

#include <costack/functions.hpp>

#include "codegen/disk/sdk_folder.hpp"
#include "pcl/harness.hpp"

namespace costack::testing {
namespace {

using Texts = std::vector<std::string>;

// In each pattern, `@` stands for an expression, `~` for a key, `^` for a new name and `;` for a line break.
const std::string prelude =
    R"x(config s string {};config n number {};config i int {};config b bool {};config l "list(bool)" {};config d {};)x"
    R"x(config m "map(int)" {};config os string { default = null };config o "object({name=string})" {};)x"
    R"x(config ss string { secret = true };resource p "zoo:Pen" { name = "p" };resource k "zoo:staff/v1:Keeper" {};)x"
    R"x(resource ps "zoo:Pen" {;name = "p";options { range = 2 };};resource pq "zoo:Pen" {;name = "p";)x"
    R"x(options { range = b };};component c "./c" { x = "a" };rec = {name = p.name, widthCm = 2};)x"
    R"x(tup = [1, "a", p.size];kk = 1;vv = "v")x";
const std::string component =
    R"x(config x string {};config u { default = null };config q string { default = "${x}!" };)x"
    R"x(config count int { default = 1 };resource r "zoo:Pen" {;name = q;options { range = count };};output z { value = r })x";

const Texts atoms =
    fn::split(" ", R"(s n i b l m d os o ss p k ps pq c rec tup 1 2.5 2000000000 true null "a" "1" "leaves" [] {} )"
                   "kk vv vv vv p.name p.size p.gate p.gates p.tags p.diet p.animal p.family p.urn k.favourite c.z");
const Texts keys{"name", "name", "widthCm", "lock", "code", "key", "value", "id"};
const Texts expressions = fn::split(
    "|",
    R"x((@ + @)|(@ / @)|(@ % @)|(@ == @)|(@ < @)|(@ && @)|(!@)|(-@)|(b ? @ : @)|(p.size > 1 ? @ : @)|[@]|[@, @]|{~ = @}|)x"
    R"x({~ = @, ~ = @}|{(@) = @}|(@).~|(@)[0]|(@)[@]|(@)[*]|[for kk, vv in @ : @]|[for kk, vv in @ : @ if @]|"x${@}-${@}"|)x"
    R"x({for kk, vv in @ : @ => @}|secret(@)|toJSON(@)|length(@)|entries(@)|singleOrNone(@)|can(@)|try(@, @)|recover(@, @)|)x"
    R"x(element(@, @)|lookup(@, "a", @)|join(@, @)|max((@)...)|min(@, @)|invoke("zoo:getGate", {name = @}))x");

Texts statement_patterns() {
  Texts patterns{"^ = @",
                 "^ = @",
                 "^ = @",
                 "output ^ { value = @ }",
                 "config ^ { default = @ }",
                 "config ^ string {;default = @;secret = true;}",
                 R"(resource ^ "zoo:Tour" {;entrance = @;})",
                 R"(resource ^ "zoo:Tour" {;entrance = rec;stops = @;})"};
  for (const char* name : {"animal", "class", "diet", "extra", "family", "gate", "gates", "size", "tags", "wings"}) {
    patterns.push_back(fmt::format(R"(resource ^ "zoo:Pen" {{;name = "a";{} = @;}})", name));
  }
  for (const char* name : {"range", "dependsOn", "parent", "protect", "providers", "import"}) {
    patterns.push_back(fmt::format(R"(resource ^ "zoo:Pen" {{;name = "a";options {{;{} = @;}};}})", name));
  }
  for (const char* name : {"u", "q", "count"}) {
    patterns.push_back(fmt::format(R"(component ^ "./c" {{;x = "a";{} = @;}})", name));
  }
  return patterns;
}

class Author {
 public:
  std::string expand(const std::string& pattern, std::size_t depth) {
    std::string text;
    for (const char letter : pattern) {
      if (letter == '@') {
        const std::size_t inner = random_() % depth;
        text += inner == 0 ? pick(atoms) : expand(pick(expressions), inner);
      } else if (letter == '^') {
        text += fmt::format("v{}", ++names_);
      } else {
        text += letter == '~' ? pick(keys) : std::string(1, letter == ';' ? '\n' : letter);
      }
    }
    return text;
  }

  const std::string& pick(const Texts& texts) { return texts[random_() % texts.size()]; }

 private:
  std::mt19937 random_{Catch::rngSeed()};
  int names_ = 0;
};

TEST_CASE("a random statement gets a diagnostic in its own lines, or C++ that compiles") {
  Author author;
  const auto generate = [&](const Texts& statements) {
    const std::map<std::string, std::string> sources{{"a.pp", author.expand(prelude, 1)},
                                                     {"b.pp", fn::join("\n", statements)},
                                                     {"c/main.pp", author.expand(component, 1)}};
    return codegen::generate_program(sources, zoo_options());
  };
  const Texts patterns = statement_patterns();
  Texts statements;
  std::vector<std::size_t> owners{0};
  for (std::size_t index = 0; index < 800; ++index) {
    statements.push_back(author.expand(author.pick(patterns), 4));
    owners.insert(owners.end(), fn::split("\n", statements.back()).size(), index);
  }
  for (const codegen::ProgramDiagnostic& diagnostic : generate(statements).diagnostics) {
    REQUIRE(diagnostic.file == "b.pp");
    statements.at(owners.at(diagnostic.start.line)).clear();
  }
  std::erase(statements, "");
  CHECK(statements.size() > 200);

  const codegen::GeneratedProgram program = generate(statements);
  REQUIRE(diagnostics_of(program).empty());
  for (const auto& [name, text] : program.files) {
    codegen::put_file(std::filesystem::path(SCRATCH_DIR) / name, text);
  }
  const std::string command =
      fmt::format("'{}' -std=c++20 -fsyntax-only -Wall -Wextra '-I{}/include' '-I{}' '{}/main.cpp'", COMPILER,
                  SOURCE_DIR, fn::join("' '-I", fn::split("|", PACKAGE_DIRS)), SCRATCH_DIR);
  CHECK(std::system(command.c_str()) == 0);
}

}  // namespace
}  // namespace costack::testing
