#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pcl/program.hpp"

namespace costack::pcl {

/// Ends the binding of one declaration. It is empty if the cause has been reported already.
struct Fault {
  hcl::Diagnostics diagnostics;
};

[[noreturn]] void fail(const hcl::Range& range, std::string message, std::string detail = {});

/// The outputs whose values an expression uses, each with the variable that stands for its value.
struct Waits {
  Exprs sources;
  std::vector<const Variable*> parameters;
};

/// Keyed values, in the order written.
struct Items {
  std::vector<std::string> keys{};
  Exprs values{};
  std::vector<std::string> comments{};

  void add(std::string key, const Expr* value, std::string comment = {});
};

/// Makes typed expressions. It knows no syntax. What cannot be typed throws a `Fault`.
class Builder {
 public:
  using Change = std::function<const Expr*(const Expr*)>;

  Builder(Program& program, bool strict) : types(program.types), program_(program), strict_(strict) {}

  // builder.cpp
  const Expr* make(Expr expression);
  const Expr* make(Op op, const Type* type, Exprs operands, std::string name = {});
  const Variable* variable(std::string name, const Type* type, const Expr* value = nullptr);
  const Expr* refer(const Variable* variable);
  const Expr* constant(Value value);
  const Expr* list(Exprs elements);
  const Expr* object(Items items);
  const Expr* choice(const Expr* condition, const Expr* if_true, const Expr* if_false);
  const Expr* text(const Exprs& parts);
  /// What stands for something that the program lacks: an error if strict, and else a warning and code that throws.
  const Expr* missing(const hcl::Range& range, const std::string& message, std::string detail = {});

  /// The value of an output, for use in the body that `finish` is given. Anything else is left as it is.
  const Expr* await(const Expr* expression, Waits& waits);
  /// The same, for outputs at any depth.
  const Expr* await_all(const Expr* expression, Waits& waits) { return await(settle(expression), waits); }
  const Expr* finish(const Waits& waits, const Expr* body);
  /// One output for all that it holds, if it holds any.
  const Expr* settle(const Expr* expression);
  /// `use` may mention its argument many times.
  const Expr* let(const Expr* value, const Change& use);

  // collections.cpp
  const Expr* field(const Expr* source, const std::string& name);
  const Expr* index(const Expr* source, const Expr* key);
  const Expr* unwrap(const Expr* expression);
  /// As a list, a map or any value.
  const Expr* iterable(const Expr* expression);
  struct Loop {
    const Expr* collection;
    const Variable* key;
    const Variable* value;
  };
  Loop begin_loop(const Expr* collection, std::string key_name, std::string value_name);
  /// `key` and `condition` may be null.
  const Expr* end_loop(const Loop& loop, const Expr* value, const Expr* key = nullptr, const Expr* condition = nullptr,
                       bool groups = false);
  /// A list or a map with each of its values changed.
  const Expr* each(const Expr* collection, const Change& change);

  // convert.cpp
  /// `to` must have an output wherever the expression has one, or further out.
  const Expr* convert(const Expr* expression, const Type* to);
  const Expr* convert(const Expr* expression, Kind to) { return convert(expression, types.of(to)); }
  /// To the plain type `to`, or to an output of it if the expression holds any.
  const Expr* convert_lifted(const Expr* expression, const Type* to);

  // arguments.cpp
  /// What takes a plain value and is given an output adds that to `waits`.
  const Expr* arguments(const Items& items, const schema::Properties& properties, const Type* type, Waits& waits);

  Types& types;
  hcl::Range place;  ///< Of what is being made.
  /// Whether a missing part of an output must throw where `try` can catch it, and not fail an output of its own.
  bool is_trying = false;

 private:
  const Expr* retyped(const Expr* expression, const Type* type);
  const Expr* as_declared(const Expr* value, const schema::Property& property);
  /// The only object of a list, or null.
  const Expr* as_single(const Expr* value);
  const Expr* resource_field(const Expr* source, const std::string& name);
  const Expr* event_field(const Expr* source, const std::string& name);
  Items items_of(const Expr* record);
  Exprs elements_of(const Expr* tuple);

  const Expr* convert_constant(const Expr* expression, const Type* to);
  const Expr* convert_literal(const Expr* expression, const Type* to);
  const Expr* convert_output(const Expr* expression, const Type* to);
  const Expr* convert_container(const Expr* expression, const Type* to);
  const Expr* convert_arguments(const Expr* expression, const Type* to);

  const Expr* fit(const Expr* expression, const schema::Type& slot, Waits& waits);
  const Expr* fit_literal(const Expr* expression, const schema::Type& slot, Waits& waits);
  const Expr* fit_union(const Expr* expression, const schema::Type& slot, Waits& waits);
  const Type* adapt(const Type* from, const schema::Type& slot);
  bool fits(const Type* from, const schema::Type& slot);

  Program& program_;
  bool strict_;
};

/// Whether it is cheap, and safe, to write more than once.
[[nodiscard]] bool is_path(const Expr* expression);
[[nodiscard]] bool is_literal(const Expr* expression);
/// Made of nothing but literals.
[[nodiscard]] bool is_constant(const Expr* expression);
[[noreturn]] void mismatch(const Expr* expression, const std::string& wanted);
/// `Did you mean` one of the properties, or nothing.
[[nodiscard]] std::string suggest(const std::string& name, const schema::Properties& properties);

}  // namespace costack::pcl
