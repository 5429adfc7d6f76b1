#include "hcl/syntax/parse.hpp"

#include <array>

#include <catch2/catch.hpp>

#include "hcl/syntax/static.hpp"

using namespace costack::hcl;
using Catch::Contains;

namespace {

std::string steps_of(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    text += step.kind == Step::Kind::attribute ? '.' + step.name : '[' + step.key.to_string() + ']';
  }
  return text;
}

// The tree, with each node that has children in parentheses.
std::string shape(const Expression& expression) {
  constexpr std::array<const char*, 16> names{"", "",   "access", "index",  "splat", "item",     "call", "",
                                              "", "if", "tuple",  "object", "for",   "template", "join", "json"};
  if (const auto* literal = expression.as<Literal>()) {
    return literal->value.to_string();
  }
  if (const auto* traversal = expression.as<Traversal>()) {
    return traversal->root + steps_of(traversal->steps);
  }
  std::string text = names.at(expression.node.index());
  if (const auto* unary = expression.as<Unary>()) {
    text = symbol(unary->op);
  } else if (const auto* binary = expression.as<Binary>()) {
    text = symbol(binary->op);
  } else if (const auto* access = expression.as<Access>()) {
    text = steps_of(access->steps);
  } else if (const auto* call = expression.as<Call>()) {
    text = call->name + (call->expand_last ? "..." : "");
  } else if (const auto* loop = expression.as<For>()) {
    text += ':' + loop->key_name + ',' + loop->value_name + (loop->group ? "..." : "");
  }
  for (const Expression* child : children(expression)) {
    text += ' ' + shape(*child);
  }
  return '(' + text + ')';
}

std::string shape(const Body& body) {
  std::string text;
  for (const Attribute& attribute : body.attributes) {
    text += attribute.name + '=' + shape(*attribute.value) + ';';
  }
  for (const Block& block : body.blocks) {
    text += block.type;
    for (const Label& label : block.labels) {
      text += ' ' + label.text;
    }
    text += '{' + shape(*block.body) + '}';
  }
  return text;
}

template <class Parse>
std::string parsed(Parse parse, std::string text) {
  const SourcePtr source = Source::make("f", std::move(text));
  const auto result = parse(*source);
  return result ? shape(*result.value()) : render(result.error(), Quote::nothing);
}

std::string file(std::string text) {
  return parsed([](const Source& source) { return parse_file(source); }, std::move(text));
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  while (times-- > 0) {
    all += text;
  }
  return all;
}

using Table = std::vector<std::pair<std::string, std::string>>;

}  // namespace

TEST_CASE("expressions parse to their trees") {
  for (const auto& [text, expected] : Table{
           {"1 + 2 * 3 - 4", "(- (+ 1 (* 2 3)) 4)"},
           {"a || b && c == d < e + f", "(|| a (&& b (== c (< d (+ e f)))))"},
           {"a / b % c", "(% (/ a b) c)"},
           {"-a.b * !c", "(* (- a.b) (! c))"},
           {"a-b - c", "(- a-b c)"},
           {"a ? b : c ? d : e", "(if a b (if c d e))"},
           {"(1 + 2) * 3", "(* (+ 1 2) 3)"},
           {"1.5e2", "150"},
           {"a.b[0][\"k\"].1.c", "a.b[0][\"k\"][1].c"},
           {"a.b[c].d", "(.d (index a.b c))"},
           {"(a).b", "(.b a)"},
           {"a.*.b.0[1]", "([1] (splat a (.b[0] (item))))"},
           {"a[*].b[1]", "(splat a (.b[1] (item)))"},
           {"a[*].b[*].c", "(splat a (splat (.b (item)) (.c (item))))"},
           {"a[*][i]", "(splat a (index (item) i))"},
           {"p::q::f(a,\n b...)", "(p::q::f... a b)"},
           {"f(1...)", "(f... 1)"},
           {"f(a,)", "(f a)"},
           {"[\n1,\n2,\n]", "(tuple 1 2)"},
           {"{a = 1, null : 2\n (c) = 3\n\n \"${d}\" = 4,}", "(object \"a\" 1 \"null\" 2 c 3 d 4)"},
           {"[for v in l : v if v]", "(for:,v l v v)"},
           {"{\nfor k, v in m :\n k => v...\n}", "(for:k,v... m k v)"},
           {"\"${a}\"", "a"},
           {"\"x${a}\"", "(template \"x\" a)"},
           {"\"%{if a}b%{endif}\"", "(template (if a \"b\" \"\"))"},
           {"\"%{for x in l}${x}%{endfor}\"", "(template (join (for:,x l (template x))))"},
           {"\"\\u00e9\\U0001F600\"", "\"é😀\""},
           {"größe.e\u0301", "größe.é"},
           {"a /* b */ + # c\n d", "(+ a d)"},
       }) {
    CAPTURE(text);
    CHECK(parsed(parse_expression, text) == expected);
  }
}

