#include <algorithm>

#include "hcl/syntax/parser.hpp"

namespace costack::hcl::parsing {
namespace {

// How tightly an operator binds two operands. 0 for anything else.
int strength(const Token& token) noexcept {
  if (token.symbol != Symbol::operation) {
    return 0;
  }
  switch (token.op) {
    case Operator::logical_or:
      return 1;
    case Operator::logical_and:
      return 2;
    case Operator::equal:
    case Operator::not_equal:
      return 3;
    case Operator::less:
    case Operator::less_equal:
    case Operator::greater:
    case Operator::greater_equal:
      return 4;
    case Operator::add:
    case Operator::subtract:
      return 5;
    case Operator::multiply:
    case Operator::divide:
    case Operator::modulo:
      return 6;
    default:
      return 0;
  }
}

// Attributes are looked up among strings, which are in normal form.
std::string attribute_name(std::string_view text) {
  const bool ascii = std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; });
  return ascii ? std::string(text) : Text(text).str();
}

// Settles a key that starts with the name `first`.
ObjectItem::KeyForm settle_key(Expression& key, const Token& first) {
  if (key.range == first.range) {
    key.node = Literal{Value::string(first.text)};
    return ObjectItem::KeyForm::name;
  }
  return key.as<Traversal>() != nullptr ? ObjectItem::KeyForm::dotted : ObjectItem::KeyForm::expression;
}

}  // namespace

Parsed Parser::expression() {
  Parsed first = operation(1);
  return at(Symbol::question) ? conditional(std::move(first)) : first;
}

Parsed Parser::conditional(Parsed condition) {
  const Level level(*this, lexer_.take().range, lexer_.newlines);
  Builder node = builder();
  const Range start = condition.range();
  Conditional made{.condition = node.child(std::move(condition)), .if_true = node.child(expression()), .if_false = {}};
  expect(Symbol::colon, "\":\" and the result for a false condition");
  made.if_false = node.child(expression());
  const Range range = start.through(made.if_false->range);
  return node.finish(std::move(made), range);
}

Parsed Parser::operation(int weakest) {
  Parsed left = operand();
  for (int found = strength(lexer_.peek()); found >= weakest; found = strength(lexer_.peek())) {
    const Token token = lexer_.take();
    const Level level(*this, token.range, lexer_.newlines);
    Parsed right = operation(found + 1);
    const Range range = left.range().through(right.range());
    Builder node = builder();
    left = node.finish(Binary{token.op, node.child(std::move(left)), node.child(std::move(right))}, range);
  }
  return left;
}

Parsed Parser::operand() {
  if (at(Operator::subtract) || at(Operator::logical_not)) {
    return unary();
  }
  const bool extend = at(Symbol::name);
  return suffixes(term(), extend);
}

Parsed Parser::unary() {
  const Token token = lexer_.take();
  const Level level(*this, token.range, lexer_.newlines);
  Builder node = builder();
  Unary made{token.op == Operator::subtract ? Operator::negate : token.op, node.child(operand())};
  const Range range = token.range.through(made.operand->range);
  return node.finish(std::move(made), range);
}

Parsed Parser::term() {
  switch (lexer_.peek().symbol) {
    case Symbol::name:
      return named();
    case Symbol::quote:
      return quoted();
    case Symbol::heredoc:
      return heredoc();
    case Symbol::open_paren:
      return parenthesized();
    case Symbol::open_bracket:
      return tuple();
    case Symbol::open_brace:
      return object();
    default:
      const Token token = expect(Symbol::number, "an expression");
      return builder().finish(Literal{number_value(token.text, token.range)}, token.range);
  }
}

Parsed Parser::parenthesized() {
  const Range opener = lexer_.take().range;
  const Level level(*this, opener, false);
  Parsed inner = expression();
  inner.tree->range = opener.through(close(opener, Symbol::close_paren, "\")\"").range);
  return inner;
}

