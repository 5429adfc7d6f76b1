// Locals, configuration, outputs and hooks.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "hcl/syntax/parse.hpp"
#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

using Role = Statement::Role;

constexpr std::array<std::pair<std::string_view, Kind>, 7> type_names{{{"any", Kind::any},
                                                                       {"bool", Kind::boolean},
                                                                       {"dynamic", Kind::any},
                                                                       {"id", Kind::string},
                                                                       {"int", Kind::integer},
                                                                       {"number", Kind::number},
                                                                       {"string", Kind::string}}};

void check_attributes(const hcl::Block& block, const hcl::BodySchema& rules) {
  hcl::Diagnostics problems;
  static_cast<void>(hcl::split(*block.body, rules, problems));
  if (problems.has_errors()) {
    throw Fault{problems};
  }
}

bool is_set(const hcl::Block& block, std::string_view name) {
  const hcl::Attribute* attribute = block.body->find(name);
  if (attribute == nullptr) {
    return false;
  }
  const auto* literal = attribute->value->as<hcl::Literal>();
  if (literal == nullptr || !literal->value.is(hcl::Kind::boolean) || !literal->value.is_present()) {
    fail(attribute->value->range, "this must be true or false");
  }
  return literal->value.as_bool();
}

}  // namespace

std::string logical_name(const hcl::Block& block, const std::string& name) {
  const hcl::Attribute* given = block.body->find("__logicalName");
  return given != nullptr ? literal_text(*given->value) : name;
}

const Expr* Binder::qualified(const std::string& name, const Expr* suffix) {
  Exprs parts{build_.constant(name)};
  if (module_.instance != nullptr) {
    parts.insert(parts.begin(), {build_.refer(module_.instance), build_.constant("-")});
  }
  if (suffix != nullptr) {
    parts.insert(parts.end(), {build_.constant("-"), suffix});
  }
  return build_.text(parts);
}

void Binder::bind_declaration(const Declaration& declaration) {
  build_.place = declaration.range;
  Statement statement;
  if (declaration.local != nullptr) {
    statement.comment = workspace_.comments.around(declaration.range.through(declaration.local->value->range));
    statement.value = bind(*declaration.local->value);
    statement.value = statement.value->is(Kind::null) ? build_.convert(statement.value, Kind::any) : statement.value;
  } else {
    const hcl::Block& block = *declaration.block;
    statement.comment = workspace_.comments.around(block.range);
    const bool is_instance = declaration.is("resource") || declaration.is("read") || declaration.is("component");
    for (const hcl::Attribute& attribute : block.body->attributes) {
      if (!is_instance) {
        statement.comment = join_lines(
            statement.comment, workspace_.comments.around(attribute.name_range.through(attribute.value->range)));
      }
    }
    if (is_instance) {
      statement.value = bind_instances(declaration);
    } else if (declaration.is("config")) {
      bind_config(declaration, statement);
    } else if (declaration.is("output")) {
      bind_output(block, statement);
    } else if (declaration.is("hook")) {
      bind_hook(block, statement);
    } else {
      check_attributes(block, {.attributes = {{"requiredVersionRange"}}});
      if (block.body->attributes.empty()) {
        return;
      }
      statement.role = Role::version;
      statement.value = build_.convert_lifted(bind(*block.body->attributes.front().value), types_.of(Kind::string));
    }
  }
  if (statement.role == Role::local) {
    if (statement.value->is(Kind::nothing)) {
      statement.value = build_.convert(statement.value, Kind::any);
    }
    statement.variable = build_.variable(declaration.name, statement.value->type, statement.value);
  }
  if (!declaration.name.empty()) {
    names_[declaration.name] = statement.variable;
  }
  module_.statements.push_back(std::move(statement));
}

