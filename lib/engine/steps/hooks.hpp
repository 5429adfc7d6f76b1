#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/state/record.hpp"
#include "program/hook_table.hpp"

namespace costack::engine {

/// The key of a moment among a record's hooks, which is Pulumi's.
[[nodiscard]] std::string key_of(HookMoment moment);

/// What a program has declared, and how that is run for a record. `before` and `after` are the record on either side of
/// the operation, or null.
class RecordHooks : public detail::HookTable {
 public:
  using HookTable::HookTable;

  /// Runs those of `after`, or for a deletion those of `before`.
  [[nodiscard]] Output<void> run(HookMoment moment, const ResourceRecord* before, const ResourceRecord* after);
  /// Whether an error hook of the record that `operation` was for wants it tried again.
  [[nodiscard]] Output<bool> asks_retry(const Operation& operation, const ResourceRecord* before,
                                        std::vector<std::string> errors);
  /// Warns that its delete hooks, if it has any, are not run.
  void note_gone(const ResourceRecord& record) const;
  /// Fails if deleting the record would skip a hook.
  [[nodiscard]] Result<void> check_deletable(const ResourceRecord& record) const;
};

[[nodiscard]] bool has_delete_hooks(const ResourceRecord& record);

}  // namespace costack::engine
