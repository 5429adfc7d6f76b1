#include "pulumi/plugin/protocol.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <costack/provider/diff.hpp>

#include "pulumi/wire_text.hpp"
#include "value/base64.hpp"

namespace costack::pulumi {
namespace {

using Segments = std::vector<PropertyPath::Segment>;
using Kind = PropertyChange::Kind;

// On the wire, each of these takes two numbers: the second says that the change forces a replacement.
constexpr std::array kinds{Kind::added, Kind::removed, Kind::updated};

template <class Detail>
std::optional<Detail> detail_in(const rpc::Status& status, std::string_view name) {
  const auto whole = parse_message<proto::RpcStatus>(from_base64(status.details).value_or(""));
  for (const proto::RpcStatus::Detail& detail : whole.details()) {
    if (detail.type_url().ends_with(name)) {
      return parse_message<Detail>(detail.value());
    }
  }
  return std::nullopt;
}

/// `path` as far as the first secret on its way through `root`.
Segments outside_secrets(Segments path, const Value& root) {
  std::optional<Value> here = root;
  for (std::size_t depth = 0; depth < path.size() && here && here->contains_secrets(); ++depth) {
    if (here->is_concealed()) {
      path.resize(depth);
      break;
    }
    here = PropertyPath(Segments{path[depth]}).get(*here);
  }
  return path;
}

bool has_prefix_in(Segments path, const std::set<Segments>& paths) {
  for (; !paths.contains(path); path.pop_back()) {
    if (path.empty()) {
      return false;
    }
  }
  return true;
}

bool is_prefix_in(const Segments& path, const std::set<Segments>& paths) {
  const auto next = paths.lower_bound(path);
  return next != paths.end() && next->size() >= path.size() && std::equal(path.begin(), path.end(), next->begin());
}

/// Pulumi names a property for every change, and `id` for one to the whole object.
std::string top_key(const PropertyPath& path) {
  const std::string* key = path.empty() ? nullptr : std::get_if<std::string>(&path.segments().front());
  return key != nullptr ? to_wire_text(*key) : "id";
}

}  // namespace

rpc::Status partial_failure(const proto::ErrorResourceInitFailed& partial) {
  rpc::Status status{rpc::Code::unknown, "the object exists, but the operation failed"};
  proto::RpcStatus whole;
  whole.set_code(static_cast<int>(status.code));
  whole.set_message(status.message);
  proto::RpcStatus::Detail& detail = *whole.add_details();
  detail.set_type_url("type.googleapis.com/pulumirpc.ErrorResourceInitFailed");
  detail.set_value(partial.SerializeAsString());
  status.details = to_base64(whole.SerializeAsString());
  return status;
}

std::optional<proto::ErrorResourceInitFailed> partial_state_in(const rpc::Status& status) {
  return detail_in<proto::ErrorResourceInitFailed>(status, "/pulumirpc.ErrorResourceInitFailed");
}

std::string explanation_of(const rpc::Status& status) {
  std::string text =
      status.message.empty() ? "gRPC status " + std::to_string(static_cast<int>(status.code)) : status.message;
  if (const auto partial = partial_state_in(status)) {
    for (const std::string& reason : partial->reasons()) {
      text += text.find(reason) == std::string::npos ? ": " + reason : "";
    }
  }
  if (const auto missing =
          detail_in<proto::ConfigureErrorMissingKeys>(status, "/pulumirpc.ConfigureErrorMissingKeys")) {
    for (const proto::ConfigureErrorMissingKeys::Key& key : missing->missing_keys()) {
      text += "; " + key.name() + " is not set: " + key.description();
    }
  }
  return text;
}

PropertyPath path_from_wire(const std::string& text) {
  if (text.empty()) {
    return {};
  }
  Result<PropertyPath> path = PropertyPath::parse(text);
  return path ? std::move(path).value() : PropertyPath(Segments{text});
}

DiffReply diff_from_wire(const proto::DiffResponse& response, const Map& prior_outputs, const Map& prior_inputs,
                         const Map& inputs) {
  DiffReply diff{.changed = response.changes() == proto::DiffResponse::DIFF_SOME,
                 .delete_first = response.delete_before_replace()};
  if (response.changes() == proto::DiffResponse::DIFF_UNKNOWN) {
    diff.changes = changes_between(prior_inputs, inputs);
    diff.changed = !diff.changes.empty();
  }
  if (!diff.changed) {
    return diff;
  }

  const std::array<Value, 3> roots{prior_outputs, prior_inputs, inputs};
  std::map<Segments, PropertyChange> changes;
  std::set<Segments> replace;
  const auto add = [&](const PropertyPath& path, Kind kind, bool in_inputs, bool replaces) {
    Segments shown = path.segments();
    for (const Value& root : roots) {
      shown = outside_secrets(std::move(shown), root);
    }
    changes.try_emplace(
        shown, PropertyChange{PropertyPath(shown), shown == path.segments() ? kind : Kind::updated, in_inputs});
    if (replaces) {
      replace.insert(std::move(shown));
    }
  };
  for (const PropertyChange& change : diff.changes) {
    add(change.path, change.kind, true, false);
  }
  for (const proto::PropertyDiffEntry& entry : response.detailed_diff()) {
    const auto number = static_cast<std::size_t>(entry.value().kind());
    add(path_from_wire(entry.key()), kinds.at(std::min(number / 2, kinds.size() - 1)), entry.value().input_diff(),
        number % 2 == 1);
  }
  if (changes.empty()) {
    for (const std::string& key : response.diffs()) {
      add(PropertyPath(Segments{key}), Kind::updated, false, false);
    }
  }
  for (const std::string& key : response.replaces()) {
    if (!is_prefix_in({key}, replace)) {
      replace.insert(Segments{key});
    }
  }

  diff.changes.clear();
  for (auto& [segments, change] : changes) {
    diff.changes.push_back(std::move(change));
  }
  for (const Segments& path : replace) {
    diff.replace.emplace_back(path);
  }
  return diff;
}

proto::DiffResponse diff_to_wire(const DiffReply& diff) {
  proto::DiffResponse response;
  response.set_changes(diff.changed ? proto::DiffResponse::DIFF_SOME : proto::DiffResponse::DIFF_NONE);
  response.set_delete_before_replace(diff.delete_first);
  if (!diff.changed) {
    return response;
  }

  std::set<Segments> replace;
  std::set<std::string> replaced_keys;
  for (const PropertyPath& path : diff.replace) {
    replace.insert(path.segments());
    replaced_keys.insert(top_key(path));
  }
  std::set<std::string> changed_keys;
  for (const PropertyChange& change : diff.changes) {
    changed_keys.insert(top_key(change.path));
    const bool replaces =
        has_prefix_in(change.path.segments(), replace) || is_prefix_in(change.path.segments(), replace);
    proto::PropertyDiffEntry& entry = *response.add_detailed_diff();
    entry.set_key(change.path.empty() ? top_key(change.path) : to_wire_text(change.path.to_string()));
    entry.mutable_value()->set_kind(static_cast<proto::PropertyDiff::Kind>(
        2 * (std::ranges::find(kinds, change.kind) - kinds.begin()) + (replaces ? 1 : 0)));
    entry.mutable_value()->set_input_diff(change.in_inputs);
  }
  response.set_has_detailed_diff(!diff.changes.empty());
  response.mutable_diffs()->Add(changed_keys.begin(), changed_keys.end());
  response.mutable_replaces()->Add(replaced_keys.begin(), replaced_keys.end());
  return response;
}

}  // namespace costack::pulumi
