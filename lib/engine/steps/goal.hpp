#pragma once

#include <vector>

#include <costack/program/monitor.hpp>

#include "engine/state/record.hpp"
#include "engine/steps/registry.hpp"

// From what a program asks for to the record that it wants.

namespace costack::engine {

/// The record that a request asks for, with its inputs unchecked, and no provider, id or outputs. It fills in what
/// `registration` passes on to children. Fails on an option that does not apply.
[[nodiscard]] Result<ResourceRecord> wanted_record(const Urn& urn, RegisterRequest& request, const Registry& registry,
                                                   Registration& registration);

/// The URNs that a resource may have had, in the order in which to try them. Only URNs that its parent really
/// had are combined with its own aliases, so a deep tree of aliases stays small.
[[nodiscard]] std::vector<Urn> former_urns(const ResourceRecord& wanted, const std::vector<AliasSpec>& aliases,
                                           const Registry& registry);

/// `outputs`, secret where an input of the same name is, or where the record asks for it.
[[nodiscard]] Map with_secrecy(const ResourceRecord& record, Map outputs);

[[nodiscard]] std::vector<PropertyPath> parse_paths(const std::vector<std::string>& paths);

}  // namespace costack::engine
