#include "cli/display.hpp"

#include <limits>
#include <random>

#include <costack/value/json.hpp>

#include "cli/diff.hpp"
#include "cli/harness.hpp"
#include "cli/json.hpp"

namespace costack::cli::testing {
namespace {

std::string rendered(std::optional<Value> before, std::optional<Value> after, const Look& look = {}) {
  return render_difference({PropertyPath({"p"}), std::move(before), std::move(after)}, 0, look);
}

TEST_CASE("a line diff gives back both texts") {
  std::mt19937 random(1);
  const auto text = [&random] {
    std::string letters(random() % 30, ' ');
    std::ranges::generate(letters, [&random] { return "ab\n\n"[random() % 4]; });
    return letters;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string before = text();
    const std::string after = text();
    std::pair<std::string, std::string> rebuilt;
    for (const auto& [mark, line] : diff_lines(before, after)) {
      rebuilt.first += mark == '+' ? "" : line;
      rebuilt.second += mark == '-' ? "" : line;
    }
    REQUIRE(rebuilt == std::pair(before, after));
  }
}

TEST_CASE("a difference shows only what differs") {
  CHECK(rendered("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\n5\n6") ==
        "~ p:\n      (2 unchanged lines)\n      | 3\n      | 4\n      | 5\n    - | 6\n    + | 6\n"
        "      (no line break at the end)\n");
  CHECK(rendered(Map{{"a", 1}, {"b", Array{1, 3}}, {"c", 1}},
                 Map{{"a", 1}, {"b", Array{1, 2, 3}}, {"d", Value::computed()}}) ==
        "~ p:\n    - c = 1\n    ~ b:\n        + [1] = 2\n    + d = [unknown]\n");
  CHECK(rendered(1, std::nullopt, {.color = true}) == "\x1b[31m- p = 1\x1b[0m\n");
}

TEST_CASE("secrets are masked at any depth, unless they are to be shown") {
  const Value hidden = Map{{"inner", Value::secret("can\nary\n")}};
  CHECK(rendered(Map{{"inner", "x"}}, hidden) == "~ p:\n    ~ inner = \"x\" -> [secret]\n");
  CHECK_THAT(rendered(std::nullopt, hidden, {.show_secrets = true}), Contains("ary"));
  CHECK(json_line(hidden, false) == "{\"inner\":\"[secret]\"}\n");
}

TEST_CASE("JSON is written whatever the value") {
  const Value odd = Map{{"\xff", Array{"\xfe", std::numeric_limits<double>::infinity(), Value::computed(),
                                       ResourceReference{.urn = Urn("u")}}}};
  const Value read = parse_json(json_line(odd, false)).value();
  CHECK(at(read.as_object().at("\\xff"), "[0]") == "\\xfe");
  CHECK(at(read.as_object().at("\\xff"), "[2]") == "[unknown]");
}

TEST_CASE("an undecided deletion says so") {
  CHECK(render_step({.action = Action::remove, .urn = Urn("urn:pulumi:s::p::t::n"), .undecided = true}, {}) ==
        "? may delete n (t), unless the rest of the program registers it\n");
}

TEST_CASE("a shell reads a quoted word as it was") {
  const std::string word = GENERATE("", "a b", "it's $(x) `y` \\", "~", "a$b::*", "\x1b[0m'\\\n\xff");
  CHECK(printable(shell_word(word)) == shell_word(word));
  CHECK(Child({.words = {"bash", "-c", "printf %s " + shell_word(word)}, .folder = "/"}).finish().out == word);
}

}  // namespace
}  // namespace costack::cli::testing
