// PCL's built-in functions.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

constexpr std::size_t many = -1;

struct Function {
  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  // If its types are always the same, those of its parameters and then of its result: s(tring), i(nt), a(sset),
  // z (archive), v(alue), r(esource), and capitals for lists of those.
  std::string_view signature{};
};

constexpr std::array<Function, 40> functions{{
    {"assetArchive", 1, 1},
    {"call", 2, 3},
    {"can", 1, 1},
    {"cwd", 0, 0, "s"},
    {"element", 2, 2},
    {"entries", 1, 1},
    {"fileArchive", 1, 1, "sz"},
    {"fileAsset", 1, 1, "sa"},
    {"filebase64", 1, 1, "ss"},
    {"filebase64sha256", 1, 1, "ss"},
    {"fromBase64", 1, 1, "ss"},
    {"getOutput", 2, 2},
    {"invoke", 1, many},
    {"join", 2, 2, "sSs"},
    {"length", 1, 1},
    {"lookup", 2, 3},
    {"max", 1, many},
    {"min", 1, many},
    {"notImplemented", 1, 1, "sv"},
    {"organization", 0, 0, "s"},
    {"project", 0, 0, "s"},
    {"pulumiResourceName", 1, 1, "rs"},
    {"pulumiResourceType", 1, 1, "rs"},
    {"range", 1, 2, "iiI"},
    {"readFile", 1, 1, "ss"},
    {"recover", 2, 2},
    {"remoteArchive", 1, 1, "sz"},
    {"remoteAsset", 1, 1, "sa"},
    {"resourceExists", 2, 3},
    {"rootDirectory", 0, 0, "s"},
    {"secret", 1, 1},
    {"sha1", 1, 1, "ss"},
    {"singleOrNone", 1, 1},
    {"split", 2, 2, "ssS"},
    {"stack", 0, 0, "s"},
    {"stringAsset", 1, 1, "sa"},
    {"toBase64", 1, 1, "ss"},
    {"toJSON", 1, 1, "vs"},
    {"try", 1, many},
    {"unsecret", 1, 1},
}};

const Type* type_of(Types& types, char letter) {
  constexpr std::array kinds{Kind::string, Kind::integer, Kind::asset, Kind::archive, Kind::any, Kind::resource};
  if (letter == 'S' || letter == 'I') {
    return types.list(types.of(letter == 'S' ? Kind::string : Kind::integer));
  }
  return types.of(kinds.at(std::string_view("siazvr").find(letter)));
}

const Function& find_function(const hcl::Call& call) {
  const auto* found = std::ranges::find(functions, call.name, &Function::name);
  if (found == functions.end()) {
    std::array<std::string_view, functions.size()> names;
    std::ranges::transform(functions, names.begin(), &Function::name);
    fail(call.name_range, fmt::format("PCL has no function {}", hcl::quote(call.name)), hcl::suggest(call.name, names));
  }
  return *found;
}

void check_count(const hcl::Call& call, const Function& function, std::size_t count) {
  if (count < function.fewest || count > function.most) {
    const bool is_few = count < function.fewest;
    const std::size_t bound = is_few ? function.fewest : function.most;
    fail(call.name_range, fmt::format("{} takes {}{} argument{}, and is given {}", call.name,
                                      function.fewest == function.most ? "" : (is_few ? "at least " : "at most "),
                                      bound, bound == 1 ? "" : "s", count));
  }
}

// Whether merely naming it can throw.
bool may_throw(const Expr* expression) {
  const Op op = expression->op;
  return op != Op::literal && op != Op::variable && !(op == Op::field && !may_throw(expression->operands.front()));
}

}  // namespace

