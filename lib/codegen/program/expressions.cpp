// Values, their parts, and operators.

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"

namespace costack::codegen {
namespace {

using pcl::Kind;
using pcl::Op;
using Binding = Code::Binding;

std::optional<std::int64_t> if_small(std::int64_t number) {
  constexpr std::int64_t limit = std::numeric_limits<int>::max();
  return number >= -limit && number <= limit ? std::optional(number) : std::nullopt;
}

Binding binding_of(const std::string& symbol) {
  if (symbol == "&&" || symbol == "||") {
    return symbol == "&&" ? Binding::conjunction : Binding::disjunction;
  }
  if (symbol == "+" || symbol == "-") {
    return Binding::sum;
  }
  return symbol == "*" || symbol == "/" ? Binding::product : Binding::comparison;
}

Code part_of(const Code& whole, Doc doc) {
  return {.doc = std::move(doc), .is_lvalue = whole.is_lvalue, .dangles = !whole.is_lvalue};
}

const pcl::Type& held_by(const pcl::Type& type) {
  return type.is(Kind::output) || type.is(Kind::optional) ? held_by(*type.element) : type;
}

}  // namespace

Code Writer::exact(const Expr& expression) { return exact(write(expression), *expression.type); }

Code Writer::exact(Code code, const pcl::Type& type) {
  if (code.is_exact) {
    return code;
  }
  return {.doc = type.is(Kind::integer) ? spell(type) + "{" + code.doc + "}" : spell(type) + "(" + code.doc + ")"};
}

Code Writer::write(const Expr& expression) {
  place = expression.range;
  const pcl::Exprs& operands = expression.operands;
  switch (expression.op) {
    case Op::literal:
      return write_literal(expression);
    case Op::variable:
      return use(expression.variables.front());
    case Op::self:
      return self();
    case Op::list:
    case Op::object:
      return write_collection(expression);
    case Op::arguments:
      return write_arguments(expression);
    case Op::options:
      return write_options(expression);
    case Op::field:
      return write_field(expression);
    case Op::index:
      return write_index(expression);
    case Op::unwrap: {
      const Code maybe = exact(*operands.front());
      return part_of(maybe, maybe.within(Binding::postfix) + ".value()");
    }
    case Op::is_null: {
      const bool is_optional = operands.front()->is(Kind::optional);
      const Doc test = receiver(*operands.front()) + (is_optional ? ".has_value()" : ".is_null()");
      return is_optional == expression.name.empty() ? Code{"!" + test, Binding::unary} : Code{test};
    }
    case Op::operation:
      return write_operation(expression);
    case Op::choice:
      return write_choice(expression);
    case Op::text:
      return write_text(expression);
    case Op::cast:
    case Op::convert:
    case Op::ready:
      return write_conversion(expression);
    case Op::builtin:
      return write_builtin(expression);
    case Op::invoke:
    case Op::call:
    case Op::exists:
      return write_invoke(expression);
    case Op::declare:
      return {write_declaration(expression)};
    default:
      return write_control(expression);
  }
}

Code Writer::write_literal(const Expr& expression) {
  const Value& value = expression.constant;
  switch (expression.type->kind) {
    case Kind::boolean:
      return {value.as_bool() ? "true" : "false"};
    case Kind::string:
      return {.doc = string_literal(value.as_string()), .is_exact = false};
    case Kind::enumeration:
      return {spelling_.enumerator(*expression.type, value)};
    case Kind::integer: {
      const std::int64_t number = value.as_number().to_int64().value();
      const bool is_least = number == std::numeric_limits<std::int64_t>::min();
      return {.doc = is_least ? fmt::format("({} - 1)", number + 1) : std::to_string(number),
              .binding = number < 0 ? Binding::unary : Binding::postfix,
              .is_exact = false,
              .small = if_small(number)};
    }
    case Kind::number: {
      const std::string digits = fmt::format("{}", value.as_number().nearest_double());
      return {digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : ""),
              digits.starts_with('-') ? Binding::unary : Binding::postfix};
    }
    case Kind::arguments:
      return {.doc = fmt::format("sdk::unchecked<{}>(nullptr)", spell(*expression.type)), .bare = "sdk::unset"};
    case Kind::initialiser:
      return {"sdk::unset"};
    default:
      return {.doc = expression.is(Kind::optional) ? "std::nullopt" : "nullptr", .is_exact = false};
  }
}

