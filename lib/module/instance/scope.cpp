#include "module/instance/scope.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "hcl/eval/evaluate.hpp"
#include "hcl/value/convert.hpp"
#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"

namespace costack::module::graph {
namespace {

using hcl::Value;
using enum Reference::Kind;

std::string explanation(const Value& message) {
  if (message.is_concealed()) {
    return fmt::format("Its error_message is not shown, as it is {}.",
                       message.is_sensitive() ? "sensitive" : "ephemeral");
  }
  if (message.is_unknown()) {
    return "Its error_message is not known yet.";
  }
  constexpr std::string_view blanks = " \t\r\n";
  std::string_view text = message.as_string();
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(blanks) + 1));
}

/// A collection in which only `key` leads to an instance.
Value only_instance(const Value& key, const Value& instance) {
  if (key.is_unknown()) {
    return Value::unknown();
  }
  if (key.is(hcl::Kind::string)) {
    return Value::object({{key.as_text(), instance}});
  }
  std::vector<Value> instances(static_cast<std::size_t>(*key.as_number().to_int64()));
  instances.push_back(instance);
  return Value::tuple(std::move(instances));
}

}  // namespace

Scope::Scope(ModuleInstance& instance, Progress& progress, const Iteration* iteration) noexcept
    : instance_(&instance), progress_(&progress), links_(&instance.plan.links), iteration_(iteration) {}

Node* Scope::target(const Reference& reference) const {
  switch (reference.kind) {
    case variable:
      return &instance_->variables[reference.index];
    case local:
      return &instance_->locals[reference.index];
    case resource:
      return &instance_->resources[reference.index];
    case call:
      return &instance_->calls[reference.index]->result(links_->find(*reference.traversal)->output);
    default:
      return nullptr;
  }
}

Node* Scope::ordering_target(const Reference& reference) const {
  return reference.kind == call && links_->find(*reference.traversal)->output.empty()
             ? &instance_->calls[reference.index]->completion()
             : target(reference);
}

bool Scope::is_own(const Node& node, const Reference& reference) const {
  return &node == unfinished_ && (reference.kind != resource || !has_keys(links_->repetition_of(reference)) ||
                                  links_->find(*reference.traversal)->has_key());
}

void Scope::need(const Uses& uses) {
  for (const Reference& reference : uses.references) {
    if (const Error* failure = links_->failure_of(reference.traversal)) {
      progress_->fail(*failure);
    } else if (Node* node = target(reference); node != nullptr && !is_own(*node, reference)) {
      progress_->need(*node);
    }
  }
  for (const FunctionUse& use : uses.functions) {
    if (const Error* failure = links_->failure_of(use.call)) {
      progress_->fail(*failure);
    }
  }
}

void Scope::need(const std::vector<Condition>& conditions) {
  for (const Condition& condition : conditions) {
    need(condition.condition);
    need(condition.error_message);
  }
}

void Scope::need(const std::vector<Reference>& depends_on) {
  for (const Reference& reference : depends_on) {
    if (Node* node = ordering_target(reference)) {
      progress_->need(*node);
    }
  }
}

Value Scope::key_of(const Link& link) {
  if (link.literal_key) {
    return *link.literal_key;
  }
  if (link.key == nullptr) {
    return link.same_key && iteration_ != nullptr ? iteration_->key : Value::unknown();
  }
  // It fails if it uses a name that a `for` or a `dynamic` block binds.
  hcl::Checked<Value> key = evaluate(*link.key);
  const bool is_sure = std::exchange(calls_, {}).empty() && key.has_value();
  return is_sure ? std::move(key).value() : Value::unknown();
}

void Scope::add_after(const Uses& uses, Dependencies& into, Which which) {
  for (const Reference& reference : uses.references) {
    const Node* node = target(reference);
    if (node == nullptr || node->after.empty()) {
      continue;
    }
    const Link& link = *links_->find(*reference.traversal);
    if (which != (link.has_key() ? Which::shared : Which::own)) {
      into |= link.has_key() ? node->after_instance(key_of(link)) : node->after;
    }
  }
}

void Scope::add_after(const std::vector<Condition>& conditions, Dependencies& into) {
  for (const Condition& condition : conditions) {
    add_after(condition.condition, into);
    add_after(condition.error_message, into);
  }
}

void Scope::add_after(const std::vector<Reference>& depends_on, Dependencies& into) {
  for (const Reference& reference : depends_on) {
    if (const Node* node = ordering_target(reference)) {
      into |= node->after;
    }
  }
}

void Scope::add_changes(const Uses& uses, Dependencies& into) {
  for (const Reference& reference : uses.references) {
    if (reference.kind == resource && reference.mode == ResourceMode::managed) {
      into |= instance_->resources[reference.index].changes(key_of(*links_->find(*reference.traversal)));
    }
  }
}

void Scope::add_changes(const std::vector<Reference>& depends_on, Dependencies& into) {
  for (const Reference& reference : depends_on) {
    if (reference.kind == resource) {
      into |= instance_->resources[reference.index].changes(Value::unknown());
    } else if (const Node* node = ordering_target(reference)) {
      into |= node->after;
    }
  }
}

