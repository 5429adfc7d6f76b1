#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/eval/function.hpp"
#include "hcl/eval/scope.hpp"

// Private to this folder.

namespace costack::hcl {

/// Where OpenTofu loses a value's marks, so do we, or an output that it accepts would be refused. Origins are ours.
[[nodiscard]] inline Marks origins_of(const Marks& marks) { return {.origins = marks.origins}; }

/// One evaluation of one expression.
///
/// A part that fails records a fault and still gives a value, as much of one as can be had. That matters, because the
/// faults of an untaken arm are dropped while its type and marks count.
class Evaluator {
 public:
  explicit Evaluator(const Scope& scope) : scope_(scope), inferring_(scope.mode() == Mode::infer) {}

  [[nodiscard]] Checked<Value> evaluate(const Expression& expression);
  [[nodiscard]] Checked<Value> traverse(Value start, std::span<const Step> steps);

 private:
  class Lazy;
  struct Gathered;

  /// A value, and which of `faults_` arose in it.
  struct Operand {
    Value value;
    std::size_t first_fault = 0;
    std::size_t end_fault = 0;

    [[nodiscard]] bool failed() const noexcept { return end_fault > first_fault; }
  };

  /// Counts one more level for as long as it lives.
  class Nested {
   public:
    Nested(int& level, bool applies) : level_(level), step_(applies ? 1 : 0) { level_ += step_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { level_ -= step_; }

   private:
    int& level_;
    int step_;
  };

  Value value_of(const Expression& expression);
  Operand operand(const Expression& expression);

  // One for each form of expression.
  static Value form(const Literal& literal, const Range& range);
  Value form(const Traversal& traversal, const Range& range);
  Value form(const Access& access, const Range& range);
  Value form(const Index& index, const Range& range);
  Value form(const Splat& splat, const Range& range);
  Value form(const SplatItem& item, const Range& range);
  Value form(const Call& call, const Range& range);
  Value form(const Unary& unary, const Range& range);
  Value form(const Binary& binary, const Range& range);
  Value form(const Conditional& conditional, const Range& range);
  Value form(const Tuple& tuple, const Range& range);
  Value form(const Object& object, const Range& range);
  Value form(const For& loop, const Range& range);
  Value form(const Template& text, const Range& range);
  Value form(const TemplateJoin& join, const Range& range);
  Value form(const JsonString& json, const Range& range);

  Value follow(Value value, std::span<const Step> steps);
  Value attribute(const Value& value, std::string_view name, const Range& range);
  Value element(const Value& collection, const Value& key, const Range& range);
  Value no_such_key(const Value& mapping, std::string_view key, bool concealed, const Range& range);
  Value each(const Splat& splat, Value item);
  Type splat_type(const Splat& splat, const Type& source);
  Value infer_splat(const Splat& splat, const Value& source);

  Value logical(Operator op, const Operand& left, const Operand& right, const Range& range);
  Value choose(const Conditional& conditional, const Operand& if_true, const Operand& if_false,
               const Operand& condition, const Range& range);

  void gather(const For& loop, Value key, Value value, Gathered& gathered);
  bool is_included(const For& loop, Gathered& gathered);
  Value assemble(const For& loop, Gathered gathered);

  Value apply(const Call& call, const Function& function, std::vector<Value> arguments, const Range& range);
  Value infer_attempts(const Call& call, bool is_try);

  /// `value` as a `type` that is not null. Failing that, nothing, and a fault that begins with `role`.
  std::optional<Value> require(const Value& value, const Type& type, std::string_view role, const Range& range);
  /// Records a fault, and gives an untyped unknown.
  Value fail(const Range& range, std::string message, std::string detail = {});
  Value fail(const Diagnostics& diagnostics);
  void forgive(const Operand& operand);
  /// Removes the faults from `first` on, and gives a few distinct ones of them.
  Diagnostics take_faults(std::size_t first);
  /// Counts a turn of a loop that began with `first_fault` faults, and keeps it from piling up more than a few.
  void take_turn(std::size_t first_fault);
  [[nodiscard]] std::string describe(const Problem& problem) const { return problem.describe(concealing_ > 0); }

  const Scope& scope_;
  const bool inferring_;
  std::vector<Diagnostic> faults_;
  std::vector<std::pair<std::string_view, Value>> bound_;
  Value splat_item_;
  std::size_t turns_ = 0;
  int concealing_ = 0;  // Inside a loop over a secret, whose elements do not carry its marks.
  int trying_ = 0;      // Inside an argument of `try` or `can`, where faults are common and seldom read.
  // Rises with each unknown that inference meets. While it stands still, evaluation is exact.
  std::size_t doubts_ = 0;
};

}  // namespace costack::hcl