TEST_CASE("a file gives the same tree however it was saved") {
  const std::string expected = "a=1;b x y{c=(tuple 2);d{e=3;}f{}}";
  CHECK(file("a = 1\nb \"x\" y {\n  c = [2]\n  d { e = 3 }\n  f {}\n}\n") == expected);
  CHECK(file("\xef\xbb\xbf\r\n\ta=1 # c\r\n\r\nb \"x\" y { // c\r\nc = [\r\n2\r\n]\r\nd { e = 3 }\r\nf {\r\n}\r\n}") ==
        expected);
  CHECK(file("a = <<E\nx\nE") == file("a = <<E\nx\nE\n"));
  CHECK(file("").empty());
}

TEST_CASE("a syntax error names its place and its cause") {
  using namespace std::string_literals;
  for (const auto& [text, expected] : Table{
           {"a = ", "f:1:5: error: expected an expression, but the text ends"},
           {"a = 1 +\n 2", "f:1:8: error: expected an expression, but the line ends"},
           {"a = 1, b = 2", "f:1:6: error: expected a new line rather than a comma"},
           {"a = 1\na = 2", "f:2:1: error: this argument is already set"},
           {"\"a\" = 1", "f:1:1: error: the name of an argument or a block is written without quotes"},
           {"b {\n a = 1\n", "f:1:3: error: this is never closed"},
           {"b { a = 1\n}", "f:1:10: error: expected \"}\""},
           {"b \"${x}\" {}", "f:1:4: error: a label cannot be a template"},
           {"a = [1 2]", R"(f:1:8: error: expected "," or "]")"},
           {"a = f(1,\n", "f:1:6: error: this is never closed"},
           {"a = f(b..., c)", "f:1:11: error: expected \")\" after"},
           {"a = {b = 1 c = 2}", "f:1:12: error: expected \",\", a new line"},
           {"a = [for k in m : k => 1]", "f:1:21: error: keys and groups need { }"},
           {"a = {for k in m : k}", "f:1:20: error: expected \"=>\""},
           {"a = b.0.1", "f:1:7: error: two indexes in a row"},
           {"a = b.*.c.*", "f:1:11: error: expected the name of an attribute"},
           {"a = 1.2.3", "f:1:5: error: this is not a valid number"},
           {"a = \"é\nb\"", "f:1:5: error: this string is not closed"},
           {"a = \"é\\d\"", "f:1:7: error: this is not an escape sequence"},
           {"a = \"\\ud800\"", "f:1:6: error: this escape needs the 4"},
           {"a = \"${b:c}\"", "f:1:9: error: expected \"}\", or else"},
           {"a = \"%{if b}\"", "f:1:6: error: this \"if\" has no \"endif\""},
           {"a = \"%{endfor}\"", "f:1:6: error: this directive has no"},
           {"a = <<E\nx\n", "f:1:5: error: this heredoc is never closed"},
           {"a = <<E \nE\n", "f:1:5: error: a heredoc starts with"},
           {"a = 1 /* b", "f:1:7: error: this comment is never closed"},
           {"a = 'b'", "f:1:5: error: a string is written in straight double quotes"},
           {"a = “b”", "f:1:5: error: a string is written in straight double quotes"},
           {"a =\u00a01", "f:1:4: error: only spaces and tabs"},
           {"a = 1\rb = 2\r", "f:1:6: error: a carriage return must be followed"},
           {"# note\ra = 1\r", "f:1:7: error: a carriage return must be followed"},
           {"a = 1\n\xef\xbb\xbf", "f:2:1: error: a byte order mark"},
           {"a = 1\nb = \"caf\xe9\"", "f:2:9: error: this byte is not valid UTF-8"},
           {"\xff\xfe"
            "a\0=\0"s,
            "error: \"f\" is in UTF-16"},
           {"a\0 \0=\0"s, "error: \"f\" is in UTF-16"},
       }) {
    CAPTURE(text);
    CHECK_THAT(file(text), Catch::StartsWith(expected));
  }
}