hcl::Checked<Value> Scope::start_of(const Link& link) const {
  const Reference& reference = link.reference;
  Run& run = instance_->run;
  switch (reference.kind) {
    case count:
    case each:
      if (iteration_ == nullptr) {
        break;
      }
      return reference.name == "value" ? iteration_->value : iteration_->key;
    case self:
      if (self_ == nullptr) {
        break;
      }
      return *self_;
    case path:
      if (run.is(Purpose::infer)) {
        return Value::unknown(hcl::Type::string()).not_null();
      }
      return Value::string(reference.name == "module" ? instance_->tree.path
                           : reference.name == "root" ? run.configuration->root.path
                                                      : run.options.working_folder);
    case terraform:
      if (reference.name == "workspace") {
        return run.is(Purpose::infer) ? Value::unknown(hcl::Type::string()).not_null()
                                      : Value::string(run.options.workspace);
      }
      return (run.is(Purpose::deploy) ? Value::boolean(!run.host->is_preview()) : Value::unknown(hcl::Type::boolean()))
          .marked({.ephemeral = true});
    default: {
      const Node* node = target(reference);
      if (node == unfinished_ && self_ != nullptr) {
        return link.has_key() ? only_instance(iteration_->key, *self_) : *self_;
      }
      // The list or map that stands for the instances is refused in places where their tuple or object is not.
      const bool is_misleading = reference.kind == resource && run.is(Purpose::validate) && !link.picks_instances &&
                                 has_keys(links_->repetition_of(reference));
      return is_misleading ? Value::unknown() : node->value;
    }
  }
  return hcl::error(reference.traversal->range, fmt::format("{} has no meaning here", to_string(reference)));
}

hcl::Checked<hcl::Resolved> Scope::resolve(const hcl::Traversal& traversal) const {
  const Link* link = links_->find(traversal);
  if (link == nullptr) {
    return hcl::error(traversal.range, fmt::format("{} has no meaning here", hcl::quote(traversal.root)));
  }
  const Reference& reference = link->reference;
  if (reference.kind == variable || reference.kind == local) {
    return hcl::Resolved{target(reference)->value, reference.steps};
  }
  BOOST_OUTCOME_TRY(Value start, start_of(*link));
  return hcl::Resolved{std::move(start), reference.steps};
}

const hcl::Function* Scope::find_function(std::string_view name) const {
  return instance_->run.functions.find(*instance_->tree.module, name);
}

hcl::Mode Scope::mode() const { return instance_->run.is(Purpose::infer) ? hcl::Mode::infer : hcl::Mode::exact; }

hcl::Checked<Value> Scope::evaluate(const hcl::Expression& expression) {
  instance_->run.functions.caller = this;
  return hcl::evaluate(expression, *this);
}

bool Scope::must_retry() {
  if (calls_.empty()) {
    return false;
  }
  for (Node* pending : std::exchange(calls_, {})) {
    progress_->need(*pending);
  }
  progress_->retry();
  return true;
}

std::optional<Value> Scope::settle(hcl::Checked<Value> result) {
  if (must_retry()) {
    return std::nullopt;
  }
  if (result.has_error()) {
    progress_->report(result.error());
    return std::nullopt;
  }
  return std::move(result).value();
}

std::optional<Value> Scope::value(const Expr& expression) {
  std::optional<Value>* constant = links_->constant(expression);
  if (constant == nullptr) {
    return settle(evaluate(*expression.syntax));
  }
  if (!*constant) {
    *constant = settle(evaluate(*expression.syntax));
  }
  return *constant;
}

std::optional<Value> Scope::value(const BodyPlan& body, Ephemerals ephemerals) {
  instance_->run.functions.caller = this;
  return settle(decode(body, *this, ephemerals));
}

std::optional<hcl::Checked<Value>> Scope::try_value(const hcl::Expression& expression) {
  hcl::Checked<Value> result = evaluate(expression);
  return must_retry() ? std::nullopt : std::optional(std::move(result));
}

std::optional<Value> Scope::value_as(const Expr& expression, const hcl::Type& type, std::string_view what) {
  const std::optional<Value> given = value(expression);
  if (!given) {
    return std::nullopt;
  }
  hcl::Attempt<Value> converted = hcl::convert(*given, type);
  if (converted.has_error() || given->is_null()) {
    progress_->report(
        hcl::error(expression.range(), fmt::format("{} must be a {}, not {}", what, type.describe(),
                                                   given->is_null() ? "null" : given->type().describe())));
    return std::nullopt;
  }
  return std::move(converted).value();
}

void Scope::check(const std::vector<Condition>& conditions, Rule rule, const hcl::Range& place) {
  // In the order of `Rule`.
  static constexpr std::array<std::string_view, 4> failures{"the variable's value is not valid",
                                                            "a precondition does not hold",
                                                            "a postcondition does not hold", "a check does not hold"};
  for (const Condition& condition : conditions) {
    const std::optional<Value> truth = value_as(condition.condition, hcl::Type::boolean(), "a condition");
    const bool is_false = truth && truth->is_known() && !truth->as_bool();
    // A variable's message is often its own value, which may be anything while the rule holds.
    const std::optional<Value> message =
        rule == Rule::validation && !is_false
            ? value(condition.error_message)
            : value_as(condition.error_message, hcl::Type::string(), "an error_message");
    if (!is_false || !message) {
      continue;
    }
    std::string detail = explanation(*message);
    if (place) {
      detail += fmt::format("\nThe rule is at {}.", to_string(condition.range));
    }
    progress_->report((rule == Rule::assertion ? hcl::warning : hcl::error)(
        place ? place : condition.condition.range(), std::string(failures[static_cast<std::size_t>(rule)]),
        std::move(detail)));
  }
}

}  // namespace costack::module::graph
