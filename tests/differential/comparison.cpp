#include "differential/comparison.hpp"

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include <costack/value/rewrite.hpp>

namespace costack::differential {
namespace {

using engine::ResourceRecord;

std::string short_name(const Urn& urn) {
  return urn.empty() ? "" : fmt::format("{}::{}", urn.qualified_type(), urn.name());
}

std::string names(const std::vector<Urn>& urns) {
  std::set<std::string> set;
  for (const Urn& urn : urns) {
    set.insert(short_name(urn));
  }
  return fmt::format("{}", fmt::join(set, ","));
}

bool is_provider(const ResourceRecord& record) { return record.type.starts_with("pulumi:providers:"); }

/// Each engine makes up ids for providers, so a provider is told by its region.
std::string provider_of(const ResourceRecord& record, const std::vector<ResourceRecord>& all) {
  for (const ResourceRecord& other : all) {
    if (record.provider == fmt::format("{}::{}", other.urn.str(), other.id.value_or(""))) {
      const Value* region = other.inputs.find("region");
      return fmt::format("{}@{}", other.urn.name(), region != nullptr ? region->to_string() : "");
    }
  }
  return record.provider;
}

/// A line for each fact, so that a difference is easy to see.
Strings facts(const std::vector<ResourceRecord>& records, bool by_label) {
  Strings lines;
  for (const ResourceRecord& record : records) {
    const std::string subject =
        fmt::format("{} [{}]{}", short_name(record.urn), is_provider(record) ? "" : record.id.value_or(""),
                    record.pending_delete ? " (replaced)" : "");
    const auto say = [&](const std::string& name, const std::string& text) {
      if (!text.empty()) {
        static const std::regex renaming(R"(v\d+|[\w:$]*::)");
        const std::string line = fmt::format("{} {} {}", subject, name, text);
        lines.push_back(by_label ? std::regex_replace(line, renaming, "") : line);
      }
    };
    say("is a", record.custom ? "custom resource" : "component");
    say("inputs", Value(record.inputs).to_string());
    say("outputs", record.type == root_stack_type ? "" : Value(record.outputs).to_string());
    say("parent", short_name(record.parent));
    say("provider", provider_of(record, records));
    say("dependencies", names(record.dependencies));
    for (const auto& [property, urns] : record.property_dependencies) {
      say("dependencies of " + property, names(urns));
    }
    say("deleted with", short_name(record.deleted_with));
    say("replaced with", names(record.replace_with));
    say("trigger", record.replacement_trigger.is_null() ? "" : record.replacement_trigger.to_string());
    for (const auto& [flag, name] : {std::pair(record.external, "external"), std::pair(record.protect, "protected"),
                                     std::pair(record.retain_on_delete, "retained"),
                                     std::pair(record.pending_replacement, "deleted, to be made again")}) {
      say("is", flag ? name : "");
    }
  }
  return lines;
}

bool drops(const Step& step) {
  return step.action == Action::remove || step.action == Action::remove_replaced || step.action == Action::forget;
}

/// The old half of a renamed resource has its old name in Pulumi and its new one here, so it goes by its label.
std::string subject_of(const Step& step) {
  const std::string_view name = step.urn.name();
  return std::string(name.substr(0, name.find('v')));
}

/// Pulumi's events do not tell whether a provider was spared a deletion because of `deleted_with`, nor that a dependent
/// that went first is gone for good. For those, the calls are what is compared.
Strings step_lines(const Account& account) {
  const std::vector<Step>& steps = account.seen.summary.steps;
  Strings lines;
  for (const Step& step : steps) {
    const bool contained = std::ranges::any_of(account.before, [&step](const ResourceRecord& record) {
      return record.id == step.id && !record.deleted_with.empty();
    });
    const auto drops_the_same = [&step](const Step& other) { return drops(other) && other.id == step.id; };
    const bool vague = drops(step) && step.custom && (contained || std::ranges::count_if(steps, drops_the_same) > 1);
    lines.push_back(!drops(step) ? describe(step)
                                 : fmt::format("{} {}", vague ? "drop" : to_string(step.action), subject_of(step)));
  }
  return lines;
}

Strings drift_lines(const Account& account) {
  Strings lines;
  for (const Step& step : account.seen.summary.drift) {
    lines.push_back(fmt::format("{} {}", to_string(step.action), step.id));
  }
  return lines;
}

template <class Pairs>
Strings lines_of(const Pairs& pairs) {
  Strings lines;
  for (const auto& [name, value] : pairs) {
    lines.push_back(name + " " + Value(value).to_string());
  }
  return lines;
}

void compare(Strings& found, const char* what, Strings ours, Strings theirs) {
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  for (const auto& [who, one, other] : {std::tuple("ours", &ours, &theirs), std::tuple("Pulumi's", &theirs, &ours)}) {
    Strings only;
    std::ranges::set_difference(*one, *other, std::back_inserter(only));
    for (const std::string& line : only) {
      found.push_back(fmt::format("{}, only {}: {}", what, who, line));
    }
  }
}

/// A line of the journal.
struct Call {
  std::string action;
  std::string id;

