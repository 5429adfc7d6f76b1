#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "module/instance/evaluation.hpp"
#include "module/instance/functions.hpp"
#include "module/instance/imports.hpp"
#include "module/instance/plan.hpp"
#include "module/instance/reporter.hpp"

namespace costack::module::graph {

/// All that one evaluation has. Each of its coroutines keeps it alive.
class Run : public std::enable_shared_from_this<Run> {
 public:
  Run(Runtime& where, std::shared_ptr<const Configuration> what, std::shared_ptr<Host> world, EvaluationOptions how);
  ~Run();

  /// Loads the schemas, plans each module and starts the root.
  static Output<void> prepare(std::shared_ptr<Run> run);
  /// Ends once nothing is pending.
  static Output<void> conclude(std::shared_ptr<Run> run);
  /// Adds a provider's schema unless it is there. If that fails it is reported at `place`, unless there is none.
  static Output<void> load_schema(std::shared_ptr<Run> run, ProviderSource source, hcl::Range place);

  [[nodiscard]] bool is(Purpose purpose) const noexcept { return options.purpose == purpose; }
  [[nodiscard]] ModulePlan& plan_of(const Module& source) { return plans_.at(&source); }
  /// Null until it is prepared, and for good if that fails.
  [[nodiscard]] ModuleInstance* root() const noexcept { return root_.get(); }
  /// Done when all but the checks are.
  [[nodiscard]] Node& completion() const noexcept { return *completion_; }
  /// The node of a configuration that has no block.
  [[nodiscard]] ProviderNode& implied_provider(const ProviderBinding& binding);

  /// Has `conclude` wait for this.
  void track(const Output<void>& work);
  /// For a node that is no part of a module.
  Node& keep(std::unique_ptr<Node> node) { return *kept_.emplace_back(std::move(node)); }
  void defer(const Deferral& deferral);
  /// Fails a node that is about to ask the host for something, if the files have an error that no value has a part in.
  void guard(Progress& progress) const noexcept;

  Runtime& runtime;
  const std::shared_ptr<const Configuration> configuration;
  const std::shared_ptr<Host> host;
  const EvaluationOptions options;
  Reporter reporter;
  Schemas schemas;
  Functions functions;
  Imports imports;
  Output<void> prepared;
  /// How many nodes are starting, one inside another.
  unsigned depth = 0;

 private:
  class Completion;
  struct ImpliedProvider;

  void plan(const std::vector<const ModuleTree*>& trees);

  std::map<const Module*, ModulePlan> plans_;
  const Error* static_error_ = nullptr;
  std::unique_ptr<ModuleInstance> root_;
  std::unique_ptr<Node> completion_;
  std::map<std::pair<ProviderSource, std::string>, std::unique_ptr<ImpliedProvider>> implied_;
  std::vector<std::unique_ptr<Node>> kept_;
  std::deque<Output<void>> work_;
  bool has_deferred_ = false;
  bool concluded_ = false;
};

/// A node's value as an output, whose dependencies are what the node comes after.
Output<hcl::Value> value_of(std::shared_ptr<Run> run, std::reference_wrapper<Node> wanted);

}  // namespace costack::module::graph
