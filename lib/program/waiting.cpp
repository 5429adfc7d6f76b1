#include "program/waiting.hpp"

#include <costack/async/detail/join.hpp>

namespace costack::detail {
namespace {

class Barrier final : public JoinNode<void> {
 public:
  explicit Barrier(const std::vector<Node*>& sources) : own_links_(sources.size()) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      own_links_[index].source = sources[index];
    }
    links_ = own_links_.data();
    size_ = static_cast<std::uint32_t>(sources.size());
  }

 private:
  void store(std::size_t /*index*/, Node& /*settled*/) override {}
  void assemble() override { emplace(); }

  std::vector<JoinLink> own_links_;
};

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
    auto& join = make_node<Barrier>(running_core(), {}, nodes_);
    join.start_join();
    barrier = NodeRef::adopt(join);
  }
  Node& result = make_node<Unmarked>(running_core(), {});
  result.start(barrier ? *barrier : *nodes_.front(), Node::gated);
  nodes_.clear();
  return Access::output<void>(NodeRef::adopt(result));
}

}  // namespace costack::detail
