#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <costack/program/monitor.hpp>

#include "engine/run/connections.hpp"
#include "engine/steps/deletions.hpp"

// What the engine does differently for a stack with OpenTofu modules in it.

namespace costack::engine {

class Pass;

/// What a job's passes learn of its modules, and hand on.
struct Modules {
  /// The state has their records. An update is then previewed first, and a delete-first replacement takes down what
  /// that plan does, as in OpenTofu, rather than what a provider says of unknown inputs.
  bool present = false;
  /// Of each record that a preview has decided on: whether it goes before anything that it depends on does.
  std::unordered_map<EntryId, bool> goes_first;
  std::unordered_map<EntryId, Urn> replaced_as;  ///< Their names in the plan, which a later rename may yet give them.
  std::unordered_set<EntryId> unwanted;          ///< Those of them that go for good.
  std::unordered_map<Urn, std::shared_ptr<const ModuleRules>> rules;  ///< By the parent of their resources.
  std::unordered_map<Urn, ConnectionPtr> providers;                   ///< As a survey configured them.
  std::map<std::string, std::pair<Map, InvokeReply>> reads;           ///< The data sources that a preview read.
  std::unordered_map<Urn, std::vector<Urn>> uses;                     ///< What a survey saw each resource refer to.
  ModuleFacts facts;
};

/// Whether this is a record that only serves others: a group, a root's output types, or a module's provider.
[[nodiscard]] bool is_bookkeeping(const Urn& urn) noexcept;

[[nodiscard]] bool has_modules(const Snapshot& snapshot);

/// Keeps the rules for the children of `parent`.
[[nodiscard]] ModuleFacts register_module(Pass& pass, const Urn& parent, std::shared_ptr<const ModuleRules> rules);

/// Whether the program has said nothing of the module of some resource.
[[nodiscard]] bool lacks_rules(const Pass& pass);

/// Gives the records that are about to go the options that their modules have for them now, or fails the pass.
void apply_disposals(Pass& pass, const std::vector<EntryId>& doomed);

/// Runs the destroy-time provisioners of a record, if it has any.
[[nodiscard]] Output<void> before_delete(Pass& pass, const ResourceRecord& record);

/// Clears the taint of a new object.
[[nodiscard]] Output<void> note_provisioned(Pass& pass, const Urn& urn);

/// Notes, in a preview, whether a record that is no longer wanted goes before a replacement of what it depends on.
/// Its users must have been noted.
void note_deletion(Pass& pass, const Deletion& deletion);

/// Whether one of the record's inputs comes from an object that this pass has deleted to replace it.
[[nodiscard]] bool uses_cleared(const Pass& pass, const ResourceRecord& record);

/// The URNs of all that the targets depend on, as a survey found it.
[[nodiscard]] std::vector<std::string> dependencies_of(const Modules& modules, Selection targets);

}  // namespace costack::engine
