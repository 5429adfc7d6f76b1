// Seeded schemas with the worst names and text, whose code must compile and keep that text exactly.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "codegen/sdk.hpp"
#include "schema/pulumi_json.hpp"

namespace costack::codegen {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Texts = std::vector<std::string>;

const Texts awkward_names{
    "class",          "int",     "linux",   "errno",    "NULL",    "major",   "stdin",   "EOF",
    "e_o_f",          "I",       "T",       "PRId64",   "assert",  "std",     "sdk",     "pkg",
    "costack",        "types",   "package", "Provider", "Config",  "Base",    "Outcome", "Resource",
    "CustomResource", "Context", "Output",  "Value",    "name",    "type",    "state",   "read",
    "apply",          "at",      "get",     "where",    "args",    "table_",  "whole_",  "type_token",
    "wire_values",    "begin",   "end",     "fooBar",   "foo_bar", "FooBar",  "foo-bar", "FooBarArgs",
    "FooBarFields",   "2fa",     "$ref",    "_",        "..",      "\xc3\xa9"};

const Texts hostile_texts{"*/ #error injected /*",
                          "ends in \\",
                          "\\\n#error injected",
                          "\r#error injected",
                          "?\?/",
                          "\"); injected(\"",
                          ")\"",
                          "a\0b"s,
                          "\x1b[2J",
                          {'\xe2', '\x80', '\xae'},
                          {'\xe2', '\x80', '\xa8'},
                          "\xc2\x85",
                          "../../x",
                          "{}",
                          "%n",
                          "\\u000a",
                          "\n#include <costack/pkg/injected.hpp>\n",
                          std::string(300, 'w')};

class Schemas {
 public:
  explicit Schemas(unsigned seed) : random_(seed), name_(fmt::format("p{}", seed)) {
    for (Texts* tokens : {&objects_, &enums_, &resources_, &functions_}) {
      for (int count = 0; count < 5; ++count) {
        tokens->push_back(token());
      }
    }
  }

  std::string json() {
    Map types;
    Map resources;
    Map functions;
    for (const std::string& token : objects_) {
      Map object = members();
      object.set("type", "object");
      types.set(token, object);
    }
    for (const std::string& token : enums_) {
      Array values;
      for (const std::string& value : std::set{text(), text(), name(), name()}) {
        values.emplace_back(described({{"value", value}}));
      }
      types.set(token, Map{{"type", "string"}, {"enum", values}, {"description", text()}});
    }
    for (const std::string& token : resources_) {
      const Map inputs = members();
      Map resource = described(members());
      resource.set("inputProperties", inputs.at("properties"));
      resource.set("requiredInputs", inputs.at("required"));
      resource.set("isComponent", chance(4));
      resources.set(token, resource);
    }
    for (const std::string& token : functions_) {
      functions.set(token, described({{"inputs", members()}, {"outputs", members()}}));
    }
    return to_json(Map{{"name", name_},
                       {"description", text()},
                       {"functions", functions},
                       {"resources", resources},
                       {"types", types},
                       {"config", Map{{"variables", members().at("properties")}}}})
        .value();
  }

 private:
  bool chance(unsigned one_in) { return random_() % one_in == 0; }
  const std::string& pick(const Texts& texts) { return texts[random_() % texts.size()]; }
  std::string name() { return chance(5) ? pick(hostile_texts) : pick(awkward_names); }

  std::string text() {
    const std::string first = pick(hostile_texts);
    return first + pick(hostile_texts);
  }

  std::string token() {
    for (;;) {
      const std::string module = chance(2) ? "index" : name();
      if (std::string token = fmt::format("{}:{}:{}", name_, module, name()); tokens_.insert(token).second) {
        return token;
      }
    }
  }

  Map reference(std::string_view section, const Texts& tokens) {
    std::string pointer = fmt::format("#/{}/", section);
    for (const char letter : pick(tokens)) {
      pointer += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
    return {{"$ref", pointer}};
  }

  Map type(int depth) {
    Map chosen{{"type", pick({"string", "string", "integer", "number", "boolean"})}};
    if (const auto kind = random_() % (depth < 2 ? 10 : 7); kind <= 1) {
      chosen = reference("types", objects_);
    } else if (kind <= 3) {
      chosen = kind == 2 ? reference("types", enums_) : reference("resources", resources_);
    } else if (kind == 7) {
      chosen = {{"type", "array"}, {"items", type(depth + 1)}};
    } else if (kind == 8) {
      chosen = {{"type", "object"}, {"additionalProperties", type(depth + 1)}};
    } else if (kind == 9) {
      chosen = {{"oneOf", Array{type(depth + 1), type(depth + 1)}}};
    }
    chosen.set("plain", chance(6));
    return chosen;
  }

  Map described(Map item) {
    item.set("description", text());
    if (chance(5)) {
      item.set("deprecationMessage", text());
    }
    return item;
  }

  Map members() {
    Map properties;
    Array required;
    for (int count = 0; count < 6; ++count) {
      const std::string key = name();
      Map property = described(type(0));
      property.set("secret", chance(6));
      const bool is_text = property.contains("type") && property.at("type") == "string";
      if (is_text && chance(2)) {
        const char* const field = chance(3) ? "const" : "default";
        property.set(field, text());
      }
      if (!properties.contains(key)) {
        properties.set(key, property);
        if (!property.contains("$ref") && chance(3)) {
          required.emplace_back(key);
        }
      }
    }
    return {{"properties", properties}, {"required", required}, {"description", text()}};
  }

  std::mt19937 random_;
  std::string name_;
  std::set<std::string> tokens_;
  Texts objects_;
  Texts enums_;
  Texts resources_;
  Texts functions_;
};

/// Statements that instantiate each struct of arguments and each accessor in a header, which parsing alone does not.
std::string uses_of(const std::string& header) {
  std::string uses;
  std::string space;
  std::string type;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    const auto word_after = [&line](std::string_view start) {
      return line.starts_with(start) ? line.substr(start.size(), line.find_first_of(" (", start.size()) - start.size())
                                     : "";
    };
    if (const std::string name = word_after("namespace "); !name.empty()) {
      space = name;
    } else if (line.ends_with("Fields : Base {")) {
      type = space + "::" + line.substr(7, line.size() - 22);
    } else if (const std::string arguments = word_after("struct "); !arguments.empty() && line.ends_with('{')) {
      uses += fmt::format("{{ const {}::{} unset = costack::sdk::unset; }}\n", space, arguments);
    } else if (const std::string field = word_after("  auto "); !field.empty() && !type.empty()) {
      uses += fmt::format("{0}().{1}(); costack::Output<{0}>().{1}();\n", type, field);
    } else if (line.starts_with("class ")) {
      type.clear();
    }
  }
  return uses;
}

/// A translation unit of generated headers.
class Compilation {
 public:
  explicit Compilation(const std::string& name) : folder_(fs::path(SCRATCH_DIR) / name) { fs::remove_all(folder_); }

