#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hcl/source/diagnostic.hpp"
#include "hcl/value/value.hpp"

namespace costack::hcl {

/// No parser gives a tree of expressions and blocks that is higher than this, so walks may recurse.
inline constexpr std::size_t max_syntax_depth = 500;

struct Expression;
/// Never null unless a comment says so. Whoever holds a tree must keep its `Source` alive.
using ExpressionPtr = std::shared_ptr<const Expression>;

/// `.name`, or an index by a literal: `[0]`, `.0`, `["key"]`.
struct Step {
  enum class Kind { attribute, index };

  Kind kind = Kind::attribute;
  std::string name{};  ///< Of an attribute.
  Value key{};         ///< Of an index.
  Range range{};
};

/// A number, a bool, `null`, or a string with nothing to interpolate.
struct Literal {
  Value value;
};

/// A name and the steps that follow it: `var.zones[0]`. Its range covers them all.
struct Traversal {
  std::string root;
  std::vector<Step> steps{};
  Range range{};
};

/// Steps from anything other than a name: `f(x).id`.
struct Access {
  ExpressionPtr source;
  std::vector<Step> steps;
};

/// An index by anything other than a literal.
struct Index {
  ExpressionPtr collection;
  ExpressionPtr key;
};

/// `source[*].a[0]` or `source.*.a`. The leftmost leaf of `each` is a `SplatItem`.
struct Splat {
  ExpressionPtr source;
  ExpressionPtr each;
};

/// The element at hand of the innermost splat in whose `each` this is.
struct SplatItem {};

struct Call {
  std::string name;  ///< With its namespaces: `provider::aws::arn_parse`.
  std::vector<ExpressionPtr> arguments;
  bool expand_last = false;  ///< `f(a, rest...)`
  Range name_range{};
};

enum class Operator {
  logical_or,
  logical_and,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  logical_not,
  negate,
};

/// As it is written: "&&".
[[nodiscard]] std::string_view symbol(Operator op) noexcept;

struct Unary {
  Operator op;
  ExpressionPtr operand;
};

struct Binary {
  Operator op;
  ExpressionPtr left;
  ExpressionPtr right;
};

/// Also a template's `%{if}`, whose arms give strings.
struct Conditional {
  ExpressionPtr condition;
  ExpressionPtr if_true;
  ExpressionPtr if_false;
};

struct Tuple {
  std::vector<ExpressionPtr> items;
};

struct ObjectItem {
  enum class KeyForm {
    expression,
    name,    ///< `{a = 1}`: `key` is the literal "a".
    dotted,  ///< `{a.b = 1}`: `key` is the traversal. It is ambiguous, so evaluating it is an error.
  };

  ExpressionPtr key;
  ExpressionPtr value;
  KeyForm form = KeyForm::expression;
};

struct Object {
  std::vector<ObjectItem> items;
  /// In JSON, a key that comes twice is an error. Otherwise the last one wins.
  bool unique_keys = false;
};

struct For {
  std::string key_name;  ///< Empty if only the value is named.
  std::string value_name;
  ExpressionPtr collection;
  ExpressionPtr key;  ///< Null if this makes a tuple.
  ExpressionPtr value;
  ExpressionPtr condition;  ///< May be null.
  bool group = false;       ///< `key => value...`
};

/// Parts to convert to strings and join. Escapes, `~` and the indent of `<<-` have been dealt with.
struct Template {
  std::vector<ExpressionPtr> parts;
};

/// A template's `%{for}`: joins the strings of the tuple that `loop`, a `For`, gives.
struct TemplateJoin {
  ExpressionPtr loop;
};

/// A string of the JSON syntax. It evaluates to what `parsed` does, or fails with `problem` if that is null.
/// Some places read `text` instead, as it stands or as an expression: see static.hpp.
struct JsonString {
  std::string text;
  ExpressionPtr parsed;
  Diagnostics problem;
};

/// Parentheses leave no node, and nor does a template that is one interpolation and nothing else: `"${x}"` is `x`.
struct Expression {
  using Node = std::variant<Literal, Traversal, Access, Index, Splat, SplatItem, Call, Unary, Binary, Conditional,
                            Tuple, Object, For, Template, TemplateJoin, JsonString>;

  Node node;
  Range range;

  /// The node if it is a `T`, else null.
  template <class T>
  [[nodiscard]] const T* as() const noexcept {
    return std::get_if<T>(&node);
  }
};

/// The expressions directly inside `expression`, in the order in which they are written.
[[nodiscard]] std::vector<const Expression*> children(const Expression& expression);

}  // namespace costack::hcl
