#pragma once

#include <map>
#include <optional>
#include <string>

#include "hcl/eval/scope.hpp"
#include "hcl/functions/library.hpp"
#include "module/config/configuration.hpp"

namespace costack::module {

/// What all the static scopes of one tree share.
struct StaticInputs {
  const Configuration& configuration;
  /// Those of the root module.
  const VariableValues& values;
  std::string workspace;
  /// Made when a function is first called.
  std::optional<hcl::Library> library{};
};

/// Evaluates what is needed before a module's children can be read: the `source` and `version` of its calls. They may
/// use variables, locals, paths and the workspace, which are worked out on demand, once.
class StaticScope final : hcl::Scope {
 public:
  /// `parent` is the scope of the module that calls this one, or null.
  StaticScope(StaticInputs& inputs, const ModuleTree& tree, StaticScope* parent) noexcept
      : inputs_(inputs), tree_(tree), parent_(parent) {}

  /// Nothing if the value is null.
  [[nodiscard]] hcl::Checked<std::optional<std::string>> text(const Expr& expression);

 private:
  [[nodiscard]] hcl::Checked<hcl::Resolved> resolve(const hcl::Traversal& traversal) const override;
  [[nodiscard]] const hcl::Function* find_function(std::string_view name) const override;

  [[nodiscard]] hcl::Checked<hcl::Value> evaluate(const Expr& expression, std::size_t depth);
  [[nodiscard]] hcl::Checked<hcl::Value> compute(const Reference& reference, std::size_t depth);
  [[nodiscard]] hcl::Checked<hcl::Value> variable(const Variable& variable, const hcl::Range& use, std::size_t depth);

  StaticInputs& inputs_;
  const ModuleTree& tree_;
  StaticScope* parent_;
  /// By the text of the reference. One that is being worked out has no value yet.
  std::map<std::string, std::optional<hcl::Value>> known_;
};

}  // namespace costack::module