  void add(const std::string& schema, bool instantiate = false) {
    const auto package = schema::load_pulumi_json(schema).value();
    const Sdk sdk(*package);
    const Sdk again(*package);
    const std::vector<Sdk::File> files = sdk.files(sdk.paths()).value();
    for (const auto& [path, text] : files) {
      INFO(text);
      REQUIRE(path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_/") == path.size() - 4);
      REQUIRE(std::ranges::none_of(text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }));
      REQUIRE(text.find("\xe2\x80") == std::string::npos);
      REQUIRE(text == again.file(path).value().text);
      fs::create_directories((folder_ / path).parent_path());
      std::ofstream(folder_ / path) << text;
      source += fmt::format("#include <{}>\n", path);
      uses += instantiate ? uses_of(text) : "";
    }
  }

  /// Runs the compiler on `source`, and gives whether that succeeded. The folder is the build's own.
  [[nodiscard]] bool compile(std::string_view flags) const {
    fs::create_directories(folder_);
    std::ofstream(folder_ / "main.cpp") << source << "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n"
                                        << "#pragma GCC diagnostic ignored \"-Wunused-result\"\nvoid use() {\n"
                                        << uses << "}\n";
    const std::string command =
        fmt::format("cd '{}' && '{}' -std=gnu++20 -I. -I'{}' -Wall -Wextra -Wshadow -Werror {} main.cpp",
                    folder_.string(), COMPILER, INCLUDE_DIR, flags);
    return std::system(command.c_str()) == 0;
  }

  [[nodiscard]] const fs::path& folder() const noexcept { return folder_; }

  std::string source =
      "#include <cassert>\n#include <cinttypes>\n#include <csignal>\n#include <sys/param.h>\n"
      "#include <sys/sysmacros.h>\n#include <costack/costack.hpp>\n";
  std::string uses;

 private:
  fs::path folder_;
};

TEST_CASE("no name or text breaks the generated code") {
  Compilation compilation("hostile");
  for (unsigned seed = 1; seed <= 25; ++seed) {
    INFO("seed " << seed);
    compilation.add(Schemas(seed).json(), seed <= 3);
  }
  REQUIRE_THAT(compilation.uses, Catch::Contains("costack::Output<") && Catch::Contains("unset"));
  CHECK(compilation.compile("-fsyntax-only"));
}

TEST_CASE("every macro can name a property and a resource, and hostile text arrives byte for byte") {
  Compilation compilation("macros");
  REQUIRE(compilation.compile("-E -dM -o macros.txt"));
  Map properties;
  Map resources;
  std::ifstream macros(compilation.folder() / "macros.txt");
  for (std::string line; std::getline(macros, line);) {
    const std::string name = line.substr(8, line.find_first_of(" (", 8) - 8);
    if (name.front() >= 'a' || (name.find('_') == std::string::npos && name.size() <= 3)) {
      properties.set(name, Map{{"type", "string"}});
      resources.set("m:index:" + name, Map());
    }
  }
  REQUIRE(properties.contains("errno"));
  resources.set("m:index:All", Map{{"inputProperties", properties}, {"properties", properties}});

  Map texts;
  std::string checks;
  for (const std::string& text : hostile_texts) {
    texts.set(text, Map{{"type", "string"}, {"const", text}});
  }
  resources.set("m:index:Texts", Map{{"inputProperties", texts}});
  for (std::size_t row = 0; const auto& [text, property] : texts) {
    for (const auto& [member, wanted] : {std::pair{"name", text}, {"preset.value", to_json(text).value()}}) {
      std::string bytes;
      for (const char letter : wanted) {
        bytes += fmt::format("\\x{:x}", static_cast<unsigned char>(letter));
      }
      checks += fmt::format(
          "static_assert(costack::pkg::m::TextsArgs::table_.fields.begin()[{}].{} == "
          "std::string_view(\"{}\", {}));\n",
          row, member, bytes, wanted.size());
    }
    ++row;
  }
  compilation.add(to_json(Map{{"name", "m"}, {"resources", resources}}).value());
  compilation.source += checks;
  CHECK(compilation.compile("-fsyntax-only"));
}

}  // namespace
}  // namespace costack::codegen
