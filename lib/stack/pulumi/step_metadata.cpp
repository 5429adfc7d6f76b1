#include "stack/pulumi/step_metadata.hpp"

#include <algorithm>

#include <costack/provider/diff.hpp>
#include <costack/value/rewrite.hpp>

#include "value/signatures.hpp"

namespace costack::pulumi {
namespace {

/// The log holds no secret's value, and of an asset little but its hash.
std::optional<Value> special(const Value& json) {
  if (json.is_string() && signature::is_unknown(json.as_string())) {
    return Value::computed();
  }
  const std::string kind = text_of(json, signature::key);
  if (kind.empty()) {
    return std::nullopt;
  }
  if (kind == signature::secret) {
    return Value::secret(nullptr);
  }
  Map rest = json.as_object();
  rest.erase(signature::key);
  return Value(std::move(rest));
}

Map properties(const Value& metadata, std::string_view side, std::string_view which) {
  const Value value = rewrite_top_down(member(member(metadata, side), which), special);
  Map map = value.is_object() ? value.as_object() : Map();
  map.erase("__costack");
  map.erase("__internal");
  return map;
}

std::vector<std::string> names(const Value& metadata, std::string_view list) {
  std::vector<std::string> found;
  if (const Value& items = member(metadata, list); items.is_array()) {
    for (const Value& item : items.as_array()) {
      found.emplace_back(item.as_string());
    }
  }
  return found;
}

/// Two secrets look alike here, so Pulumi's word on what changed is added to what a comparison finds.
std::vector<Difference> differences(const Value& metadata, std::string_view which) {
  const Map before = properties(metadata, "old", which);
  const Map after = properties(metadata, "new", which);
  std::vector<PropertyPath> paths;
  for (PropertyChange& change : changes_between(before, after)) {
    paths.push_back(std::move(change.path));
  }
  std::vector<PropertyPath> forcing;
  const auto add = [&](const PropertyPath& path) {
    const auto overlaps = [&](const PropertyPath& known) { return path.contains(known) || known.contains(path); };
    if (std::ranges::none_of(paths, overlaps) && (path.get(before) || path.get(after))) {
      paths.push_back(path);
    }
  };
  if (const Value& detailed = member(metadata, "detailedDiff"); detailed.is_object()) {
    for (const auto& [text, change] : detailed.as_object()) {
      if (const Result<PropertyPath> path = PropertyPath::parse(text)) {
        add(path.value());
        if (text_of(change, "diffKind").ends_with("-replace")) {
          forcing.push_back(path.value());
        }
      }
    }
  }
  for (const std::string& name : names(metadata, "diffs")) {
    add(PropertyPath().child(name));
  }
  if (forcing.empty()) {
    for (const std::string& name : names(metadata, "keys")) {
      forcing.push_back(PropertyPath().child(name));
    }
  }

  const Value old_root = before;
  const Value new_root = after;
  std::vector<Difference> found;
  for (const PropertyPath& path : paths) {
    const auto overlaps = [&](const PropertyPath& cause) { return path.contains(cause) || cause.contains(path); };
    found.push_back({path, path.get(old_root), path.get(new_root), std::ranges::any_of(forcing, overlaps)});
    // What has only now become secret, or ceased to be, would give the other side away.
    if (Difference& last = found.back();
        last.before && last.after && (last.before->contains_secrets() || last.after->contains_secrets())) {
      last.before = last.after = Value::secret(nullptr);
    }
  }
  return found;
}

/// Pulumi names these causes as if they were properties.
std::string reason_for_replacement(const Value& metadata) {
  const std::vector<std::string> keys = names(metadata, "keys");
  const std::initializer_list<std::pair<std::string_view, const char*>> reasons{
      {"id", "its replacement was asked for"},
      {"provider", "its provider is replaced"},
      {"replaceWith", "it is replaced with another"},
      {"deletedWith", "it is deleted with another"}};
  for (const auto& [key, reason] : reasons) {
    if (keys.size() == 1 && keys.front() == key && names(metadata, "diffs").empty()) {
      return reason;
    }
  }
  return "";
}

Step identify(const Value& metadata, Action action, std::string_view side) {
  const Value& state = member(metadata, side);
  const std::string id = text_of(state, "id");
  const std::string parent = text_of(state, "parent");
  return {.action = action,
          .urn = Urn(text_of(metadata, "urn")),
          .parent = parent.empty() ? Urn() : Urn(parent),
          .custom = flag_of(state, "custom"),
          .id = signature::is_unknown(id) ? "" : id};
}

}  // namespace

const Value& member(const Value& object, std::string_view name) noexcept {
  static const Value absent;
  const Value* found = object.is_object() ? object.as_object().find(name) : nullptr;
  return found == nullptr ? absent : *found;
}

std::string text_of(const Value& object, std::string_view name) {
  const Value& text = member(object, name);
  return text.is_string() ? std::string(text.as_string()) : "";
}

bool flag_of(const Value& object, std::string_view name) { return member(object, name) == Value(true); }

Step step_of(const Value& metadata, Action action) {
  if (action == Action::remove || action == Action::remove_replaced || action == Action::forget) {
    return identify(metadata, action, "old");
  }
  Step step = identify(metadata, action, "new");
  if (action == Action::create) {
    for (const auto& [name, value] : properties(metadata, "new", "inputs")) {
      step.differences.push_back({.path = PropertyPath().child(name), .after = value});
    }
  } else if (action == Action::update || action == Action::replace) {
    step.differences = differences(metadata, "inputs");
  }
  if (action == Action::update) {
    step.id = identify(metadata, action, "old").id;
  } else if (action == Action::replace) {
    step.reason = reason_for_replacement(metadata);
  }
  return step;
}

std::optional<Step> drift_of(const Value& metadata) {
  if (member(metadata, "new").is_null()) {
    return identify(metadata, Action::remove, "old");
  }
  Step step = identify(metadata, Action::update, "new");
  step.differences = differences(metadata, "outputs");
  return step.differences.empty() ? std::nullopt : std::optional(step);
}

}  // namespace costack::pulumi
