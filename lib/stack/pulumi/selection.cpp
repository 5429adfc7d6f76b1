#include "stack/pulumi/selection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/selector.hpp"

namespace costack::pulumi {
namespace {

std::set<Urn> matches(const char* option, const std::vector<std::string>& selectors, const std::set<Urn>& known) {
  engine::Selection selection(selectors);
  std::set<Urn> found;
  for (const Urn& urn : known) {
    if (!selection.empty() && selection.matches(urn)) {
      found.insert(urn);
    }
  }
  if (!selection.unmatched().empty()) {
    throw Error::disclosed(Errc::not_found, fmt::format("{}: {} matches no resource", option,
                                                        Value(*selection.unmatched().begin()).to_string()));
  }
  return found;
}

/// The entries are in order, each after all that it needs.
void add_dependents(std::set<Urn>& targets, const StoredStack& stored) {
  for (const auto& [id, resource] : stored.entries) {
    std::vector<Urn> needs = resource.dependencies;
    needs.insert(needs.end(), resource.replace_with.begin(), resource.replace_with.end());
    needs.insert(needs.end(), {resource.parent, resource.deleted_with,
                               Urn(std::string_view(resource.provider).substr(0, resource.provider.rfind("::")))});
    if (std::ranges::any_of(needs, [&targets](const Urn& urn) { return targets.contains(urn); })) {
      targets.insert(resource.urn);
    }
  }
}

void add_flags(Arguments& flags, const char* flag, const std::set<Urn>& urns, const std::set<Urn>& known) {
  for (const Urn& urn : urns) {
    const auto caught_too = [&](const Urn& other) {
      return !urns.contains(other) && engine::selects(urn.str(), other);
    };
    if (urn.str().find('*') != std::string_view::npos && std::ranges::any_of(known, caught_too)) {
      throw Error::disclosed(Errc::unsupported,
                             fmt::format("Pulumi would read {} as a pattern", Value(urn).to_string()));
    }
    // The star matches nothing. Without it, Pulumi refuses a resource that is new, or that a refresh finds gone.
    flags.push_back(fmt::format("{}=*{}", flag, urn.str()));
  }
}

}  // namespace

Arguments selection_flags(const engine::Job& job, const StoredStack& stored, std::set<Urn> known) {
  const RunOptions& options = job.options;
  for (const engine::Entry& entry : stored.entries) {
    known.insert(entry.resource.urn);
  }
  std::set<Urn> targets = matches("targets", options.targets, known);
  Arguments flags;
  if (job.kind == engine::Job::Kind::destroy && options.confirm) {
    // It names all that it may delete, and so cannot reach what another run makes while the question is open.
    if (options.targets.empty()) {
      targets = known;
    } else if (options.target_dependents) {
      add_dependents(targets, stored);
    }
    flags.emplace_back("--target=nothing*");  // With no target at all, everything is one.
  } else if (options.target_dependents && job.kind == engine::Job::Kind::refresh) {
    // Pulumi would not start the providers of the dependents that it found by itself.
    add_dependents(targets, stored);
  } else if (options.target_dependents) {
    flags.emplace_back("--target-dependents");
  }
  add_flags(flags, "--target", targets, known);
  add_flags(flags, "--replace", matches("replace", options.replace, known), known);
  return flags;
}

}  // namespace costack::pulumi
