// The `state` commands that write.

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/records.hpp"
#include "cli/state_writer.hpp"
#include "engine/state/deployment.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::cli {
namespace {

using engine::Entry;
using engine::Snapshot;

// An operation in flight names records too, and must be settled against the state that it began in.
Entries settled_entries(const Session& session, Snapshot state) {
  if (!state.in_flight.empty()) {
    throw Stop{Status::unsettled, "the stack must be settled first. " + session.workspace.how_to_settle(state)};
  }
  return std::move(state.entries);
}

std::string listing(std::string_view heading, const Entries& entries) {
  std::string text(entries.empty() ? "" : heading);
  for (const auto& [id, resource] : entries) {
    text += "\n  " + label(resource.urn) + (resource.id ? " id=" + printable(*resource.id) : "") +
            (resource.protect ? ", which is protected" : "");
  }
  return entries.empty() ? text : text + "\n";
}

Array urns_of(const Entries& entries) {
  Array urns;
  for (const Entry& entry : entries) {
    urns.emplace_back(entry.resource.urn);
  }
  return urns;
}

std::string forgetting(const Entries& lost) {
  return listing("These will be forgotten. Their objects will stay, and nothing will manage them:", lost);
}

Entries rewritten(const Entries& present, const Entries& next) {
  std::unordered_multimap<Urn, const engine::ResourceRecord*> by_urn;
  for (const auto& [id, resource] : next) {
    by_urn.emplace(resource.urn, &resource);
  }
  Entries changed;
  std::ranges::copy_if(present, std::back_inserter(changed), [&by_urn](const Entry& entry) {
    const engine::ResourceRecord& old = entry.resource;
    const auto [first, last] = by_urn.equal_range(old.urn);
    return !is_implicit(old.urn) && std::any_of(first, last, [&old](const auto& other) {
      const engine::ResourceRecord& now = *other.second;
      return now.id == old.id && (now.inputs != old.inputs || now.outputs != old.outputs || now.protect != old.protect);
    });
  });
  return changed;
}

// Asks, and gives the facts to report afterwards.
Map confirm_replacement(const Session& session, const Entries& present, const Entries& next,
                        const std::string& source) {
  const Entries lost = untracked(present, next);
  const Entries gained = untracked(next, present);
  const Entries changed = rewritten(present, next);
  session.confirm(listing("These will be recorded:", gained) + listing("The records of these will change:", changed) +
                      (lost.empty() ? "Nothing will be forgotten.\n" : forgetting(lost)),
                  fmt::format("Replace the state of {} with {}?", session.workspace.title(), source));
  return {{"added", urns_of(gained)}, {"changed", urns_of(changed)}, {"forgotten", urns_of(lost)}};
}

}  // namespace

Snapshot read_deployment(const Session& session, std::string_view json) {
  const std::string& file = session.invocation.input_file;
  const std::optional<std::string> passphrase = passphrase_from("PULUMI_CONFIG_PASSPHRASE");
  Result<Snapshot> read = engine::import_deployment(json, passphrase);
  if (read.has_error()) {
    throw with_passphrase_hint(read.error().disclosed_context("cannot import " + engine::shown(file)));
  }
  const engine::StackLocation& location = session.workspace.location();
  for (const auto& [id, resource] : read.value().entries) {
    if (resource.urn.project() != location.project() || resource.urn.stack() != location.stack()) {
      throw Stop{Status::failed, fmt::format("{} is of the stack {}/{}, not {}", engine::shown(file),
                                             resource.urn.project(), resource.urn.stack(), session.workspace.title())};
    }
  }
  return std::move(read).value();
}

void move_resource(const Session& session) {
  const Invocation& given = session.invocation;
  if (given.name.starts_with("urn:pulumi:")) {
    throw Stop{Status::usage, "give the new name alone, not a URN; --parent changes the rest"};
  }
  session.require_answerer();
  StateWriter writer(session, "state mv");
  const Entries entries = settled_entries(session, writer.load());
  const Urn urn = select_one(entries, given.selectors.front());
  Urn parent = given.parent.empty() ? Urn() : select_one(entries, given.parent);
  for (const auto& [id, resource] : entries) {
    if (given.no_parent && resource.urn.qualified_type() == root_stack_type) {
      parent = resource.urn;
    } else if (!given.no_parent && given.parent.empty() && resource.urn == urn) {
      parent = resource.parent;
    }
  }
  Moved moved = move_record(entries, urn, given.name.empty() ? std::string(urn.name()) : given.name, parent);

  std::string subject;
  Array moves;
  for (const auto& [from, to] : moved.moves) {
    subject += fmt::format("   {}\n-> {}\n", printable(from.str()), printable(to.str()));
    moves.emplace_back(Map{{"from", from}, {"to", to}});
  }
  session.confirm(subject, fmt::format("Move {}?", counted(moves.size(), "record")));
  writer.write({.put = std::move(moved.entries)});
  session.report(fmt::format("Moved {}. Make the same change in the program.\n", counted(moves.size(), "record")),
                 Map{{"moved", moves}});
}