Parsed Parser::named() {
  const Token name = lexer_.take();
  if (at(Symbol::open_paren) || at(Symbol::double_colon)) {
    return call(name);
  }
  if (name.text == "true" || name.text == "false" || name.text == "null") {
    return builder().finish(Literal{name.text == "null" ? Value() : Value::boolean(name.text == "true")}, name.range);
  }
  return builder().finish(Traversal{.root = std::string(name.text), .range = name.range}, name.range);
}

Parsed Parser::call(const Token& first) {
  Call made{.name = std::string(first.text), .arguments = {}, .name_range = first.range};
  while (accept(Symbol::double_colon)) {
    const Token part = expect(Symbol::name, "the name of a function");
    made.name.append("::").append(part.text);
    made.name_range = first.range.through(part.range);
  }
  const Range opener = expect(Symbol::open_paren, "\"(\" and the function's arguments").range;
  const Level level(*this, opener, false);
  Builder node = builder();
  while (!at(Symbol::close_paren) && !at(Symbol::end)) {
    made.arguments.push_back(node.child(expression()));
    made.expand_last = accept(Symbol::ellipsis);
    if (made.expand_last || !accept(Symbol::comma)) {
      break;
    }
  }
  const Token closer = close(opener, Symbol::close_paren, made.expand_last ? "\")\" after \"...\"" : "\",\" or \")\"");
  return node.finish(std::move(made), first.range.through(closer.range));
}

Parsed Parser::tuple() {
  const Token opener = lexer_.take();
  const Level level(*this, opener.range, false);
  if (at_word("for")) {
    return comprehension(opener);
  }
  Builder node = builder();
  Tuple made;
  while (!at(Symbol::close_bracket) && !at(Symbol::end)) {
    made.items.push_back(node.child(expression()));
    if (!accept(Symbol::comma)) {
      break;
    }
  }
  const Token closer = close(opener.range, Symbol::close_bracket, R"("," or "]")");
  return node.finish(std::move(made), opener.range.through(closer.range));
}

Parsed Parser::object() {
  const Token opener = lexer_.take();
  const Level level(*this, opener.range, false);
  if (at_word("for")) {
    return comprehension(opener);
  }
  lexer_.newlines = true;
  Builder node = builder();
  Object made;
  while (!at(Symbol::close_brace) && !at(Symbol::end)) {
    if (accept(Symbol::newline)) {
      continue;
    }
    const Token first = lexer_.peek();
    Parsed key = expression();
    ObjectItem& item = made.items.emplace_back();
    item.form = first.symbol == Symbol::name ? settle_key(*key.tree, first) : ObjectItem::KeyForm::expression;
    item.key = node.child(std::move(key));
    if (!accept(Symbol::colon)) {
      close(opener.range, Symbol::assign, "\"=\" and a value for this key");
    }
    item.value = node.child(expression());
    if (!accept(Symbol::comma) && !accept(Symbol::newline)) {
      break;
    }
  }
  const Token closer = close(opener.range, Symbol::close_brace, R"(",", a new line or "}")");
  return node.finish(std::move(made), opener.range.through(closer.range));
}

// Reads `for key, value in`.
std::pair<std::string_view, std::string_view> Parser::loop_names() {
  lexer_.take();
  std::string_view key;
  std::string_view value = expect(Symbol::name, "a name after \"for\"").text;
  if (accept(Symbol::comma)) {
    key = std::exchange(value, expect(Symbol::name, "a name for the value").text);
  }
  if (!at_word("in")) {
    unexpected("\"in\" and a collection");
  }
  lexer_.take();
  return {key, value};
}

