#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

// Walks that need no stack, however long a chain of types is.
namespace costack::codegen {

/// For each node, those that it leads to.
using Graph = std::vector<std::vector<std::size_t>>;

/// Appends the nodes that `root` reaches and that are not yet `seen`, each after those that it leads to.
inline void visit(const Graph& graph, std::size_t root, std::vector<bool>& seen, std::vector<std::size_t>& order) {
  std::vector<std::pair<std::size_t, std::size_t>> stack;
  const auto enter = [&](std::size_t node) {
    if (!seen[node]) {
      seen[node] = true;
      stack.emplace_back(node, 0);
    }
  };
  for (enter(root); !stack.empty();) {
    if (auto& [node, next] = stack.back(); next < graph[node].size()) {
      enter(graph[node][next++]);
    } else {
      order.push_back(node);
      stack.pop_back();
    }
  }
}

inline std::vector<std::size_t> post_order(const Graph& graph, const std::vector<std::size_t>& roots) {
  std::vector<bool> seen(graph.size());
  std::vector<std::size_t> order;
  for (const std::size_t root : roots) {
    visit(graph, root, seen, order);
  }
  return order;
}

inline std::vector<std::size_t> post_order(const Graph& graph) {
  std::vector<std::size_t> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  return post_order(graph, all);
}

inline Graph reversed(const Graph& graph) {
  Graph back(graph.size());
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (const std::size_t to : graph[from]) {
      back[to].push_back(from);
    }
  }
  return back;
}

}  // namespace costack::codegen
