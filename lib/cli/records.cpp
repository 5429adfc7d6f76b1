#include "cli/records.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <costack/program/module_hooks.hpp>
#include <costack/value/rewrite.hpp>

#include "cli/text.hpp"
#include "engine/provider_record.hpp"
#include "engine/selector.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::cli {
namespace {

using engine::Entry;
using engine::ResourceRecord;
using Renames = std::unordered_map<Urn, Urn>;

constexpr std::size_t most_listed = 20;

Error refusal(const std::string& problem, const Entries& about = {}) {
  std::string text = problem;
  for (std::size_t index = 0; index < std::min(about.size(), most_listed); ++index) {
    text += "\n" + printable(about[index].resource.urn.str());
  }
  if (about.size() > most_listed) {
    text += "\nand " + std::to_string(about.size() - most_listed) + " more";
  }
  return Error::disclosed(Errc::invalid_argument, text);
}

void follow(const Renames& renames, Urn& urn) {
  if (const auto found = renames.find(urn); found != renames.end()) {
    urn = found->second;
  }
}

void follow(const Renames& renames, Map& properties) {
  const Value followed = rewrite_bottom_up(properties, [&renames](const Value& part) -> std::optional<Value> {
    if (!part.is_resource() || !renames.contains(part.as_resource().urn)) {
      return std::nullopt;
    }
    ResourceReference reference = part.as_resource();
    follow(renames, reference.urn);
    reference.name = reference.name.empty() ? "" : reference.urn.name();
    return reference;
  });
  properties = followed.as_object();
}

void follow(const Renames& renames, ResourceRecord& resource) {
  follow(renames, resource.urn);
  engine::rename_references(resource, [&renames](const Urn& urn) {
    const auto found = renames.find(urn);
    return found == renames.end() ? nullptr : &found->second;
  });
  follow(renames, resource.inputs);
  follow(renames, resource.outputs);
}

Urn under(const Urn& parent, const Urn& urn, std::string_view name) {
  return Urn::make(urn.stack(), urn.project(), parent, urn.type(), name);
}

}  // namespace

bool is_implicit(const Urn& urn) noexcept {
  const bool is_modules_provider =
      urn.type().starts_with(engine::provider_type_prefix) && urn.name().find("provider[\"") != std::string_view::npos;
  return urn.qualified_type() == root_stack_type || engine::is_default_provider(urn) || is_modules_provider ||
         urn.type() == group_type || urn.type() == output_types_type;
}

Entries select(const Entries& entries, const std::vector<std::string>& selectors) {
  engine::Selection selection(selectors);
  Entries chosen;
  std::ranges::copy_if(entries, std::back_inserter(chosen),
                       [&selection](const Entry& entry) { return selection.matches(entry.resource.urn); });
  if (!selection.unmatched().empty()) {
    throw Error::disclosed(Errc::not_found, "no resource matches " + engine::shown(*selection.unmatched().begin()) +
                                                "; `state list` shows what there is");
  }
  return chosen;
}

Urn select_one(const Entries& entries, const std::string& selector) {
  const Entries chosen = select(entries, {selector});
  const Urn& urn = chosen.front().resource.urn;
  if (std::ranges::any_of(chosen, [&urn](const Entry& entry) { return entry.resource.urn != urn; })) {
    throw refusal(engine::shown(selector) + " matches several resources, so give one of their URNs:", chosen);
  }
  return urn;
}

Moved move_record(Entries entries, const Urn& urn, const std::string& name, const Urn& parent) {
  if (is_implicit(urn)) {
    throw refusal(label(urn) + " is named by the engine, so it cannot be moved");
  }
  Moved moved{.moves = {{urn, under(parent, urn, name)}}};
  Renames renames{{urn, moved.moves.front().to}};
  for (auto& [id, resource] : entries) {
    if (resource.urn == urn) {
      resource.parent = parent;
    } else if (const auto above = renames.find(resource.parent); above != renames.end()) {
      const Urn to = under(above->second, resource.urn, resource.urn.name());
      if (renames.emplace(resource.urn, to).second && to != resource.urn) {
        moved.moves.push_back({resource.urn, to});
      }
    }
  }
  if (renames.contains(parent)) {
    throw refusal(label(urn) + " cannot be put under itself or its own descendant");
  }
  std::unordered_map<Urn, Urn> origins;
  for (auto& [id, resource] : entries) {
    const Urn from = resource.urn;
    follow(renames, resource);
    if (origins.emplace(resource.urn, from).first->second != from) {
      throw refusal("there is already a resource " + printable(resource.urn.str()));
    }
  }
  engine::Snapshot after{.entries = std::move(entries)};
  if (const Result<void> sound = engine::put_in_order(after); sound.has_error()) {
    throw sound.error().disclosed_context("the move would break the state");
  }
  moved.entries = std::move(after.entries);
  return moved;
}

void release_module_dependents(Entries& entries, const Entries& chosen) {
  std::unordered_set<Urn> going;
  for (const Entry& entry : chosen) {
    going.insert(entry.resource.urn);
  }
  for (auto& [id, resource] : entries) {
    if (resource.from_module || resource.type == group_type) {
      engine::drop_references(resource, [&going](const Urn& urn) { return going.contains(urn); });
    }
  }
}

Entries records_to_forget(const Entries& entries, const Entries& chosen, bool with_dependents) {
  std::unordered_map<Urn, std::vector<const Entry*>> users;
  for (const Entry& entry : entries) {
    engine::for_each_reference(entry.resource, [&](const char*, const Urn& urn) { users[urn].push_back(&entry); });
    users[engine::provider_urn(entry.resource.provider)].push_back(&entry);
  }
  Entries all = chosen;
  std::unordered_set<engine::EntryId> taken;
  for (const Entry& entry : chosen) {
    taken.insert(entry.id);
  }
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const Entry* user : users[all[next].resource.urn]) {
      if (taken.insert(user->id).second) {
        all.push_back(*user);
      }
    }
  }
  if (!with_dependents && all.size() > chosen.size()) {
    throw refusal("these cannot stay without what would be forgotten; add --target-dependents to forget them too:",
                  Entries(all.begin() + chosen.size(), all.end()));
  }
  Entries guarded;
  std::ranges::copy_if(all, std::back_inserter(guarded), [](const Entry& entry) { return entry.resource.protect; });
  if (!guarded.empty()) {
    throw refusal("these are protected; use `state unprotect` first:", guarded);
  }
  return all;
}

Entries untracked(const Entries& present, const Entries& next) {
  // An id alone does not tell objects apart: every random_password has the same one.
  std::set<std::pair<Urn, std::optional<std::string>>> tracked;
  for (const auto& [id, resource] : next) {
    tracked.emplace(resource.urn, resource.id);
  }
  Entries lost;
  std::ranges::copy_if(present, std::back_inserter(lost), [&tracked](const Entry& entry) {
    return !is_implicit(entry.resource.urn) && !tracked.contains({entry.resource.urn, entry.resource.id});
  });
  return lost;
}

}  // namespace costack::cli
