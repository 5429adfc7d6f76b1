#include "module/instance/evaluation.hpp"

#include <utility>

#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>

#include "hcl/eval/references.hpp"
#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module {
namespace graph {
namespace {

/// Stands in for the calling code, so that the evaluation takes neither its secrecy nor its place in a report.
costack::detail::FreshScope own_scope() { return costack::detail::FreshScope(costack::detail::Node::internal); }

/// An expression from outside the module.
class ExpressionNode final : public Node {
 public:
  ExpressionNode(ModuleInstance& root, Expr expression)
      : root_(&root), expression_(std::move(expression)), links_(*root.tree.module) {
    links_.add(expression_);
  }

  [[nodiscard]] std::string_view noun() const override { return "given"; }
  [[nodiscard]] std::string address() const override { return "expression"; }
  [[nodiscard]] hcl::Range range() const override { return expression_.range(); }

  std::optional<hcl::Checked<hcl::Value>> result;

 private:
  void attempt(Progress& progress) override {
    Scope scope(*root_, progress);
    scope.use_links(links_);
    scope.need(expression_);
    if (!progress.stopped()) {
      result = scope.try_value(*expression_.syntax);
    }
  }

  ModuleInstance* root_;
  Expr expression_;
  Links links_;
};

hcl::Checked<Expr> analyse(hcl::ExpressionPtr syntax, const ModuleInstance& root) {
  Expr expression{{}, std::move(syntax)};
  for (const hcl::Traversal* traversal : hcl::references(*expression.syntax)) {
    BOOST_OUTCOME_TRY(const Reference reference, root.tree.module->resolve(*traversal));
    if (hcl::Diagnostics wrong = check_attributes(reference, root.plan); !wrong.empty()) {
      return wrong;
    }
    expression.references.push_back(reference);
  }
  return expression;
}

Output<hcl::Checked<hcl::Value>> evaluate_in_root(std::shared_ptr<Run> run, hcl::ExpressionPtr syntax) {
  using Outcome = hcl::Checked<hcl::Value>;
  co_await run->prepared;
  ModuleInstance& root = *run->root();
  hcl::Checked<Expr> expression = analyse(syntax, root);
  if (expression.has_error()) {
    co_return Outcome(expression.error());
  }
  for (const hcl::Call* call : hcl::calls(*syntax)) {
    const std::optional<FunctionUse> use = parse_provider_function(call->name);
    const RequiredProvider* required = use ? root.tree.module->find_required_provider(use->provider.name) : nullptr;
    if (required != nullptr && !required->source.is_builtin()) {
      co_await Run::load_schema(run, required->source, {});
    }
  }

  auto owned = std::make_unique<ExpressionNode>(root, std::move(expression).value());
  ExpressionNode& node = *owned;
  node.start(*run);
  if (!node.is_done()) {
    const Output<hcl::Value> ended = value_of(run, run->keep(std::move(owned)));
    static_cast<void>(co_await ended.resolution());
  }
  if (!node.result) {
    co_return Outcome(hcl::error(syntax->range, "this refers to something that has an error",
                                 node.failure != nullptr ? node.failure->what() : ""));
  }
  co_return std::move(*node.result);
}

Output<hcl::Value> root_output(std::shared_ptr<Run> run, std::string name) {
  co_await run->prepared;
  const Module& root = *run->configuration->root.module;
  const OutputBlock* output = root.find_output(name);
  if (output == nullptr) {
    co_return Error::disclosed(Errc::not_found, fmt::format("the module has no output {}", hcl::quote(name)), {});
  }
  co_return value_of(run, run->root()->outputs[output - root.outputs.data()]);
}

}  // namespace
}  // namespace graph

Evaluation::Evaluation(Runtime& runtime, std::shared_ptr<const Configuration> configuration, std::shared_ptr<Host> host,
                       EvaluationOptions options)
    : run_(std::make_shared<graph::Run>(runtime, std::move(configuration), std::move(host), std::move(options))) {
  const auto scope = graph::own_scope();
  run_->prepared = graph::Run::prepare(run_);
  done_ = graph::Run::conclude(run_);
}

Output<void> Evaluation::done() const { return done_; }

Output<hcl::Value> Evaluation::output(std::string name) const {
  const auto scope = graph::own_scope();
  return graph::root_output(run_, std::move(name));
}

Output<hcl::Checked<hcl::Value>> Evaluation::evaluate(hcl::ExpressionPtr expression) const {
  const auto scope = graph::own_scope();
  return graph::evaluate_in_root(run_, std::move(expression));
}

const hcl::Diagnostics& Evaluation::diagnostics() const noexcept { return run_->reporter.diagnostics(); }

}  // namespace costack::module