Doc Writer::write_item(const Expr& collection, const Expr& item) {
  if (collection.is(Kind::tuple)) {
    return exact(item).doc;
  }
  const Code code = write(item);
  if (collection.is(Kind::any) || collection.is(Kind::loose)) {
    return code.as_input();
  }
  if (!collection.is(Kind::initialiser)) {
    return item.is(Kind::arguments) ? code.doc : code.bare_or_whole();
  }
  const bool is_implied = item.op == Op::arguments && !item.is_alternative && !item.keys.empty() &&
                          (!item.type->is_plain || spelling_.shape(*item.type->object).in_plain_slot);
  return is_implied ? code.bare_or_whole() : code.as_input();
}

Code Writer::write_collection(const Expr& expression) {
  const pcl::Type& type = *expression.type;
  const bool is_list = expression.op == Op::list;
  const bool is_struct = type.is(Kind::record) && !type.is_map();
  std::vector<std::size_t> order(expression.operands.size());
  std::iota(order.begin(), order.end(), 0);
  if (is_struct) {
    std::ranges::sort(order, {}, [&](std::size_t index) -> const std::string& { return expression.keys[index]; });
  }
  Docs items;
  std::vector<std::string> comments;
  for (const std::size_t index : order) {
    const Doc item = write_item(expression, *expression.operands[index]);
    if (is_list) {
      items.push_back(item);
    } else {
      const std::string& key = expression.keys[index];
      items.push_back(is_struct ? "." + spelling_.member(type, key) + " = " + item
                                : "{" + Doc::words({string_literal(key) + ",", item}) + "}");
      comments.push_back(expression.comments.at(index));
    }
  }
  const Doc braces = Doc::braces(items, std::move(comments));
  const char* const untyped = is_list ? "Array" : "Map";
  // An empty list does not say what it is.
  if (type.is(Kind::initialiser)) {
    return {.doc = items.empty() ? untyped + braces : braces, .bare = braces};
  }
  const bool is_value = type.is(Kind::any) || type.is(Kind::loose);
  if (!is_value && !(type.element != nullptr && spell(*type.element) == "Value" && is_list)) {
    return {.doc = spell(type) + braces, .bare = braces};
  }
  // Braces around one array would only copy it.
  const Expr* only = is_list && expression.written.size() == 1 ? expression.written.front() : nullptr;
  const bool is_ambiguous =
      only != nullptr && !only->type->is_scalar() && only->op != Op::object && !only->is(Kind::null);
  return {.doc = is_ambiguous ? Doc::call("array_of", items) : untyped + braces, .is_exact = !is_value};
}

Code Writer::write_field(const Expr& expression) {
  const pcl::Type& owner = held_by(*expression.operands.front()->type);
  const std::string& name = expression.name;
  const Code whole = exact(*expression.operands.front());
  const Doc source = whole.within(Binding::postfix);
  if (owner.is(Kind::event)) {
    const std::string member = "." + snake_case(name);
    if (expression.is(Kind::output)) {
      return {context() + ".resolve(Map(" + source + member + "))"};
    }
    return {name == "urn" || name == "id" ? source + member : "std::string(" + source + ".urn" + member + "())"};
  }
  if (const std::string member = spelling_.member(owner, name); !member.empty()) {
    return owner.is(Kind::record) || owner.module != nullptr ? part_of(whole, source + "." + member)
                                                             : Code{source + "." + member + "()"};
  }
  if (name == "id" && owner.resource == nullptr && owner.token.empty()) {
    return {source + ".as<CustomResource>().value().id()"};
  }
  if (name == "id" || name == "urn") {
    const char* const base = name == "id" ? "costack::CustomResource::" : "costack::Resource::";
    return {source + fmt::format(".{}{}()", spelling_.hides(owner, name) ? base : "", name)};
  }
  if (owner.token == pcl::stash_token) {
    return {source + (name == "input" ? ".input()" : ".kept()")};
  }
  return {Doc::call(source + ".output<" + spell(*expression.type->element) + ">", {string_literal(name)})};
}

Code Writer::write_index(const Expr& expression) {
  const Expr& collection = *expression.operands.front();
  const Code whole = exact(collection);
  const Doc key = write(*expression.operands.back()).doc;
  if (collection.is(Kind::any)) {
    return {Doc::call(spelling_.helper("at"), {whole.doc, key})};
  }
  if (collection.is(Kind::tuple)) {
    return part_of(whole, "std::get<" + key + ">(" + whole.doc + ")");
  }
  const Doc element = Doc::call(whole.within(Binding::postfix) + ".at", {key});
  if (collection.is(Kind::list) && expression.is(Kind::boolean) && !whole.is_lvalue) {
    return {"static_cast<bool>(" + element + ")"};
  }
  return collection.is(Kind::output) ? Code{element} : part_of(whole, element);
}