void forget_resources(const Session& session) {
  session.require_answerer();
  StateWriter writer(session, "state rm");
  // Forgetting a record is one way to mend a state that fails its checks.
  Snapshot state = writer.load({.unchecked = true});
  std::ignore = engine::put_in_order(state);
  Entries entries = settled_entries(session, std::move(state));
  const Entries chosen = select(entries, session.invocation.selectors);
  if (!session.invocation.dependents) {
    release_module_dependents(entries, chosen);
  }
  const Entries lost = records_to_forget(entries, chosen, session.invocation.dependents);
  session.confirm(forgetting(lost), fmt::format("Forget {}?", counted(lost.size(), "resource")));

  // The others are written as they were loaded, since a reference of theirs may rest on an alias of one that goes.
  engine::Change change;
  std::ranges::transform(lost, std::back_inserter(change.remove), &Entry::id);
  std::ranges::sort(change.remove);
  std::ranges::copy_if(entries, std::back_inserter(change.put),
                       [&change](const Entry& entry) { return !std::ranges::binary_search(change.remove, entry.id); });
  writer.write(std::move(change));
  session.report(fmt::format("Forgot {}.\n", counted(lost.size(), "resource")), Map{{"forgotten", urns_of(lost)}});
}

void unprotect_resources(const Session& session) {
  session.require_answerer();
  StateWriter writer(session, "state unprotect");
  Entries chosen = select(settled_entries(session, writer.load()), session.invocation.selectors);
  std::erase_if(chosen, [](Entry& entry) { return !std::exchange(entry.resource.protect, false); });
  if (!chosen.empty()) {
    session.confirm(listing("These will no longer be protected from deletion:", chosen),
                    fmt::format("Unprotect {}?", counted(chosen.size(), "resource")));
    writer.write({.put = chosen});
  }
  session.report(fmt::format("Unprotected {}.\n", counted(chosen.size(), "resource")),
                 Map{{"unprotected", urns_of(chosen)}});
}

void import_state(const Session& session) {
  session.require_answerer();
  const std::string& file = session.invocation.input_file;
  replace_state(session, read_deployment(session, read_file(file, largest_state)), engine::shown(file));
}

void replace_state(const Session& session, Snapshot next, const std::string& source) {
  std::optional<StateWriter> writer;
  Entries present;
  if (session.workspace.exists()) {
    present = settled_entries(session, writer.emplace(session, "state import").load({.unchecked = true}));
  } else {
    session.console.tell(Severity::info, session.workspace.announce_new_stack());
  }
  const Map facts = confirm_replacement(session, present, next.entries, source);
  if (!writer && !writer.emplace(session, "state import", StateWriter::Missing::make).load().entries.empty()) {
    throw Stop{Status::failed, "something else has made the stack meanwhile, so nothing was imported"};
  }
  const std::size_t count = next.entries.size();
  writer->import(std::move(next));
  session.report(fmt::format("Imported {} into {}.\n", counted(count, "record"), session.workspace.title()), facts);
}

void restore_state(const Session& session) {
  session.require_answerer();
  const std::int64_t revision = *session.invocation.revision;
  StateWriter writer(session, "state restore");
  const Entries present = settled_entries(session, writer.load({.unchecked = true}));
  const Map facts = confirm_replacement(session, present, writer.load({.revision = revision}).entries,
                                        fmt::format("revision {}", revision));
  writer.restore(revision);
  session.report(fmt::format("Restored revision {}. No object was changed; `preview` shows what differs.\n", revision),
                 facts);
}

void prune_state(const Session& session) {
  session.require_answerer();
  const std::int64_t revision = *session.invocation.revision;
  StateWriter writer(session, "state prune");
  session.confirm(fmt::format("The revisions before {} will be dropped, and cannot be restored.\n", revision),
                  "Drop them?");
  writer.forget_before(revision);
  session.report(fmt::format("Revision {} is now the oldest.\n", revision), Map{{"oldest", revision}});
}

}  // namespace costack::cli