void Binder::bind_config(const Declaration& declaration, Statement& statement) {
  const hcl::Block& block = *declaration.block;
  check_attributes(block, {.attributes = {{"__logicalName"}, {"default"}, {"description"}, {"nullable"}, {"secret"}}});
  const hcl::Attribute* given = block.body->find("default");
  const Expr* fallback = given != nullptr ? bind(*given->value) : nullptr;
  const Type* type = block.labels.size() == 2 ? bind_type(block.labels.back()) : types_.of(Kind::any);
  if (block.labels.size() == 1 && fallback != nullptr && types_.plain(fallback->type)->is_primitive()) {
    type = types_.plain(fallback->type)->is_numeric() ? types_.of(Kind::number) : types_.plain(fallback->type);
  }
  if (fallback == nullptr && (is_set(block, "nullable") || type->is(Kind::optional))) {
    fallback = build_.constant({});
  }
  const Type* read = type->is(Kind::optional) ? type->element : type;
  if (is_set(block, "nullable") ||
      (fallback != nullptr && (fallback->is(Kind::null) || types_.plain(fallback->type)->is(Kind::optional)))) {
    type = types_.optional(type);
  }
  statement.role = Role::config;
  statement.is_secret = is_set(block, "secret");
  statement.value = fallback != nullptr ? build_.convert_lifted(fallback, type) : nullptr;
  const hcl::Attribute* description = block.body->find("description");
  const std::string text = description != nullptr ? literal_text(*description->value) : "";
  if (module_.instance != nullptr) {
    statement.name = declaration.name;
    module_.parameters.push_back(
        {.name = declaration.name, .description = join_lines(std::exchange(statement.comment, {}), text)});
    bind_parameter(declaration, statement, type);
  } else {
    statement.name = logical_name(block, declaration.name);
    statement.comment = join_lines(statement.comment, text);
    statement.inner = build_.variable(declaration.name + "_setting", statement.is_secret ? types_.output(read) : read);
  }
  const bool is_later = statement.is_secret || statement.inner->type->holds_outputs ||
                        (statement.value != nullptr && statement.value->type->holds_outputs);
  statement.variable = build_.variable(declaration.name, is_later ? types_.output(type) : type);
  const auto finished = [&](const Expr* value, bool is_secret_already) {
    return statement.is_secret && !is_secret_already
               ? build_.make(Op::builtin, statement.variable->type, {build_.convert_lifted(value, type)}, "secret")
               : build_.convert(value, statement.variable->type);
  };
  statement.present = finished(build_.refer(statement.inner), module_.instance == nullptr);
  statement.value = statement.value != nullptr ? finished(statement.value, false) : nullptr;
}

void Binder::bind_parameter(const Declaration& declaration, Statement& statement, const Type* type) {
  Parameter& parameter = module_.parameters.back();
  parameter.type = declaration.must_be_plain ? type : types_.output(type);
  if (statement.value != nullptr && is_constant(statement.value)) {
    parameter.initial = std::exchange(statement.value, nullptr);
  }
  parameter.has_late_default = statement.value != nullptr;
  statement.inner = build_.variable(declaration.name, parameter.type);
}

void Binder::bind_output(const hcl::Block& block, Statement& statement) {
  check_attributes(block, {.attributes = {{"__logicalName"}, {"description"}, {"value", true}}});
  statement.role = Role::output;
  statement.name = logical_name(block, block.labels.front().text);
  if (!output_names_.insert(statement.name).second) {
    fail(block.range, fmt::format("the output {} is declared twice", hcl::quote(statement.name)));
  }
  const Expr* value = bind(*block.body->find("value")->value);
  if (const Type* type = block.labels.size() == 2 ? bind_type(block.labels.back()) : nullptr;
      type != nullptr && type->is_primitive() && !value->is(Kind::null)) {
    const Type* held = types_.plain(value->type);
    value =
        build_.convert_lifted(value, held->is(Kind::optional) || held->is(Kind::any) ? types_.optional(type) : type);
  }
  statement.value = build_.convert(value, Kind::loose);
  if (module_.instance != nullptr) {
    const Type* type =
        value->is(Kind::null) || value->is(Kind::nothing) ? types_.of(Kind::any) : types_.plain(value->type);
    statement.value = build_.convert(value, types_.output(type));
    module_.outputs.push_back({statement.name, type});
  }
}

