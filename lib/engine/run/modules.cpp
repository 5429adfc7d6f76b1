#include "engine/run/modules.hpp"

#include <algorithm>

#include "engine/run/pass.hpp"
#include "engine/state/references.hpp"
#include "engine/steps/decision.hpp"

namespace costack::engine {
namespace {

const ModuleRules* rules_for(const Pass& pass, const ResourceRecord& record) {
  const auto& rules = pass.run->modules.rules;
  // The old half of a replacement is no longer the resource that the module speaks of.
  const auto found =
      record.from_module && has_object(record) && !record.pending_delete ? rules.find(record.parent) : rules.end();
  return found != rules.end() ? found->second.get() : nullptr;
}

}  // namespace

bool is_bookkeeping(const Urn& urn) noexcept {
  const std::string_view type = urn.type();
  return type == group_type || type == output_types_type ||
         (type.starts_with(provider_type_prefix) && urn.name().find("provider[\"") != std::string_view::npos);
}

bool has_modules(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.entries, [](const Entry& entry) { return entry.resource.from_module; });
}

ModuleFacts register_module(Pass& pass, const Urn& parent, std::shared_ptr<const ModuleRules> rules) {
  Modules& modules = pass.run->modules;
  modules.rules[parent] = std::move(rules);
  ModuleFacts facts = modules.facts;
  for (const Row* row : pass.module_providers()) {
    if (row->record.parent == parent && !pass.ledger.served_by(provider_reference(row->record)).empty()) {
      facts.providers.emplace(row->record.urn.name());
    }
  }
  return facts;
}

bool lacks_rules(const Pass& pass) {
  return std::ranges::any_of(pass.ledger.rows(), [&pass](const Row& row) {
    return row.record.from_module && has_object(row.record) && !pass.run->modules.rules.contains(row.record.parent);
  });
}

void apply_disposals(Pass& pass, const std::vector<EntryId>& doomed) {
  for (const EntryId id : doomed) {
    ResourceRecord& record = pass.ledger.at(id).record;
    if (const ModuleRules* rules = rules_for(pass, record)) {
      const ModuleRules::Disposal disposal = rules->disposal_of(record.urn);
      const ResourceRecord& parent = pass.ledger.named(record.parent).front()->record;
      record.protect = disposal.protect || parent.protect;
      record.retain_on_delete = disposal.retain || parent.retain_on_delete;
      if (disposal.refusal) {
        pass.halt();
        pass.fail(*disposal.refusal, record.urn);
      }
    }
  }
}

Output<void> before_delete(Pass& pass, const ResourceRecord& record) {
  const ModuleRules* rules = rules_for(pass, record);
  if (rules == nullptr || record.tainted) {
    return ready();
  }
  // The provisioner may outlive a run that is aborted.
  const auto listening = std::make_shared<Pass*>(&pass);
  const auto say = [weak = std::weak_ptr(listening), urn = record.urn](std::string line) {
    if (const auto listener = weak.lock()) {
      (*listener)->say(Severity::info, std::move(line), urn);
    }
  };
  return pass.run->calls
      .watch(rules->before_delete(*pass.run->runtime, {record.urn, record.outputs, pass.run->site.environment, say}))
      .recover([listening](const Error& error) -> Result<void> {
        // The provider has not been asked, so nothing is in doubt.
        return Error::disclosed(Errc::failed, error.what(), {});
      });
}

Output<void> note_provisioned(Pass& pass, const Urn& urn) {
  const Row& row = *pass.ledger.live(urn);
  ResourceRecord record = row.record;
  record.tainted = false;
  return pass.commit({.put = {{row.id, std::move(record)}}});
}

void note_deletion(Pass& pass, const Deletion& deletion) {
  Modules& modules = pass.run->modules;
  if (!modules.present || !pass.dry || deletion.step.undecided) {
    return;
  }
  const ResourceRecord& record = pass.ledger.at(deletion.id).record;
  // One that is created before it is destroyed must outlast whatever stays and has used it.
  const auto goes = [&modules](const Row* user) { return modules.unwanted.contains(user->id); };
  const bool first =
      deletion.asks_provider && deletion.step.action == Action::remove &&
      (record.from_module || uses_cleared(pass, record)) &&
      (record.delete_before_replace != false || std::ranges::all_of(pass.ledger.users(record.urn), goes));
  if (modules.goes_first.emplace(deletion.id, first).second && first) {
    modules.unwanted.insert(deletion.id);
  }
}

bool uses_cleared(const Pass& pass, const ResourceRecord& record) {
  return inputs_without(record, [&pass](const Urn& urn) { return pass.cleared.contains(urn); }).has_value();
}

std::vector<std::string> dependencies_of(const Modules& modules, Selection targets) {
  std::vector<Urn> open;
  for (const auto& [urn, used] : modules.uses) {
    if (targets.matches(urn)) {
      open.push_back(urn);
    }
  }
  std::unordered_set<Urn> seen(open.begin(), open.end());
  std::vector<std::string> found;
  while (!open.empty()) {
    const auto uses = modules.uses.find(open.back());
    open.pop_back();
    for (const Urn& used : uses != modules.uses.end() ? uses->second : std::vector<Urn>()) {
      if (seen.insert(used).second) {
        open.push_back(used);
        // In any other selector, a star in an instance's key would match its neighbours.
        found.push_back(used.name().find('*') == std::string_view::npos
                            ? std::string(used.str())
                            : std::string(address_prefix).append(used.name()));
      }
    }
  }
  return found;
}

}  // namespace costack::engine
