#include "cli/folder/transfer.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include <costack/value/json.hpp>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/folder/guard.hpp"
#include "engine/state/faults.hpp"
#include "module/state/traces.hpp"
#include "module/state/transfer.hpp"

namespace costack::cli {
namespace {

namespace fs = std::filesystem;
using engine::shown;

engine::Snapshot adopt(const Session& session, Folder& folder, const module::StateFile& file) {
  const engine::StackLocation& location = session.workspace.location();
  return module::adopt(file, location.project(), location.stack(), folder.provider_finder());
}

void import_nothing(const Session& session, Folder& folder) {
  const Workspace& workspace = session.workspace;
  const fs::path own = module::local_state_file(workspace.location().stack());
  if (fs::exists(own) && !fs::is_empty(own)) {
    throw Stop{Status::failed, fmt::format("this workspace has state, in {}. Import that", shown(own.native()))};
  }
  if (workspace.exists() && !workspace.read(false, {.unchecked = true}).entries.empty()) {
    throw Stop{Status::failed, workspace.title() + " has a state already"};
  }
  replace_state(session, adopt(session, folder, {}), "an empty one");
}

}  // namespace

std::string stack_to_import_into(const Invocation& given) {
  for (const std::string& name : module::workspaces_with_state(".")) {
    std::error_code absent;
    if (!fs::equivalent(given.input_file, module::local_state_file(name), absent)) {
      continue;
    }
    // With a backend, it is only where a `tofu state pull` was put.
    if (!Folder(given, name).evidence_of_backend().empty()) {
      break;
    }
    const char* const asked = given.stack.empty() ? std::getenv("COSTACK_STACK") : given.stack.c_str();
    if (asked != nullptr && asked != name) {
      throw Stop{Status::usage, fmt::format("{} is the state of the workspace {}, so it becomes the stack of that name",
                                            shown(given.input_file), shown(name))};
    }
    return name;
  }
  return given.stack;
}

void import_any_state(const Session& session, Folder& folder) {
  const std::string& name = session.invocation.input_file;
  session.require_answerer();
  if (session.invocation.empty) {
    return import_nothing(session, folder);
  }
  const std::string text = read_file(name, largest_state);
  const Result<Value> json = text.empty() ? Error::disclosed(Errc::invalid_argument, "it is empty") : parse_json(text);
  if (json && !module::is_state_file(json.value())) {
    return replace_state(session, read_deployment(session, text), shown(name));
  }
  Result<engine::Snapshot> state =
      engine::attempt([&] { return adopt(session, folder, module::read_state_file(json.value())); });
  if (state.has_error()) {
    throw state.error().disclosed_context("cannot import " + (name == "-" ? "standard input" : shown(name)));
  }
  replace_state(session, std::move(state).value(), shown(name));
}

void export_tofu_state(const Session& session, Folder& folder) {
  const Invocation& given = session.invocation;
  if (!given.show_secrets) {
    throw Stop{Status::usage, "OpenTofu's state holds secrets in the clear: add --show-secrets"};
  }
  const Workspace& workspace = session.workspace;
  const engine::Snapshot present = workspace.read(true);
  const std::int64_t latest = last_revision(workspace.location());
  if (!present.in_flight.empty()) {
    throw Stop{Status::unsettled,
               "a run is under way, or the stack must be settled first. " + workspace.how_to_settle(present)};
  }
  if (!given.output_file.empty() && given.output_file != "-") {
    refuse_to_overwrite(given.output_file, present, latest);
  }
  module::StateFile file =
      module::hand_over(given.revision ? workspace.read(true, {.revision = given.revision}) : present,
                        given.revision.value_or(latest), folder.provider_finder());
  const std::string contents = counted(file.objects.size(), "object");
  deliver_export(session, module::write_state_file(std::move(file)), contents);
}

}  // namespace costack::cli
