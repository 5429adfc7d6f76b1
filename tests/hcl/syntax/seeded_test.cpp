#include <random>

#include <catch2/catch.hpp>

#include <costack/value/json.hpp>

#include "exercise.hpp"
#include "folder.hpp"
#include "hcl/eval/evaluate.hpp"
#include "hcl/source/read.hpp"

using namespace costack;

namespace {

class Dice {
 public:
  std::size_t below(std::size_t bound) { return engine_() % bound; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 engine_{6};
};

// The text of a template, rich in what decides how white space and escapes come out.
std::string random_template(Dice& dice, bool quoted, int depth = 0) {
  const auto sequence = [&](const std::string& sign, const std::string& content) {
    std::string text = sign + dice.pick({"{", "{", "{ ", "{~", "{~ "}) + content;
    return text + dice.pick({"}", "}", " }", "~}", " ~}"});
  };
  std::string text;
  for (std::size_t parts = dice.below(7); parts > 0; --parts) {
    const std::size_t kind = dice.below(depth < 2 ? 10 : 8);
    if (kind < 3) {
      text += quoted ? dice.pick({"\\n", " ", "\\t", "\\r\\n"})
                     : dice.pick({"\n", "\n  ", "\n    ", "\n\t", "\r\n  ", "\n\n  "});
    } else if (kind < 6) {
      text += dice.pick(
          {"a", " b ", "  ", "$x", "% ", "$${c}", "%%{d}", "$$ ", "$$${e}", "\\\\", "é", "\u00a0", "~}", "#", "EOT."});
    } else if (kind < 8) {
      text += sequence("$", dice.pick({"1", "\" v \"", "true", "\"\""}));
    } else if (kind == 8) {
      text += sequence("%", dice.pick({"if true", "if false"}));
      text += random_template(dice, quoted, depth + 1);
      text += dice.below(2) == 0 ? sequence("%", "else") : "";
      text += random_template(dice, quoted, depth + 1);
      text += sequence("%", "endif");
    } else {
      text += sequence("%", "for i in [1, 2]");
      text += random_template(dice, quoted, depth + 1);
      text += sequence("%", "endfor");
    }
  }
  return text;
}

}  // namespace

TEST_CASE("strings, heredocs and template files give what tofu's do") {
  Dice dice;
  const testing::Folder folder;
  std::vector<hcl::SourcePtr> cases;
  std::string items;
  for (std::size_t number = 0; number < 2000; ++number) {
    const std::size_t form = number % 4;
    std::string text = random_template(dice, form == 0);
    if (form == 3) {
      folder.write(std::to_string(number), text);
      items += "templatefile(\"" + std::to_string(number) + "\", {}),\n";
    } else {
      text.insert(0, form == 0 ? "\"" : form == 1 ? "<<EOT\n" : "<<-EOT\n    ");
      text += form == 0 ? "\"" : dice.pick({"\nEOT\n", "\n  EOT\n", "\r\nEOT \r\n"});
      items += text + ",\n";
    }
    cases.push_back(hcl::Source::make("case", text));
  }
  folder.write("main.tf", "output \"all\" {\nvalue = [for x in [\n" + items + "] : tostring(x)]\n}\n");
  const testing::Folder::Ran applied = folder.tofu({"apply", "-auto-approve"});
  REQUIRE_THAT(applied.ok ? "" : applied.output, Catch::Equals(""));
  const Value theirs = parse_json(folder.tofu({"output", "-json", "all"}).output).value();
  REQUIRE(theirs.as_array().size() == cases.size());
  for (std::size_t number = 0; number < cases.size(); ++number) {
    const hcl::Source& source = *cases[number];
    const hcl::ExpressionPtr tree =
        (number % 4 == 3 ? hcl::parse_template(source) : hcl::parse_expression(source)).value();
    const hcl::Value ours = hcl::evaluate_as(*tree, hcl::Bindings(), hcl::Type::string()).value();
    if (ours.as_string() != theirs.as_array()[number].as_string()) {
      FAIL_CHECK(hcl::quote(source.text())
                 << " gives " << ours.to_string() << ", not " << hcl::quote(theirs.as_array()[number].as_string()));
    }
  }
}

TEST_CASE("the parsers keep their promises on damaged input") {
  Dice dice;
  const std::vector<std::string> splinters{"\"",   "${",  "%{",   "~}",   "}",
                                           "{",    "[",   "]",    "(",    ")",
                                           "\n",   "\r",  "\\",   "\\u",  "<<E\n",
                                           "E\n",  "/*",  ".",    "*",    ",",
                                           ":",    "...", "\xc3", "\x1b", std::string(1, '\0'),
                                           "for ", "1e"};
  for (const char* name : {"native.tf", "json.tf.json", "template.tftpl"}) {
    const std::string sample = hcl::read_source(std::filesystem::path(COSTACK_SAMPLES) / name, name).value()->text();
    REQUIRE(testing::Exercise(sample).run() > 0);
    int accepted = 0;
    for (int round = 0; round < 2000; ++round) {
      std::string text = sample;
      for (std::size_t edits = 1 + dice.below(3); edits > 0; --edits) {
        const std::size_t at = dice.below(text.size() + 1);
        const std::size_t size = dice.below(50) == 0 ? text.size() : dice.below(4);
        text.replace(at, size,
                     dice.below(3) == 0 ? sample.substr(dice.below(sample.size()), 12) : dice.pick(splinters));
      }
      CAPTURE(text);
      accepted += testing::Exercise(text).run();
    }
    CHECK(accepted > 100);
  }
}
