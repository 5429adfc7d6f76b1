// Loops, callbacks, and what else takes statements.

#include <algorithm>

#include <fmt/core.h>

#include "codegen/program/writer.hpp"

namespace costack::codegen {
namespace {

using pcl::Kind;
using pcl::Op;

constexpr std::size_t longest_declared_type = 48;

bool takes_statements(const pcl::Expr& expression) {
  return expression.op == Op::loop || expression.op == Op::entries ||
         (expression.op == Op::choice && expression.declares && expression.is(Kind::optional));
}

}  // namespace

Code Writer::write_control(const Expr& expression) {
  const pcl::Exprs& operands = expression.operands;
  switch (expression.op) {
    case Op::apply:
      return {write_apply(expression)};
    case Op::attempt:
      return {Doc::call(spelling_.helper("try_or"),
                        {function_of(*operands[0], Run::now), function_of(*operands[1], Run::now)})};
    case Op::can:
      return {Doc::call(spelling_.helper("can"), {function_of(*operands[0], Run::now)})};
    case Op::recover: {
      const auto parameter = [&]() -> Docs {
        const std::string name = is_used(expression.variables.front()) ? new_name("error") : "/*error*/";
        bind(expression.variables.front(), {"std::string(" + name + ".what())"});
        return {"const Error& " + name};
      };
      return {Doc::call(receiver(*operands[0]) + ".recover", {function_of(*operands[1], Run::later, parameter)})};
    }
    default:
      return {function_of(expression, Run::now) + "()"};
  }
}

Doc Writer::write_apply(const Expr& expression, const std::string* effect_name) {
  const Expr& body = *expression.operands.back();
  std::vector<Code> sources;
  std::vector<std::vector<const pcl::Variable*>> groups;
  std::map<std::string, std::size_t> positions;
  for (std::size_t index = 0; index < expression.variables.size(); ++index) {
    Code source = write(*expression.operands[index]);
    const auto [entry, is_new] = positions.try_emplace(source.doc.print(0), sources.size());
    if (is_new) {
      sources.push_back(std::move(source));
      groups.emplace_back();
    }
    groups[entry->second].push_back(expression.variables[index]);
  }
  const auto parameters = [&] {
    Docs list;
    for (const std::vector<const pcl::Variable*>& group : groups) {
      const bool is_needed =
          std::ranges::any_of(group, [this](const pcl::Variable* variable) { return is_used(variable); });
      std::string hint = group.front()->name;
      if (taken_.contains(variable_name(hint, module_.instance != nullptr))) {
        hint = groups.size() == 1 && !taken_.contains("value") ? "value" : fmt::format("{}_value", hint);
      }
      const std::string name = is_needed ? new_name(hint) : "/*unused*/";
      for (const pcl::Variable* variable : group) {
        bind(variable, {.doc = name, .is_lvalue = true});
      }
      list.emplace_back(fmt::format("{} {}", viewing(*group.front()->type), name));
    }
    return list;
  };
  Docs arguments;
  if (body.declares) {
    arguments.push_back(context());
  }
  const auto for_effect = [&](Docs& statements) {
    const Doc signature = Doc::call("", parameters());
    perform(*effect_name, body, statements);
    return signature;
  };
  arguments.push_back(effect_name != nullptr ? lambda(Run::later, for_effect)
                                             : function_of(body, Run::later, parameters));
  Docs inputs;
  std::ranges::transform(sources, std::back_inserter(inputs), &Code::as_input);
  const Doc source =
      sources.size() == 1 ? sources.front().within(Code::Binding::postfix) : Doc::call("all", std::move(inputs));
  return Doc::call(source + ".apply", std::move(arguments));
}

Doc Writer::write_loop(const Expr& loop, const std::function<Docs()>& body) {
  const Scope scope(*this);
  const Expr& collection = *loop.operands[0];
  const pcl::Variable* key = loop.variables[0];
  const pcl::Variable* value = loop.variables[1];
  Code range = exact(collection);
  const bool is_paired = !collection.is(Kind::list) || is_used(key);
  Doc head = "for (";
  if (is_paired && !collection.is(Kind::map)) {
    range.doc = Doc::call(spelling_.helper("entries"), {range.doc});
  } else if (range.dangles) {
    const std::string name = new_name("items");
    head = head + "const auto " + name + " = " + range.doc + "; ";
    range.doc = name;
  }
  head = head + (is_used(key) || is_used(value) ? "" : "[[maybe_unused]] ");
  if (is_paired) {
    const std::string key_name = bind(key);
    head = head + fmt::format("const auto& [{}, {}]", key_name, bind(value));
  } else {
    head = head + viewing(*value->type, true) + " " + bind(value);
  }
  head = head + " : " + range.doc + ")";
  Docs statements;
  if (const Expr* condition = loop.operands[3]) {
    const Doc test = "if (" + write(*condition).doc + ")";
    statements.push_back(Doc::block(test, body()));
  } else {
    statements = body();
  }
  return Doc::block(head, std::move(statements));
}

bool Writer::define(const std::string& name, const Expr& expression, Docs& statements, bool is_needed) {
  const pcl::Exprs& operands = expression.operands;
  if (expression.op == Op::declare) {
    statements.push_back(write_declaration(expression, name) + ";");
    return true;
  }
  if (!takes_statements(expression)) {
    const std::string type = spell(*expression.type);
    const Code code = write(expression);
    const bool deduces =
        code.is_exact && !code.bare && (type.size() > longest_declared_type || expression.op == Op::invoke);
    const Doc head =
        fmt::format("{}const {} {} =", is_needed ? "" : "[[maybe_unused]] ", deduces ? "auto" : type, name);
    statements.push_back(Doc::words({head, code.bare_or_whole() + ";"}));
    return true;
  }
  statements.emplace_back(fmt::format("{} {};", spell(*expression.type), name));
  if (expression.op == Op::choice) {
    const Doc test = "if (" + write(*operands[0]).doc + ")";
    statements.push_back(Doc::block(test, {name + " = " + write(*operands[1]).doc + ";"}));
  } else if (expression.op == Op::entries) {
    for (std::size_t index = 0; index < operands.size(); index += 2) {
      statements.push_back(
          Doc::call(name + ".insert_or_assign", {write(*operands[index]).doc, exact(*operands[index + 1]).doc}) + ";");
    }
  } else {
    statements.push_back(write_loop(expression, [&]() -> Docs {
      const Expr* key = operands[2];
      const Doc value = write(*operands[1]).doc;
      if (key == nullptr || expression.groups) {
        return {Doc::call((key != nullptr ? name + "[" + write(*key).doc + "]" : name) + ".push_back", {value}) + ";"};
      }
      const bool is_unique = key->op == Op::variable && key->variables.front() == expression.variables.front();
      return {(is_unique ? Doc::call(name + ".emplace", {write(*key).doc, value})
                         : Doc::call(spelling_.helper("insert"), {name, write(*key).doc, value})) +
              ";"};
    }));
  }
  return false;
}

void Writer::perform(const std::string& name, const Expr& expression, Docs& statements) {
  const pcl::Exprs& operands = expression.operands;
  const auto inner = [&] {
    Docs body;
    perform(name, *operands[1], body);
    return body;
  };
  if (expression.op == Op::declare) {
    define(name, expression, statements);
  } else if (expression.op == Op::loop) {
    statements.push_back(write_loop(expression, inner));
  } else if (expression.op == Op::choice) {
    const Doc test = "if (" + write(*operands[0]).doc + ")";
    statements.push_back(Doc::block(test, inner()));
  } else if (expression.op == Op::apply) {
    statements.push_back(write_apply(expression, &name) + ";");
  } else {
    perform(name, *operands.front(), statements);
  }
}

bool Writer::give(const Expr& expression, Docs& statements) {
  if (expression.op == Op::let) {
    const std::string name = new_name("value");
    const pcl::Variable* held = expression.variables.front();
    const bool is_constant = define(name, *expression.operands.front(), statements, is_used(held));
    bind(held, {.doc = name, .is_lvalue = is_constant});
    return give(*expression.operands.back(), statements);
  }
  Code code;
  if (takes_statements(expression)) {
    const std::string name = new_name("result");
    define(name, expression, statements);
    code.doc = name;
  } else {
    code = write(expression);
  }
  statements.push_back("return " + code.doc + ";");
  return code.is_exact;
}

}  // namespace costack::codegen
