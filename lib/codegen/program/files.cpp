// Statements, and the files around them.

#include <algorithm>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"
#include "codegen/source_text.hpp"
#include "pcl/builder.hpp"

namespace costack::codegen {
namespace {

using pcl::Kind;
using pcl::Op;
using Role = pcl::Statement::Role;

std::string includes_of(Preamble preamble) {
  preamble.library.insert("costack/program.hpp");
  std::string text;
  for (const auto* group : {&preamble.standard, &preamble.library, &preamble.local}) {
    for (const std::string& path : *group) {
      text += fmt::format(fmt::runtime(group == &preamble.local ? "#include \"{}\"\n" : "#include <{}>\n"), path);
    }
    text += group->empty() ? "" : "\n";
  }
  return text;
}

Doc entry(const std::string& key, const Doc& value) { return "{" + string_literal(key) + ", " + value + "}"; }

}  // namespace

void Writer::write_config(const pcl::Statement& statement, const std::string& name, Docs& statements) {
  const pcl::Type& type = *statement.variable->type;
  const bool is_later = statement.inner->type->is(Kind::output);
  const bool is_as_given = statement.present->op == Op::variable;
  // A call that names the type need not have it repeated.
  const bool deduces = module_.instance == nullptr && is_as_given && spell(type).find('<') != std::string::npos;
  const Doc head = fmt::format("{}const {} {} =", is_used(statement.variable) ? "" : "[[maybe_unused]] ",
                               deduces && !is_later ? "auto" : spell(type), name);
  const auto define_as = [&](const Doc& value) { statements.push_back(Doc::words({head, value + ";"})); };
  Doc setting;
  if (module_.instance != nullptr) {
    setting = "args." + spelling_.component(module_).parameters.at(statement.name);
    const Doc given = statement.value != nullptr ? setting + ".value()" : setting;
    const Code code =
        is_later ? Code{.doc = given + ".output()", .input = given} : Code{.doc = given, .is_lvalue = true};
    bind(statement.inner, code);
    if (statement.value == nullptr && is_as_given) {
      return bind(statement.variable, code);
    }
  } else {
    const std::string read = spell(is_later ? *statement.inner->type->element : *statement.inner->type);
    setting = Doc::call(fmt::format("config.{}{}{}", statement.value != nullptr ? "get" : "require",
                                    is_later ? "_secret" : "", read == "std::string" ? "" : "<" + read + ">"),
                        {string_literal(statement.name)});
    bind(statement.inner, {setting});
  }
  const Expr* fallback = statement.value;
  if (fallback == nullptr) {
    return define_as(write(*statement.present).doc);
  }
  if (module_.instance == nullptr) {
    if (fallback->op == Op::literal && type.is(Kind::optional)) {
      return define_as(setting);
    }
    // Any other default is worked out only if it is needed.
    if (is_as_given && (pcl::is_constant(fallback) || fallback->op == Op::variable)) {
      return define_as(Doc::call(setting + ".value_or", {write(*fallback).doc}));
    }
    const std::string held = new_name(statement.inner->name);
    statements.push_back(Doc::words({"const auto " + held + " =", setting + ";"}));
    setting = held;
    bind(statement.inner, {.doc = "*" + held, .binding = Code::Binding::unary, .is_lvalue = true});
  }
  define_as(Doc::words({setting, "? " + exact(*statement.present).doc, ": " + exact(*fallback).doc}));
}

Docs Writer::write_output(const pcl::Statement& statement) {
  Docs statements;
  Doc value;
  if (statement.value->op == Op::cast && statement.value->operands.front()->op == Op::loop) {
    const std::string name = new_name(statement.name);
    define(name, *statement.value->operands.front(), statements);
    value = name;
  } else {
    value = write(*statement.value).doc;
  }
  statements.push_back(Doc::call(context() + ".output", {string_literal(statement.name), value}) + ";");
  return statements;
}

Docs Writer::write_statement(const pcl::Statement& statement, const std::string& name) {
  Docs statements;
  const pcl::Variable* variable = statement.variable;
  if (variable != nullptr && statement.role != Role::resolve) {
    spelling_.suggest_name(*variable->type, variable->name);
    bind(variable, {.doc = name, .is_lvalue = true});
  }
  switch (statement.role) {
    case Role::local:
      if (variable->is_copied && !is_used(variable)) {
        break;
      }
      if (statement.value->declares && !is_used(variable)) {
        perform(name, *statement.value, statements);
      } else if (!define(name, *statement.value, statements, is_used(variable))) {
        bind(variable, {name});
      }
      break;
    case Role::config:
      write_config(statement, name, statements);
      break;
    case Role::output:
      spelling_.suggest_name(*statement.value->type, statement.name);
      if (module_.instance != nullptr) {
        const std::string& member = spelling_.component(module_).outputs.at(statement.name);
        return {Doc::words({member + " =", write(*statement.value).doc + ";"})};
      }
      return write_output(statement);
    case Role::hook: {
      const Doc function = lambda(Run::later, [&](Docs& body) {
        const std::string event = is_used(statement.inner) ? bind(statement.inner) : "/*event*/";
        const std::string run = spelling_.helper(variable->type->is(Kind::hook) ? "run_command" : "command_succeeds");
        body.push_back("return " + Doc::call(run, {context(), write(*statement.value).bare_or_whole()}) + ";");
        return Doc("(const HookEvent& " + event + ")");
      });
      Docs list{context(), write(*statement.present).doc, function};
      add_arguments(list, nullptr, *statement.options);
      return {Doc::call(fmt::format("const {} {}", spell(*variable->type), name), std::move(list)) + ";"};
    }
    case Role::version:
      return {Doc::call(context() + ".require_pulumi_version", {write(*statement.value).as_input()}) + ";"};
    case Role::promise:
      bind(variable, {name + ".output()"});
      return {fmt::format("const Promise<{}> {};", spell(*variable->type->element), name)};
    case Role::resolve:
      return {Doc::call(name + ".resolve_from", {write(*statement.value).doc}) + ";"};
  }
  return statements;
}

// Statements of one line and one role stand together.
std::string Writer::write_body(std::size_t indent) {
  std::map<const pcl::Variable*, std::string> names;
  for (const pcl::Statement& statement : module_.statements) {
    const bool is_argument = module_.instance != nullptr && statement.role == Role::config &&
                             statement.value == nullptr && statement.present->op == Op::variable;
    if (statement.variable != nullptr && statement.role != Role::resolve && !is_argument) {
      const pcl::Variable& variable = *statement.variable;
      const bool is_member = std::ranges::count(module_.outputs, variable.name, &pcl::Variable::name) > 0;
      const char* const suffix = statement.value != nullptr && statement.value->declares ? "_resource" : "_value";
      names.emplace(&variable, new_name(variable.name + (is_member ? suffix : "")));
    }
  }
  std::string body;
  std::optional<Role> run;
  if (module_.instance == nullptr && std::ranges::count(module_.statements, Role::config, &pcl::Statement::role) > 0) {
    body = ("const Config config = " + context() + ".config();").print(indent);
    run = Role::config;
  }
  for (const pcl::Statement& statement : module_.statements) {
    std::string text;
    bool is_tall = false;
    for (const Doc& doc : write_statement(statement, names[statement.variable])) {
      const std::string lines = doc.print(indent);
      is_tall |= std::ranges::count(lines, '\n') > 2;
      text += lines;
    }
    if (!text.empty()) {
      const std::string words = comment(statement.comment, std::string(indent, ' '), "//");
      body += !body.empty() && (is_tall || !words.empty() || run != statement.role) ? "\n" : "";
      body.append(words).append(text);
      run = is_tall ? std::nullopt : std::optional(statement.role);
    }
  }
  return body;
}

std::string Writer::main_file() {
  spelling_.begin({});
  const std::string body = write_body(2);
  const std::string& structs = spelling_.preamble.structs;
  return fmt::format(
      "{}using namespace costack;\n\n{}void program(Context& {}) {{{}{}}}\n\n"
      "int main(int argc, char** argv) {{ return run(argc, argv, program); }}\n",
      includes_of(spelling_.preamble),
      structs.empty() ? "" : "namespace types {\n\n" + structs + "}  // namespace types\n\n",
      uses_context_ ? "ctx" : "/*ctx*/", body.empty() ? "" : "\n", body);
}

std::string Writer::write_parameters() {
  std::string text;
  for (const pcl::Parameter& parameter : module_.parameters) {
    spelling_.suggest_name(*parameter.type, parameter.name);
    std::string type = parameter.type->is(Kind::output) ? fmt::format("Input<{}>", spell(*parameter.type->element))
                                                        : spell(*parameter.type);
    if (parameter.has_late_default) {
      spelling_.preamble.standard.insert("optional");
      type = fmt::format("std::optional<{}>", type);
    }
    Doc member = type + " " + spelling_.component(module_).parameters.at(parameter.name) +
                 (parameter.has_late_default ? "{}" : "");
    member = parameter.initial != nullptr ? Doc::words({member + " =", write(*parameter.initial).doc}) : member;
    text += comment(parameter.description, "  ") + (member + ";").print(2);
  }
  return text;
}

std::string Writer::component_file() {
  const ComponentNames& names = spelling_.component(module_);
  spelling_.begin(names.file);
  spelling_.preamble.standard = {"string", "utility"};
  bind(module_.instance, {.doc = "name", .is_lvalue = true});
  const std::string parameters = write_parameters();
  for (const auto& [output, member] : names.outputs) {
    taken_.insert(member);
  }
  std::string body = write_body(4);

  Docs inputs;
  std::string remark;
  for (const pcl::Parameter& parameter : module_.parameters) {
    if (parameter.is_recorded) {
      inputs.push_back(entry(parameter.name, "args." + names.parameters.at(parameter.name)));
    } else {
      remark =
          "  // What comes from a component that needs this one is not among its inputs, or each would wait for the "
          "other.\n";
    }
  }
  Docs outputs;
  std::string members;
  for (const pcl::Variable& output : module_.outputs) {
    const std::string& member = names.outputs.at(output.name);
    outputs.push_back(entry(output.name, member));
    members += fmt::format("  Output<{}> {};\n", spell(*output.type), member);
  }
  body += (Doc::call("register_outputs", {Doc::braces(std::move(outputs))}) + ";").print(4);
  const bool needs_arguments = std::ranges::any_of(module_.parameters, [](const pcl::Parameter& parameter) {
    return parameter.initial == nullptr && !parameter.has_late_default;
  });
  const std::string signature =
      Doc::call(names.type, {"Context& ctx", "const std::string& name",
                             fmt::format("{}const {}Args& args{}", inputs.empty() ? "[[maybe_unused]] " : "",
                                         names.type, needs_arguments ? "" : " = {}"),
                             "ResourceOptions options = {}"})
          .print(2);
  const std::string base =
      (Doc::call(": ComponentResource", {"ctx", string_literal("components:index:" + module_.name), "name",
                                         Doc::braces(std::move(inputs)), "std::move(options)"}) +
       " {")
          .print(6);
  return fmt::format(
      "#pragma once\n\n{0}namespace components {{\n\nusing namespace costack;\n\n{1}struct {2}Args {{{3}{4}}};\n\n"
      "class {2} : public ComponentResource {{\n public:\n{5}{6}{7}{8}  }}\n{9}{10}}};\n\n}}  // namespace "
      "components\n",
      includes_of(spelling_.preamble), spelling_.preamble.structs, names.type, parameters.empty() ? "" : "\n",
      parameters, remark, signature, base, body, members.empty() ? "" : "\n", members);
}

}  // namespace costack::codegen