const Expr* Binder::bind_call(const hcl::Call& call) {
  const Function& function = find_function(call);
  const std::string& name = call.name;
  const bool is_extreme = name == "min" || name == "max";
  const bool is_lazy = name == "try" || name == "can" || name == "recover";
  if (is_lazy && !call.expand_last) {
    check_count(call, function, call.arguments.size());
    return name == "recover" ? bind_recover(call) : bind_try(call);
  }
  Exprs arguments;
  for (const hcl::ExpressionPtr& argument : call.arguments) {
    arguments.push_back(bind(*argument));
  }
  bool expands = call.expand_last && !arguments.empty();
  if (expands && !is_lazy && arguments.back()->op == Op::list) {
    const Exprs& rest = arguments.back()->written;
    arguments.pop_back();
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    expands = false;
  } else if (expands && !is_extreme) {
    fail(arguments.back()->range, fmt::format("this cannot be spread over the arguments of {}", name),
         "Write them out.");
  }
  check_count(call, function, arguments.size());
  if (is_extreme) {
    return bind_extreme(name, std::move(arguments), expands);
  }
  if (name == "invoke" || name == "call" || name == "resourceExists") {
    return name == "invoke" ? bind_invoke(call, arguments)
                            : (name == "call" ? bind_method(arguments) : bind_exists(arguments));
  }
  if (name == "secret" || name == "unsecret") {
    const Expr* value = build_.settle(arguments.front());
    value = value->is(Kind::null) ? build_.convert(value, Kind::any) : value;
    return name == "unsecret" && !value->is(Kind::output)
               ? value
               : build_.make(Op::builtin, types_.output(value->type), {value}, name);
  }
  if (function.signature.empty()) {
    return bind_collection_call(name, arguments);
  }
  Waits waits;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    arguments[index] =
        build_.convert(build_.await_all(arguments[index], waits), type_of(types_, function.signature[index]));
  }
  return build_.finish(
      waits, build_.make(Op::builtin, type_of(types_, function.signature.back()), std::move(arguments), name));
}

const Expr* Binder::bind_collection_call(const std::string& name, const Exprs& arguments) {
  Waits waits;
  const Type* any = types_.of(Kind::any);
  const Expr* first = build_.await(arguments.front(), waits);
  const auto second = [&](Kind kind) { return build_.convert(build_.await_all(arguments[1], waits), kind); };
  const auto result = [&](const Type* type, Exprs operands) {
    return build_.finish(waits, build_.make(Op::builtin, type, std::move(operands), name));
  };
  const auto as = [&](Kind kind) {
    const Expr* collection = build_.iterable(first);
    if (!collection->is(kind) && !collection->is(Kind::any)) {
      mismatch(first, kind == Kind::list ? "a list" : "a map");
    }
    return collection->is(kind) ? collection
                                : build_.convert(collection, kind == Kind::list ? types_.list(any) : types_.map(any));
  };
  if (name == "assetArchive") {
    return result(types_.of(Kind::archive),
                  {build_.convert(build_.await_all(first, waits), types_.map(types_.asset_or_archive()))});
  }
  if (name == "getOutput") {
    first = build_.unwrap(first);
    if (first->type->token != stack_reference_token) {
      mismatch(first, "a stack reference");
    }
    return result(types_.output(any), {first, second(Kind::string)});
  }
  if (name == "length") {
    first = build_.unwrap(first);
    return result(types_.of(Kind::integer), {types_.underlying(first->type)->is(Kind::string) || first->is(Kind::object)
                                                 ? build_.convert(first, any)
                                                 : build_.iterable(first)});
  }
  if (name == "entries") {
    const Builder::Loop shape = build_.begin_loop(first, "key", "value");
    const Type* entry = types_.record({{"key", shape.key->type}, {"value", shape.value->type}}, Type::Form::entry);
    return result(types_.list(entry), {shape.collection});
  }
  if (name == "element") {
    const Expr* list = as(Kind::list);
    return result(list->type->element, {list, second(Kind::integer)});
  }
  if (name == "singleOrNone") {
    first = build_.await_all(first, waits);
    const Expr* list = as(Kind::list);
    return result(types_.optional(list->type->element), {list});
  }
  if (arguments.size() == 2) {
    return build_.finish(waits, build_.index(first, second(Kind::string)));
  }
  const Expr* map = as(Kind::map);
  const Type* common = types_.unify(map->type->element, arguments[2]->type);
  common = common->is(Kind::null) ? any : common;
  return result(common,
                {build_.convert(map, types_.map(common)), second(Kind::string), build_.convert(arguments[2], common)});
}