Code Writer::write_operation(const Expr& expression) {
  const std::string& symbol = expression.name;
  const pcl::Type& type = *expression.operands.front()->type;
  Code left = write(*expression.operands.front());
  if (expression.operands.size() == 1) {
    return {.doc = symbol + left.within(Binding::postfix),
            .binding = Binding::unary,
            .is_exact = left.is_exact,
            .small = left.small ? std::optional(-*left.small) : std::nullopt};
  }
  Code right = write(*expression.operands.back());
  if (symbol == "%") {
    return {Doc::call(spelling_.helper("remainder"), {exact(left, type).doc, exact(right, type).doc})};
  }
  // An `int` may overflow where the 64 bits of PCL's integers do not.
  std::optional<std::int64_t> small;
  if (left.small && right.small) {
    small =
        if_small(symbol == "*" ? *left.small * *right.small : *left.small + (symbol == "+" ? 1 : -1) * *right.small);
  }
  const bool is_integer = expression.is(Kind::integer);
  if (!type.is_primitive() && !type.is(Kind::optional)) {
    right = exact(right, type);
  }
  if (!left.is_exact && (!right.is_exact || !type.is_primitive()) &&
      !(type.is(Kind::integer) && (small || !is_integer))) {
    left = exact(left, type);
  }
  // Compilers ask for parentheses around `&&` inside `||`, and around `!` before a comparison.
  const Binding binding = binding_of(symbol);
  const Binding tighter =
      binding >= Binding::conjunction ? Binding::comparison : static_cast<Binding>(static_cast<int>(binding) - 1);
  const bool chains = left.binding == binding && binding != Binding::comparison;
  const Doc first =
      chains ? left.doc
             : left.within(type.is(Kind::boolean) && binding == Binding::comparison ? Binding::postfix : tighter);
  return {.doc = Doc::words({first + " " + symbol, right.within(tighter)}),
          .binding = binding,
          .is_exact = !(is_integer && small),
          .small = is_integer ? small : std::nullopt};
}

Code Writer::write_choice(const Expr& expression) {
  const Doc condition = write(*expression.operands[0]).within(Binding::disjunction);
  const bool is_lenient = expression.is(Kind::string) || expression.is(Kind::integer);
  const auto branch = [&](const Expr& part) { return is_lenient ? write(part) : exact(part); };
  const Code first = branch(*expression.operands[1]);
  Code second = branch(*expression.operands[2]);
  if (expression.operands[2]->op == Op::literal && (expression.is(Kind::optional) || expression.is(Kind::arguments))) {
    second.doc = write(*expression.operands[2]).bare_or_whole();
  }
  return {.doc = Doc::words({condition, "? " + first.within(Binding::disjunction), ": " + second.doc}),
          .binding = Binding::choice,
          .is_exact = first.is_exact || second.is_exact,
          .dangles = first.dangles || second.dangles};
}

Code Writer::write_text(const Expr& expression) {
  std::string pattern;
  Docs arguments(1);
  for (const Expr* part : expression.operands) {
    if (part->op == Op::literal && part->constant.as_string().find('\0') == std::string_view::npos) {
      for (const char letter : part->constant.as_string()) {
        pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
      }
    } else {
      pattern += "{}";
      arguments.push_back(write(*part).as_input());
    }
  }
  arguments.front() = string_literal(pattern);
  if (!expression.is(Kind::output)) {
    spelling_.preamble.library.insert("fmt/core.h");
  }
  return {Doc::call(expression.is(Kind::output) ? "format" : "fmt::format", std::move(arguments))};
}

Code Writer::write_conversion(const Expr& expression) {
  const Expr& operand = *expression.operands.front();
  const pcl::Type& type = *expression.type;
  if (expression.op == Op::ready) {
    return {Doc::call("ready", {operand.is(Kind::string) ? write(operand).doc : exact(operand).doc})};
  }
  const Code code = write(operand);
  if (expression.op == Op::convert && type.is(Kind::loose)) {
    return exact(code, type);
  }
  if (expression.op == Op::convert) {
    const std::string function = type.is(Kind::arguments) ? "sdk::unchecked" : spelling_.helper("convert");
    return {Doc::call(function + "<" + spell(type.is(Kind::output) ? *type.element : type) + ">", {code.doc})};
  }
  if (type.is(Kind::number)) {
    return {"static_cast<double>(" + code.doc + ")"};
  }
  // A conversion may be left to the compiler, but not two in a row.
  const bool is_second = type.is(Kind::one_of) || (type.is(Kind::optional) && type.element->is(Kind::one_of));
  const Code inner = is_second ? exact(code, *operand.type) : code;
  return {.doc = type.is(Kind::loose) ? inner.as_input() : inner.doc,
          .binding = inner.binding,
          .is_exact = inner.is_exact && (operand.is(Kind::any) || operand.is(Kind::nothing)),
          .dangles = inner.dangles};
}

}  // namespace costack::codegen
