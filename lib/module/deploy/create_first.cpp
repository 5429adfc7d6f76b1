#include "module/deploy/create_first.hpp"

#include <functional>
#include <vector>

namespace costack::module {
namespace {

/// Follows references, as they are written, through variables, locals, outputs and providers.
class Search {
 public:
  void start_in(const ModuleTree& tree) {
    for (const ResourceBlock& block : tree.module->resources) {
      if (block.lifecycle.create_before_destroy) {
        reach(tree, block);
      }
    }
    for (const auto& child : tree.children) {
      start_in(*child);
    }
  }

  [[nodiscard]] std::set<BlockPlace> finish() && {
    while (!open_.empty()) {
      const std::function<void()> next = std::move(open_.back());
      open_.pop_back();
      next();
    }
    return std::move(found_);
  }

 private:
  /// From a list, since a chain of locals may be longer than the stack is deep.
  template <class Node>
  void reach(const ModuleTree& tree, const Node& node) {
    if (seen_.emplace(&tree, &node).second) {
      open_.emplace_back([this, &tree, &node] { visit(tree, node); });
    }
  }

  void follow(const ModuleTree& tree, const std::vector<Reference>& references) {
    for (const Reference& reference : references) {
      follow(tree, reference);
    }
  }

  void follow(const ModuleTree& tree, const std::vector<Condition>& conditions) {
    for (const Condition& condition : conditions) {
      follow(tree, condition.condition.references);
      follow(tree, condition.error_message.references);
    }
  }

  void follow(const ModuleTree& tree, const Reference& reference) {
    const Module& source = *tree.module;
    if (reference.kind == Reference::Kind::variable) {
      reach(tree, source.variables[reference.index]);
    } else if (reference.kind == Reference::Kind::local) {
      reach(tree, source.locals[reference.index]);
    } else if (reference.kind == Reference::Kind::resource) {
      reach(tree, source.resources[reference.index]);
    } else if (reference.kind == Reference::Kind::call) {
      const ModuleTree& child = *tree.children[reference.index];
      const OutputBlock* output = child.module->find_output(reference.output);
      output != nullptr ? reach(child, *output) : reach(child, *child.module);
    }
  }

  /// All in a module comes after what its call does.
  void enter(const ModuleTree& tree) {
    if (tree.parent != nullptr) {
      reach(*tree.parent, *tree.call);
    }
  }

  void visit(const ModuleTree& tree, const ModuleCall& call) {
    follow(tree, call.repetition.value.references);
    follow(tree, call.depends_on);
    enter(tree);
  }

  void visit(const ModuleTree& tree, const Module& whole) {
    for (const ResourceBlock& block : whole.resources) {
      reach(tree, block);
    }
    for (const OutputBlock& output : whole.outputs) {
      reach(tree, output);
    }
    for (const auto& child : tree.children) {
      reach(*child, *child->module);
    }
  }

  void visit(const ModuleTree& tree, const Variable& variable) {
    if (const CallArgument* argument = tree.call != nullptr ? tree.call->find_argument(variable.name) : nullptr) {
      follow(*tree.parent, argument->value.references);
    }
  }

  void visit(const ModuleTree& tree, const Local& local) { follow(tree, local.value.references); }

  void visit(const ModuleTree& tree, const ProviderBlock& provider) { follow(tree, provider.arguments.references); }

  void visit(const ModuleTree& tree, const OutputBlock& output) {
    follow(tree, output.value.references);
    follow(tree, output.depends_on);
    follow(tree, output.preconditions);
    enter(tree);
  }

  void visit(const ModuleTree& tree, const ResourceBlock& block) {
    found_.emplace(&tree, &block);
    follow(tree, block.arguments.references);
    follow(tree, block.repetition.value.references);
    follow(tree, block.depends_on);
    follow(tree, block.lifecycle.preconditions);
    follow(tree, block.lifecycle.postconditions);
    for (const Trigger& trigger : block.lifecycle.replace_triggered_by) {
      follow(tree, trigger.resource);
    }
    for (const Provisioner& provisioner : block.provisioners) {
      follow(tree, provisioner.arguments.references);
    }
    if (const ProviderBinding provider = tree.bind(block.provider.name); provider.block != nullptr) {
      reach(*provider.owner, *provider.block);
    }
    enter(tree);
  }

  std::set<std::pair<const ModuleTree*, const void*>> seen_;
  std::vector<std::function<void()>> open_;
  std::set<BlockPlace> found_;
};

}  // namespace

std::set<BlockPlace> blocks_that_create_first(const ModuleTree& root) {
  Search search;
  search.start_in(root);
  return std::move(search).finish();
}

}  // namespace costack::module
