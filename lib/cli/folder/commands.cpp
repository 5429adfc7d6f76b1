#include "cli/folder/commands.hpp"

#include <fmt/core.h>

#include "cli/application.hpp"
#include "cli/folder/guard.hpp"
#include "cli/folder/inspection.hpp"
#include "cli/folder/transfer.hpp"
#include "cli/project_file.hpp"
#include "cli/records.hpp"
#include "engine/selector.hpp"
#include "engine/state/faults.hpp"
#include "module/deploy/program.hpp"
#include "module/state/traces.hpp"

namespace costack::cli {
namespace {

namespace fs = std::filesystem;

void enter(const std::string& directory) {
  std::error_code code;
  if (!directory.empty()) {
    fs::current_path(directory, code);
  }
  if (code) {
    throw Stop{Status::usage, fmt::format("cannot enter {}: {}", engine::shown(directory), code.message())};
  }
}

Workspace::Defaults defaults_for(const Invocation& given) {
  const fs::path folder = fs::current_path();
  const bool state_is_inside =
      given.state_dir.empty() || fs::weakly_canonical(folder / given.state_dir / "") == folder / ".costack" / "";
  return {state_is_inside ? "root" : name_after_folder(folder), module::selected_workspace(folder)};
}

/// An address becomes the selector of all that lies under it or, for a command that takes one resource, of just that.
void read_addresses(std::vector<std::string>& selectors, bool takes_one) {
  for (std::string& selector : selectors) {
    if (const hcl::Checked<module::Address> address = module::parse_address(selector)) {
      selector = module::to_string(address.value());
      if (!takes_one || selector.find('*') != std::string::npos) {
        selector.insert(0, engine::address_prefix);
      }
    }
  }
}

/// Under a name that is no address of its type, the next update would delete the object.
std::string new_address(const Session& session) {
  const Invocation& given = session.invocation;
  if (!given.parent.empty() || given.no_parent) {
    throw Stop{Status::usage, "a resource of .tf files has no parent to change: give its new address"};
  }
  const Urn urn = select_one(session.workspace.read(false).entries, given.selectors.front());
  const std::string type(urn.type().substr(urn.type().rfind(':') + 1));
  const hcl::Checked<module::ResourceAddress> address = module::parse_resource_address(given.name);
  if (!address || address.value().mode != module::ResourceMode::managed || address.value().type != type) {
    throw Stop{Status::usage,
               fmt::format("{} is not the address of a resource of the type {}", engine::shown(given.name), type)};
  }
  return module::to_string(address.value());
}

Status deploy(const Session& session, Folder& folder) {
  const Verb verb = session.invocation.verb;
  const bool declares = verb == Verb::preview || verb == Verb::up || verb == Verb::import;
  if (declares || !session.workspace.exists()) {
    require_adoption(session, folder);
  }
  // What a stack has can be refreshed and destroyed even when its files are gone.
  if (!declares && !folder.has_files()) {
    return execute(session, {});
  }
  return execute(session, {module::root_program(folder.configuration())});
}

}  // namespace

Status run_in_folder(const Invocation& given, Console& console) {
  enter(given.directory);
  Invocation invocation = given;
  const Verb verb = given.verb;
  read_addresses(invocation.selectors, verb == Verb::import || verb == Verb::state_move || verb == Verb::state_settle);
  read_addresses(invocation.replace, false);
  if (verb == Verb::state_import) {
    invocation.stack = stack_to_import_into(invocation);
  }
  const Workspace workspace(invocation, defaults_for(invocation));
  Folder folder(invocation, workspace.location().stack());
  const Session session{invocation, workspace, console};

  switch (verb) {
    case Verb::validate:
      return validate_folder(session, folder);
    case Verb::types:
      show_types(session, folder);
      return Status::ok;
    case Verb::eval:
      evaluate_lines(session, folder);
      return Status::ok;
    case Verb::state_import:
      import_any_state(session, folder);
      return Status::ok;
    case Verb::state_export:
      if (given.format != "tofu") {
        return execute(session, {});
      }
      export_tofu_state(session, folder);
      return Status::ok;
    case Verb::state_move:
      invocation.name = new_address(session);
      return execute(session, {});
    case Verb::preview:
    case Verb::up:
    case Verb::import:
    case Verb::refresh:
    case Verb::destroy:
    case Verb::state_settle:
      return deploy(session, folder);
    default:
      return execute(session, {});
  }
}

}  // namespace costack::cli
