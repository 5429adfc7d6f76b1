#include "module/instance/values.hpp"

#include <utility>

#include <fmt/core.h>

#include "hcl/eval/infer.hpp"
#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {

using hcl::Value;

std::string VariableNode::address() const { return instance().qualify("var." + block().name); }

hcl::Marks VariableNode::marks() const noexcept {
  return {.sensitive = block().sensitive, .ephemeral = block().ephemeral};
}

Value VariableNode::fallback() const { return Value::unknown(block().type.type.without_optional()).marked(marks()); }

std::optional<VariableNode::Given> VariableNode::take_argument(Progress& progress) {
  const CallArgument* argument = instance().tree.call->find_argument(block().name);
  if (argument == nullptr) {
    return std::nullopt;
  }
  Scope caller(*instance().parent, progress, &instance().iteration);
  caller.need(argument->value);
  std::optional<Value> given = progress.stopped() ? std::nullopt : caller.value(argument->value);
  if (!given) {
    return std::nullopt;
  }
  caller.add_after(argument->value, after);
  return Given{std::move(*given), argument->value.range()};
}

std::optional<VariableNode::Given> VariableNode::take_input(Progress& progress) {
  const Run& run = progress.run();
  const auto input = run.options.inputs.find(block().name);
  if (input == run.options.inputs.end()) {
    const auto given = run.configuration->variables.find(block().name);
    return given == run.configuration->variables.end() ? std::nullopt
                                                       : std::optional(Given{given->second.value, given->second.range});
  }
  if (!input_) {
    input_ = std::make_unique<Answer<Value>>();
  }
  progress.need(*input_, [&input] { return input->second; });
  if (input_->error) {
    progress.report(*input_->error);
  }
  after = input_->marks.dependencies;
  return Given{input_->value.value_or(Value::unknown()).marked({.sensitive = input_->marks.secret})};
}

hcl::Checked<Value> VariableNode::admit(const Value& given) const {
  const Variable& variable = block();
  const auto refuse = [&variable](std::string_view problem, std::string detail = {}) {
    return hcl::error({}, fmt::format("the variable {} {}", hcl::quote(variable.name), problem), std::move(detail));
  };
  if (instance().run.is(Purpose::infer)) {
    hcl::Union outcomes;
    outcomes.add(hcl::infer_conformed(given, variable.type));
    if (!variable.nullable && variable.default_value && given.could_be_null()) {
      outcomes.add(*variable.default_value);
    }
    return outcomes.value().marked(marks());
  }
  if (given.contains_ephemeral() && !variable.ephemeral) {
    return refuse("is given an ephemeral value", "Only a variable with ephemeral = true may take one.");
  }
  // The marks come first, so that no message shows what is inside.
  hcl::Attempt<Value> converted = hcl::conform(given.marked(marks()), variable.type);
  if (converted.has_error()) {
    return refuse("is given a value of the wrong type: " + converted.error().describe(marks().concealed()));
  }
  if (variable.nullable || !converted.value().is_null()) {
    return std::move(converted).value();
  }
  if (!variable.default_value) {
    return refuse("is given null, but is not nullable and has no default");
  }
  return variable.default_value->marked(marks());
}

void VariableNode::attempt(Progress& progress) {
  const Variable& variable = block();
  const Run& run = progress.run();
  const bool validates = !run.is(Purpose::infer);
  Scope scope(instance(), progress);
  scope.allow_cycle(*this);
  if (validates) {
    scope.need(variable.validations);
  }
  const bool is_root = instance().parent == nullptr;
  const std::optional<Given> given = is_root ? take_input(progress) : take_argument(progress);
  if (progress.stopped()) {
    return;
  }

  // The line that gives a sensitive variable its value may spell that out, so no diagnostic points at it.
  const hcl::Range place = given && !marks().concealed() ? given->range : hcl::Range();
  if (given) {
    if (!variable.deprecated.empty()) {
      progress.report(hcl::warning(place, fmt::format("the variable {} is deprecated", hcl::quote(variable.name)),
                                   variable.deprecated));
    }
    hcl::Checked<Value> admitted = admit(given->value);
    if (admitted.has_error()) {
      return progress.report(admitted.error().located(place ? place : range()));
    }
    value = std::move(admitted).value();
  } else if (is_root && !run.is(Purpose::deploy)) {
    value = fallback();
  } else if (variable.default_value) {
    value = variable.default_value->marked(marks());
  } else {
    return progress.report(
        hcl::error(range(), fmt::format("the variable {} is required, and has no value", hcl::quote(variable.name))));
  }

  if (validates) {
    scope.check(variable.validations, Scope::Rule::validation, place);
    scope.add_after(variable.validations, after);
  }
  // What a count of zero would guard against must not fail in the one instance that is checked.
  if (run.is(Purpose::validate)) {
    value = fallback();
  }
}

std::string LocalNode::address() const { return instance().qualify("local." + block().name); }

void LocalNode::attempt(Progress& progress) {
  Scope scope(instance(), progress);
  scope.need(block().value);
  if (progress.stopped()) {
    return;
  }
  if (std::optional<Value> result = scope.value(block().value)) {
    value = std::move(*result);
    scope.add_after(block().value, after);
  }
}

std::string OutputNode::address() const { return instance().qualify(block().name); }

hcl::Diagnostics OutputNode::check_marks(const Value& given) const {
  const OutputBlock& output = block();
  const auto refuse = [&output](std::string_view problem, std::string detail) {
    return hcl::error(output.range, fmt::format("the output {} {}", hcl::quote(output.name), problem),
                      std::move(detail));
  };
  const bool is_stored = instance().parent == nullptr && !instance().run.options.called;
  if (is_stored && (output.ephemeral || given.contains_ephemeral())) {
    return refuse("is ephemeral",
                  "The outputs of the root module are stored. ephemeralasnull() drops what must not be.");
  }
  if (given.contains_ephemeral() && !output.ephemeral) {
    return refuse("holds an ephemeral value", "If that is meant, give it ephemeral = true.");
  }
  if (is_stored && given.contains_sensitive() && !output.sensitive) {
    return refuse("holds a sensitive value", "If that is meant, give it sensitive = true.");
  }
  return {};
}

void OutputNode::attempt(Progress& progress) {
  const OutputBlock& output = block();
  const bool checks = !progress.run().is(Purpose::infer);
  Scope scope(instance(), progress);
  scope.need(output.value);
  if (checks) {
    scope.need(output.preconditions);
    scope.need(output.depends_on);
    if (!progress.stopped()) {
      scope.check(output.preconditions, Scope::Rule::precondition);
    }
  }
  const std::optional<Value> result = progress.stopped() ? std::nullopt : scope.value(output.value);
  if (!result) {
    return;
  }
  value = result->marked({.sensitive = output.sensitive, .ephemeral = output.ephemeral});
  if (!checks) {
    return;
  }
  if (const hcl::Diagnostics wrong = check_marks(*result); !wrong.empty()) {
    return progress.report(wrong);
  }
  after = instance().after;
  scope.add_after(output.value, after);
  scope.add_after(output.preconditions, after);
  scope.add_after(output.depends_on, after);
}

std::string CheckNode::address() const { return instance().qualify(block().name); }

void CheckNode::attempt(Progress& progress) {
  Scope scope(instance(), progress);
  scope.need(block().asserts);
  if (!progress.stopped()) {
    scope.check(block().asserts, Scope::Rule::assertion);
  }
}

}  // namespace costack::module::graph