  explicit Call(const std::string& line) { std::istringstream(line) >> action >> id; }
  [[nodiscard]] bool deletes() const { return action.ends_with("delete"); }
};

std::string label_of(const std::string& id) { return id.substr(0, id.find('-')); }

/// The pairs of labels in which the first needs the second, at any distance.
std::set<std::pair<std::string, std::string>> needs(const std::vector<ResourceRecord>& records) {
  std::map<Urn, std::set<std::string>> reach;
  std::set<std::pair<std::string, std::string>> pairs;
  for (const ResourceRecord& record : records) {
    std::vector<Urn> direct = record.dependencies;
    direct.insert(direct.end(), record.replace_with.begin(), record.replace_with.end());
    direct.push_back(record.deleted_with);
    const std::string label = label_of(record.id.value_or(""));
    std::set<std::string> labels;
    for (const Urn& urn : direct) {
      labels.insert(reach[urn].begin(), reach[urn].end());
    }
    for (const std::string& other : labels) {
      pairs.emplace(label, other);
    }
    labels.insert(label);
    if (!record.pending_delete) {
      reach[record.urn] = std::move(labels);
    }
  }
  return pairs;
}

/// Calls for unrelated objects may come in any order. The rest must come in Pulumi's.
void compare_order(Strings& found, const Account& ours, const Account& theirs) {
  const auto needed = needs(theirs.before);
  const auto needing = needs(theirs.after);
  const Strings& calls = theirs.seen.calls;
  for (auto early = calls.begin(); early != calls.end(); ++early) {
    for (auto late = early + 1; late != calls.end(); ++late) {
      const Call first(*early);
      const Call second(*late);
      const std::string one = label_of(first.id);
      const std::string other = label_of(second.id);
      const bool required = one == other ? first.deletes() != second.deletes()
                            : second.deletes()
                                ? needed.contains({one, other}) && (first.deletes() || needing.contains({one, other}))
                                : !first.deletes() && needing.contains({other, one});
      if (required && std::ranges::find(ours.seen.calls, *late) < std::ranges::find(ours.seen.calls, *early) &&
          std::ranges::count(ours.seen.calls, *early) != 0) {
        found.push_back(fmt::format("order: ours has '{}' before '{}'", *late, *early));
      }
    }
  }
}

}  // namespace

Strings divergences(const Turn& turn, const Account& ours, const Account& theirs, bool by_label) {
  Strings found;
  if (ours.seen.error.has_value() != theirs.seen.error.has_value()) {
    found.push_back(ours.seen.error ? "only ours failed" : "only Pulumi's failed");
  }
  compare(found, "step", step_lines(ours), step_lines(theirs));
  compare(found, "drift", drift_lines(ours), drift_lines(theirs));
  compare(found, "call", ours.seen.calls, theirs.seen.calls);
  compare_order(found, ours, theirs);
  compare(found, "object", lines_of(ours.objects), lines_of(theirs.objects));
  compare(found, "record", facts(ours.after, by_label), facts(theirs.after, by_label));
  if (!ours.seen.error && !theirs.seen.error && turn.options.targets.empty()) {
    compare(found, "output", lines_of(ours.seen.summary.outputs), lines_of(theirs.seen.summary.outputs));
  }
  return found;
}

Strings misdeeds(const Account& account) {
  Strings found;
  const auto has_id = [](const std::string& id) { return [&id](const auto& item) { return item.id == id; }; };
  const auto is_accounted_for = [&](const std::string& id) {
    return !account.objects.contains(id) || std::ranges::any_of(account.after, has_id(id)) ||
           std::ranges::any_of(account.seen.summary.steps,
                               [&id](const Step& step) { return step.id == id && step.action == Action::forget; });
  };
  for (const ResourceRecord& record : account.before) {
    if (record.id && !record.pending_replacement && !record.external && !is_accounted_for(*record.id)) {
      found.push_back("lost the record of " + *record.id);
    }
  }
  for (const std::string& line : account.seen.calls) {
    const Call call(line);
    const auto record = std::ranges::find_if(account.before, has_id(call.id));
    if (call.action == "create" && !is_accounted_for(call.id)) {
      found.push_back("made and did not record " + call.id);
    } else if (call.deletes() && record != account.before.end() && (record->retain_on_delete || record->external)) {
      found.push_back("deleted what was not its own to delete: " + call.id);
    }
  }
  return found;
}

}  // namespace costack::differential
