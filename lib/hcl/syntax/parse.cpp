#include "hcl/syntax/parse.hpp"

#include <algorithm>

#include "hcl/source/read.hpp"
#include "hcl/syntax/parser.hpp"

namespace costack::hcl {
namespace parsing {
namespace {

void refuse_repeats(const Body& body) {
  if (body.attributes.size() < 2) {
    return;
  }
  std::vector<const Attribute*> sorted;
  sorted.reserve(body.attributes.size());
  for (const Attribute& attribute : body.attributes) {
    sorted.push_back(&attribute);
  }
  std::sort(sorted.begin(), sorted.end(), [](const Attribute* left, const Attribute* right) {
    return std::tie(left->name, left) < std::tie(right->name, right);
  });
  const auto first = std::adjacent_find(sorted.begin(), sorted.end(),
                                        [](const auto* left, const auto* right) { return left->name == right->name; });
  if (first != sorted.end()) {
    fail(first[1]->name_range, "this argument is already set", "It is set at " + to_string(first[0]->name_range) + ".");
  }
}

}  // namespace

ExpressionPtr Builder::child(Parsed parsed) noexcept {
  tallest_ = std::max(tallest_, parsed.height);
  return std::move(parsed.tree);
}

Parsed Builder::finish(Expression::Node node, const Range& range) const {
  if (enclosing_ + tallest_ >= max_syntax_depth) {
    fail_too_deep(range);
  }
  return {std::make_shared<Expression>(Expression{std::move(node), range}), tallest_ + 1};
}

Parser::Level::Level(Parser& parser, const Range& where, bool newlines)
    : parser_(parser), outer_newlines_(std::exchange(parser.lexer_.newlines, newlines)) {
  if (++parser.depth_ > max_syntax_depth) {
    fail_too_deep(where);
  }
}

Parser::Level::~Level() {
  --parser_.depth_;
  parser_.lexer_.newlines = outer_newlines_;
}

bool Parser::accept(Symbol symbol) {
  const bool found = at(symbol);
  if (found) {
    lexer_.take();
  }
  return found;
}

Token Parser::expect(Symbol symbol, std::string_view what) {
  if (!at(symbol)) {
    unexpected(what);
  }
  return lexer_.take();
}

Token Parser::close(const Range& opener, Symbol symbol, std::string_view what) {
  if (at(Symbol::end)) {
    fail(opener, "this is never closed");
  }
  return expect(symbol, what);
}

void Parser::unexpected(std::string_view what) {
  const char* instead = at(Symbol::end) ? ", but the text ends" : at(Symbol::newline) ? ", but the line ends" : "";
  fail(lexer_.peek().range, "expected " + std::string(what) + instead);
}

BodyPtr Parser::whole_file() {
  Body body{.range = lexer_.ahead(0)};
  items(body, {});
  return std::make_shared<const Body>(std::move(body));
}

ExpressionPtr Parser::whole_expression() {
  lexer_.newlines = false;
  Parsed parsed = expression();
  expect(Symbol::end, "nothing more after the expression");
  return std::move(parsed.tree);
}

// Reads through the brace that closes `opener`, or with no opener, to the end.
void Parser::items(Body& body, const Range& opener) {
  while (!accept(opener ? Symbol::close_brace : Symbol::end)) {
    if (accept(Symbol::newline)) {
      continue;
    }
    if (at(Symbol::quote)) {
      fail(lexer_.peek().range, "the name of an argument or a block is written without quotes");
    }
    const Token name = close(opener, Symbol::name, "an argument or a block");
    if (at(Symbol::assign)) {
      attribute(body, name);
    } else {
      block(body, name);
    }
    if (!at(Symbol::end)) {
      expect(Symbol::newline, at(Symbol::comma) ? "a new line rather than a comma" : "a new line");
    }
  }
  refuse_repeats(body);
}

void Parser::attribute(Body& body, const Token& name) {
  expect(Symbol::assign, "\"=\", as a block on one line holds just one argument");
  body.attributes.push_back({std::string(name.text), expression().tree, name.range});
}

void Parser::block(Body& body, const Token& type) {
  Block made{.type = std::string(type.text), .labels = {}, .body = {}, .range = type.range};
  while (at(Symbol::name) || at(Symbol::quote)) {
    made.range = made.range.through(made.labels.emplace_back(label()).range);
  }
  const Token opener = expect(Symbol::open_brace, made.labels.empty() ? R"("=" or "{")" : R"("{")");
  const Level level(*this, opener.range, true);
  ++enclosing_;
  Body inner{.range = made.range};
  if (at(Symbol::name)) {
    attribute(inner, lexer_.take());
    close(opener.range, Symbol::close_brace, "\"}\", as a block that starts with an argument ends on the same line");
  } else {
    items(inner, opener.range);
  }
  --enclosing_;
  made.body = std::make_shared<const Body>(std::move(inner));
  body.blocks.push_back(std::move(made));
}

Label Parser::label() {
  const Token first = lexer_.take();
  Label made{.text = {}, .range = first.range};
  if (first.symbol == Symbol::name) {
    made.text = first.text;
    return made;
  }
  for (const Piece& piece : pieces(Delimiter::quote, {}, made.range)) {
    if (piece.kind != Piece::Kind::text) {
      fail(piece.range, "a label cannot be a template");
    }
    made.text += piece.text;
  }
  return made;
}

}  // namespace parsing

using parsing::Input;
using parsing::Parser;

Checked<BodyPtr> parse_file(const Source& source, Trivia* trivia) {
  BOOST_OUTCOME_TRY(check_text(source));
  return parsing::attempt([&] { return Parser(Input::whole(source), 0, trivia).whole_file(); });
}

Checked<ExpressionPtr> parse_expression(const Source& source) {
  BOOST_OUTCOME_TRY(check_text(source));
  return parsing::attempt([&] { return Parser(Input::whole(source)).whole_expression(); });
}

Checked<ExpressionPtr> parse_template(const Source& source) {
  BOOST_OUTCOME_TRY(check_text(source));
  return parsing::attempt([&] { return Parser(Input::whole(source)).whole_template(); });
}

Checked<Traversal> parse_traversal(const Source& source) {
  BOOST_OUTCOME_TRY(const ExpressionPtr expression, parse_expression(source));
  if (const auto* traversal = expression->as<Traversal>()) {
    return *traversal;
  }
  return error(expression->range, "expected a name, followed only by attributes and literal indexes");
}

bool is_identifier(std::string_view text) noexcept { return !text.empty() && parsing::name_size(text) == text.size(); }

}  // namespace costack::hcl
