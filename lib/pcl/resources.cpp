// Resources, reads and components. Each is an expression, so a range is a loop and an option that comes later is a
// wait.

#include <algorithm>

#include <fmt/core.h>

#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

const Expr* take(Items& items, std::string_view key) {
  const auto found = std::ranges::find(items.keys, key);
  if (found == items.keys.end()) {
    return nullptr;
  }
  const auto position = found - items.keys.begin();
  const Expr* value = items.values[position];
  items.keys.erase(found);
  items.values.erase(items.values.begin() + position);
  items.comments.erase(items.comments.begin() + position);
  return value;
}

}  // namespace

const Type* Binder::resource_type(const std::string& written, const hcl::Range& range) {
  const std::string token = full_token(written, range);
  if (token == stash_token || token == stack_reference_token) {
    return types_.intern({.kind = Kind::resource, .token = token});
  }
  return types_.intern({.kind = Kind::resource, .resource = &workspace_.packages.resource(token, range)});
}

Items Binder::bind_inputs(const hcl::Body& body, const std::set<std::string_view>& skipped) {
  Items items;
  for (const hcl::Attribute& attribute : body.attributes) {
    if (attribute.name != "__logicalName" && !skipped.contains(attribute.name)) {
      items.add(attribute.name, bind(*attribute.value),
                workspace_.comments.around(attribute.name_range.through(attribute.value->range)));
    }
  }
  return items;
}

const Expr* Binder::bind_instances(const Declaration& declaration) {
  const std::vector<const hcl::Attribute*> options = options_of(*declaration.block);
  const auto range = std::ranges::find(options, "range", &hcl::Attribute::name);
  if (range == options.end()) {
    return bind_instance(declaration, nullptr);
  }
  Waits waits;
  const Expr* over = build_.unwrap(build_.await(bind(*(*range)->value), waits));
  if (over->is(Kind::boolean)) {
    const Expr* instance = bind_instance(declaration, nullptr);
    return build_.finish(waits, build_.choice(over, instance, build_.constant({})));
  }
  const bool is_count = over->type->is_numeric() || over->is(Kind::string);
  if (is_count) {
    over =
        build_.make(Op::builtin, types_.list(types_.of(Kind::integer)), {build_.convert(over, Kind::integer)}, "range");
  } else if (over->is(Kind::any)) {
    over = build_.make(Op::builtin, over->type, {over}, "__instances");
  }
  over = build_.iterable(over);
  const Builder::Loop loop =
      build_.begin_loop(over, over->is(Kind::list) ? "index" : "key", is_count ? "index" : "value");
  const Expr* key = build_.refer(is_count ? loop.value : loop.key);
  Items round;
  round.add("key", key);
  round.add("value", build_.refer(loop.value));
  Scope scope(*this);
  scope.define("range", build_.object(std::move(round)));
  const Expr* instance = bind_instance(declaration, key);
  return build_.finish(waits, build_.end_loop(loop, instance, over->is(Kind::map) ? key : nullptr));
}

const Expr* Binder::bind_instance(const Declaration& declaration, const Expr* suffix) {
  const hcl::Block& block = *declaration.block;
  const std::string name = logical_name(block, declaration.name);
  if (name.empty()) {
    fail(block.range, "a resource's name must not be empty");
  }
  Waits waits;
  Expr made{.op = Op::declare, .operands = {qualified(name, suffix), nullptr, nullptr}};
  Subject subject = declaration.is("read") ? Subject::read : Subject::resource;
  if (declaration.is("component")) {
    subject = Subject::component;
    bind_component(declaration, made, waits);
  } else {
    bind_resource(block, made, waits);
    subject = made.type->token == stack_reference_token ? Subject::read : subject;
  }
  Items options;
  for (const hcl::Attribute* option : options_of(block)) {
    if (option->name != "range") {
      options.add(option->name, takes_paths(option->name) ? bind_paths(*option->value) : bind(*option->value),
                  workspace_.comments.around(option->name_range.through(option->value->range)));
    }
  }
  made.operands[2] = bind_options(options, subject, waits);
  return build_.finish(waits, build_.make(std::move(made)));
}

