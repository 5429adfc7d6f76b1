#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/instance/expansion.hpp"
#include "module/instance/values.hpp"

namespace costack::module {
struct ModuleTree;
}

namespace costack::module::graph {

/// Makes the instances of a `module` block. It waits for none of their inputs or outputs, each of which is a node.
class CallNode final : public BlockNode<ModuleCall> {
 public:
  CallNode(ModuleInstance& caller, const ModuleTree& called);
  CallNode(CallNode&&) = delete;
  ~CallNode() override;

  [[nodiscard]] std::string_view noun() const override { return "call"; }
  [[nodiscard]] std::string address() const override;

  /// What `module.NAME` gives to those who take only `output` from its instances, and so need not wait for the others.
  /// If the module has no such output, it has them all, and comes after the completion.
  [[nodiscard]] Node& result(std::string_view output);
  /// Starts everything in the instances, and is done when all but their checks are.
  [[nodiscard]] Node& completion() noexcept;

 private:
  class Completion;
  class Result;

  void attempt(Progress& progress) override;

  const ModuleTree* called_;
  std::optional<Expansion> expansion_;
  std::vector<std::unique_ptr<ModuleInstance>> children_;
  std::unique_ptr<Completion> completion_;
  /// One for each output, then one for all. Each is made when it is first asked for.
  std::vector<std::unique_ptr<Result>> results_;
};

}  // namespace costack::module::graph
