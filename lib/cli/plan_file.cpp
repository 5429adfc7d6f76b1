#include "cli/plan_file.hpp"

#include <algorithm>

#include <costack/value/codec.hpp>
#include <costack/value/json.hpp>

#include "cli/display.hpp"
#include "cli/files.hpp"
#include "engine/state/faults.hpp"

namespace costack::cli {
namespace {

constexpr int format_version = 1;

struct SavedStep {
  std::string action;
  std::string urn;
  bool undecided = false;
};
BOOST_DESCRIBE_STRUCT(SavedStep, (), (action, urn, undecided))

struct SavedPlan {
  int costack_plan = format_version;
  std::string project;
  std::string stack;
  std::vector<std::string> targets;
  bool target_dependents = false;
  std::vector<std::string> replace;
  std::vector<SavedStep> steps{};
};
BOOST_DESCRIBE_STRUCT(SavedPlan, (), (costack_plan, project, stack, targets, target_dependents, replace, steps))

Error malformed(const std::string& problem) { return Error::disclosed(Errc::invalid_argument, problem); }

SavedPlan parse(std::string_view text) {
  const Value document = parse_json(text).value();
  const Value* const version = document.is_object() ? document.as_object().find("costack_plan") : nullptr;
  if (version == nullptr || *version != Value(format_version)) {
    throw malformed(version == nullptr ? "it was not written by `preview --out`" : "it has another format version");
  }
  return from_value<SavedPlan>(document).value();
}

Plan plan_for(const SavedPlan& saved, const engine::StackLocation& location) {
  if (saved.project != location.project() || saved.stack != location.stack()) {
    throw malformed("it is for the stack " + engine::shown(saved.project + "/" + saved.stack) + ", not the " +
                    location.describe());
  }
  Plan plan;
  plan.project = saved.project;
  plan.stack = saved.stack;
  for (const SavedStep& step : saved.steps) {
    const auto* const action = std::ranges::find(all_actions, step.action, [](Action one) { return to_string(one); });
    const Urn urn(step.urn);
    if (action == all_actions.end() || !Urn::parse(step.urn) || urn.project() != plan.project ||
        urn.stack() != plan.stack) {
      throw malformed("steps[" + std::to_string(plan.steps.size()) + "] has " +
                      (action == all_actions.end() ? "an unknown action" : "no URN of this stack"));
    }
    plan.steps.push_back({.action = *action, .urn = urn, .undecided = step.undecided});
  }
  return plan;
}

}  // namespace

void save_plan(const std::filesystem::path& file, const Plan& plan, const RunOptions& options) {
  SavedPlan saved{.project = plan.project,
                  .stack = plan.stack,
                  .targets = options.targets,
                  .target_dependents = options.target_dependents,
                  .replace = options.replace};
  for (const Step& step : plan.steps) {
    saved.steps.push_back({std::string(to_string(step.action)), std::string(step.urn.str()), step.undecided});
  }
  replace_file(file, to_json(to_value(saved), {.indent = 2}).value() + "\n");
}

void load_plan(const std::filesystem::path& file, const engine::StackLocation& location, RunOptions& options) {
  const std::string text = read_file(file, 256);
  try {
    SavedPlan saved = parse(text);
    options.plan = plan_for(saved, location);
    options.targets = std::move(saved.targets);
    options.target_dependents = saved.target_dependents;
    options.replace = std::move(saved.replace);
  } catch (const Error& error) {
    throw error.disclosed_context("cannot use the plan " + engine::shown(file.native()));
  }
}

}  // namespace costack::cli
