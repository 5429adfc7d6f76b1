#include "differential/exceptions.hpp"

#include <algorithm>
#include <array>

namespace costack::differential {
namespace {

using engine::ResourceRecord;

struct Case {
  const Turn& turn;
  const Account& ours;
  const Account& theirs;

  [[nodiscard]] bool both_failed() const { return ours.seen.error && theirs.seen.error; }
  [[nodiscard]] bool targeted() const { return !turn.options.targets.empty(); }
};

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }
bool says(const Account& account, std::string_view part) { return has(account.seen.complaints(), part); }

/// Whether each call of `fewer` is one of `more`, and the others all start with `extra`.
bool calls_within(const Account& fewer, const Account& more, std::string_view extra = "") {
  const Strings& some = fewer.seen.calls;
  const Strings& all = more.seen.calls;
  return std::ranges::all_of(some, [&](const std::string& call) { return std::ranges::count(all, call) != 0; }) &&
         std::ranges::all_of(all, [&](const std::string& call) {
           return call.starts_with(extra) || std::ranges::count(some, call) != 0;
         });
}

bool stops_at_a_failure(const Case& it) {
  const bool program_was_cut_short = says(it.ours, "cannot create") || says(it.ours, "cannot update");
  return it.both_failed() && !it.turn.options.continue_on_error &&
         !(program_was_cut_short && it.ours.seen.summary.count(Action::remove) != 0);
}

bool pulumi_cannot_continue(const Case& it) {
  const auto failed_to_make_way = [](const Event& event) {
    const auto* ended = std::get_if<StepEnded>(&event);
    return ended != nullptr && ended->error && ended->step.action == Action::remove_replaced &&
           ended->step.delete_first;
  };
  return it.both_failed() &&
         (says(it.theirs, "unable to replace") || says(it.theirs, "may not be replaced") ||
          says(it.theirs, "--target list") || std::ranges::any_of(it.theirs.seen.events, failed_to_make_way));
}

bool keeps_old_halves(const Case& it) {
  return it.both_failed() && calls_within(it.ours, it.theirs, "delete") &&
         std::ranges::count_if(it.ours.after, &ResourceRecord::pending_delete) >
             std::ranges::count_if(it.theirs.after, &ResourceRecord::pending_delete);
}

bool uses_a_replaced_provider(const Case& it) {
  return std::ranges::any_of(it.theirs.before, [&](const ResourceRecord& user) {
    return !user.pending_delete && std::ranges::any_of(it.theirs.before, [&](const ResourceRecord& provider) {
      return provider.pending_delete &&
             user.provider == std::string(provider.urn.str()) + "::" + provider.id.value_or("");
    });
  });
}

bool renames_a_replaced_provider(const Case& it) {
  return std::ranges::any_of(it.theirs.seen.summary.steps, [&](const Step& step) {
    return step.action == Action::replace && step.urn.type().starts_with("pulumi:providers:") &&
           std::ranges::count(it.theirs.before, step.urn, &ResourceRecord::urn) == 0;
  });
}

bool has_a_half_replaced_companion(const Case& it) {
  return std::ranges::any_of(it.ours.before, [&](const ResourceRecord& old) {
    return old.pending_delete && std::ranges::any_of(it.ours.before, [&](const ResourceRecord& user) {
             return user.deleted_with == old.urn || std::ranges::count(user.replace_with, old.urn) != 0;
           });
  });
}

bool is_to_replace_what_is_no_target(const Case& it) {
  return it.targeted() && !it.turn.options.replace.empty() && says(it.ours, "targeted resource to replace");
}

bool pulumi_refuses_the_targets(const Case& it) {
  return it.targeted() && (says(it.theirs, "change of providers mixed with --target") ||
                           (it.turn.options.target_dependents && says(it.theirs, "unknown provider")));
}

bool stops_short_of_an_old_half(const Case& it) {
  return it.targeted() && !it.ours.seen.error && it.theirs.seen.summary.count(Action::replace) != 0 &&
         says(it.theirs, "will be destroyed but was not specified");
}

bool imports_what_is_no_target(const Case& it) {
  const auto imports = [](const Account& account) { return account.seen.summary.count(Action::import); };
  return it.targeted() && imports(it.theirs) > imports(it.ours);
}

bool cascades_beyond_the_targets(const Case& it) { return it.targeted() && says(it.ours, "no target"); }

bool differs_in_what_is_no_target(const Case& it) {
  return it.targeted() &&
         std::ranges::all_of(divergences(it.turn, it.ours, it.theirs, true), [](const std::string& line) {
           return line.starts_with("record") && (has(line, ": default_") || has(line, "[] outputs"));
         });
}

struct Exception {
  bool (*applies)(const Case&);
  const char* reason;
};

constexpr std::array exceptions{
    Exception{stops_at_a_failure, "both stop at the first failure, and what else had begun by then is a race"},
    Exception{pulumi_cannot_continue,
              "Pulumi continues only after the errors of providers, and not after a failed delete-first"},
    Exception{keeps_old_halves, "we keep the old half of a replacement while it, or what needs it, has failed"},
    Exception{uses_a_replaced_provider,
              "after an unfinished change of provider, Pulumi compares the new one with itself, and hands it the old "
              "one's objects"},
    Exception{renames_a_replaced_provider,
              "Pulumi hands a provider that is both renamed and replaced the old one's objects"},
    Exception{has_a_half_replaced_companion,
              "we remember that an earlier run replaced what a resource goes with, and Pulumi does not"},
    Exception{is_to_replace_what_is_no_target, "we refuse to replace what is no target, and Pulumi quietly leaves it"},
    Exception{pulumi_refuses_the_targets, "Pulumi does not start the providers of some resources that are no targets"},
    Exception{stops_short_of_an_old_half,
              "Pulumi will not finish replacing a target that is renamed, or whose dependent has left the program"},
    Exception{imports_what_is_no_target, "Pulumi imports a resource that is no target"},
    Exception{cascades_beyond_the_targets,
              "we refuse to delete a resource that is no target to make way for one that is"},
    Exception{differs_in_what_is_no_target,
              "of what is no target, Pulumi rewrites components' outputs and default providers, and we follow renames"},
};

}  // namespace

std::string excuse_for(const Turn& turn, const Account& ours, const Account& theirs) {
  const auto* const found =
      std::ranges::find_if(exceptions, [&](const Exception& each) { return each.applies({turn, ours, theirs}); });
  return found == exceptions.end() ? "" : found->reason;
}

}  // namespace costack::differential
