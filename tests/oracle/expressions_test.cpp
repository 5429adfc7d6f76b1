#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "hcl/eval/evaluate.hpp"
#include "hcl/eval/infer.hpp"
#include "hcl/eval/type_expression.hpp"
#include "hcl/functions/library.hpp"
#include "hcl/syntax/parse.hpp"
#include "oracle/console.hpp"
#include "oracle/differences.hpp"
#include "oracle/generator.hpp"
#include "oracle/tofu.hpp"

namespace costack::oracle {
namespace {

using namespace hcl;
using hcl::Value;

struct Variable {
  const char* sort;
  const char* type;
  const char* value;  // Without one, the console takes the variable for unknown.
  const char* mark = nullptr;
};

constexpr const char* object_type = "object({ name = string, size = number, tags = list(string) })";
constexpr const char* objects_type = "list(object({ name = string, size = optional(number, 3), tags = set(string) }))";

constexpr Variable variables[] = {
    {"any", "any", nullptr},
    {"any", "any", nullptr, "sensitive"},
    {"string", "any", nullptr},
    {"string", "string", R"("one")"},
    {"string", "string", R"("a")"},
    {"string", "string", R"("12")"},
    {"string", "string", "null"},
    {"string", "string", nullptr},
    {"string", "string", nullptr},
    {"string", "string", R"("hunter2")", "sensitive"},
    {"string", "string", R"("hunter2e")", "ephemeral"},
    {"string", "string", nullptr, "sensitive"},
    {"number", "number", "2"},
    {"number", "number", "-0.25"},
    {"number", "number", "12"},
    {"number", "number", "null"},
    {"number", "number", nullptr},
    {"number", "number", "1", "sensitive"},
    {"bool", "bool", "true"},
    {"bool", "bool", "false"},
    {"bool", "bool", nullptr},
    {"bool", "bool", nullptr},
    {"bool", "bool", "true", "sensitive"},
    {"strings", "list(string)", R"(["a", "b"])"},
    {"strings", "list(string)", "[]"},
    {"strings", "list(string)", "null"},
    {"strings", "list(string)", nullptr},
    {"strings", "list(string)", R"(["hunter2", "a"])", "sensitive"},
    {"strings", "tuple([string, string])", nullptr},
    {"strings", "any", nullptr},
    {"numbers", "list(number)", "[2, 4]"},
    {"numbers", "list(number)", nullptr},
    {"numbers", "tuple([number, number])", "[1, 2]", "ephemeral"},
    {"set", "set(string)", R"(["c", "a"])"},
    {"set", "set(string)", "[]"},
    {"set", "set(string)", nullptr},
    {"set", "set(string)", R"(["hunter2"])", "sensitive"},
    {"map", "map(string)", R"({ a = "1", b = "2" })"},
    {"map", "map(string)", "{}"},
    {"map", "map(string)", "null"},
    {"map", "map(string)", nullptr},
    {"map", "map(string)", R"({ a = "hunter2", hunter2 = "b" })", "sensitive"},
    {"object", object_type, R"({ name = "n", size = 3, tags = ["t"] })"},
    {"object", object_type, R"({ name = "hunter2", size = 3, tags = [] })", "ephemeral"},
    {"object", object_type, "null"},
    {"object", object_type, nullptr},
    {"objects", objects_type, R"([{ name = "a", tags = ["t", "u"] }, { name = "b", size = 1, tags = [] }])"},
    {"objects", objects_type, nullptr},
    {"nested", "list(list(string))", R"([["a"], [], ["b", "c"]])"},
    {"nested", "list(set(string))", nullptr},
};

struct Parsed {
  explicit Parsed(const std::string& text)
      : source(Source::make("case", text)), tree(parse_expression(*source).value()) {}

  SourcePtr source;
  ExpressionPtr tree;
};

// The scope of the console: the variables above, and the library with a watch on each function.
class Console : public Scope {
 public:
  Console(const Workspace& workspace, Mode mode)
      : library_({.base_folder = workspace.path(), .applying = [mode] { return mode == Mode::exact; }}), mode_(mode) {
    std::string declarations;
    for (const Variable& variable : variables) {
      const std::string name = fmt::format("{}_{}", variable.sort, values_.size());
      const std::string mark = variable.mark == nullptr ? "" : variable.mark;
      declarations += fmt::format("variable \"{}\" {{\n type = {}\n {}\n {}\n}}\n", name, variable.type,
                                  variable.value == nullptr ? "" : std::string("default = ") + variable.value,
                                  mark.empty() ? "" : mark + " = true");
      const Constraint constraint = read_constraint(Parsed(variable.type).tree).value();
      const Value value = variable.value == nullptr || mode == Mode::infer
                              ? Value::unknown(constraint.type.without_optional())
                              : conform(evaluate(*Parsed(variable.value).tree, Bindings()).value(), constraint).value();
      values_[name] = value.marked({.sensitive = mark == "sensitive", .ephemeral = mark == "ephemeral"});
      names.push_back({variable.sort, "var." + name});
    }
    workspace.write("main.tf", declarations);
    for (const std::string_view name : library_.names()) {
      watched_[library_.find(name)] = watched(name, *library_.find(name));
    }
  }

