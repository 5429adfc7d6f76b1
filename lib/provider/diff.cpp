#include <algorithm>
#include <utility>

#include <costack/provider/diff.hpp>
#include <costack/value/rewrite.hpp>

namespace costack {
namespace {

class Comparison {
 public:
  void objects(const Map& before, const Map& after) {
    auto left = before.begin();
    auto right = after.begin();
    while (left != before.end() || right != after.end()) {
      const bool in_before = left != before.end() && (right == after.end() || left->first <= right->first);
      const bool in_after = right != after.end() && (left == before.end() || right->first <= left->first);
      child(in_before ? left->first : right->first, in_before ? left->second : Value(),
            in_after ? right->second : Value());
      left += in_before ? 1 : 0;
      right += in_after ? 1 : 0;
    }
  }

  [[nodiscard]] std::vector<PropertyChange> take() && { return std::move(changes_); }

 private:
  void child(PropertyPath::Segment segment, const Value& before, const Value& after) {
    if (before.same_as(after) && !after.contains_unknowns()) {
      return;
    }
    path_.push_back(std::move(segment));
    values(before, after);
    path_.pop_back();
  }

  void values(const Value& wrapped_before, const Value& wrapped_after) {
    const Value& before = wrapped_before.unwrapped();
    const Value& after = wrapped_after.unwrapped();
    const bool open = !wrapped_before.is_concealed() && !wrapped_after.is_concealed();
    if (open && before.is_object() && after.is_object()) {
      objects(before.as_object(), after.as_object());
    } else if (open && before.is_array() && after.is_array()) {
      const Array& left = before.as_array();
      const Array& right = after.as_array();
      for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
        child(i, i < left.size() ? left[i] : Value(), i < right.size() ? right[i] : Value());
      }
    } else if (after.contains_unknowns() || strip_wrappers(before) != strip_wrappers(after)) {
      using enum PropertyChange::Kind;
      const auto kind = after.is_null() ? removed : updated;
      changes_.push_back({.path = PropertyPath(path_), .kind = before.is_null() ? added : kind});
    }
  }

  std::vector<PropertyPath::Segment> path_;
  std::vector<PropertyChange> changes_;
};

}  // namespace

std::vector<PropertyChange> changes_between(const Map& before, const Map& after) {
  Comparison comparison;
  comparison.objects(before, after);
  return std::move(comparison).take();
}

Result<Map> with_changes_ignored(const Map& prior, const Map& inputs, const std::vector<PropertyPath>& paths) {
  if (paths.empty()) {
    return inputs;
  }
  const Value before = prior;
  Value after = inputs;
  for (const PropertyPath& pattern : paths) {
    for (const PropertyPath& path : pattern.expand(after)) {
      if (!path.get(before)) {
        after = path.erase(after);
      }
    }
    for (const PropertyPath& path : pattern.expand(before)) {
      Result<Value> changed = path.set(after, path.get(before).value_or(Value()));
      if (!changed) {
        return changed.error().disclosed_context("cannot ignore changes to " + pattern.to_string());
      }
      after = std::move(changed).value();
    }
  }
  return after.as_object();
}

}  // namespace costack
