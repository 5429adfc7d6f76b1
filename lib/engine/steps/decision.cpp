#include "engine/steps/decision.hpp"

#include <costack/program/module_hooks.hpp>
#include <costack/provider/diff.hpp>
#include <costack/stack/errors.hpp>
#include <costack/value/rewrite.hpp>

#include "engine/state/faults.hpp"
#include "engine/steps/goal.hpp"

namespace costack::engine {
namespace {

bool is_triggered(const Value& before, const Value& after) {
  if (after.contains_unknowns()) {
    return true;
  }
  return before.unwrapped().has_value() && after.unwrapped().has_value() &&
         strip_wrappers(before) != strip_wrappers(after);
}

/// Whether `row` goes with an object of `companion` that an earlier run replaced, and has yet to delete. Each new
/// object gets a record with a greater id.
bool was_left_behind(const Row& row, const Urn& companion, const Ledger& ledger) {
  const ResourceRecord& record = row.record;
  const Row* successor = ledger.live(companion);
  return successor != nullptr && ledger.named(companion).size() > 1 && successor->id > row.id &&
         successor->record.created >= record.created &&
         (record.deleted_with == companion || std::ranges::count(record.replace_with, companion) != 0);
}

bool overlap(const PropertyPath& one, const PropertyPath& other) { return one.contains(other) || other.contains(one); }

/// A provider may say that something changed without saying what.
std::vector<PropertyChange> changes_of(const ResourceRecord& old, const ResourceRecord& wanted, const DiffReply& diff) {
  if (!diff.changes.empty()) {
    return diff.changes;
  }
  std::vector<PropertyChange> changes = changes_between(old.inputs, wanted.inputs);
  for (PropertyChange& change : changes) {
    change.in_inputs = true;
  }
  return changes;
}

std::optional<Value> present(const PropertyPath& path, const Value& root) {
  std::optional<Value> found = path.get(root);
  return found && !found->unwrapped().is_null() ? found : std::nullopt;
}

/// What has only now become secret, or ceased to be, gives the other side away.
void conceal_alike(Difference& difference) {
  const auto has_secrets = [](const std::optional<Value>& side) { return side && side->contains_secrets(); };
  if (difference.before && difference.after && (has_secrets(difference.before) || has_secrets(difference.after))) {
    difference.before = Value::secret(*difference.before);
    difference.after = Value::secret(*difference.after);
  }
}

}  // namespace

std::optional<std::string> forced_replacement(const Row& row, const ResourceRecord& wanted, const Ledger& ledger,
                                              const Registry& registry) {
  const ResourceRecord& old = row.record;
  if (old.pending_replacement) {
    return "it was deleted to make way for a replacement";
  }
  if (old.tainted) {
    return "its creation did not finish";
  }
  if (old.custom != wanted.custom) {
    return wanted.custom ? "it was a component" : "it becomes a component";
  }
  if (is_triggered(old.replacement_trigger, wanted.replacement_trigger)) {
    return "its replacement trigger changed";
  }
  std::vector<Urn> companions = wanted.replace_with;
  companions.push_back(wanted.deleted_with);
  for (const Urn& urn : companions) {
    if (const auto other = registry.find(urn); other != registry.end() && other->second.action == Action::replace) {
      return shown(urn.name()) + " is replaced";
    }
    if (was_left_behind(row, urn, ledger)) {
      return shown(urn.name()) + " was replaced by a run that did not finish";
    }
  }
  return std::nullopt;
}

std::vector<PropertyPath> replacing_changes(const ResourceRecord& old, const ResourceRecord& wanted,
                                            const DiffReply& diff) {
  std::vector<PropertyPath> replacing = diff.replace;
  if (!diff.changed || wanted.replace_on_changes.empty()) {
    return replacing;
  }
  const std::vector<PropertyPath> watched = parse_paths(wanted.replace_on_changes);
  for (const PropertyChange& change : changes_of(old, wanted, diff)) {
    if (std::ranges::any_of(watched, [&change](const PropertyPath& path) { return path.contains(change.path); })) {
      replacing.push_back(change.path);
    }
  }
  // A provider may report a change no deeper than the property that holds it.
  const Value before = old.inputs;
  const Value after = wanted.inputs;
  for (const PropertyPath& pattern : watched) {
    for (const Value* side : {&before, &after}) {
      for (const PropertyPath& path : pattern.expand(*side)) {
        const auto holds = [&path](const PropertyChange& change) { return change.path.contains(path); };
        if (strip_wrappers(path.get(before).value_or(Value())) != strip_wrappers(path.get(after).value_or(Value())) &&
            std::ranges::any_of(diff.changes, holds)) {
          replacing.push_back(path);
        }
      }
    }
  }
  return replacing;
}

bool deletes_first(const ResourceRecord& old, const ResourceRecord& wanted, bool provider_prefers) {
  // A half-made object most likely holds the name that the new one needs.
  return wanted.delete_before_replace.value_or(provider_prefers || old.tainted);
}

std::string protection_of(const ResourceRecord& record) {
  return record.from_module ? "prevent_destroy, or its module's option protect," : "the option protect";
}

Result<void> check_replaceable(const ResourceRecord& old, const ResourceRecord& wanted) {
  if ((old.protect || wanted.from_module) && wanted.protect && !old.pending_replacement) {
    return Error::disclosed(
        StackErrc::protected_resource,
        "it is protected, and would have to be replaced. If that is meant, take " + protection_of(wanted) + " off it",
        {});
  }
  if (!wanted.import_id.empty() && !wanted.from_module && !needs_import(&old, wanted) && !old.pending_replacement) {
    return Error::disclosed(Errc::invalid_argument,
                            "it differs from the imported object in a way that only a replacement could mend. Make "
                            "its inputs match, or take the option import_id off it",
                            {});
  }
  return success();
}

bool needs_import(const ResourceRecord* old, const ResourceRecord& wanted) {
  return !wanted.import_id.empty() &&
         (old == nullptr || old->external || (old->import_id != wanted.import_id && old->id != wanted.import_id));
}

Step step_on(Action action, const ResourceRecord& record) {
  return {.action = action,
          .urn = record.urn,
          .parent = record.parent,
          .custom = record.custom,
          .id = record.id.value_or("")};
}

std::vector<Difference> differences(const ResourceRecord* old, const ResourceRecord& wanted, const DiffReply& diff,
                                    const std::vector<PropertyPath>& replacing) {
  std::vector<Difference> found;
  if (old == nullptr) {
    const Map* planned = diff.planned_outputs ? &*diff.planned_outputs : nullptr;
    for (const auto& [name, value] : wanted.inputs) {
      // The provider, or the option additional_secret_outputs, may know better than the program what is secret.
      const Value* output = planned != nullptr ? planned->find(name) : nullptr;
      const bool secret = (output != nullptr && output->contains_secrets() && !value.contains_secrets()) ||
                          std::ranges::count(wanted.additional_secret_outputs, name) != 0;
      if (!value.is_null() && name != module_input) {
        found.push_back({.path = PropertyPath({name}), .after = secret ? Value::secret(value) : value});
      }
    }
  } else {
    const Value old_inputs = with_secrecy(wanted, old->inputs);
    const Value old_outputs = with_secrecy(wanted, old->outputs);
    const Value inputs = with_secrecy(wanted, wanted.inputs);
    const Value outputs = diff.planned_outputs ? with_secrecy(wanted, *diff.planned_outputs) : inputs;
    for (const PropertyChange& change : changes_of(*old, wanted, diff)) {
      Difference& difference = found.emplace_back(Difference{
          .path = change.path,
          .before = present(change.path, change.in_inputs ? old_inputs : old_outputs),
          .after = present(change.path, change.in_inputs ? inputs : outputs),
          .forces_replacement = std::ranges::any_of(
              replacing, [&change](const PropertyPath& path) { return !path.empty() && overlap(path, change.path); })});
      conceal_alike(difference);
    }
  }
  const std::vector<PropertyPath> hidden = parse_paths(wanted.hide_diffs);
  for (Difference& difference : found) {
    if (std::ranges::any_of(hidden, [&](const PropertyPath& path) { return overlap(path, difference.path); })) {
      difference.before = difference.before ? std::optional<Value>("[hidden]") : std::nullopt;
      difference.after = difference.after ? std::optional<Value>("[hidden]") : std::nullopt;
    }
  }
  return found;
}

}  // namespace costack::engine