TEST_CASE("JSON is strict, and its strings are templates") {
  for (const auto& [text, expected] : Table{
           {R"({"//": 1, "a": [1e2, null, "x${y}"]})", R"(a=(tuple 100 null (json (template "x" y)));)"},
           {"\xef\xbb\xbf[{\"a\": true},\r\n{\"b\": \"\\ud83d\\ude00\\/\"}]", "a=true;b=(json \"😀/\");"},
           {R"({"a": "${"})", "a=(json);"},
           {R"({"a": 1,})", "f:1:9: error: expected the name of a property"},
           {R"({"a": [1,]})", "f:1:10: error: expected a JSON value"},
           {R"({"a": 01})", "f:1:8: error: expected \",\" or \"}\""},
           {R"({"a": "\x"})", "f:1:8: error: this is not an escape sequence"},
           {"{} // c", "f:1:4: error: expected nothing more after the JSON value\n  JSON has no comments"},
           {"1", "f:1:1: error: a JSON file must hold an object"},
           {"", "f:1:1: error: expected a JSON value, but the text ends"},
       }) {
    CAPTURE(text);
    CHECK_THAT(parsed(parse_json_file, text), Catch::StartsWith(expected));
  }
}

TEST_CASE("ranges inside a JSON string are exact despite its escapes") {
  const SourcePtr source = Source::make("f", R"({"a": "\u00e9\n${f(\"x\", var.y)}", "t": "b.c[0]", "v": ["${x}"]})");
  const BodyPtr body = parse_json_file(*source).value();
  const Expression& call = *body->find("a")->value->as<JsonString>()->parsed->as<Template>()->parts.at(1);
  CHECK(call.as<Call>()->arguments.at(1)->range.text() == "var.y");
  CHECK(steps_of(as_traversal(*body->find("t")->value)->steps) == ".c[0]");
  CHECK_FALSE(as_keyword(*body->find("t")->value));
  CHECK(as_verbatim(body->find("v")->value)->as<Tuple>()->items.at(0)->as<Literal>()->value.as_string() == "${x}");
}

TEST_CASE("a schema splits both syntaxes alike") {
  const BodySchema schema{{{"a", true}, {"size"}}, {{"b", 2}, {"c"}}};
  const auto split_of = [&](const std::string& text) {
    const SourcePtr source = Source::make("f", text);
    Diagnostics problems;
    const Body body =
        split(*(text[0] == '{' ? parse_json_file(*source) : parse_file(*source)).value(), schema, problems);
    return problems.empty() ? shape(body) : render(problems, Quote::nothing);
  };
  const std::string expected = "a=1;b x y{n=1;}b x y{n=2;}b x z{}c{}";
  CHECK(split_of("a = 1\nb x y { n = 1 }\nb x y { n = 2 }\nb x z {}\nc {}") == expected);
  CHECK(split_of(R"({"a": 1, "b": {"x": [{"y": [{"n": 1}, {"n": 2}]}, {"z": {"//": ""}}]}, "c": {}, "c": null})") ==
        expected);
  CHECK_THAT(split_of("sise = 1"), Contains("\"a\" is required") && Contains("Did you mean \"size\"?"));
  CHECK_THAT(split_of("a {}\nc = {}\nb x {}"),
             Contains("It is an argument") && Contains("It is a block") && Contains("takes 2 labels"));
  CHECK_THAT(split_of(R"({"a": 1, "a": 2, "b": {}, "c": 1})"),
             Contains("already set") && Contains("to label") && Contains("a JSON object"));
}

TEST_CASE("an overlay replaces arguments, and blocks by the type that they make") {
  const SourcePtr base = Source::make("f", "a = 1\nb = 2\nc {}\nc {}\ndynamic d {}\ne {}");
  const SourcePtr changes = Source::make("g", R"({"b": 3, "dynamic": {"c": {}}, "d": {}})");
  CHECK(shape(overlay(*parse_file(*base).value(), *parse_json_file(*changes).value())) ==
        "a=1;b=3;d=(object);e{}dynamic c{}");
}

TEST_CASE("trivia are kept on request") {
  const SourcePtr source = Source::make("f", "# a\r\nb = [/* c */ \"#no ${1 /* d */}\"] // e\nf = <<E\r\n#no\r\nE\r\n");
  Trivia trivia;
  REQUIRE(parse_file(*source, &trivia));
  std::string comments;
  for (const Range& comment : trivia.comments) {
    comments.append(comment.text()).append("|");
  }
  CHECK(comments == "# a|/* c */|/* d */|// e|");
  REQUIRE(trivia.crlf_heredocs.size() == 1);
  CHECK(trivia.crlf_heredocs[0].start().line == 3);
}

TEST_CASE("every way to nest is allowed up to the limit, and refused far past it") {
  struct Nesting {
    std::string before, after;
  };
  for (const auto& [before, after] : std::vector<Nesting>{{"(", ")"},
                                                          {"[", "]"},
                                                          {"{a=", "}"},
                                                          {"f(", ")"},
                                                          {"-", ""},
                                                          {"!", ""},
                                                          {"", "+1"},
                                                          {"", "||a"},
                                                          {"", "[a]"},
                                                          {"", "[*]"},
                                                          {"", "[a].b"},
                                                          {"a[", "]"},
                                                          {"a?b:", ""},
                                                          {"\"x${", "}\""},
                                                          {"\"${", "}\""},
                                                          {"[for a in b:", "]"},
                                                          {"<<E\n${", "}\nE\n"}}) {
    CAPTURE(before, after);
    const auto nested = [&](std::size_t times) {
      return file("v = " + repeated(before, times) + "x" + repeated(after, times));
    };
    CHECK_THAT(nested(240), Catch::StartsWith("v="));
    CHECK_THAT(nested(100'000), Contains("limit of 500 levels"));
  }
  CHECK_THAT(file("v = x" + repeated("+1", 499)), Catch::StartsWith("v="));
  CHECK_THAT(file("v = x" + repeated("+1", 500)), Contains("limit"));
  CHECK_THAT(file(repeated("b {\n", 100'000)), Contains("limit"));
  CHECK_THAT(file(repeated("b {\n", 300) + "v = x" + repeated("+1", 300)), Contains("limit"));
  CHECK_THAT(parsed(parse_template, repeated("%{if a}", 100'000)), Contains("limit"));
  CHECK_THAT(parsed(parse_json_file, repeated("[", 100'000)), Contains("limit"));
  CHECK_THAT(file(std::string(max_source_size + 1, ' ')), Contains("limit of 64 MiB"));
  // These are flat.
  CHECK_THAT(file("v = x" + repeated(".a[0]", 20'000)), Catch::StartsWith("v=x.a"));
  CHECK_THAT(file("v = \"" + repeated("${a}", 20'000) + '"'), Catch::StartsWith("v=(template"));
}

TEST_CASE("a diagnostic quotes its line, unless that may hold a secret") {
  const std::shared_ptr<Source> source = Source::make("dir/\x1b.tf", "a\n\té = \x1b[31m wrong\r\nb = hunter2\n");
  const auto at = [&](std::string_view word) {
    const auto begin = static_cast<std::uint32_t>(source->text().find(word));
    return error({source.get(), begin, static_cast<std::uint32_t>(begin + word.size())}, "bad\x07", "One.\nTwo.");
  };
  CHECK(render(at("wrong")) ==
        "dir/\\u001b.tf:2:12: error: bad\\u0007\n"
        "  2 |  é = \\u001b[31m wrong\n"
        "    |                 ^^^^^\n"
        "  One.\n"
        "  Two.");
  CHECK_THAT(render(at("wrong"), Quote::nothing), !Contains("wrong"));
  CHECK_THAT(render(at("b = ")), Contains("hunter2"));
  source->conceal(at("hunter2").front().range);
  CHECK_THAT(render(at("b = ")), !Contains("hunter2") && Contains(":3:1:"));
  CHECK_THAT(to_error(at("wrong")).what(), Contains("2:12: bad") && Contains("wrong"));
}

TEST_CASE("a diagnostic outlives its source's owner, and cuts a long line short") {
  const Diagnostics kept =
      parse_file(*Source::make("f", "a = [" + repeated("\"é\",", 50'000) + "?" + repeated("1,", 50'000))).error();
  CHECK_THAT(render(kept), Contains("f:1:200006:") && Contains("| ...") && Contains(",?1,"));
  CHECK(render(kept).size() < 500);
}