void Binder::bind_hook(const hcl::Block& block, Statement& statement) {
  const bool is_for_errors = block.labels.front().text == "error";
  check_attributes(
      block, is_for_errors ? hcl::BodySchema{.attributes = {{"__logicalName"}, {"command", true}}}
                           : hcl::BodySchema{
                                 .attributes = {{"__logicalName"}, {"command", true}, {"ignoreErrors"}, {"onDryRun"}}});
  statement.role = Role::hook;
  statement.variable =
      build_.variable(block.labels.back().text, types_.of(is_for_errors ? Kind::error_hook : Kind::hook));
  statement.present = qualified(logical_name(block, block.labels.back().text));
  Expr options{.op = Op::options, .type = types_.of(Kind::initialiser)};
  for (const auto& [name, member] : {std::pair{"ignoreErrors", "ignore_errors"}, {"onDryRun", "in_preview"}}) {
    if (const hcl::Attribute* given = block.body->find(name)) {
      const Expr* value = bind(*given->value);
      if (value->type->holds_outputs) {
        fail(value->range, "this must be a plain value, and not an output");
      }
      options.keys.emplace_back(member);
      options.operands.push_back(build_.convert(value, Kind::boolean));
    }
  }
  statement.options = build_.make(std::move(options));
  statement.inner = build_.variable("event", types_.of(Kind::event));
  Scope scope(*this);
  scope.define("args", build_.refer(statement.inner));
  statement.value =
      build_.convert_lifted(bind(*block.body->find("command")->value), types_.list(types_.of(Kind::string)));
}

const Type* Binder::bind_type(const hcl::Label& label) {
  const hcl::SourcePtr source = hcl::Source::make("type", label.text);
  const auto parsed = hcl::parse_expression(*source);
  if (!parsed) {
    fail(label.range, "this is no type", parsed.error().front().message);
  }
  return bind_type(*parsed.value(), label.range);
}

// Every attribute of an object may be left out, as in Pulumi.
const Type* Binder::bind_type(const hcl::Expression& expression, const hcl::Range& label) {
  if (const auto* name = expression.as<hcl::Traversal>(); name != nullptr && name->steps.empty()) {
    if (const auto* found = std::ranges::find(type_names, name->root, [](const auto& entry) { return entry.first; });
        found != type_names.end()) {
      return types_.of(found->second);
    }
  }
  const auto* call = expression.as<hcl::Call>();
  if (call != nullptr && call->name == "union") {
    return types_.of(Kind::any);
  }
  if (call != nullptr && call->name == "tuple") {
    const auto* listed = call->arguments.size() == 1 ? call->arguments.front()->as<hcl::Tuple>() : nullptr;
    Type tuple{.kind = Kind::tuple};
    for (const hcl::ExpressionPtr& member : listed != nullptr ? listed->items : call->arguments) {
      tuple.members.push_back(bind_type(*member, label));
    }
    return types_.intern(std::move(tuple));
  }
  if (call != nullptr && call->arguments.size() == 1) {
    const hcl::Expression& inner = *call->arguments.front();
    if (const auto* object = inner.as<hcl::Object>(); object != nullptr && call->name == "object") {
      Types::Fields fields;
      for (const hcl::ObjectItem& item : object->items) {
        const auto* key = item.key->as<hcl::Literal>();
        if (key == nullptr || !key->value.is(hcl::Kind::string)) {
          fail(label, "the attributes of an object type must be names");
        }
        fields[std::string(key->value.as_string())] = types_.optional(bind_type(*item.value, label));
      }
      return types_.record(fields);
    }
    if (call->name == "list" || call->name == "set" || call->name == "map" || call->name == "optional") {
      const Type* element = bind_type(inner, label);
      return call->name == "optional" ? types_.optional(element)
                                      : (call->name == "map" ? types_.map(element) : types_.list(element));
    }
  }
  fail(label, fmt::format("{} is no type", hcl::quote(expression.range.text())),
       "There are any, bool, int, number, string, list(T), map(T), optional(T), object({name = T}) and tuple([T]).");
}

}  // namespace costack::pcl
