#include "cli/folder/guard.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "engine/state/faults.hpp"
#include "module/state/traces.hpp"
#include "module/state/transfer.hpp"

namespace costack::cli {
namespace {

namespace fs = std::filesystem;
using engine::shown;
using engine::StackLocation;

/// How a state file stands to a stack.
enum class Standing : std::uint8_t { blank, unreadable, accounted_for, changed_since, foreign };

struct Recorded {
  explicit Recorded(const StackLocation& location) : revision(last_revision(location)) {
    if (revision != 0) {
      state = engine::read_state(location, std::nullopt, {.unchecked = true}).value();
    }
  }

  /// Neither adopted nor deployed.
  [[nodiscard]] bool is_new() const {
    return !module::adopted_identity(state) && state.entries.empty() && state.in_flight.empty();
  }

  std::int64_t revision;
  engine::Snapshot state;
};

Standing standing_of(const fs::path& file, const engine::Snapshot& state, std::int64_t revision) {
  const std::string text = read_file(file, largest_state);
  if (text.empty()) {
    return Standing::blank;
  }
  const Result<Value> json = parse_json(text);
  if (!json || !module::is_state_file(json.value())) {
    return Standing::unreadable;
  }
  const module::StateIdentity found = module::read_identity(json.value());
  const module::StateIdentity ours = module::export_identity(state, revision);
  const std::optional<module::StateIdentity> adopted = module::adopted_identity(state);
  const bool was_adopted = adopted && found.lineage == adopted->lineage && found.serial <= adopted->serial;
  if (was_adopted || (found.exported && found.lineage == ours.lineage && found.serial <= ours.serial)) {
    return Standing::accounted_for;
  }
  return found.lineage == ours.lineage ? Standing::changed_since : Standing::foreign;
}

class Guard {
 public:
  explicit Guard(const Session& session) : workspace_(&session.workspace), own_(session.workspace.location()) {}

  void check_backend(const std::string& evidence) const {
    if (own_.is_new()) {
      refuse(
          fmt::format("{}, so OpenTofu may have state elsewhere that {} has not adopted\n"
                      "To adopt it:\n  TF_WORKSPACE={} tofu state pull | {}\n{}",
                      evidence, workspace_->title(), stack(), import("- --yes", stack()), if_there_is_none()));
    }
  }

  void check_own_file() const {
    const fs::path file = module::local_state_file(stack());
    const Standing standing = standing_of(file, own_.state, own_.revision);
    const std::string command = import(shell_word(file.native()), stack());
    if (standing == Standing::changed_since) {
      refuse(
          fmt::format("OpenTofu has written {} since {} last agreed with it\n"
                      "To take its changes, in the place of any that costack has made since:\n  {}\n"
                      "To keep the stack as it is, move that file away.",
                      shown(file.native()), workspace_->title(), command));
    }
    if (standing == Standing::foreign || standing == Standing::unreadable) {
      refuse(
          fmt::format("{} is OpenTofu's state for this folder, and {} has not adopted it\n"
                      "To adopt it:\n  {}\nIf it is obsolete, move it away.",
                      shown(file.native()), workspace_->title(), command));
    }
    if (standing == Standing::blank && own_.is_new()) {
      refuse(fmt::format(
          "{0} is empty, so OpenTofu's state may have been moved or lost: see {1}\n"
          "To adopt it from wherever it is:\n  {2}\n{3}",
          shown(file.native()), shown(file.native() + ".backup"), import("FILE", stack()), if_there_is_none()));
    }
  }

  /// A new stack beside state that nobody has adopted is most likely that workspace under a wrong name.
  void check_other_files(const std::vector<std::string>& workspaces) const {
    if (!own_.is_new()) {
      return;
    }
    std::string commands;
    for (const std::string& name : workspaces) {
      const StackLocation& here = workspace_->location();
      const Result<StackLocation> there = StackLocation::make(here.state_folder(), here.project(), name);
      if (!there || Recorded(there.value()).is_new()) {
        commands += "\n  " + import(shell_word(module::local_state_file(name).native()), name);
      }
    }
    if (!commands.empty()) {
      refuse(fmt::format("this folder has OpenTofu state that no stack has adopted\nTo adopt it:{}\n{}", commands,
                         if_there_is_none()));
    }
    if (workspaces.empty()) {
      refuse(
          fmt::format("this folder has a terraform.tfstate.d, but no state in it\n"
                      "To adopt the state from wherever it is:\n  {}\n{}",
                      import("FILE", stack()), if_there_is_none()));
    }
  }

 private:
  [[noreturn]] static void refuse(std::string message) { throw Stop{Status::failed, std::move(message)}; }

  [[nodiscard]] const std::string& stack() const { return workspace_->location().stack(); }

  [[nodiscard]] std::string import(const std::string& what, const std::string& into) const {
    return workspace_->command("state import " + what, into);
  }

  [[nodiscard]] std::string if_there_is_none() const {
    return fmt::format("If the workspace {} has never been deployed:\n  {}", stack(), import("--empty", stack()));
  }

  const Workspace* workspace_;
  Recorded own_;
};

}  // namespace

std::int64_t last_revision(const StackLocation& location) {
  if (!fs::exists(location.database_file())) {
    return 0;
  }
  const engine::StackSummary summary = engine::summarize_stack(location).value();
  return summary.revisions.empty() ? 0 : summary.revisions.back().number;
}

void require_adoption(const Session& session, Folder& folder) {
  if (const std::string backend = folder.evidence_of_backend(); !backend.empty()) {
    Guard(session).check_backend(backend);
  }
  const fs::path& here = session.workspace.folder();
  if (!module::has_local_state(here)) {
    return;
  }
  const std::vector<std::string> workspaces = module::workspaces_with_state(here);
  if (std::ranges::binary_search(workspaces, session.workspace.location().stack())) {
    Guard(session).check_own_file();
  } else {
    Guard(session).check_other_files(workspaces);
  }
}

void refuse_to_overwrite(const fs::path& file, const engine::Snapshot& state, std::int64_t revision) {
  if (!fs::is_regular_file(file)) {
    return;
  }
  if (const Standing standing = standing_of(file, state, revision);
      standing == Standing::changed_since || standing == Standing::foreign || standing == Standing::unreadable) {
    throw Stop{Status::failed,
               fmt::format("{} {}. Move it away, or name another file", shown(file.native()),
                           standing == Standing::changed_since ? "has changes that this stack lacks"
                                                               : "holds what is not this stack's state")};
  }
}

}  // namespace costack::cli
