#include "engine/steps/deletions.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include <costack/program/module_hooks.hpp>
#include <costack/stack/errors.hpp>

#include "engine/state/faults.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/decision.hpp"

namespace costack::engine {
namespace {

using Fate = Registration::Fate;

const Registration* registration_of(const Registry& registry, const Urn& urn) {
  const auto found = registry.find(urn);
  return found != registry.end() ? &found->second : nullptr;
}

/// Calls `visit(row)` for each record that `user` refers to, perhaps more than once.
template <class Visitor>
void for_each_used(const Ledger& ledger, const ResourceRecord& user, Visitor visit) {
  for_each_reference(user, [&](const char* /*role*/, const Urn& urn) {
    for (const Row* row : ledger.named(urn)) {
      visit(*row);
    }
  });
  if (const Row* provider = user.provider.empty() ? nullptr : ledger.provider(user.provider)) {
    visit(*provider);
  }
}

/// Tells which of the doomed records are not their provider's to delete.
class Exemptions {
 public:
  Exemptions(const Ledger& ledger, const Registry& registry, const std::vector<EntryId>& doomed)
      : ledger_(&ledger), doomed_(doomed.begin(), doomed.end()) {
    for (const auto& [urn, registration] : registry) {
      const Row* row = registration.fate == Fate::done ? ledger.live(urn) : nullptr;
      if (row != nullptr && !row->record.import_id.empty() && row->record.id) {
        imported_.emplace(object_of(row->record), urn);
      }
    }
  }

  /// Why the object is left alone, or nothing.
  [[nodiscard]] std::optional<std::string> of(const ResourceRecord& record) const {
    if (record.external) {
      return "the stack only reads it";
    }
    if (record.retain_on_delete && has_object(record)) {
      return "it is retained";
    }
    for (const Row* container : ledger_->named(record.deleted_with)) {
      // What an earlier run replaced no longer contains what is live.
      const bool contains = !container->record.pending_delete || container->retired || record.pending_delete;
      // Nothing goes with an object that is gone already.
      if (doomed_.contains(container->id) && contains && !container->record.pending_replacement && has_object(record)) {
        return "it is deleted with " + shown(record.deleted_with.name());
      }
    }
    if (const auto heir = imported_.find(object_of(record)); heir != imported_.end()) {
      return "its object was imported as " + shown(heir->second.name());
    }
    return std::nullopt;
  }

 private:
  // Not by provider, since two may reach the same object.
  using Object = std::pair<std::string, std::optional<std::string>>;

  static Object object_of(const ResourceRecord& record) { return {record.type, record.id}; }

