#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "codegen/program/doc.hpp"
#include "codegen/program/spelling.hpp"

namespace costack::codegen {

/// What makes a `std::string` of exactly these bytes.
[[nodiscard]] Doc string_literal(std::string_view text);

/// An expression of C++.
struct Code {
  enum class Binding : std::uint8_t { postfix, unary, product, sum, comparison, conjunction, disjunction, choice };

  Doc doc{};
  Binding binding = Binding::postfix;
  bool is_exact = true;                 ///< Of its very type. If not, it converts to that.
  bool is_lvalue = false;               ///< And constant.
  bool dangles = false;                 ///< It may refer into a temporary.
  std::optional<Doc> bare{};            ///< A braced list, for where its type is known.
  std::optional<Doc> input{};           ///< The `Input` whose output it is.
  std::optional<std::int64_t> small{};  ///< The value of a constant of the type `int`.

  [[nodiscard]] const Doc& bare_or_whole() const noexcept { return bare ? *bare : doc; }
  /// For where an `Input` serves as well as an output.
  [[nodiscard]] const Doc& as_input() const noexcept { return input ? *input : doc; }
  /// In parentheses, if it binds less tightly than this.
  [[nodiscard]] Doc within(Binding loosest) const { return binding > loosest ? "(" + doc + ")" : doc; }
};

/// Writes one module: the program's function, or a component's class.
class Writer {
 public:
  Writer(const pcl::Module& module, Spelling& spelling);

  // files.cpp
  [[nodiscard]] std::string main_file();
  [[nodiscard]] std::string component_file();

  hcl::Range place;  ///< Of what is being written.

 private:
  using Expr = pcl::Expr;
  enum class Run : std::uint8_t { now, later };
  struct Lambda {
    Run run;
    bool uses_variables = false;
    bool uses_context = false;
    bool takes_self = false;
  };
  struct Bound {
    Code code;
    std::size_t lambdas = 0;  // How many lie around its declaration.
  };
  /// The names that are taken while it lives are free again afterwards.
  class Scope {
   public:
    explicit Scope(Writer& writer) noexcept : writer_(writer), size_(writer.names_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Writer& writer_;
    std::size_t size_;
  };

  // writer.cpp
  void note_uses(const Expr* expression, std::unordered_set<const Expr*>& seen);
  [[nodiscard]] std::string new_name(const std::string& hint);
  void bind(const pcl::Variable* variable, Code code);
  /// Gives its new name.
  std::string bind(const pcl::Variable* variable);
  [[nodiscard]] Code use(const pcl::Variable* variable);
  [[nodiscard]] Doc context();
  [[nodiscard]] Code self();
  /// `write` gives the parameters and any return type, and fills in the body.
  [[nodiscard]] Doc lambda(Run run, const std::function<Doc(Docs& body)>& write);
  /// One that gives the expression's value. `parameters` binds them.
  [[nodiscard]] Doc function_of(const Expr& expression, Run run, const std::function<Docs()>& parameters = {});
  /// A variable of that type that is read only, without its name.
  [[nodiscard]] std::string viewing(const pcl::Type& type, bool may_deduce = false);
  [[nodiscard]] std::string spell(const pcl::Type& type) { return spelling_.type(type); }
  [[nodiscard]] bool is_used(const pcl::Variable* variable) const { return used_.contains(variable); }

  // expressions.cpp
  [[nodiscard]] Code write(const Expr& expression);
  [[nodiscard]] Code exact(const Expr& expression);
  [[nodiscard]] Code exact(Code code, const pcl::Type& type);
  [[nodiscard]] Doc receiver(const Expr& expression) { return exact(expression).within(Code::Binding::postfix); }
  [[nodiscard]] Code write_literal(const Expr& expression);
  [[nodiscard]] Code write_collection(const Expr& expression);
  [[nodiscard]] Doc write_item(const Expr& collection, const Expr& item);
  [[nodiscard]] Code write_field(const Expr& expression);
  [[nodiscard]] Code write_index(const Expr& expression);
  [[nodiscard]] Code write_operation(const Expr& expression);
  [[nodiscard]] Code write_choice(const Expr& expression);
  [[nodiscard]] Code write_text(const Expr& expression);
  [[nodiscard]] Code write_conversion(const Expr& expression);

  // calls.cpp
  [[nodiscard]] Code write_arguments(const Expr& expression);
  [[nodiscard]] Code write_options(const Expr& expression);
  [[nodiscard]] Code write_builtin(const Expr& expression);
  [[nodiscard]] Code write_invoke(const Expr& expression);
  /// Adds the arguments and the options, as far as they are needed. `arguments` may be null.
  void add_arguments(Docs& list, const Expr* arguments, const Expr& options);
  /// As an expression or, with a name, as the definition of a variable.
  [[nodiscard]] Doc write_declaration(const Expr& expression, const std::string& name = {});

  // control.cpp
  [[nodiscard]] Code write_control(const Expr& expression);
  [[nodiscard]] Doc write_apply(const Expr& expression, const std::string* effect_name = nullptr);
  [[nodiscard]] Doc write_loop(const Expr& loop, const std::function<Docs()>& body);
  /// Gives whether the variable is constant.
  bool define(const std::string& name, const Expr& expression, Docs& statements, bool is_needed = true);
  /// Makes the resources of an expression whose value nothing needs.
  void perform(const std::string& name, const Expr& expression, Docs& statements);
  /// Gives whether the returned expression has the very type.
  bool give(const Expr& expression, Docs& statements);

  // files.cpp
  [[nodiscard]] std::string write_body(std::size_t indent);
  [[nodiscard]] Docs write_statement(const pcl::Statement& statement, const std::string& name);
  [[nodiscard]] Docs write_output(const pcl::Statement& statement);
  void write_config(const pcl::Statement& statement, const std::string& name, Docs& statements);
  [[nodiscard]] std::string write_parameters();

  const pcl::Module& module_;
  Spelling& spelling_;
  std::unordered_set<const pcl::Variable*> used_;
  std::map<const pcl::Variable*, Bound> bound_;
  std::vector<std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
  std::vector<Lambda> lambdas_;
  bool uses_context_ = false;
};

}  // namespace costack::codegen
