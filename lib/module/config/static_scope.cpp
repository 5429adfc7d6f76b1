#include "module/config/static_scope.hpp"

#include "hcl/eval/evaluate.hpp"

namespace costack::module {
namespace {

// Of variables and locals that each need the next.
constexpr std::size_t max_chain = 500;

}  // namespace

hcl::Checked<std::optional<std::string>> StaticScope::text(const Expr& expression) {
  BOOST_OUTCOME_TRY(const hcl::Value value, evaluate(expression, 0));
  const hcl::Attempt<hcl::Value> converted = hcl::convert(value, hcl::Type::string());
  if (value.contains_concealed()) {
    return hcl::error(expression.range(), "a module's source and version cannot be sensitive or ephemeral");
  }
  if (!converted || converted.value().is_unknown()) {
    return hcl::error(expression.range(), "expected a string that is known before anything runs");
  }
  return value.is_null() ? std::nullopt : std::optional<std::string>(converted.value().as_string());
}

// References come first, so that the depth of a chain of them and that of an expression do not multiply.
hcl::Checked<hcl::Value> StaticScope::evaluate(const Expr& expression, std::size_t depth) {
  if (!expression.functions.empty()) {
    return hcl::error(expression.functions.front().call->name_range,
                      "a module's source and version cannot depend on a provider's function");
  }
  for (const Reference& reference : expression.references) {
    const auto [entry, added] = known_.try_emplace(to_string(reference));
    if (entry->second) {
      continue;
    }
    if (!added) {
      return hcl::error(reference.traversal->range, entry->first + " depends on itself");
    }
    hcl::Checked<hcl::Value> value = compute(reference, depth + 1);
    if (!value) {
      known_.erase(entry);
      return value;
    }
    entry->second = std::move(value).value();
  }
  return hcl::evaluate(*expression.syntax, *this);
}

hcl::Checked<hcl::Value> StaticScope::compute(const Reference& reference, std::size_t depth) {
  const hcl::Range& use = reference.traversal->range;
  if (depth > max_chain) {
    return hcl::error(use, "a module's source or version depends on a chain longer than the limit of " +
                               std::to_string(max_chain) + " values");
  }
  if (reference.kind == Reference::Kind::variable) {
    return variable(tree_.module->variables[reference.index], use, depth);
  }
  if (reference.kind == Reference::Kind::local) {
    return evaluate(tree_.module->locals[reference.index].value, depth);
  }
  if (reference.kind == Reference::Kind::path) {
    const Configuration& whole = inputs_.configuration;
    return hcl::Value::string(reference.name == "module" ? tree_.path
                              : reference.name == "root" ? whole.root.path
                                                         : whole.working_folder.string());
  }
  if (reference.kind == Reference::Kind::terraform && reference.name == "workspace") {
    return hcl::Value::string(inputs_.workspace);
  }
  return hcl::error(
      use, "a module's source and version cannot depend on " + to_string(reference),
      "They are needed before anything runs, so they may use only variables, locals, paths and the workspace.");
}

hcl::Checked<hcl::Value> StaticScope::variable(const Variable& variable, const hcl::Range& use, std::size_t depth) {
  std::optional<hcl::Value> given;
  if (parent_ == nullptr) {
    const auto found = inputs_.values.find(variable.name);
    given = found != inputs_.values.end() ? std::optional(found->second.value) : std::nullopt;
  } else if (const CallArgument* argument = tree_.call->find_argument(variable.name)) {
    BOOST_OUTCOME_TRY(given, parent_->evaluate(argument->value, depth));
  }
  if (!given || (given->is_null() && !variable.nullable)) {
    given = variable.default_value;
  }
  if (!given) {
    return hcl::error(use, "var." + variable.name + " has no value, and a module's source or version needs it");
  }
  const hcl::Attempt<hcl::Value> converted = hcl::conform(*given, variable.type);
  if (!converted) {
    return hcl::error(variable.range, "the value of var." + variable.name +
                                          " does not fit its type: " + converted.error().describe(true));
  }
  return converted.value().marked({.sensitive = variable.sensitive, .ephemeral = variable.ephemeral});
}

hcl::Checked<hcl::Resolved> StaticScope::resolve(const hcl::Traversal& traversal) const {
  BOOST_OUTCOME_TRY(const Reference reference, tree_.module->resolve(traversal));
  const auto found = known_.find(to_string(reference));
  if (found == known_.end() || !found->second) {
    return hcl::error(traversal.range, to_string(reference) + " cannot be used here");
  }
  return hcl::Resolved{*found->second, reference.steps};
}

const hcl::Function* StaticScope::find_function(std::string_view name) const {
  if (!inputs_.library) {
    inputs_.library.emplace(hcl::LibrarySettings{.base_folder = inputs_.configuration.working_folder.string()});
  }
  return inputs_.library->find(name);
}

}  // namespace costack::module