  const Ledger* ledger_;
  std::unordered_set<EntryId> doomed_;
  std::map<Object, Urn> imported_;
};

}  // namespace

std::vector<EntryId> unwanted(const Ledger& ledger, const Registry& registry, Selection& targets,
                              bool with_dependents) {
  std::vector<EntryId> found;
  std::unordered_set<Urn> targeted;
  for (const Row& row : ledger.rows()) {
    if (row.removed) {
      continue;
    }
    const Registration* registration = registration_of(registry, row.record.urn);
    bool chosen = targets.empty() || targets.matches(row.record.urn) || row.retired ||
                  (registration != nullptr && registration->targeted);
    if (!chosen && with_dependents) {
      for_each_used(ledger, row.record,
                    [&](const Row& used) { chosen = chosen || targeted.contains(used.record.urn); });
    }
    if (chosen && with_dependents) {
      targeted.insert(row.record.urn);
    }
    // A group goes with the last of its users.
    chosen = chosen || row.record.type == group_type;
    if (chosen && (registration == nullptr || (row.record.pending_delete && registration->fate != Fate::failed))) {
      found.push_back(row.id);
    }
  }
  return found;
}

std::vector<Refusal> spare(const Ledger& ledger, const Registry& registry, std::vector<EntryId>& doomed) {
  std::vector<Refusal> refusals;
  std::unordered_set<EntryId> going(doomed.begin(), doomed.end());
  // Each record that stays, and whether that is for a reason that the user has heard of.
  std::vector<std::pair<const Row*, bool>> staying;
  for (const Row& row : ledger.rows()) {
    const Registration* registration = registration_of(registry, row.record.urn);
    if (row.removed || going.empty()) {
      continue;
    }
    if (!going.contains(row.id)) {
      if (registration == nullptr || registration->fate != Fate::done || row.record.pending_delete) {
        staying.emplace_back(&row, registration != nullptr && registration->fate == Fate::failed);
      }
    } else if (row.record.protect && !row.record.pending_delete && !row.record.pending_replacement) {
      refusals.push_back(
          {row.record.urn, Error::disclosed(StackErrc::protected_resource,
                                            "it is protected, and would have to be deleted. If that is "
                                            "meant, take " +
                                                protection_of(row.record) + " off it first, or use `state unprotect`",
                                            {})});
      going.erase(row.id);
      staying.emplace_back(&row, true);
    }
  }

  std::unordered_map<const Row*, const Row*> blamed;  // From a group to a user that keeps it.
  while (!staying.empty()) {
    const Row& user = *staying.back().first;
    const bool explained = staying.back().second;
    staying.pop_back();
    for_each_used(ledger, user.record, [&](const Row& used) {
      const Row* successor = used.record.pending_delete ? ledger.live(used.record.urn) : nullptr;
      const bool succeeded = successor != nullptr && !going.contains(successor->id) && !is_provider(used.record);
      if ((succeeded && !explained) || going.erase(used.id) == 0) {
        return;
      }
      if (used.record.type == group_type) {
        blamed.emplace(&used, &user);
        staying.emplace_back(&used, explained);
        return;
      }
      if (!explained && !used.record.pending_delete) {
        const Row& culprit = blamed.contains(&user) ? *blamed.at(&user) : user;
        refusals.push_back(
            {used.record.urn, Error::disclosed(Errc::invalid_argument,
                                               "it cannot be deleted while " + shown(culprit.record.urn.name()) +
                                                   ", which is no target, depends on it. Target that "
                                                   "too, or all dependents",
                                               {})});
      }
      staying.emplace_back(&used, true);
    });
  }
  std::erase_if(doomed, [&going](EntryId id) { return !going.contains(id); });
  return refusals;
}

std::vector<Deletion> order_deletions(const Ledger& ledger, const Registry& registry, std::vector<EntryId> doomed,
                                      bool to_replace, const std::unordered_set<EntryId>& between) {
  // A cascade is no time to scan all registrations, and deletes nothing that was left to another.
  const Registry none;
  const Exemptions exemptions(ledger, to_replace ? none : registry, doomed);
  doomed.insert(doomed.end(), between.begin(), between.end());
  std::ranges::sort(doomed, std::greater(), [&ledger](EntryId id) { return ledger.at(id).rank; });
  std::vector<Deletion> deletions;
  std::unordered_map<EntryId, std::size_t> places;
  for (const EntryId id : doomed) {
    const Row& row = ledger.at(id);
    const ResourceRecord& record = row.record;
    const bool replaced = record.pending_delete || to_replace;
    Deletion deletion{.id = id, .step = step_on(replaced ? Action::remove_replaced : Action::remove, record)};
    if (between.contains(id)) {
      deletion.stays = true;
    } else if (record.pending_replacement && !row.retired) {
      deletion.step.action = Action::forget;
      deletion.step.reason = "its object is gone";
    } else if (std::optional<std::string> reason = exemptions.of(record)) {
      deletion.step.action = Action::forget;
      deletion.step.reason = std::move(*reason);
    } else {
      deletion.asks_provider = has_object(record) && !record.pending_replacement;
    }
    places.emplace(id, deletions.size());
    deletions.push_back(std::move(deletion));
  }
  for (std::size_t place = 0; place < deletions.size(); ++place) {
    for_each_used(ledger, ledger.at(deletions[place].id).record, [&](const Row& used) {
      // An old and a new record may refer to each other's URNs. The order of loading has broken that cycle.
      if (const auto later = places.find(used.id); later != places.end() && later->second > place) {
        std::vector<std::size_t>& after = deletions[later->second].after;
        if (after.empty() || after.back() != place) {
          after.push_back(place);
        }
      }
    });
  }
  return deletions;
}

std::vector<std::pair<Urn, Urn>> likely_renames(const Ledger& ledger, const Registry& registry,
                                                const std::vector<Deletion>& deletions) {
  const auto likeness = [](const ResourceRecord& record) { return record.type + Value(record.inputs).to_string(); };
  std::multimap<std::string, const ResourceRecord*> going;
  for (const Deletion& deletion : deletions) {
    if (!registry.empty() && deletion.asks_provider && deletion.step.action == Action::remove) {
      going.emplace(likeness(ledger.at(deletion.id).record), &ledger.at(deletion.id).record);
    }
  }
  std::vector<std::pair<Urn, Urn>> pairs;
  for (const Row& row : ledger.rows()) {
    const Registration* registration = going.empty() ? nullptr : registration_of(registry, row.record.urn);
    if (registration == nullptr || registration->action != Action::create || row.removed) {
      continue;
    }
    const auto [first, last] = going.equal_range(likeness(row.record));
    const auto twin =
        std::find_if(first, last, [&row](const auto& entry) { return entry.second->inputs == row.record.inputs; });
    if (twin != last) {
      pairs.emplace_back(twin->second->urn, row.record.urn);
      going.erase(twin);
    }
  }
  return pairs;
}

}  // namespace costack::engine