Parsed Parser::comprehension(const Token& opener) {
  const bool makes_object = opener.symbol == Symbol::open_brace;
  Builder node = builder();
  For made;
  std::tie(made.key_name, made.value_name) = loop_names();
  made.collection = node.child(expression());
  expect(Symbol::colon, "\":\" after the collection");
  made.value = node.child(expression());
  if (makes_object) {
    expect(Symbol::arrow, "\"=>\" and a value, as this makes an object");
    made.key = std::exchange(made.value, node.child(expression()));
    made.group = accept(Symbol::ellipsis);
  } else if (at(Symbol::arrow) || at(Symbol::ellipsis)) {
    fail(lexer_.peek().range, "keys and groups need { } around the \"for\", not [ ]");
  }
  if (at_word("if")) {
    lexer_.take();
    made.condition = node.child(expression());
  }
  const Token closer = makes_object ? close(opener.range, Symbol::close_brace, "\"}\"")
                                    : close(opener.range, Symbol::close_bracket, "\"]\"");
  return node.finish(std::move(made), opener.range.through(closer.range));
}

Step Parser::dotted_step(const Range& dot) {
  if (!at(Symbol::number)) {
    const Token name = expect(Symbol::name, "the name of an attribute");
    return {.name = attribute_name(name.text), .range = dot.through(name.range)};
  }
  const Token index = lexer_.take();
  if (index.text.find('.') != std::string_view::npos) {
    fail(index.range, "two indexes in a row need brackets, as in [0][1]");
  }
  return {.kind = Step::Kind::index, .key = number_value(index.text, index.range), .range = dot.through(index.range)};
}

// `extend` says that a traversal stands bare, not in parentheses or quotes, so that the steps are its own.
Parsed Parser::with_steps(Parsed base, std::vector<Step> steps, bool extend) const {
  if (steps.empty()) {
    return base;
  }
  const Range range = base.range().through(steps.back().range);
  if (auto* traversal = std::get_if<Traversal>(&base.tree->node); traversal != nullptr && extend) {
    traversal->steps = std::move(steps);
    traversal->range = base.tree->range = range;
    return base;
  }
  Builder node = builder();
  return node.finish(Access{node.child(std::move(base)), std::move(steps)}, range);
}

Parsed Parser::suffixes(Parsed base, bool extend) {
  std::vector<Step> steps;
  const auto settled = [&] { return with_steps(std::move(base), std::exchange(steps, {}), extend); };
  while (at(Symbol::dot) || at(Symbol::open_bracket)) {
    const Token opener = lexer_.take();
    if (at(Operator::multiply)) {
      base = splat(settled(), opener.range, opener.symbol == Symbol::open_bracket);
    } else if (opener.symbol == Symbol::dot) {
      steps.push_back(dotted_step(opener.range));
    } else {
      const Level level(*this, opener.range, false);
      Parsed key = expression();
      const Range brackets = opener.range.through(close(opener.range, Symbol::close_bracket, "\"]\"").range);
      if (const auto* literal = key.tree->as<Literal>()) {
        steps.push_back({.kind = Step::Kind::index, .key = literal->value, .range = brackets});
        continue;
      }
      Builder node = builder();
      Index made{node.child(settled()), node.child(std::move(key))};
      const Range range = made.collection->range.through(brackets);
      base = node.finish(std::move(made), range);
    }
  }
  return settled();
}

// `[*]` takes in all the suffixes that follow. `.*` takes only those written with a dot.
Parsed Parser::splat(Parsed source, const Range& marker, bool full) {
  const Level level(*this, marker, lexer_.newlines);
  const Range star = lexer_.take().range;
  const Range whole = marker.through(full ? close(marker, Symbol::close_bracket, "\"]\"").range : star);
  Parsed each = builder().finish(SplatItem{}, whole);
  if (full) {
    each = suffixes(std::move(each), false);
  } else {
    std::vector<Step> steps;
    while (at(Symbol::dot)) {
      steps.push_back(dotted_step(lexer_.take().range));
    }
    each = with_steps(std::move(each), std::move(steps), false);
  }
  const Range range = source.range().through(each.range());
  Builder node = builder();
  return node.finish(Splat{node.child(std::move(source)), node.child(std::move(each))}, range);
}

}  // namespace costack::hcl::parsing
