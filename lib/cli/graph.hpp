#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/records.hpp"

namespace costack::cli {

/// The declared resources of a stack, and what each needs.
struct Graph {
  struct Edge {
    std::size_t from = 0;  ///< The one that needs the other.
    std::size_t to = 0;
    std::string_view kind{};  ///< `dependency`, `parent` or `provider`.
    std::vector<std::string> properties{};
  };

  std::vector<Urn> nodes{};
  std::vector<Edge> edges{};
};

[[nodiscard]] Graph graph_of(const Entries& entries);

[[nodiscard]] std::string to_dot(const Graph& graph);
[[nodiscard]] std::string to_mermaid(const Graph& graph);
[[nodiscard]] Value to_facts(const Graph& graph);

}  // namespace costack::cli
