#include "cli/graph.hpp"

#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include <costack/program/module_hooks.hpp>

#include "cli/text.hpp"
#include "engine/state/references.hpp"

namespace costack::cli {
namespace {

constexpr std::string_view dependency = "dependency";

// Both languages read numeric character references, with `opening` before the number.
std::string escaped(std::string_view text, std::string_view opening) {
  constexpr std::string_view harmless = " _-.:/,";
  std::string out;
  for (const unsigned char byte : text) {
    if (byte >= 0x80 || std::isalnum(byte) != 0 || harmless.find(static_cast<char>(byte)) != std::string_view::npos) {
      out += static_cast<char>(byte);
    } else {
      out += fmt::format("{}{};", opening, static_cast<int>(byte));
    }
  }
  return out;
}

// Graphviz reads escapes again once it has resolved the references, so a backslash is doubled.
std::string dot_text(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    out += letter == '\\' ? R"(\\)" : escaped({&letter, 1}, "&#");
  }
  return out;
}

std::string caption(const Graph::Edge& edge) {
  std::string text(edge.kind == dependency ? "" : edge.kind);
  for (const std::string& property : edge.properties) {
    text += (text.empty() ? "" : ", ") + property;
  }
  return text;
}

}  // namespace

Graph graph_of(const Entries& entries) {
  Graph graph;
  std::unordered_map<Urn, std::size_t> index;
  std::vector<const engine::ResourceRecord*> resources;
  for (const auto& [id, resource] : entries) {
    // A group carries the edges of its members.
    if ((!is_implicit(resource.urn) || resource.type == group_type) && !resource.pending_delete) {
      index.emplace(resource.urn, graph.nodes.size());
      graph.nodes.push_back(resource.urn);
      resources.push_back(&resource);
    }
  }
  for (std::size_t from = 0; from < resources.size(); ++from) {
    const engine::ResourceRecord& resource = *resources[from];
    const auto link = [&](const Urn& urn, std::string_view kind, const std::vector<std::string>& properties) {
      if (const auto found = index.find(urn); found != index.end()) {
        graph.edges.push_back({from, found->second, kind, properties});
      }
    };
    std::map<Urn, std::vector<std::string>> needs;
    for (const Urn& urn : resource.dependencies) {
      needs.try_emplace(urn);
    }
    for (const auto& [property, urns] : resource.property_dependencies) {
      for (const Urn& urn : urns) {
        needs[urn].push_back(property);
      }
    }
    link(resource.parent, "parent", {});
    link(engine::provider_urn(resource.provider), "provider", {});
    for (const auto& [urn, properties] : needs) {
      link(urn, dependency, properties);
    }
  }
  return graph;
}

std::string to_dot(const Graph& graph) {
  std::string out = "digraph {\n  rankdir=RL;\n  node [shape=box];\n";
  for (std::size_t index = 0; const Urn& urn : graph.nodes) {
    out += fmt::format("  n{} [label=\"{}\\n{}\"];\n", index++, dot_text(urn.name()), dot_text(urn.type()));
  }
  for (const Graph::Edge& edge : graph.edges) {
    out += fmt::format("  n{} -> n{} [label=\"{}\"{}];\n", edge.from, edge.to, dot_text(caption(edge)),
                       edge.kind == dependency ? "" : ", style=dashed");
  }
  return out + "}\n";
}

std::string to_mermaid(const Graph& graph) {
  const auto text = [](std::string_view raw) { return escaped(printable(raw), "#"); };
  std::string out = "flowchart RL\n";
  for (std::size_t index = 0; const Urn& urn : graph.nodes) {
    out += fmt::format("  n{}[\"{}<br>{}\"]\n", index++, text(urn.name()), text(urn.type()));
  }
  for (const Graph::Edge& edge : graph.edges) {
    const std::string words = text(caption(edge));
    out += fmt::format("  n{} {}{} n{}\n", edge.from, edge.kind == dependency ? "-->" : "-.->",
                       words.empty() ? "" : "|\"" + words + "\"|", edge.to);
  }
  return out;
}

Value to_facts(const Graph& graph) {
  Array edges;
  for (const auto& [from, to, kind, properties] : graph.edges) {
    edges.emplace_back(Map{{"from", graph.nodes[from]},
                           {"kind", kind},
                           {"properties", Array(properties.begin(), properties.end())},
                           {"to", graph.nodes[to]}});
  }
  return Map{{"edges", std::move(edges)}, {"nodes", Array(graph.nodes.begin(), graph.nodes.end())}};
}

}  // namespace costack::cli
