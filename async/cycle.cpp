// Cycles are broken as they form, so every pending node is downstream of something external.

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include <costack/async/detail/join.hpp>
#include <costack/async/values.hpp>

#include "core.hpp"

namespace costack::detail {
namespace {

/// The pending node that the `index`th wait of `node` is for, or null. Its own wait comes first, then its inputs.
Node* awaited_by(Node& node, std::size_t index) noexcept {
  const Waiter& wait = index == 0 ? static_cast<Waiter&>(node) : *node.input(index - 1);
  const bool linked = index == 0 ? is_linked(node) : wait.previous != nullptr;
  return linked && wait.source->end() == End::pending ? wait.source : nullptr;
}

/// A breadth-first search that takes one edge a step.
template <Node::Flag Direction>
class Search {
 public:
  explicit Search(Node& from) { visit(from); }
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() {
    for (Node* node : seen_) {
      node->clear(Direction);
    }
  }

  /// Gives false when there is no edge left.
  bool step() {
    if (at_ == seen_.size()) {
      return false;
    }
    Node& node = *seen_[at_];
    Node* reached = nullptr;
    bool last = true;
    if constexpr (Direction == Node::upstream) {
      reached = awaited_by(node, input_);
      last = node.input(input_++) == nullptr;
    } else if (node.waiters != nullptr) {
      waiter_ = waiter_ != nullptr ? waiter_->next : node.waiters;
      reached = &waiter_->owner();
      last = waiter_->next == nullptr;
    }
    if (last) {
      ++at_;
      input_ = 0;
      waiter_ = nullptr;
    }
    if (reached != nullptr && !reached->has(Direction)) {
      visit(*reached);
    }
    return true;
  }

 private:
  void visit(Node& node) {
    seen_.push_back(&node);
    node.set(Direction);
  }

  std::vector<Node*> seen_;
  std::size_t at_ = 0;
  std::size_t input_ = 0;
  Waiter* waiter_ = nullptr;
};

// Searching from both ends in step costs the smaller side, which keeps long chains and wide joins linear.
bool closes_cycle(Node& waiting, Node& awaited) {
  Search<Node::upstream> up(awaited);
  Search<Node::downstream> down(waiting);
  while (!waiting.has(Node::upstream) && !awaited.has(Node::downstream)) {
    if (!up.step() || !down.step()) {
      return waiting.has(Node::upstream);
    }
  }
  return true;
}

/// A shortest cycle through the new wait, starting with `waiting`. Each node waits for the next.
std::vector<Node*> trace(Node& waiting, Node& awaited) {
  std::unordered_map<Node*, Node*> reached_from{{&awaited, nullptr}};
  std::vector<Node*> queue{&awaited};
  for (std::size_t at = 0; !reached_from.contains(&waiting); ++at) {
    Node& node = *queue[at];
    for (std::size_t index = 0; index == 0 || node.input(index - 1) != nullptr; ++index) {
      if (Node* next = awaited_by(node, index); next != nullptr && reached_from.emplace(next, &node).second) {
        queue.push_back(next);
      }
    }
  }
  std::vector<Node*> cycle;
  for (Node* node = &waiting; node != nullptr; node = reached_from[node]) {
    cycle.push_back(node);
  }
  std::reverse(cycle.begin() + 1, cycle.end());
  return cycle;
}

// A callback that follows a coroutine holds that coroutine's closure, so it must not be the first to end.
Node& weakest_link(const std::vector<Node*>& cycle) {
  auto found = std::find_if(cycle.begin(), cycle.end(),
                            [](Node* node) { return node->has(Node::coroutine) || node->external() != nullptr; });
  if (found == cycle.end()) {
    found = std::find_if(cycle.begin(), cycle.end(), [](Node* node) { return node->has(Node::following); });
  }
  return **found;
}

}  // namespace

std::string describe(Node& node) {
  if (const External* external = node.external()) {
    return external->describe();
  }
  if (node.has(Node::internal) || node.where.line() == 0) {
    return {};
  }
  return fmt::format("{} at {}", node.has(Node::coroutine) ? "coroutine" : "callback", to_string(node.where));
}

void break_any_cycle(Node& waiting, Node& awaited) noexcept {
  // One wait may close several cycles, through different inputs of a join.
  // In a closed runtime the link itself may have ended `awaited`, whose flags other threads are then free to read.
  while (awaited.end() == End::pending && closes_cycle(waiting, awaited)) {
    const std::vector<Node*> cycle = trace(waiting, awaited);
    std::string links;
    for (Node* node : cycle) {
      if (const std::string link = describe(*node); !link.empty()) {
        links += fmt::format("\n  {} {}", links.empty() ? "the" : "waits for the", link);
      }
    }

    Node& broken = weakest_link(cycle);
    Node& verdict = make_node<ReadyNode<void>>(waiting.core, {});
    const NodeRef first_handle = NodeRef::adopt(verdict);
    verdict.fail(Error::disclosed(
        Errc::cycle, fmt::format("outputs wait for one another in a cycle:{}\n  which waits for the first", links),
        {}));
    Core::unlink(broken);
    waiting.core->link(verdict, broken);
    verdict.settle();
    if (&broken == &waiting) {
      return;
    }
  }
}

}  // namespace costack::detail