// Its operands are a list of numbers that is written out, and perhaps another before that.
const Expr* Binder::bind_extreme(const std::string& name, Exprs arguments, bool expands_last) {
  Waits waits;
  Exprs operands;
  const Type* common = types_.of(Kind::integer);
  if (expands_last) {
    const Expr* rest = operands.emplace_back(build_.iterable(build_.await_all(arguments.back(), waits)));
    common = rest->type == types_.list(common) ? common : types_.of(Kind::number);
    arguments.pop_back();
  }
  for (const Expr*& argument : arguments) {
    argument = numeric(build_.await_all(argument, waits));
    common = types_.unify(common, argument->type);
  }
  operands.push_back(build_.list(std::move(arguments)));
  for (const Expr*& operand : operands) {
    operand = build_.convert(operand, types_.list(common));
  }
  return build_.finish(waits, build_.make(Op::builtin, common, std::move(operands), name));
}

// Only what is computed from an output is tried. If the output itself fails, so does the result.
const Expr* Binder::bind_try(const hcl::Call& call) {
  const bool is_can = call.name == "can";
  Exprs choices;
  for (const hcl::ExpressionPtr& argument : call.arguments) {
    const bool was_trying =
        std::exchange(build_.is_trying, build_.is_trying || is_can || &argument != &call.arguments.back());
    choices.push_back(bind(*argument));
    build_.is_trying = was_trying;
  }
  const auto either = [this](const Expr* first, const Expr* second) {
    if (!may_throw(first)) {
      return first;
    }
    const Type* common = types_.unify(first->type, second->type);
    common = common->is(Kind::null) ? types_.of(Kind::any) : common;
    return build_.make(Op::attempt, common, {build_.convert(first, common), build_.convert(second, common)});
  };
  const Expr* rest = is_can ? build_.constant(false) : choices.back();
  for (auto choice = choices.rbegin() + (is_can ? 0 : 1); choice != choices.rend(); ++choice) {
    Waits waits;
    const Expr* body = *choice;
    if (body->op == Op::apply) {
      waits = {{body->operands.begin(), body->operands.end() - 1}, body->variables};
      body = body->operands.back();
    }
    const Expr* tried = build_.finish(waits, is_can ? build_.make(Op::can, rest->type, {body}) : either(body, rest));
    rest = std::ranges::any_of(waits.sources, may_throw) ? either(tried, rest) : tried;
  }
  return rest;
}

const Expr* Binder::bind_recover(const hcl::Call& call) {
  const Expr* value = bind(*call.arguments.front());
  const Variable* error = build_.variable("error", types_.of(Kind::string));
  Scope scope(*this);
  scope.define("error", build_.refer(error));
  const Expr* substitute = bind(*call.arguments.back());
  const Type* common = types_.plain(types_.unify(value->type, substitute->type));
  common = common->is(Kind::null) ? types_.of(Kind::any) : common;
  if (!value->is(Kind::output)) {
    // In a callback, what it throws is the failure of an output.
    Waits waits;
    static_cast<void>(build_.await(
        build_.make(Op::builtin, types_.output(types_.of(Kind::boolean)), {build_.constant(true)}, "__ready"), waits));
    value = build_.finish(waits, value);
  }
  return build_.make(
      {.op = Op::recover,
       .type = types_.output(common),
       .operands = {build_.convert(value, types_.output(common)), build_.convert_lifted(substitute, common)},
       .variables = {error}});
}

}  // namespace costack::pcl
