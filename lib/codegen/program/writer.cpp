// Names, and what lambdas capture.

#include "codegen/program/writer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/source_text.hpp"

namespace costack::codegen {
namespace {

constexpr std::size_t longest_spelled_type = 40;

}  // namespace

Doc string_literal(std::string_view text) {
  Docs lines;
  for (std::string_view rest = text; !rest.empty() || lines.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size() - 1) + 1;
    lines.emplace_back(readable_literal(rest.substr(0, end)));
    rest.remove_prefix(end);
  }
  const Doc whole = lines.size() == 1 ? lines.front() : Doc::words(std::move(lines), true);
  return text.find('\0') == std::string_view::npos ? whole
                                                   : Doc::call("std::string", {whole, std::to_string(text.size())});
}

Writer::Writer(const pcl::Module& module, Spelling& spelling) : module_(module), spelling_(spelling) {
  std::unordered_set<const Expr*> seen;
  for (const pcl::Statement& statement : module.statements) {
    for (const Expr* expression : {statement.value, statement.options, statement.present}) {
      note_uses(expression, seen);
    }
  }
}

Writer::Scope::~Scope() {
  for (; writer_.names_.size() > size_; writer_.names_.pop_back()) {
    writer_.taken_.erase(writer_.names_.back());
    writer_.repeats_.clear();
  }
}

void Writer::note_uses(const Expr* expression, std::unordered_set<const Expr*>& seen) {
  if (expression == nullptr || !seen.insert(expression).second) {
    return;
  }
  if (expression->op == pcl::Op::variable) {
    used_.insert(expression->variables.front());
  }
  for (const Expr* operand : expression->operands) {
    note_uses(operand, seen);
  }
}

std::string Writer::new_name(const std::string& hint) {
  const std::string stem = variable_name(hint, module_.instance != nullptr);
  std::string name = stem;
  while (!taken_.insert(name).second) {
    name = fmt::format("{}{}{}", stem, stem.ends_with('_') ? "" : "_", ++repeats_[stem] + 1);
  }
  return names_.emplace_back(std::move(name));
}

void Writer::bind(const pcl::Variable* variable, Code code) {
  bound_.insert_or_assign(variable, Bound{std::move(code), lambdas_.size()});
}

std::string Writer::bind(const pcl::Variable* variable) {
  std::string name = new_name(variable->name);
  bind(variable, {.doc = name, .is_lvalue = true});
  return name;
}

Code Writer::use(const pcl::Variable* variable) {
  const Bound& bound = bound_.at(variable);
  for (std::size_t index = bound.lambdas; index < lambdas_.size(); ++index) {
    lambdas_[index].uses_variables = true;
  }
  return bound.code;
}

Doc Writer::context() {
  uses_context_ = true;
  for (Lambda& around : lambdas_) {
    around.uses_context = true;
  }
  return "ctx";
}

// The object under construction may be gone by the time that a callback runs, so that takes a handle of its own.
Code Writer::self() {
  const auto first = std::ranges::find(lambdas_, Run::later, &Lambda::run);
  for (auto around = lambdas_.begin(); around != lambdas_.end(); ++around) {
    (around == first ? around->takes_self : around->uses_variables) = true;
  }
  return first != lambdas_.end() ? Code{.doc = "self"}
                                 : Code{.doc = "*this", .binding = Code::Binding::unary, .is_exact = false};
}

Doc Writer::lambda(Run run, const std::function<Doc(Docs& body)>& write) {
  const Scope scope(*this);
  lambdas_.push_back({run});
  Docs body;
  const Doc signature = write(body);
  const Lambda made = lambdas_.back();
  lambdas_.pop_back();
  std::string captures;
  const auto capture = [&captures](bool is_needed, std::string_view text) {
    captures.append(is_needed && !captures.empty() ? ", " : "").append(is_needed ? text : "");
  };
  capture(made.uses_variables || (run == Run::now && made.uses_context), run == Run::now ? "&" : "=");
  capture(run == Run::later && made.uses_context, "&ctx");
  capture(made.takes_self, "self = Resource(*this)");
  return Doc::block("[" + captures + "]" + signature, std::move(body), true);
}

Doc Writer::function_of(const Expr& expression, Run run, const std::function<Docs()>& parameters) {
  return lambda(run, [&](Docs& body) -> Doc {
    const Docs list = parameters ? parameters() : Docs();
    if (!give(expression, body)) {
      return Doc::call("", list) + " -> " + spell(*expression.type);
    }
    return list.empty() ? Doc() : Doc::call("", list);
  });
}

std::string Writer::viewing(const pcl::Type& type, bool may_deduce) {
  const std::string name = spell(type);
  if (type.is_numeric() || type.is(pcl::Kind::boolean)) {
    return (may_deduce ? "const " : "") + name;
  }
  return fmt::format("const {}&", may_deduce && name.size() > longest_spelled_type ? "auto" : name);
}

}  // namespace costack::codegen