  [[nodiscard]] Checked<Resolved> resolve(const Traversal& traversal) const override {
    return Resolved{values_.at(traversal.steps.at(0).name), 1};
  }
  [[nodiscard]] const Function* find_function(std::string_view name) const override {
    const Function* found = library_.find(name);
    return found == nullptr || mode_ == Mode::infer ? found : &watched_.at(found);
  }
  [[nodiscard]] Mode mode() const override { return mode_; }

  Names names;
  std::set<std::string_view> never_gave_a_value;
  std::string_view difference;  // The last one that a call ran into.

 private:
  // A function that takes anything, and passes it on to `real`.
  Function watched(std::string_view name, const Function& real) {
    never_gave_a_value.insert(name);
    const auto noted = [this, name](auto result) {
      never_gave_a_value.erase(result.has_value() && result.value().is_wholly_known() ? name : "");
      return result;
    };
    const Parameter anything{.accepts = {.null = true, .unknown = true, .dynamic = true, .marked = true}};
    Function function{.parameters = std::vector(real.parameters.size(), anything),
                      .variadic = real.variadic ? std::optional(anything) : std::nullopt};
    if (real.lazy) {
      function.lazy = [noted, &real](const LazyArguments& arguments) { return noted(real.lazy(arguments)); };
    }
    function.run = [this, name, noted, &real](const Invocation& given) {
      const std::string_view found = known_difference(name, real, given.arguments);
      difference = found.empty() ? difference : found;
      return noted(call(real, {given.arguments.begin(), given.arguments.end()}, given.scope));
    };
    return function;
  }

