#include "stack/pulumi/event_log.hpp"

#include <algorithm>
#include <utility>

#include <costack/value/json.hpp>

#include "engine/provider_record.hpp"
#include "stack/pulumi/step_metadata.hpp"

namespace costack::pulumi {
namespace {

std::optional<Action> action_of(std::string_view operation) {
  using enum Action;
  static const std::map<std::string_view, Action> actions{{"create", create},
                                                          {"update", update},
                                                          {"create-replacement", replace},
                                                          {"delete-replaced", remove_replaced},
                                                          {"delete", remove},
                                                          {"discard", forget},
                                                          {"discard-replaced", forget},
                                                          {"remove-pending-replace", forget},
                                                          {"read", read},
                                                          {"read-replacement", read},
                                                          {"import", import},
                                                          {"import-replacement", import}};
  const auto found = actions.find(operation);
  return found == actions.end() ? std::nullopt : std::optional(found->second);
}

std::tuple<Urn, std::string, bool> key_of(const Value& metadata) {
  return {Urn(text_of(metadata, "urn")), text_of(member(metadata, "old"), "id"),
          text_of(metadata, "op").starts_with("delete")};
}

/// Such as "update failed", which follows the errors that say why.
bool is_verdict(std::string_view text) {
  return (text.starts_with("update ") || text.starts_with("preview ")) && std::ranges::count(text, ' ') == 1;
}

}  // namespace

EventLog::EventLog(Reporter& reporter, Phase phase, const StoredStack& before) : reporter_(&reporter), phase_(phase) {
  for (const engine::Entry& entry : before.entries) {
    if (entry.resource.pending_replacement) {
      deleted_first_.insert(entry.resource.urn);
    }
    if (!entry.resource.deleted_with.empty()) {
      deleted_with_.emplace(std::pair(entry.resource.urn, entry.resource.id.value_or("")), entry.resource.deleted_with);
    }
  }
}

void EventLog::read(std::string_view line) {
  try {
    dispatch(parse_json(line).value());
  } catch (const Error& error) {
    failed_ = true;
    reporter_->fail(error.disclosed_context("cannot read an event of Pulumi's"));
  }
}

void EventLog::dispatch(const Value& event) {
  for (const auto& [kind, body] : event.as_object()) {
    if (kind == "preludeEvent") {
      begun_ = true;
    } else if (kind == "summaryEvent" || kind == "cancelEvent") {
      ended_ = true;
    } else if (kind == "stdoutEvent") {
      signals_heard_ += text_of(body, "message").find("^C received") != std::string::npos ? 1 : 0;
    } else if (kind == "resourcePreEvent") {
      begin(member(body, "metadata"));
    } else if (kind == "resOutputsEvent" || kind == "resOpFailedEvent") {
      end(member(body, "metadata"), kind == "resOpFailedEvent");
    } else if (kind == "diagnosticEvent") {
      diagnose(body);
    } else if (kind == "policyEvent") {
      const bool binding = text_of(body, "enforcementLevel") == "mandatory";
      diagnose(Map{{"message", member(body, "message")},
                   {"severity", binding ? "error" : "warning"},
                   {"urn", member(body, "resourceUrn")}});
    }
  }
}

// By the time of the deletions, all that stays has had its step.
bool EventLog::goes_with_another(const Urn& urn, const std::string& id) const {
  const auto other = deleted_with_.find({urn, id});
  return other != deleted_with_.end() && !not_deleted_.contains(other->second);
}

void EventLog::begin(const Value& metadata) {
  const Urn urn(text_of(metadata, "urn"));
  const std::string operation = text_of(metadata, "op");
  const Value& old = member(metadata, "old");
  if (urn.qualified_type() == root_stack_type || engine::is_default_provider(urn)) {
    return;
  }
  if (operation == "refresh") {
    if (flag_of(old, "custom")) {
      open_[key_of(metadata)] = {.step = {.urn = urn}, .refresh = true};
    }
    return;
  }
  if (operation == "same" || operation == "update" || operation == "read") {
    not_deleted_.insert({urn, Urn(text_of(old, "urn"))});
  }
  // A create that is not targeted is a `same` with no id.
  if (operation == "same" && !(flag_of(old, "custom") && text_of(old, "id").empty())) {
    ++reporter_->summary.unchanged;
  }
  std::optional<Action> action = action_of(operation);
  if (!action) {
    return;
  }

  const bool deletes_first = action == Action::remove_replaced && !flag_of(old, "delete");
  if (deletes_first) {
    deleted_first_.insert(urn);
  }
  if ((action == Action::remove || action == Action::remove_replaced) && flag_of(old, "custom") &&
      (flag_of(old, "retainOnDelete") || (!deletes_first && goes_with_another(urn, text_of(old, "id"))))) {
    action = Action::forget;
  }
  Open open{step_of(metadata, *action)};
  open.step.delete_first =
      deletes_first || (action == Action::replace && deleted_first_.contains(Urn(text_of(old, "urn"))));
  if (phase_ != Phase::preview) {
    reporter_->tell(StepStarted{open.step});
  }
  // Nothing more need be said of a component, unless it may not be deleted.
  if (!open.step.custom && operation != "delete") {
    conclude(open, false);
  } else {
    open_[key_of(metadata)] = std::move(open);
  }
}

void EventLog::end(const Value& metadata, bool failed) {
  Key key = key_of(metadata);
  // A refresh ends under the name of what it found, and an import gains an old state as it runs.
  std::get<bool>(key) = std::get<bool>(key) && phase_ != Phase::refresh;
  auto found = open_.find(key);
  if (found == open_.end()) {
    found = open_.lower_bound({std::get<Urn>(key), "", false});
    if (found == open_.end() || std::get<Urn>(found->first) != std::get<Urn>(key) ||
        found->second.step.action != Action::import) {
      return;
    }
  }
  Open open = std::move(open_.extract(found).mapped());
  if (open.refresh && !failed) {
    if (std::optional<Step> drift = drift_of(metadata)) {
      if (drift->action == Action::remove) {
        not_deleted_.insert(drift->urn);
      }
      reporter_->summary.drift.push_back(*drift);
      reporter_->tell(DriftFound{std::move(*drift)});
    } else if (phase_ == Phase::refresh) {
      ++reporter_->summary.unchanged;
    }
    return;
  }
  if (!failed && phase_ != Phase::preview) {
    open.step.id = step_of(metadata, open.step.action).id;
  }
  conclude(open, failed);
}

void EventLog::conclude(const Open& open, bool failed) {
  const bool silent = phase_ == Phase::preview || open.refresh;
  if (!failed) {
    if (!open.failure.empty()) {
      reporter_->fail(complaint(open.failure, Errc::failed), open.step.urn);
    }
    reporter_->summary.steps.push_back(open.step);
    reporter_->tell(silent ? Event(StepPlanned{open.step}) : Event(StepEnded{open.step}));
    return;
  }
  const std::string context = std::string("cannot ") +
                              std::string(open.refresh ? "read" : to_string(open.step.action)) + " " +
                              Value(open.step.urn).to_string();
  const Error error =
      (open.failure.empty() ? Error::disclosed(Errc::unavailable, "Pulumi did not tell how it ended", {})
                            : complaint(open.failure, Errc::resource_failed))
          .disclosed_context(context, {});
  failed_ = true;
  stuck_ = stuck_ || (open.step.delete_first && open.step.action == Action::remove_replaced);
  if (silent) {
    reporter_->fail(error, open.step.urn);
  } else {
    reporter_->summary.errors.push_back(error);
    reporter_->tell(StepEnded{open.step, error});
  }
}

void EventLog::diagnose(const Value& diagnostic) {
  std::string text = reporter_->masked(text_of(diagnostic, "message"));
  text.erase(text.find_last_not_of(" \n") + 1);
  const std::string named = text_of(diagnostic, "urn");
  const Urn urn = named.empty() ? Urn() : Urn(named);
  const std::string severity = text_of(diagnostic, "severity");
  if (severity != "error") {
    // `plugin_dirs` reaches Pulumi as PATH, of which it warns.
    const bool chatter = severity == "debug" || text.starts_with("using pulumi-resource-");
    if (!text.empty() && !chatter) {
      reporter_->tell(Message{severity == "warning" ? Severity::warning : Severity::info, std::move(text), urn});
    }
    return;
  }
  if (text.starts_with("expected resource operations for ")) {
    fell_short_ = true;
    return;
  }
  if (is_verdict(text)) {
    failed_ = true;
    return;
  }
  failed_ = true;
  // The error of a step comes before the event that ends it.
  if (const auto step = open_.lower_bound({urn, "", false}); step != open_.end() && std::get<Urn>(step->first) == urn) {
    step->second.failure += (step->second.failure.empty() ? "" : "; ") + text;
  } else {
    reporter_->fail(complaint(text, urn.empty() ? Errc::failed : Errc::resource_failed), urn);
  }
}

void EventLog::close() {
  for (const auto& [key, open] : std::exchange(open_, {})) {
    conclude(open, true);
  }
}

}  // namespace costack::pulumi
