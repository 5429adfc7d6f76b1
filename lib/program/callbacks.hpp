#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <costack/program/options.hpp>

#include "program/resource_state.hpp"

namespace costack::detail {

/// The transforms and hooks of one deployment.
struct Callbacks {
  std::unordered_map<const ResourceState*, std::vector<ResourceTransform>> by_resource;
  std::vector<ResourceTransform> for_resources;
  std::vector<InvokeTransform> for_invokes;
  std::set<std::string> hook_names;
  bool has_remote_work = false;  // Some other program may make resources for this one.
  bool engine_rewrites = false;
  bool transforming_invoke = false;

  // To tell the program's own resources from those of remote components. Filled when an engine first asks.
  std::unordered_multimap<std::string_view, const ResourceState*> by_name;
  std::size_t indexed = 0;
};

}  // namespace costack::detail