  Library library_;
  Mode mode_;
  std::map<std::string, Value> values_;
  std::map<const Function*, Function> watched_;
};

// An expression that shows what the console would not: the contents of a sensitive value, and the marks and the
// refinements of an unknown.
std::string probe(const std::string& expression, const Value& value) {
  std::string views = "v, nonsensitive(v), contains([1, v], 1), nonsensitive(contains([1, v], 1))";
  if (value.contains_sensitive() && value.is_wholly_known()) {
    views += ", try(nonsensitive(jsonencode(v)), 0)";
  }
  if (value.is_unknown()) {
    views += ", nonsensitive(v == null)";
    if (value.is(Kind::string)) {
      std::string prefix;
      for (const unsigned char byte : value.refinements().prefix) {
        prefix += fmt::format("%{:02x}", byte);
      }
      views += fmt::format(", nonsensitive(startswith(v, urldecode(\"{}\")))", prefix);
    }
    if (!value.is(Kind::boolean)) {
      views += fmt::format(", [for b in [-9, 0, 1, 2, 3, 5, 9] : [for n in [nonsensitive({})] : [n < b, n > b]]]",
                           value.is(Kind::number) ? "v" : "length(v)");
    }
  }
  return fmt::format("[for v in [{}] : [{}]]", expression, views);
}

// What to type into the console, and what it must answer.
struct Case {
  std::string expression;
  std::string input;
  std::string answer;
  std::string remark;
};

std::string on_one_line(std::string text) {
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) {
    text.replace(at, std::min(text.find_first_not_of(' ', at + 1), text.size()) - at, " ");
  }
  return text;
}

// The console stops at an error, so the last answer may be that, with none for the cases after it.
std::vector<std::string> answers(const Workspace& workspace, std::span<const Case> cases) {
  constexpr std::string_view separator = "\"(the end of a case)\"\n";
  std::string input;
  for (const Case& each : cases) {
    input.append(each.input).append(separator);
  }
  const Workspace::Ran ran = workspace.tofu({"console", "-no-color"}, std::move(input));
  std::vector<std::string> given;
  std::string_view out = ran.out;
  for (std::size_t end = 0; (end = out.find(separator)) != std::string_view::npos;) {
    given.emplace_back(out.substr(0, end));
    out.remove_prefix(end + separator.size());
  }
  if (given.size() < cases.size()) {
    given.push_back(std::string(out) + ran.err.substr(0, 800));
  }
  return given;
}

using Tally = std::map<std::string, std::size_t>;

void compare_with_tofu(const Workspace& workspace, std::span<const Case> cases, Tally& tally) {
  while (!cases.empty()) {
    for (const std::string& answer : answers(workspace, cases)) {
      const Case& each = std::exchange(cases, cases.subspan(1)).front();
      if (answer == each.answer) {
        continue;
      }
      // OpenTofu compares the parts of maps and objects in a random order, and stops at a difference or an unknown.
      if (const auto again = answers(workspace, std::vector(300, each)); std::ranges::count(again, each.answer) > 0) {
        ++tally["agreed when tofu was asked again"];
        continue;
      }
      FAIL_CHECK(each.expression << "\nours: " << on_one_line(each.answer + each.remark)
                                 << "\ntofu: " << on_one_line(answer));
      REQUIRE(++tally["disagreements"] < 50);
    }
  }
}

Case case_for(const std::string& expression, const Checked<Value>& result, const Console& console) {
  if (result.has_error()) {
    return {expression, "can(" + expression + ")\n", "false\n", result.error().front().message};
  }
  const std::string probing = probe(expression, result.value());
  const Checked<Value> probed = evaluate(*Parsed(probing).tree, console);
  return {expression, "type(" + expression + ")\n" + probing + '\n',
          console_text(result.value().type()) + '\n' +
              (probed.has_value() ? console_text(probed.value()) : render(probed.error())) + '\n',
          ""};
}

TEST_CASE("generated expressions give what they give in tofu", "[expressions]") {
  const std::uint64_t seed = setting("COSTACK_ORACLE_SEED", 1);
  const std::uint64_t count = setting("COSTACK_ORACLE_EXPRESSIONS", 5000);
  const Workspace workspace;
  Console console(workspace, Mode::exact);
  const Console inferring(workspace, Mode::infer);
  Generator generator(seed, Setting::console);

  Tally tally{{"disagreements", 0}};
  std::vector<Case> batch;
  const auto examine = [&](const std::string& expression) {
    INFO(expression);
    const Parsed parsed(expression);
    console.difference = {};
    // A case that meets a limit throws, and so ends the test before it can keep tofu busy.
    const Checked<Value> result = evaluate_nested(*parsed.tree, console);
    Case asked = case_for(expression, result, console);
    if (!console.difference.empty()) {
      ++tally["excused: " + std::string(console.difference)];
      return;
    }
    batch.push_back(std::move(asked));
    if (result.has_error()) {
      ++tally["errors"];
      const bool leaks = render(result.error()).find("hunter2") != std::string::npos;
      CHECK((!leaks || expression.find("nonsensitive") != std::string::npos));
      return;
    }
    ++tally[result.value().is_wholly_known() ? "known values" : "values with unknowns"];
    tally["of the values, marked"] += result.value().contains_concealed() ? 1 : 0;
    const Type inferred = evaluate(*parsed.tree, inferring).value().type();
    tally["of the values, with a type inferred"] += inferred.is_dynamic() ? 0 : 1;
    if (!fits(result.value(), inferred)) {
      FAIL_CHECK("inferred " << inferred.to_string() << " for " << result.value().type().to_string());
    }
  };
  for (std::uint64_t made = 1; made <= count; ++made) {
    // A fault anywhere in an expression hides the rest, so most of those that fail are passed over.
    std::string expression;
    do {
      expression = generator.next_expression(console.names);
    } while (evaluate(*Parsed(expression).tree, console).has_error() && generator.chance(55));
    examine(expression);
    if (batch.size() == 2500 || made == count) {
      compare_with_tofu(workspace, std::exchange(batch, {}), tally);
    }
  }

  std::cout << count << " expressions from seed " << seed << '\n';
  for (const auto& [what, how_many] : tally) {
    std::cout << fmt::format("{:9} {}\n", how_many, what);
  }
  // The first two always fail, and the console lacks the third, which the modules call.
  CHECK(console.never_gave_a_value == std::set<std::string_view>{"list", "map", "plantimestamp"});
  CHECK(tally["errors"] > count / 10);
  CHECK(tally["errors"] < count / 2);
}

TEST_CASE("base64gzip gives tofu's bytes for large and awkward files", "[gzip]") {
  const Workspace workspace;
  const Console console(workspace, Mode::exact);
  Generator generator(setting("COSTACK_ORACLE_SEED", 1), Setting::console);
  std::vector<Case> cases;
  for (const std::size_t size : {40, 300, 5000, 32768, 65274, 65536, 65537, 98304, 200'000}) {
    for (int kind = 0; kind < 4; ++kind) {
      std::string text;
      while (text.size() < size) {
        const std::size_t from = generator.below(text.size() + 1);
        text += kind == 0   ? generator.next_expression({})
                : kind == 1 ? std::string(1, static_cast<char>(generator.below(128)))
                : kind == 2 ? std::string(generator.below(600), static_cast<char>('a' + generator.below(3)))
                            : text.substr(from, generator.below(20)) + std::to_string(generator.below(1000));
      }
      text.resize(size);
      std::ranges::replace_if(text, [](char byte) { return (byte & 0x80) != 0; }, '?');
      const std::string name = fmt::format("{}-{}.txt", size, kind);
      workspace.write(name, text);
      const std::string expression = fmt::format("md5(base64gzip(file(\"{}\")))", name);
      cases.push_back(case_for(expression, evaluate(*Parsed(expression).tree, console), console));
    }
  }
  Tally tally;
  compare_with_tofu(workspace, cases, tally);
  CHECK(tally.empty());
}

}  // namespace
}  // namespace costack::oracle
