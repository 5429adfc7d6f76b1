#include "harness.hpp"
#include "hcl/eval/function.hpp"
#include "hcl/eval/references.hpp"

namespace costack::hcl::testing {
namespace {

World with_unknowns() {
  World world;
  bind_unknowns(world, {{"d", "any"},
                        {"b", "bool"},
                        {"n", "number"},
                        {"s", "string"},
                        {"m", "map(number)"},
                        {"l", "list(object({id = string}))"},
                        {"o", "object({id = string})"}});
  return world;
}

TEST_CASE("each form of expression") {
  check_values(World(), {
                            {R"("a${1}${true}")", R"("a1true")"},
                            {R"("%{for k, v in {b = 1, a = 2}}${k}${v}%{if v > 1}!%{endif}%{endfor}")", R"("a2!b1")"},
                            {R"("a${null}")", "error: a part of the template is null"},
                            {R"("a${[]}")", "error: a part of the template is of the wrong type"},
                            {R"({a = 1, (1) = 2, a = 3})", R"({"1" = 2, a = 3})"},
                            {"{(null) = 1}", "error: the key is null"},
                            {"{a.b = 1}", "error: this key could be a reference"},
                            {R"(["a", "b"]["1"])", R"("b")"},
                            {"[1][1]", "error: index 1 is outside the tuple, whose length is 1"},
                            {"[1][0.5]", "error: the tuple has no element at this index"},
                            {"toset([1])[0]", "error: a set cannot be indexed"},
                            {"{a = 1}.b", "error: the object has no attribute \"b\""},
                            {"[for i, v in [5, 6, 7] : i * v if v != 6]", "[0, 14]"},
                            {"{for k, v in toset([2, 1]) : k => v}", R"({"1" = 1, "2" = 2})"},
                            {"{for v in [1, 2, 3] : v % 2 => v...}", R"({"0" = [2], "1" = [1, 3]})"},
                            {"{for v in [1, 2, 3] : v % 2 => v}", "error: two elements give the key \"1\""},
                            {"[for v in [] : v if null]", "error: the condition is null"},
                            {"[for v in 1 : v]", "error: cannot loop over a number"},
                            {"[for v in [[1]] : [for v in v : v]]", "[[1]]"},
                            {"[{a = [{b = 1}]}][*].a[*].b", "[[1]]"},
                            {"[{a = [1]}, {a = [2]}].*.a[0]", "[1]"},
                            {"toset([{a = 1}])[*].a", "tolist([1])"},
                            {"{a = 1}[*].a", "[1]"},
                            {"null[*]", "[]"},
                            {"max([1, 3]...)", "3"},
                            {"max(1...)", "error: only a list, a set or a tuple can be expanded"},
                            {"upper()", "error: cannot call upper: it takes 1 argument, but was given 0"},
                            {"upper(null)", "error: invalid argument"},
                            {"nothing(1)", "error: there is no function named \"nothing\""},
                            {"try([][0], {}.a, 3)", "3"},
                            {"try([][0])", "error: no argument of try succeeded"},
                            {"[can(1), can([][0])]", "[true, false]"},
                            {R"("2" * "3")", "6"},
                            {"1 + null", "error: the right operand is null"},
                            {"[1] == tolist([1])", "false"},
                            {"tostring(null) == null", "true"},
                        });
}

TEST_CASE("what is not needed may fail, but its type counts") {
  check_values(World(),
               {
                   {R"(true ? 1 : "a")", R"("1")"},
                   {"true ? 1 : [][0]", "1"},
                   {R"(true ? 1 : "a${[][0]}")", R"("1")"},
                   {"false ? 1 : [][0]", "error: index 0"},
                   {R"(true ? ["a"] : [])", R"(tolist(["a"]))"},
                   {"true ? [{a = 1}, {b = []}] : []", "error: the arms of the conditional have no type in common"},
                   {"true ? toset([1]) : {}", "error: the arms of the conditional have no type in common"},
                   {"null ? 1 : 2", "error: the condition is null"},
                   {"false && [][0]", "false"},
                   {"[][0] || true", "true"},
                   {"true && [][0]", "error: index 0"},
                   {"false && 1", "error: the right operand is of the wrong type"},
                   {"true && null", "false"},
                   {"false || null", "error: an operand is null"},
               });
}

TEST_CASE("unknowns keep their types where OpenTofu's do") {
  check_types(with_unknowns(), {
                                   {"l[0].id", "string"},
                                   {"l[*].id", "list(string)"},
                                   {"m.k", "number"},
                                   {"o.id", "string"},
                                   {"o[\"id\"]", "any"},
                                   {"o[*]", "any"},
                                   {"d.a[0]", "any"},
                                   {"[1][n]", "any"},
                                   {"[for x in l : 1]", "any"},
                                   {"{(s) = 1}", "any"},
                                   {"try(s, 1)", "any"},
                                   {"can(s)", "bool"},
                                   {"b ? 1 : s", "string"},
                                   {"b ? d : s", "any"},
                                   {"d + 1", "number"},
                                   {"upper(d)", "string"},
                                   {"max(d...)", "any"},
                                   {"b ? null : m", "map(number)"},
                               });
}

TEST_CASE("refinements settle some questions early") {
  check_values(with_unknowns(), {
                                    {R"("a-${s}" == null)", "false"},
                                    {R"("a-${s}" == "b-1")", "false"},
                                    {R"("a-${s}" == "a-1")", "(unknown)"},
                                    {"s == null", "(unknown)"},
                                    {"s == 1", "false"},
                                    {"n + 1 != null", "true"},
                                    {"(b ? 1 : 2) < 3", "true"},
                                    {"(b ? 1 : 2) < 2", "(unknown)"},
                                    {"(b ? 1 : 2) >= 3", "false"},
                                    {"b ? 1 : 1", "1"},
                                    {"b ? tolist([1]) : tolist([2])", "tolist([(unknown)])"},
                                    {"length(l) < 0", "(unknown)"},
                                    {"length(l) < -1", "false"},
                                    {"b && false", "false"},
                                    {"[1, s] == [2, s]", "false"},
                                    {"o.name", "error: the object has no attribute"},
                                });
}

TEST_CASE("marks pass to what is computed") {
  World world = with_unknowns();
  world.bind("brief", Value::string("x").marked({.ephemeral = true}));
  check_values(world, {
                          {"[1, sensitive(2)]", "[1, (sensitive)]"},
                          {"[1, sensitive(2)][0]", "1"},
                          {"sensitive([1])[0]", "(sensitive)"},
                          {"[1][sensitive(0)]", "(sensitive)"},
                          {"[sensitive(1)] == []", "(sensitive)"},
                          {"true ? 1 : sensitive(2)", "(sensitive)"},
                          {"b ? 1 : sensitive(2)", "(sensitive)"},
                          {"[for x in sensitive(l) : 1]", "(sensitive)"},
                          {"[for x in [1] : x if sensitive(false)]", "(sensitive)"},
                          {"{(brief) = 1}", "(ephemeral)"},
                          {R"("${s}${brief}")", "(ephemeral)"},
                          {R"("%{for x in [brief]}${x}%{endfor}")", "(ephemeral)"},
                          {R"(join("", [brief]))", "(ephemeral)"},
                          {"max(sensitive([1])...)", "(sensitive)"},
                      });
}

TEST_CASE("origins are those of the leaves that were used") {
  World world;
  const auto from = [](DependencyId id, const Value& value) { return value.marked({.origins = Dependencies(id)}); };
  world.bind("a", Value::object({{"x", from(1, constant("{id = \"x\"}"))}, {"y", from(2, constant("{id = \"y\"}"))}}));
  world.bind("u", from(3, Value::unknown(Type::string())));
  check_rows({{"a.x.id", "1"},
              {"upper(a.y.id)", "2"},
              {"a[a.x.id].id", "1"},
              {"{x = 1}[a.x.id]", "1"},
              {"[for v in a : v.id]", "12"},
              {"[for v in a : v.id][1]", "2"},
              {"try(u, 1)", "3"},
              {"{(u) = a.x}", "13"},
              {"-u", "3"},
              {"toset([a.x.id, u])", "13"},
              {"tostring(u)", "3"}},
             [&](const std::string& text) {
               std::string ids;
               for (const DependencyId id : world.run(text).value().deep_marks().origins.ids()) {
                 ids += std::to_string(id);
               }
               return ids;
             });
}

TEST_CASE("no diagnostic shows a secret") {
  const Marks marks = GENERATE(Marks{.sensitive = true}, Marks{.ephemeral = true});
  World world;
  world.bind("text", Value::string("canary").marked(marks));
  world.bind("count", Value::number(7741).marked(marks));
  world.bind("keyed", constant(R"({canary = "canary", other = ["canary"]})").marked(marks));
  world.bind("twice", constant(R"(["canary", "canary"])").marked(marks));
  for (const char* text : {"{}[text]",
                           "tomap({a = 1})[text]",
                           "[1][count]",
                           "[1][text]",
                           "keyed.canar",
                           "text + 1",
                           "tonumber(text)",
                           "{for x in twice : x => 1}",
                           "{for x in [text, nonsensitive(text)] : x => 1}",
                           "[for x in twice : {}[x]]",
                           "[for k, v in keyed : tonumber(k)]",
                           "[for x in twice : file(x)]",
                           "[for x in twice : try(cidrhost(x, 1))]",
                           "true ? keyed : 1",
                           "true ? keyed : {(text) = [], other = []}",
                           "false ? keyed : tomap({})",
                           "coalesce(tomap({a = {}}), keyed)",
                           "tomap(keyed)",
                           "sum(twice...)",
                           "lookup({}, text)",
                           "regex(\"(${text}\", \"\")",
                           "[for x in [keyed] : join(\"\", x)]",
                           "jsondecode(text)"}) {
    INFO(text);
    const Checked<Value> result = world.run(text);
    REQUIRE_FALSE(result);
    CHECK_THAT(render(result.error(), Quote::nothing), !Catch::Contains("canary") && !Catch::Contains("7741"));
  }
}

TEST_CASE("a diagnostic points at the place, once") {
  const Checked<Value> result = World().run("[for i in range(1000) : {name = i}.nme]");
  REQUIRE(result.error().size() == 1);
  CHECK(result.error().front().range.text() == ".nme");
  CHECK(result.error().front().detail == "Did you mean \"name\"?");
}

TEST_CASE("arms that do not agree are told apart where they differ") {
  check_rows({{"true ? {a = [1]} : {a = [[]]}", R"(At ["a"][0], the first has type number, and the second tuple.)"},
              {"true ? {a = 1, b = []} : {}", "The objects have different attributes, which are not all of one type."}},
             [](const std::string& text) { return World().run(text).error().front().detail; });
}

TEST_CASE("try does not hide a limit") {
  World world;
  world.bind("wide", Value::tuple(std::vector(1000, Value::string(std::string(1000, 'x')))));
  CHECK_THAT(world.show("try([for a in wide : wide], 1)"), Catch::StartsWith("error: a value may take at most"));
}

TEST_CASE("a function is spared what it does not accept") {
  Function echo{.parameters = {{"text", Type::string()}, {"anything"}}, .returns = Type::string(), .never_null = true};
  echo.run = [](const Invocation& given) -> Attempt<Value> {
    CHECK((given[0].is_present() && !given[0].contains_marks() && !given[1].contains_marks()));
    return given[0].as_string() == "bad" ? Attempt<Value>(Problem{"refused", "bad"}) : given[0];
  };
  const World world = with_unknowns();
  const auto run = [&](const std::string& text) {
    const Value arguments = world.run(text).value();
    return call(echo, {arguments.elements().begin(), arguments.elements().end()}, world);
  };
  CHECK(run("[1, 1]").value() == Value::string("1"));
  CHECK(run("[1, [sensitive(1)]]").value().is_sensitive());
  CHECK(run("[s, 1]").value() == Value::unknown(Type::string()).not_null());
  CHECK(run("[1, d]").value() == Value::unknown());
  CHECK(run("[1, null]").error().argument == 1);
  CHECK(run("[\"bad\", 1]").error().describe() == "refused: bad");
  CHECK(run("[\"bad\", sensitive(1)]").error().describe() == "refused");
}

TEST_CASE("references are those that no loop binds, in any branch") {
  const SourcePtr source = Source::make("test", "true ? [for k, v in v.a : f(k, v, w[k]) if x[*].y] : {k = g(k.b)}");
  const ExpressionPtr expression = parse_expression(*source).value();
  std::string found;
  for (const Traversal* traversal : references(*expression)) {
    found += std::string(traversal->range.text()) + " ";
  }
  CHECK(found == "v.a w x k.b ");
  CHECK(calls(*expression).size() == 2);
}

}  // namespace
}  // namespace costack::hcl::testing
