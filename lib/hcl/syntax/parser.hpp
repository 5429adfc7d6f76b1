#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hcl/syntax/lexer.hpp"

namespace costack::hcl::parsing {

/// An expression, and the height of its tree.
struct Parsed {
  std::shared_ptr<Expression> tree;
  std::size_t height = 0;

  [[nodiscard]] Range range() const noexcept { return tree->range; }
};

/// Makes one node, keeping count of its height. A chain such as `a + b + c` grows high without the parser recursing.
class Builder {
 public:
  /// `enclosing` is how many levels there are around whole expressions.
  explicit Builder(std::size_t enclosing) noexcept : enclosing_(enclosing) {}

  [[nodiscard]] ExpressionPtr child(Parsed parsed) noexcept;
  [[nodiscard]] Parsed finish(Expression::Node node, const Range& range) const;

 private:
  std::size_t enclosing_;
  std::size_t tallest_ = 0;
};

/// A run of text, an interpolation or a directive of a template.
struct Piece {
  enum class Kind { text, value, begin_if, begin_else, end_if, begin_for, end_for };

  Kind kind = Kind::text;
  Range range{};
  std::string text{};
  Parsed expression{};
  std::string_view key_name{};
  std::string_view value_name{};
};

/// Recursive descent over the native syntax. Errors are thrown as `SyntaxError`.
class Parser {
 public:
  explicit Parser(const Input& input, std::size_t enclosing = 0, Trivia* trivia = nullptr) noexcept
      : lexer_(input, trivia), enclosing_(enclosing), depth_(enclosing) {}

  // Each reads all the input.
  [[nodiscard]] BodyPtr whole_file();
  [[nodiscard]] ExpressionPtr whole_expression();
  [[nodiscard]] ExpressionPtr whole_template();

 private:
  /// One level of recursion, inside which line endings count or do not.
  class Level {
   public:
    Level(Parser& parser, const Range& where, bool newlines);
    Level(const Level&) = delete;
    ~Level();

   private:
    Parser& parser_;
    bool outer_newlines_;
  };

  enum class Delimiter { quote, heredoc, nothing };

  [[nodiscard]] bool at(Symbol symbol) { return lexer_.peek().symbol == symbol; }
  [[nodiscard]] bool at(Operator op) { return at(Symbol::operation) && lexer_.peek().op == op; }
  [[nodiscard]] bool at_word(std::string_view word) { return at(Symbol::name) && lexer_.peek().text == word; }
  bool accept(Symbol symbol);
  Token expect(Symbol symbol, std::string_view what);
  /// The same for what closes `opener`, which is blamed if the input ends first.
  Token close(const Range& opener, Symbol symbol, std::string_view what);
  [[noreturn]] void unexpected(std::string_view what);
  [[nodiscard]] Builder builder() const noexcept { return Builder(enclosing_); }

  // parse.cpp
  void items(Body& body, const Range& opener);
  void attribute(Body& body, const Token& name);
  void block(Body& body, const Token& type);
  [[nodiscard]] Label label();

  // expression.cpp
  [[nodiscard]] Parsed expression();
  [[nodiscard]] Parsed conditional(Parsed condition);
  [[nodiscard]] Parsed operation(int weakest);
  [[nodiscard]] Parsed operand();
  [[nodiscard]] Parsed unary();
  [[nodiscard]] Parsed term();
  [[nodiscard]] Parsed parenthesized();
  [[nodiscard]] Parsed named();
  [[nodiscard]] Parsed call(const Token& first);
  [[nodiscard]] Parsed tuple();
  [[nodiscard]] Parsed object();
  [[nodiscard]] Parsed comprehension(const Token& opener);
  [[nodiscard]] std::pair<std::string_view, std::string_view> loop_names();
  [[nodiscard]] Parsed suffixes(Parsed base, bool extend);
  [[nodiscard]] Parsed with_steps(Parsed base, std::vector<Step> steps, bool extend) const;
  [[nodiscard]] Parsed splat(Parsed source, const Range& marker, bool full);
  [[nodiscard]] Step dotted_step(const Range& dot);

  // template.cpp
  [[nodiscard]] Parsed quoted();
  [[nodiscard]] Parsed heredoc();
  /// Reads up to the delimiter, and makes `range`, which starts as the opener, cover it too.
  [[nodiscard]] std::vector<Piece> pieces(Delimiter delimiter, std::string_view marker, Range& range);
  [[nodiscard]] Piece text_piece(Delimiter delimiter);
  void escape(std::string& out);
  /// Reads `${...}` or `%{...}`, and tells whether it ends with `~}`.
  bool sequence(std::vector<Piece>& pieces);
  void directive(Piece& piece);
  [[nodiscard]] Parsed assemble(std::vector<Piece> pieces, const Range& range);
  [[nodiscard]] Parsed section(std::span<Piece>& pieces, Range range);
  [[nodiscard]] Parsed controlled(std::span<Piece>& pieces);

  Lexer lexer_;
  std::size_t enclosing_;
  std::size_t depth_;
};

}  // namespace costack::hcl::parsing
