#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "hcl/source/diagnostic.hpp"
#include "pcl/type.hpp"

// A bound PCL program. Every expression has a type, and every conversion and every wait for an output is written out.
namespace costack::pcl {

struct Expr;
using Exprs = std::vector<const Expr*>;

struct Variable {
  std::string name{};  ///< Only a hint: others may have it too.
  const Type* type = nullptr;
  const Expr* value = nullptr;     ///< Of a local.
  mutable bool is_copied = false;  ///< Its value is written out where it is used.
};

enum class Op : std::uint8_t {
  literal,    ///< `constant`, which may be an enumerator.
  variable,   ///< `variables[0]`.
  self,       ///< The component whose body this is.
  list,       ///< Its type says whether it is a list, a tuple, a value or an initialiser.
  object,     ///< The same, with `keys`.
  entries,    ///< A map, from keys and values in turn.
  arguments,  ///< `keys` are among `properties`, or else among the parameters of `module`.
  options,    ///< `keys` are the members of one of costack's structs, in their order.
  field,      ///< The member `name`.
  index,      ///< A collection and a key.
  unwrap,     ///< What an optional holds.
  is_null,    ///< Or is not, if `name` is `!`.
  operation,  ///< The operator `name`.
  choice,     ///< A condition and two branches.
  text,       ///< Parts to join: strings, integers and booleans, or outputs of those.
  loop,       ///< A collection, a value, and a key and a condition that may be null. `variables` are a key and a value.
  apply,      ///< An output for each of `variables`, and then a body.
  let,        ///< The value of `variables[0]`, and a body.
  cast,       ///< To a type that takes every value of the operand's.
  convert,    ///< To a type that may refuse the value.
  ready,      ///< A plain value as an output.
  builtin,    ///< The function `name`.
  invoke,     ///< Arguments and options of `function`.
  call,       ///< A resource and the arguments of its method `name`, which is `function`.
  exists,     ///< An id, state and options, for the resource `subject`.
  attempt,    ///< The first operand or, if that fails, the second.
  can,        //
  recover,    ///< An output, and its substitute, in which `variables[0]` is the error's text.
  declare,  ///< A name, arguments, options, and for a read an id. `name` is the token of a component without a source.
};

struct Expr {
  Op op = Op::literal;
  const Type* type = nullptr;
  Exprs operands{};
  Exprs written{};  ///< The operands of a literal or the branches of a choice, before they were given one type.
  std::vector<std::string> keys{};
  std::vector<std::string> comments{};  ///< One for each key, or none at all.
  std::vector<const Variable*> variables{};
  Value constant{};
  std::string name{};
  const schema::Properties* properties = nullptr;
  const schema::Function* function = nullptr;
  const Module* module = nullptr;
  const Type* subject = nullptr;
  bool groups = false;          ///< A loop that gathers a list for each key.
  bool is_alternative = false;  ///< Arguments in the place of a union.
  bool is_part = false;         ///< An output from a provider, whose own parts are outputs with their own marks.
  bool is_single = false;       ///< A list that is made from the optional object `written[0]`.

  hcl::Range range{};
  bool declares = false;  ///< It or an operand makes a resource.
  std::size_t depth = 1;
  std::size_t weight = 1;

  [[nodiscard]] bool is(Kind kind) const noexcept { return type->kind == kind; }
};

struct Statement {
  enum class Role : std::uint8_t {
    local,    ///< A resource or a component too.
    config,   ///< `name` is its key. If it has a default, that is `value`, and `present` uses `inner` for what is set.
    output,   //
    hook,     ///< `present` is its name, and `value` its command, in which `inner` is the event.
    version,  ///< The engine's must be in the range `value`.
    promise,  ///< An input of a component that comes from a later one.
    resolve,  ///< Gives the promise `variable` its `value`.
  };

  Role role = Role::local;
  std::string comment{};
  const Variable* variable = nullptr;
  std::string name{};
  const Expr* value = nullptr;
  const Expr* options = nullptr;
  const Variable* inner = nullptr;
  const Expr* present = nullptr;
  bool is_secret = false;
};

/// A component's `config`.
struct Parameter {
  std::string name{};
  std::string description{};
  const Type* type = nullptr;     ///< An output, unless the component needs a plain value.
  const Expr* initial = nullptr;  ///< Its default, if that is a constant.
  bool has_late_default = false;  ///< The body works its default out.
  bool is_recorded = true;        ///< False if the component's registration must not wait for it.
};

/// The files of one folder.
struct Module {
  std::string name{};                   ///< Of a component's type. Empty for the program itself.
  const Variable* instance = nullptr;   ///< The name of the component at hand.
  std::vector<Statement> statements{};  ///< Each after those that it uses.
  std::vector<Parameter> parameters{};  //
  std::vector<Variable> outputs{};      ///< Of a component.
};

struct Program {
  Module root;
  std::vector<std::unique_ptr<Module>> components;  ///< Each after those that it contains.
  std::vector<std::shared_ptr<const schema::Package>> packages;
  hcl::Diagnostics diagnostics;  ///< After an error, the rest is incomplete.

  Types types;
  std::deque<Expr> expressions;
  std::deque<Variable> variables;
  std::vector<hcl::SourcePtr> sources;
};

struct Environment {
  /// The PCL files of a folder, whose path is relative to the program's.
  std::function<hcl::Checked<std::vector<hcl::SourcePtr>>(const std::string& folder)> read;
  std::function<Result<std::shared_ptr<const schema::Package>>(const Package& plugin)> load;
  bool strict = true;
};

[[nodiscard]] std::unique_ptr<const Program> bind(const Environment& environment);

}  // namespace costack::pcl
