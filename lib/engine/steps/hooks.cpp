#include "engine/steps/hooks.hpp"

#include <array>

namespace costack::engine {
namespace {

std::vector<std::string> names_at(HookMoment moment, const ResourceRecord& record) {
  const auto found = record.hooks.empty() ? record.hooks.end() : record.hooks.find(key_of(moment));
  return found != record.hooks.end() ? found->second : std::vector<std::string>();
}

HookCall call_for(const ResourceRecord* before, const ResourceRecord* after, bool is_done) {
  const ResourceRecord& subject = after != nullptr ? *after : *before;
  return {.urn = subject.urn,
          .id = subject.id.value_or(""),
          .new_inputs = after != nullptr ? after->inputs : Map(),
          .old_inputs = before != nullptr ? before->inputs : Map(),
          .new_outputs = after != nullptr && is_done ? after->outputs : Map(),
          .old_outputs = before != nullptr ? before->outputs : Map()};
}

}  // namespace

std::string key_of(HookMoment moment) {
  static constexpr std::array keys{"BeforeCreate", "AfterCreate", "BeforeUpdate", "AfterUpdate",
                                   "BeforeDelete", "AfterDelete", "OnError"};
  return keys.at(static_cast<std::size_t>(moment));
}

bool has_delete_hooks(const ResourceRecord& record) {
  return !names_at(HookMoment::before_delete, record).empty() || !names_at(HookMoment::after_delete, record).empty();
}

Output<void> RecordHooks::run(HookMoment moment, const ResourceRecord* before, const ResourceRecord* after) {
  std::vector<std::string> names = names_at(moment, after != nullptr ? *after : *before);
  const bool is_done = moment == HookMoment::after_create || moment == HookMoment::after_update;
  return names.empty() ? ready() : HookTable::run(moment, std::move(names), call_for(before, after, is_done));
}

Output<bool> RecordHooks::asks_retry(const Operation& operation, const ResourceRecord* before,
                                     std::vector<std::string> errors) {
  std::vector<std::string> names = names_at(HookMoment::on_error, operation.resource);
  // The provider's error says more than that a hook, which could only have tried again, is no longer declared.
  std::erase_if(names, [this](const std::string& name) { return !require(HookMoment::on_error, {name}); });
  const bool deletes = operation.kind == Operation::Kind::deleting;
  HookCall call = call_for(before, deletes ? nullptr : &operation.resource, false);
  call.failed_operation = deletes ? "delete" : (before != nullptr ? "update" : "create");
  call.errors = std::move(errors);
  return HookTable::asks_retry(std::move(names), std::move(call));
}

void RecordHooks::note_gone(const ResourceRecord& record) const {
  if (has_delete_hooks(record)) {
    warn("its delete hooks are not run, as its object is gone already", record.urn);
  }
}

Result<void> RecordHooks::check_deletable(const ResourceRecord& record) const {
  // One whose object is gone has nothing left to delete.
  if (record.pending_replacement) {
    return success();
  }
  BOOST_OUTCOME_TRY(require(HookMoment::before_delete, names_at(HookMoment::before_delete, record)));
  return require(HookMoment::after_delete, names_at(HookMoment::after_delete, record));
}

}  // namespace costack::engine
