#include "hcl/eval/infer.hpp"

#include <cstdlib>
#include <random>

#include "harness.hpp"

namespace costack::hcl::testing {
namespace {

/// A name, the type that inference is given for it, and values that fit that type.
struct Input {
  std::string name;
  std::string type;
  std::vector<std::string> values;
};

const std::vector<Input> inputs = {
    {"b", "bool", {"true", "false"}},
    {"n", "number", {"0", "1", "2", "null", "tonumber(null)"}},
    {"s", "string", {R"("a")", R"("id")", R"("1")", R"("")", "null", "tostring(null)"}},
    {"d", "any", {"1", R"("a")", "true", "null", "[]", "[1]", R"([["a"]])", "{}", R"({id = "x"})", R"(toset(["a"]))"}},
    {"l", "list(string)", {"[]", R"(["a"])", R"(tolist(["a", "b"]))", R"(["a", null])", "null"}},
    {"t", "set(number)", {"toset([1, 2])", "setsubtract([1], [1])", "null"}},
    {"m", "map(number)", {"{}", "{a = 1}", "tomap({a = 1, id = 2})", "null"}},
    {"o", "object({id = string, n = number})", {R"({id = "x", n = 1})", "{id = null, n = null}", "null"}},
    {"r",
     "list(object({id = string, tags = map(string)}))",
     {"[]", R"([{id = "x", tags = {}}])", R"([{id = "x", tags = tomap({a = "b"})}, {id = "y", tags = null}])"}},
};

World inferring() {
  World world(Mode::infer);
  for (const Input& input : inputs) {
    bind_unknowns(world, {{input.name, input.type}});
  }
  return world;
}

TEST_CASE("inference sees through what loses a type in OpenTofu") {
  check_types(inferring(),
              {
                  {"try(r[0].id, null)", "string"},
                  {R"(try(r[0].id, ""))", "string"},
                  {"try(r[0].tags, {})", "map(string)"},
                  {"try(r[0].missing, 1)", "number"},
                  {"try(1, s)", "number"},
                  {"[for x in r : x.id if x.id != null]", "list(string)"},
                  {"{for i, x in r : x.id => i}", "map(number)"},
                  {"{for x in r : x.id => x.tags...}", "map(list(map(string)))"},
                  {"[for k, v in m : {key = k, value = v}]", "list(object({key = string, value = number}))"},
                  {"[for x in d : upper(x)]", "list(string)"},
                  {"flatten([for x in r : [x.id, [s]]])", "list(string)"},
                  {"o[*].n", "list(number)"},
                  {R"(o["n"])", "number"},
                  {"[1, 2][n]", "number"},
                  {"{(s) = 1}", "map(number)"},
                  {"b ? l : []", "list(string)"},
                  {R"(b ? d : "none")", "string"},
                  {"merge(m, {a = 1})", "map(number)"},
                  {"merge([for x in r : x.tags]...)", "map(string)"},
                  {"merge({a = s}, {b = n})", "object({a = string, b = number})"},
                  {R"(concat(r[*].id, [""]))", "list(string)"},
                  {"element(coalescelist(l, [s]), n)", "string"},
                  {"lookup(m, s, 0)", "number"},
                  {"one(r[*].tags)", "map(string)"},
                  {"zipmap(l, values(m))", "map(number)"},
                  {R"x(regex("(?P<a>.)", s))x", "object({a = string})"},
                  {"length(d)", "number"},
                  {"format(d, d)", "string"},
              });
}

TEST_CASE("inference says any where a narrower answer could be wrong, and never fails") {
  check_types(inferring(), {
                               {"try(r[0].id, 0)", "any"},
                               {"try(d.id, s)", "any"},
                               {"try(t, [])", "any"},
                               {"length(l) == 0 ? 0 : l[0]", "any"},
                               {"l == [] ? 1 : true", "any"},
                               {"b ? [d] : [1]", "tuple([any])"},
                               {"flatten([d, [s]])", "list(any)"},
                               {"merge(o, {a = 1})", "map(any)"},
                               {"coalesce(d, 1)", "any"},
                               {"jsondecode(s)", "any"},
                               {R"(try(file("absent"), 1))", "any"},
                               {"o.missing", "any"},
                               {"nothing(nobody)", "any"},
                           });
  const Value mixed = inferring().run("[d, 1]").value();
  CHECK(infer_conformed(mixed, {type("list(any)")}).type() == type("list(any)"));
  CHECK(infer_conformed(inferring().run("[n, 1]").value(), {type("set(any)")}).type() == type("set(number)"));
}

class Generator {
 public:
  explicit Generator(std::mt19937& random) : random_(random) {}

