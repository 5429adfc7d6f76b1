#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "module/config/blocks.hpp"
#include "module/instance/node.hpp"

// The nodes that ask nothing of the host.

namespace costack::module::graph {

struct ModuleInstance;

/// The node of one block in one module instance.
template <class Block>
class BlockNode : public Node {
 public:
  BlockNode(ModuleInstance& instance, const Block& block) noexcept : instance_(&instance), block_(&block) {}

  [[nodiscard]] ModuleInstance& instance() const noexcept { return *instance_; }
  [[nodiscard]] const Block& block() const noexcept { return *block_; }
  [[nodiscard]] hcl::Range range() const final { return block_->range; }

 private:
  ModuleInstance* instance_;
  const Block* block_;
};

class VariableNode final : public BlockNode<Variable> {
 public:
  using BlockNode::BlockNode;

  [[nodiscard]] std::string_view noun() const override { return "variable"; }
  [[nodiscard]] std::string address() const override;

 private:
  struct Given {
    hcl::Value value{};
    hcl::Range range{};
  };

  void attempt(Progress& progress) override;
  [[nodiscard]] hcl::Value fallback() const override;
  /// Both give nothing if it is not set, or the progress has stopped.
  [[nodiscard]] std::optional<Given> take_argument(Progress& progress);
  [[nodiscard]] std::optional<Given> take_input(Progress& progress);
  [[nodiscard]] hcl::Checked<hcl::Value> admit(const hcl::Value& given) const;
  [[nodiscard]] hcl::Marks marks() const noexcept;

  std::unique_ptr<Answer<hcl::Value>> input_;
};

class LocalNode final : public BlockNode<Local> {
 public:
  using BlockNode::BlockNode;

  [[nodiscard]] std::string_view noun() const override { return "local value"; }
  [[nodiscard]] std::string address() const override;

 private:
  void attempt(Progress& progress) override;
};

class OutputNode final : public BlockNode<OutputBlock> {
 public:
  using BlockNode::BlockNode;

  [[nodiscard]] std::string_view noun() const override { return "output"; }
  [[nodiscard]] std::string address() const override;

 private:
  void attempt(Progress& progress) override;
  [[nodiscard]] hcl::Diagnostics check_marks(const hcl::Value& given) const;
};

class CheckNode final : public BlockNode<Check> {
 public:
  using BlockNode::BlockNode;

  [[nodiscard]] std::string_view noun() const override { return "check"; }
  [[nodiscard]] std::string address() const override;

 private:
  void attempt(Progress& progress) override;
};

}  // namespace costack::module::graph