void Binder::bind_resource(const hcl::Block& block, Expr& made, Waits& waits) {
  made.type = resource_type(block.labels.back().text, block.labels.back().range);
  const schema::Resource* resource = made.type->resource;
  const Type* string = types_.of(Kind::string);
  Items inputs = bind_inputs(*block.body, {});
  if (block.type == "read") {
    if (resource == nullptr || resource->is_provider || resource->is_component) {
      fail(block.labels.back().range, "only a provider's custom resource can be read");
    }
    const Expr* id = take(inputs, "id");
    made.operands.push_back(build_.convert_lifted(
        id != nullptr ? id : build_.missing(block.range, "the argument \"id\" is required"), string));
  }
  if (resource != nullptr) {
    made.operands[1] = build_.arguments(inputs, block.type == "read" ? resource->state_inputs : resource->inputs,
                                        types_.of(Kind::initialiser), waits);
    return;
  }
  const bool is_stash = made.type->token == stash_token;
  const Expr* only = take(inputs, is_stash ? "input" : "name");
  if (!inputs.keys.empty()) {
    fail(inputs.values.front()->range, fmt::format("there is no argument {} here", hcl::quote(inputs.keys.front())));
  }
  if (is_stash) {
    made.operands[1] = build_.convert(only != nullptr ? only : build_.constant({}), Kind::loose);
  } else {
    made.operands[1] = build_.convert_lifted(
        only != nullptr ? only : build_.constant(logical_name(block, block.labels.front().text)), string);
  }
}

void Binder::bind_component(const Declaration& declaration, Expr& made, Waits& waits) {
  const hcl::Block& block = *declaration.block;
  if (block.labels.size() == 1) {
    const hcl::Attribute* token = block.body->find("token");
    if (token == nullptr) {
      fail(block.range, "a component needs a folder as its second label, or a token");
    }
    made.type = types_.intern({.kind = Kind::component});
    made.name = full_token(literal_text(*token->value), token->value->range);
    made.operands[1] = build_.convert(build_.object(bind_inputs(*block.body, {"token"})), Kind::loose);
    return;
  }
  Module& module = component_module(block.labels.back());
  made.type = types_.intern({.kind = Kind::component, .module = &module});
  std::set<std::string_view> late;
  for (const hcl::Attribute* input : declaration.late_inputs) {
    late.insert(input->name);
  }
  Items inputs = bind_inputs(*block.body, late);
  Expr arguments{.op = Op::arguments, .type = types_.of(Kind::initialiser), .module = &module};
  std::vector<std::string_view> names;
  for (Parameter& parameter : module.parameters) {
    names.emplace_back(parameter.name);
    const Type* type = types_.plain(parameter.type);
    const auto comment = std::ranges::find(inputs.keys, parameter.name);
    std::string words = comment != inputs.keys.end() ? inputs.comments[comment - inputs.keys.begin()] : "";
    const Expr* value = take(inputs, parameter.name);
    if (late.erase(parameter.name) != 0) {
      const hcl::Attribute& input = *block.body->find(parameter.name);
      const Variable* promise = build_.variable(declaration.name + "_" + parameter.name, types_.output(type));
      module_.statements.push_back({.role = Statement::Role::promise,
                                    .comment = workspace_.comments.around(input.name_range.through(input.value->range)),
                                    .variable = promise});
      late_inputs_.push_back({promise, input.value.get()});
      parameter.is_recorded = false;
      value = build_.refer(promise);
    }
    if (parameter.initial == nullptr && !parameter.has_late_default && value == nullptr) {
      value = build_.missing(block.range, fmt::format("the argument {} is required", hcl::quote(parameter.name)));
    }
    const bool is_unset =
        value == nullptr || (value->is(Kind::null) && (parameter.initial != nullptr || parameter.has_late_default));
    if (!is_unset) {
      arguments.keys.push_back(parameter.name);
      arguments.operands.push_back(
          build_.convert_lifted(parameter.type == type ? build_.await_all(value, waits) : value, type));
      arguments.comments.push_back(std::move(words));
    }
  }
  if (!inputs.keys.empty() || !late.empty()) {
    const std::string name(inputs.keys.empty() ? *late.begin() : inputs.keys.front());
    fail(block.body->find(name)->name_range, fmt::format("the component has no config {}", hcl::quote(name)),
         hcl::suggest(name, names));
  }
  made.operands[1] = build_.make(std::move(arguments));
}

}  // namespace costack::pcl
