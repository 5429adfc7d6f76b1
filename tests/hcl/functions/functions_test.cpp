#include <algorithm>
#include <fstream>

#include <catch2/catch.hpp>
#include <crypt.h>
#include <rapidcheck.h>

#include "hcl/eval/evaluate.hpp"
#include "hcl/eval/function.hpp"
#include "hcl/functions/folder.hpp"
#include "hcl/functions/library.hpp"
#include "hcl/syntax/parse.hpp"
#include "value/base64.hpp"

namespace costack::hcl {
namespace {

class World : public Bindings {
 public:
  explicit World(LibrarySettings settings = {}) : library(std::move(settings)) {
    bind("secret", Value::string("hunter2").marked({.sensitive = true}));
    bind("fleeting", Value::string("hunter2").marked({.ephemeral = true}));
    bind("u", Value::object({{"any", Value::unknown()},
                             {"bool", Value::unknown(Type::boolean())},
                             {"list", Value::unknown(Type::list(Type::string()))},
                             {"string", Value::unknown(Type::string())}}));
  }

  [[nodiscard]] const Function* find_function(std::string_view name) const override {
    constexpr std::string_view provider = "provider::terraform::";
    return name.starts_with(provider) ? library.find_in_terraform_provider(name.substr(provider.size()))
                                      : library.find(name);
  }

  [[nodiscard]] Checked<Value> attempt(const std::string& text) const {
    const SourcePtr source = Source::make("case", text);
    return evaluate(*parse_expression(*source).value(), *this);
  }
  [[nodiscard]] Value value(const std::string& text) const { return attempt(text).value(); }

