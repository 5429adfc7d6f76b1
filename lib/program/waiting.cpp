#include "program/waiting.hpp"

namespace costack::detail {
namespace {

class Unmarked final : public State<void> {
  void wake(Node& settled) noexcept override {
    if (settled.end() == End::failed) {
      hold(*settled.failure);
    } else {
      emplace();
    }
    settle();
  }
};

}  // namespace

bool Waiting::need(Node& node) {
  check_reachable(running_core(), node, node.where);
  const End end = node.end();
  if ((end == End::pending || end == End::failed) && (nodes_.empty() || nodes_.back() != &node)) {
    nodes_.push_back(&node);
  }
  return end == End::value;
}

Output<void> Waiting::all() {
  NodeRef barrier;
  if (nodes_.size() != 1) {
    auto& join = make_node<RangeJoin<void, void>>(running_core(), {}, nodes_.size(), std::vector<std::monostate>());
    join.start(nodes_);
    barrier = NodeRef::adopt(join);
  }
  Node& result = make_node<Unmarked>(running_core(), {});
  result.start(barrier ? *barrier : *nodes_.front(), Node::gated);
  nodes_.clear();
  return Access::output<void>(NodeRef::adopt(result));
}

}  // namespace costack::detail
