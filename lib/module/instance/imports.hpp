#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "module/instance/host.hpp"
#include "module/instance/values.hpp"

namespace costack::module::graph {

class Scope;

/// An `import` block, which tells `Imports` of each of its instances.
class ImportNode final : public BlockNode<Import> {
 public:
  using BlockNode::BlockNode;

  [[nodiscard]] std::string_view noun() const override { return "import to"; }
  [[nodiscard]] std::string address() const override { return to_string(block().to); }

 private:
  void attempt(Progress& progress) override;
  [[nodiscard]] std::optional<ResourceAddress> target(Scope& scope) const;
};

/// The objects that the root module asks to adopt.
class Imports {
 public:
  struct Wanted {
    std::string id{};
    Dependencies after{};
    hcl::Range range{};
    bool applied = false;
  };

  void read(ModuleInstance& root);
  [[nodiscard]] std::deque<ImportNode>& nodes() noexcept { return nodes_; }
  /// Those that may lead to an instance of this block.
  [[nodiscard]] std::span<ImportNode* const> of(const ModuleTree& tree, const ResourceBlock& block) const;

  /// An error if the address has one already.
  [[nodiscard]] hcl::Diagnostics add(ResourceAddress address, Wanted wanted);
  /// Gives the request its id, if there is one for it.
  void apply(ResourceRequest& request);
  /// An error for each that no request has taken.
  [[nodiscard]] hcl::Diagnostics unapplied() const;

 private:
  std::deque<ImportNode> nodes_;
  std::map<std::pair<const ModuleTree*, const ResourceBlock*>, std::vector<ImportNode*>> by_block_;
  std::map<ResourceAddress, Wanted> wanted_;
};

}  // namespace costack::module::graph
