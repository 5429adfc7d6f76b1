#pragma once

#include <cstdint>
#include <string_view>

#include "engine/state/record.hpp"

namespace costack::engine {

struct RecordField {
  std::uint8_t number;           ///< In a state file. Never reuse one.
  std::string_view pulumi_name;  ///< Empty if Pulumi's deployment has no such field.
  bool encrypted = false;
};

/// Calls `visit(field, member)` for each member of a record, by rising number.
template <class Record, class Visitor>
void for_each_field(Record& record, Visitor visit) {
  visit({1, "urn"}, record.urn);
  visit({2, "type"}, record.type);
  visit({3, "custom"}, record.custom);
  visit({4, "id"}, record.id);
  visit({5, "inputs"}, record.inputs);
  visit({6, "outputs"}, record.outputs);
  visit({7, "", true}, record.opaque);
  visit({8, "parent"}, record.parent);
  visit({9, "provider"}, record.provider);
  visit({10, "dependencies"}, record.dependencies);
  visit({11, "propertyDependencies"}, record.property_dependencies);
  visit({12, "external"}, record.external);
  visit({13, "delete"}, record.pending_delete);
  visit({14, "pendingReplacement"}, record.pending_replacement);
  visit({15, "taint"}, record.tainted);
  visit({16, "initErrors", true}, record.init_errors);
  visit({17, "protect"}, record.protect);
  visit({18, "retainOnDelete"}, record.retain_on_delete);
  visit({19, ""}, record.delete_before_replace);
  visit({20, "ignoreChanges"}, record.ignore_changes);
  visit({21, "replaceOnChanges"}, record.replace_on_changes);
  visit({22, "hideDiff"}, record.hide_diffs);
  visit({23, "additionalSecretOutputs"}, record.additional_secret_outputs);
  visit({24, "aliases"}, record.aliases);
  visit({25, "importID"}, record.import_id);
  visit({26, "customTimeouts"}, record.timeouts);
  visit({27, "deletedWith"}, record.deleted_with);
  visit({28, "replaceWith"}, record.replace_with);
  visit({29, "replacementTrigger"}, record.replacement_trigger);
  visit({30, "created"}, record.created);
  visit({31, "modified"}, record.modified);
  visit({32, "sourcePosition"}, record.source_position);
  visit({33, ""}, record.pulumi_fields);
  visit({34, "resourceHooks"}, record.hooks);
  visit({40, ""}, record.from_module);
  visit({41, ""}, record.partial_config);
}

/// Calls `visit(pulumi_name, seconds)` for each limit, in the order in which they are stored.
template <class Limits, class Visitor>
void for_each_limit(Limits& limits, Visitor visit) {
  visit("create", limits.create);
  visit("update", limits.update);
  visit("delete", limits.remove);
  visit("read", limits.read);
}

}  // namespace costack::engine
