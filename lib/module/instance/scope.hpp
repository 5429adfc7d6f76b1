#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hcl/eval/scope.hpp"
#include "module/instance/body.hpp"
#include "module/instance/expansion.hpp"
#include "module/instance/links.hpp"
#include "module/instance/node.hpp"

namespace costack::module::graph {

struct ModuleInstance;

/// What names mean in one module instance, for one attempt of one node. First `need` what is to be evaluated; if the
/// progress has not stopped by then, evaluate it. Whatever gives nothing has stopped the progress.
class Scope final : public hcl::Scope {
 public:
  /// Which references `add_after` takes: those that pick one instance are an instance's `own`.
  enum class Which { all, shared, own };
  enum class Rule { validation, precondition, postcondition, assertion };

  Scope(ModuleInstance& instance, Progress& progress, const Iteration* iteration = nullptr) noexcept;

  [[nodiscard]] ModuleInstance& instance() const noexcept { return *instance_; }
  [[nodiscard]] Progress& progress() const noexcept { return *progress_; }

  /// For an expression that is not one of the module's.
  void use_links(Links& links) noexcept { links_ = &links; }
  /// A reference to `node`, or to one of its instances, waits for nothing. It finds `self` if that is set, and no other
  /// instance; else the node's value so far.
  void allow_cycle(const Node& node) noexcept { unfinished_ = &node; }
  void set_self(const hcl::Value& self) noexcept { self_ = &self; }

  void need(const Uses& uses);
  void need(const std::vector<Condition>& conditions);
  void need(const std::vector<Reference>& depends_on);

  // These add to `into` what the node comes after because of what it needed.
  void add_after(const Uses& uses, Dependencies& into, Which which = Which::all);
  void add_after(const std::vector<Condition>& conditions, Dependencies& into);
  void add_after(const std::vector<Reference>& depends_on, Dependencies& into);
  // The same, for the instances whose pending changes put off a read.
  void add_changes(const Uses& uses, Dependencies& into);
  void add_changes(const std::vector<Reference>& depends_on, Dependencies& into);

  [[nodiscard]] std::optional<hcl::Value> value(const Expr& expression);
  [[nodiscard]] std::optional<hcl::Value> value(const BodyPlan& body, Ephemerals ephemerals);
  /// The same, but an error is given and not reported.
  [[nodiscard]] std::optional<hcl::Checked<hcl::Value>> try_value(const hcl::Expression& expression);
  /// Reports each condition that is false, at `place` if there is one. One that is unknown passes.
  void check(const std::vector<Condition>& conditions, Rule rule, const hcl::Range& place = {});

  /// Notes that a function had no answer, so that the result is thrown away and the attempt made again.
  void await_call(Node& call) { calls_.push_back(&call); }

  [[nodiscard]] hcl::Checked<hcl::Resolved> resolve(const hcl::Traversal& traversal) const override;
  [[nodiscard]] const hcl::Function* find_function(std::string_view name) const override;
  [[nodiscard]] hcl::Mode mode() const override;

 private:
  /// Null unless the reference names a node.
  [[nodiscard]] Node* target(const Reference& reference) const;
  [[nodiscard]] Node* ordering_target(const Reference& reference) const;
  [[nodiscard]] bool is_own(const Node& node, const Reference& reference) const;
  [[nodiscard]] hcl::Checked<hcl::Value> start_of(const Link& link) const;
  /// Unknown unless the link is sure to pick one instance.
  [[nodiscard]] hcl::Value key_of(const Link& link);
  [[nodiscard]] hcl::Checked<hcl::Value> evaluate(const hcl::Expression& expression);
  [[nodiscard]] bool must_retry();
  [[nodiscard]] std::optional<hcl::Value> settle(hcl::Checked<hcl::Value> result);
  [[nodiscard]] std::optional<hcl::Value> value_as(const Expr& expression, const hcl::Type& type,
                                                   std::string_view what);

  ModuleInstance* instance_;
  Progress* progress_;
  Links* links_;
  const Iteration* iteration_;
  const Node* unfinished_ = nullptr;
  const hcl::Value* self_ = nullptr;
  std::vector<Node*> calls_;
};

}  // namespace costack::module::graph