  /// In a form, `@` is an expression, and `#` one in which a loop has bound `k` and `v`.
  std::string expression(int depth, bool in_loop = false) {
    static const std::vector<std::string> leaves = {"b",
                                                    "n",
                                                    "s",
                                                    "d",
                                                    "l",
                                                    "t",
                                                    "m",
                                                    "o",
                                                    "r",
                                                    "l",
                                                    "m",
                                                    "r",
                                                    "1",
                                                    "0",
                                                    R"("a")",
                                                    R"("id")",
                                                    "true",
                                                    "null",
                                                    "[]",
                                                    "{}",
                                                    "l[0]",
                                                    "r[0]",
                                                    "o.id",
                                                    "m.a",
                                                    "r[*].id",
                                                    "tolist([1])",
                                                    "sort([])",
                                                    "tolist([])",
                                                    "tostring(null)",
                                                    R"(tomap({a = "x"}))"};
    static const std::vector<std::string> forms = {"[@]",
                                                   "[@, @]",
                                                   "{a = @}",
                                                   "{id = @, n = @}",
                                                   "{(@) = @}",
                                                   "(@).id",
                                                   "(@).a",
                                                   "(@)[0]",
                                                   "(@)[@]",
                                                   "(@)[*]",
                                                   "(@)[*].id",
                                                   "(b ? @ : @)",
                                                   "(b ? @ : @)",
                                                   "(true ? @ : @)",
                                                   "(@ == @ ? @ : @)",
                                                   "(can(@) ? @ : @)",
                                                   "(@ + @)",
                                                   "(@ && @)",
                                                   "(@ != @)",
                                                   R"("x${@}")",
                                                   "try(@, @)",
                                                   "try(@, @)",
                                                   "try(@, @, @)",
                                                   "can(@)",
                                                   "[for k, v in @ : #]",
                                                   "[for k, v in @ : # if # != #]",
                                                   "{for k, v in @ : k => #}",
                                                   "{for k, v in @ : # => #...}",
                                                   "flatten(@)",
                                                   "flatten([@, @])",
                                                   "merge(@, @)",
                                                   "merge(@...)",
                                                   "concat(@, @)",
                                                   "concat(@...)",
                                                   "coalesce(@, @)",
                                                   "coalesce(@...)",
                                                   "coalescelist(@, @)",
                                                   "lookup(@, s, @)",
                                                   R"(lookup(@, "a", @))",
                                                   "element(@, n)",
                                                   "one(@)",
                                                   "values(@)",
                                                   "keys(@)",
                                                   "zipmap(l, @)",
                                                   "tolist(@)",
                                                   "toset(@)",
                                                   "tomap(@)",
                                                   "tostring(@)",
                                                   "distinct(@)",
                                                   "reverse(@)",
                                                   "slice(@, 0, 1)",
                                                   "chunklist(@, 1)",
                                                   "setunion(@, @)",
                                                   "setintersection(@, @)",
                                                   "setsubtract(@, @)",
                                                   "setproduct(@, @)",
                                                   "matchkeys(@, l, l)",
                                                   "length(@)",
                                                   "sum(@)",
                                                   "compact(@)",
                                                   "sort(@)",
                                                   "contains(@, @)",
                                                   "index(@, @)",
                                                   "sensitive(@)",
                                                   "issensitive(@)",
                                                   "ephemeralasnull(@)",
                                                   "jsonencode(@)"};
    if (depth == 0 || random_() % 5 == 0) {
      return in_loop && random_() % 2 == 0 ? pick({"k", "v", "v", "v.id"}) : pick(leaves);
    }
    std::string text;
    for (const char letter : pick(forms)) {
      text += letter == '@' || letter == '#' ? expression(depth - 1, in_loop || letter == '#') : std::string(1, letter);
    }
    return text;
  }

  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

 private:
  std::mt19937& random_;
};

/// What is known must be so, and the rest must fit.
bool bears_out(const Value& actual, const Value& inferred) {
  if (inferred.is_wholly_known()) {
    return actual.deeply_unmarked() == inferred.deeply_unmarked();
  }
  return fits(actual, inferred.type()) && (inferred.could_be_null() || !actual.is_null()) &&
         (inferred.is_unknown() || std::ranges::equal(actual.elements(), inferred.elements(), bears_out));
}

TEST_CASE("no value contradicts what was inferred of its expression") {
  const char* wanted = std::getenv("COSTACK_INFERENCE_CASES");
  const int cases = wanted != nullptr ? std::stoi(wanted) : 20'000;
  std::mt19937 random(5);
  Generator generator(random);
  std::vector<World> worlds(24);
  for (World& world : worlds) {
    for (const Input& input : inputs) {
      world.bind(input.name, constant(generator.pick(input.values)));
    }
  }
  const World abstract = inferring();
  int informative = 0;
  for (int round = 0; round < cases; ++round) {
    const SourcePtr source = Source::make("test", generator.expression(1 + round % 3));
    const ExpressionPtr expression = parse_expression(*source).value();
    const Value inferred = evaluate(*expression, abstract).value();
    bool compared = false;
    for (const World& world : inferred == Value::unknown() ? std::span<World>() : worlds) {
      const Checked<Value> actual = evaluate(*expression, world);
      compared |= actual.has_value();
      if (actual && !bears_out(actual.value(), inferred)) {
        FAIL_CHECK(source->text() << " gave " << Catch::Detail::stringify(actual.value().deeply_unmarked()) << ", not "
                                  << Catch::Detail::stringify(inferred));
        break;
      }
    }
    informative += compared ? 1 : 0;
  }
  CHECK(informative > cases / 5);
}

}  // namespace
}  // namespace costack::hcl::testing
