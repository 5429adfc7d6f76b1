#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json.hpp"

namespace costack::cli {

void list_stacks(const Session& session) {
  const engine::StackLocation& current = session.workspace.location();
  const std::vector<engine::StackLocation> stacks = engine::list_stacks(current.state_folder()).value();
  Array facts;
  std::vector<std::vector<std::string>> rows{{"  STACK", "PROJECT", "RECORDS", "IN FLIGHT", "LAST CHANGE"}};
  for (const engine::StackLocation& stack : stacks) {
    const bool chosen = stack.database_file() == current.database_file();
    Map fields{{"current", chosen}, {"project", stack.project()}, {"stack", stack.stack()}};
    rows.push_back({(chosen ? "* " : "  ") + stack.stack(), stack.project()});
    if (const Result<engine::StackSummary> read = engine::summarize_stack(stack)) {
      const auto& [records, in_flight, revisions] = read.value();
      const std::string time = revisions.empty() ? "" : revisions.back().time;
      fields.set("in_flight", in_flight);
      fields.set("last_change", text_or_null(time));
      fields.set("records", records);
      rows.back().insert(rows.back().end(), {std::to_string(records), std::to_string(in_flight), printable(time)});
    } else {
      fields.set("error", read.error().what());
      session.console.tell(Severity::warning, read.error().what());
    }
    facts.emplace_back(std::move(fields));
  }
  session.report(stacks.empty()
                     ? fmt::format("There are no stacks in {}.\n", printable(current.state_folder().native()))
                     : table(rows, session.console.look()),
                 facts);
}

void remove_stack(const Session& session) {
  const engine::StackLocation& location = session.workspace.location();
  const bool force = session.invocation.force;
  session.require_answerer();
  session.workspace.require_stack();
  const Result<engine::StackSummary> summary = engine::summarize_stack(location);
  std::string loss;
  if (!force || summary) {
    const auto& [records, in_flight, revisions] = summary.value();
    if (records + in_flight != 0) {
      loss = fmt::format("{} and {} in flight", counted(records, "record"), counted(in_flight, "operation"));
    }
  } else {
    loss = "a state that cannot be read";
  }
  if (!loss.empty() && !force) {
    throw Stop{Status::failed, fmt::format("{} has {}. Destroy it first, or add --force to forget its objects.",
                                           session.workspace.title(), loss)};
  }
  session.confirm(
      fmt::format("The {} will be removed for good, with its history and configuration.\n{}", location.describe(),
                  loss.empty() ? "" : "It has " + loss + ". Its objects will stay, unmanaged.\n"),
      fmt::format("Remove {}?", session.workspace.title()));
  engine::remove_stack(location, loss.empty() ? engine::Removal::if_empty : engine::Removal::forget_resources).value();
  session.report(fmt::format("Removed {}.\n", session.workspace.title()),
                 Map{{"project", location.project()}, {"stack", location.stack()}});
}

}  // namespace costack::cli