  Library library;
};

void check_case(const World& world, const std::string& expression, const std::string& expected) {
  const bool is_limit = expected.starts_with("limit: ");
  const Checked<Value> result = world.attempt(is_limit ? "try(" + expression + ", 0)" : expression);
  const std::string shown = result.has_value() ? result.value().to_string() : render(result.error(), Quote::nothing);
  INFO(expression << "\ngives " << shown);
  if (is_limit || expected.starts_with("error: ")) {
    CHECK(result.has_error());
    CHECK_THAT(shown, Catch::Contains(expected.substr(7)) && !Catch::Contains("hunter2"));
  } else {
    CHECK((result.has_value() && result.value() == world.value(expected)));
  }
}

TEST_CASE("each row of cases.txt holds") {
  const testing::Folder folder;
  folder.write("bytes", "\xff");
  folder.write("[odd]/c", "");
  folder.write("sub/a.txt", "a\r\n");
  folder.write("sub/deep/b.md", "");
  std::filesystem::create_directory_symlink("..", folder.path() / "sub/deep/loop");
  folder.write("countdown.tftpl",
               R"(${n}%{ for k in (n > 0 ? [n - 1] : []) } ${templatefile("countdown.tftpl", {n = k})}%{ endfor })");
  folder.write("endless.tftpl",
               R"(${try(templatefile("endless.tftpl", {}), core::templatefile("endless.tftpl", {}))})");
  folder.write_rsa_files("plain");
  const World world({.base_folder = folder.path()});

  std::ifstream cases(CASES_FILE);
  std::size_t rows = 0;
  for (std::string line; std::getline(cases, line);) {
    if (!line.empty() && !line.starts_with('#')) {
      const std::size_t arrow = line.find(" ==> ");
      check_case(world, line.substr(0, arrow), line.substr(arrow + 5));
      ++rows;
    }
  }
  CHECK(rows > 150);
}

TEST_CASE("the library has OpenTofu's functions, and the manual names each") {
  const Library library;
  std::ifstream page(MANUAL_FILE);
  const std::string manual(std::istreambuf_iterator<char>(page), {});
  for (const std::string_view name : library.names()) {
    CHECK(library.find("core::" + std::string(name)) == library.find(name));
    CHECK_THAT(manual, Catch::Contains('`' + std::string(name) + '`'));
  }
  CHECK(library.names().size() == 121 + 2);  // `list` and `map` only say what replaced them.
  CHECK(library.find("encode_expr") == nullptr);
}

TEST_CASE("only the impure functions ask whether this is an update, and are unknown if not") {
  int asked = 0;
  const World world({.applying = [&] { return ++asked < 0; }});
  CHECK(world.value(R"([uuidv5("dns", "a"), plantimestamp()][1])") == Value::unknown(Type::string()));
  CHECK(asked == 0);
  for (const char* call : {"timestamp()", "uuid()", R"(bcrypt("a"))"}) {
    CHECK(world.value(call) == Value::unknown(Type::string()).not_null());
  }
  CHECK(asked == 3);
}

TEST_CASE("in an update the impure functions give new values") {
  const World world({.applying = [] { return true; }, .plan_time = std::chrono::system_clock::from_time_t(86400)});
  check_case(world, "plantimestamp()", R"("1970-01-02T00:00:00Z")");
  check_case(world, "timecmp(timestamp(), plantimestamp())", "1");
  check_case(world, "uuid() == uuid()", "false");
  check_case(world, R"(bcrypt(format("%73s", secret)))", "error: 72 bytes");
  check_case(world, R"(bcrypt("a", 31))", "error: cost");

  const Value hash = world.value("bcrypt(secret, 5)");
  const std::string text(hash.as_string());
  CHECK(hash.is_sensitive());
  CHECK(text.starts_with("$2a$05$"));
  CHECK(crypt("hunter2", text.c_str()) == text);
}

TEST_CASE("a template is read again when its file changes") {
  const testing::Folder folder;
  const World world({.base_folder = folder.path()});
  for (const std::string text : {"one", "two"}) {
    folder.write("page", "\xef\xbb\xbf" + text);
    CHECK(world.value(R"(templatefile("page", {}))").as_string() == text);
  }
}

TEST_CASE("origins follow the parts that a function moves, and reach every unknown that it gives") {
  using Ids = std::vector<DependencyId>;
  World world;
  world.bind("a", Value::string("a").marked({.origins = Dependencies(1)}));
  world.bind("b", Value::unknown().marked({.origins = Dependencies(2)}));
  world.bind("none", Value::null(Type::map(Type::string())).marked({.origins = Dependencies(3)}));
  const std::pair<const char*, Ids> rows[] = {
      {"merge({x = a}, {y = b}).x", {1}},
      {"merge({x = 1}, none)", {3}},
      {"lookup({x = a, y = b}, \"y\")", {2}},
      {"element(concat([b], [a]), 1)", {1}},
      {"flatten([a, b])", {1, 2}},
      {"zipmap([b], [a])", {1, 2}},
      {"setproduct([a], toset([b, 1]))", {1, 2}},
      {"nonsensitive(sensitive(a))", {1}},
      {"issensitive(a)", {1}},
      {"upper(a)", {1}},
      {"templatestring(\"$${x}\", {x = a, y = b})", {1}},
  };
  for (const auto& [expression, ids] : rows) {
    INFO(expression);
    CHECK(world.value(expression).deep_marks().origins.ids() == ids);
  }
}

TEST_CASE("a gzip bomb is refused") {
  World world;
  const std::string member = from_base64(world.value(R"(base64gzip(format("%1000000s", "")))").as_string()).value();
  std::string bomb;
  for (int i = 0; i < 5000; ++i) {
    bomb += member;
  }
  world.bind("bomb", Value::string(to_base64(bomb)));
  check_case(world, "base64gunzip(bomb)", "limit: at most");
}

TEST_CASE("each encoding gives back what it was given") {
  const auto pieces = rc::gen::container<std::vector<std::string>>(
      rc::gen::element<std::string>("a", "abcd", " ", "\n", "\"", "\\", "é", "👨", "${", "%{", ": ", "#", "-", "\t"));
  CHECK(rc::check([&] {
    World world;
    std::string text = "x";
    for (const std::string& piece : *pieces) {
      text += piece;
    }
    world.bind("text", Value::string(text));
    for (const char* trip :
         {"base64decode(base64encode(text))", "base64gunzip(base64gzip(text))", "jsondecode(jsonencode(text))",
          "yamldecode(yamlencode([text]))[0]", "urldecode(urlencode(text))", "join(\"a\", split(\"a\", text))",
          "textdecodebase64(textencodebase64(text, \"UTF-16\"), \"UTF-16\")",
          "provider::terraform::decode_tfvars(provider::terraform::encode_tfvars({a = text})).a"}) {
      RC_ASSERT(std::string(world.value(trip).as_string()) == text);
    }
  }));
}

}  // namespace
}  // namespace costack::hcl
